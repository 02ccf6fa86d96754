// full, as a copy of one element that broadcasts.
// @replaces full: all
#include "movement/whole.h"

#include <opreg/kit/element.h>

static opreg_status full(opreg_context *ctx, opreg_int64_list shape, opreg_scalar value, opreg_dtype dtype,
                         opreg_tensor *out) {
    (void)shape; // It is the output's.
    _Alignas(double) char element[2 * sizeof(double)];
    opreg_element_set(dtype, element, 0, value);
    const opreg_tensor one = opreg_tensor_wrap(element, dtype, 0, NULL);
    cpu_copy_whole(ctx, &one, out);
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(full, OPREG_DECLARED(full), full, .flags = OPREG_STRIDED))
