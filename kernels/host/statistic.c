// Starts the kernel of a statistical function, once its sizes are known to be within their limits.
#include "kernels/host/statistic.h"

#include <opreg/kit/element.h>

#include <math.h>

static opreg_status check_limit(opreg_context *ctx, const char *name, const opreg_tensor *input,
                                double most) {
    opreg_tensor distinct = *input;
    for (int32_t axis = 0; axis < distinct.rank; axis++)
        distinct.shape[axis] = distinct.strides[axis] == 0 ? 1 : distinct.shape[axis];
    const int64_t count = opreg_tensor_count(&distinct);
    void *numbers = opreg_scratch(ctx, count, opreg_dtype_size(input->dtype));
    if (!numbers)
        return OPREG_OUT_OF_MEMORY;
    const opreg_tensor here = opreg_tensor_wrap(numbers, input->dtype, distinct.rank, distinct.shape);
    OPREG_TRY(opreg_copy(ctx, &distinct, &here));
    for (int64_t i = 0; i < count; i++) {
        const double number = opreg_element_get(input->dtype, numbers, i).real;
        if (number > most && isfinite(number))
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "%s holds %.15g, and its limit is %.15g", name,
                              number, most);
    }
    return OPREG_OK;
}

opreg_status statistic_start(opreg_context *ctx, const statistic_call *call) {
    const statistic *self = opreg_user_data(ctx);
    for (int32_t i = 0; self->limits && i < call->input_count; i++)
        if (self->limits->names[i])
            OPREG_TRY(check_limit(ctx, self->limits->names[i], call->inputs[i], self->limits->most));
    return self->run(ctx, self, call);
}
