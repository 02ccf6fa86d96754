// Copies elements between host tensors of any strides, for kernels that take none.
#include "registry/tensors/tensor.h"

#include <opreg/kit/iterate.h>

#include <string.h>

static inline void copy_run(const opreg_run *run, size_t size) {
    char *to = run->data[0];
    const char *from = run->data[1];
    int64_t length = run->length, to_step = run->steps[0], from_step = run->steps[1];
    for (int64_t i = 0; i < length; i++)
        memcpy(to + i * to_step, from + i * from_step, size);
}

void opr_tensor_copy(const opreg_tensor *from, const opreg_tensor *to) {
    if (opreg_tensor_count(to) == 0)
        return;
    int64_t size = opreg_dtype_size(to->dtype);
    opreg_walk walk;
    opreg_walk_init(&walk, 2, (const opreg_tensor *[]){to, from});
    for (opreg_run run = opreg_walk_range(&walk, 0, walk.count); opreg_walk_next(&walk, &run);) {
        // With a constant size, each memcpy is one move.
        if (run.steps[0] == size && run.steps[1] == size)
            memcpy(run.data[0], run.data[1], (size_t)(run.length * size));
        else if (size == 2)
            copy_run(&run, 2);
        else if (size == 4)
            copy_run(&run, 4);
        else if (size == 8)
            copy_run(&run, 8);
        else
            copy_run(&run, (size_t)size);
    }
}
