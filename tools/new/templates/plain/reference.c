// What NEW_OP computes, as plainly as can be, and in double precision.
#include "reference.h"

#include <opreg/kit/element.h>

opreg_status NEW_NAME_reference(opreg_context *ctx, NEW_PARAMETERS) {
    (void)ctx;
    for (int64_t i = 0, count = opreg_tensor_count(out); i < count; i++) {
        const double value = opreg_tensor_get(x, i).real;
        opreg_tensor_set(out, i, opreg_scalar_real(alpha.real * value * value));
    }
    return OPREG_OK;
}
