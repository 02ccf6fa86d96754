// Makes host tensors for what is read, within the memory that the machine has.
#include "dense.h"

#include "base/memory.h"

#include <opreg/kit/element.h>
#include <opreg/kit/iterate.h>
#include <opreg/kit/shape.h>
#include <opreg/opreg.h>

/// Up to this many bytes, the system is not asked what it has.
static const double always_allowed = 64 << 20;
static const double gibibyte = 1 << 30;

bool opr_memory_allows(double bytes, opr_problem *problem) {
    if (bytes <= always_allowed)
        return true;
    double usable = opr_usable_memory();
    if (bytes <= usable / 2)
        return true;
    problem->is_of_memory = true;
    return opr_refuse(problem, "needs %.0f GiB, over half of the %.0f GiB of memory here",
                      ceil(bytes / gibibyte), usable / gibibyte);
}

double opr_dense_bytes(const opreg_tensor *tensor) {
    double bytes = (double)opreg_dtype_size(tensor->dtype);
    for (int32_t axis = 0; axis < tensor->rank; axis++)
        bytes *= (double)tensor->shape[axis];
    return bytes;
}

bool opr_dense_create(opreg_tensor *tensor, opr_problem *problem) {
    double bytes = opr_dense_bytes(tensor);
    if (!opr_memory_allows(bytes, problem))
        return opr_refuse(problem, "a dense %s tensor of shape %s %s", opreg_dtype_name(tensor->dtype),
                          opreg_shape_text(tensor).text, problem->text);
    opreg_tensor made = {0};
    opreg_status status = opreg_tensor_create(tensor->dtype, tensor->rank, tensor->shape, &made);
    if (status != OPREG_OK) {
        problem->is_of_memory = status == OPREG_OUT_OF_MEMORY;
        return opr_refuse(problem, "%s", opreg_last_error());
    }
    *tensor = made;
    return true;
}

bool opr_dense_allocate(opreg_tensor *tensor, opr_problem *problem) {
    if (!opr_dense_create(tensor, problem))
        return false;
    memset(tensor->memory, 0, (size_t)opr_dense_bytes(tensor));
    return true;
}

bool opr_dense_convert(const opreg_tensor *tensor, opreg_dtype dtype, opreg_tensor *copy,
                       opr_problem *problem) {
    *copy = opreg_tensor_wrap(NULL, dtype, tensor->rank, tensor->shape);
    if (!opr_dense_create(copy, problem))
        return false;
    opreg_walk walk;
    opreg_walk_init(&walk, 2, (const opreg_tensor *[]){copy, tensor});
    for (opreg_run run = opreg_walk_range(&walk, 0, walk.count); opreg_walk_next(&walk, &run);)
        for (int64_t i = 0; i < run.length; i++)
            opreg_element_set(dtype, run.data[0] + i * run.steps[0], 0,
                              opreg_element_get(tensor->dtype, run.data[1] + i * run.steps[1], 0));
    return true;
}
