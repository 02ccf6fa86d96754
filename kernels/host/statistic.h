// What the kernels of the statistical functions share: one form of call for all their signatures.
//
// The build reads the @operation tags of kernels/statistics, and writes three files:
// - statistic_text.h includes that text, in order.
// - statistic_kernels.h has a kernel for each signature, STATISTIC_KERNEL_<op>, which calls statistic_start.
//   STATISTIC_INPUTS_<op> counts the inputs, and STATISTIC_DRAWS_<op> is 1 for a generator.
// - statistics.inc has a line for each operation. Its expressions read a statistic_element `e`:
//       STATISTIC(op, the function's name, a call of it, limits as in statistic_limits,
//                 the type of a law, the first input that it depends on, an expression that makes it,
//                 a call that takes it as `law`)
#ifndef KERNELS_HOST_STATISTIC_H
#define KERNELS_HOST_STATISTIC_H

#include <opreg/kit/iterate.h>
#include <opreg/ops.h>

enum { STATISTIC_INPUTS = 4, STATISTIC_OPTIONS = 2 };

typedef struct statistic_call {
    int32_t input_count;
    const opreg_tensor *inputs[STATISTIC_INPUTS];
    opreg_tensor *out, *second; ///< `second` is NULL for an operation of one output.
    int32_t options[STATISTIC_OPTIONS];
    int64_t seed, offset;
} statistic_call;

/// The inputs that have a name here take no finite number beyond `most`.
typedef struct statistic_limits {
    double most;
    const char *names[STATISTIC_INPUTS];
} statistic_limits;

/// The `user` of a kernel's row begins with this.
typedef struct statistic {
    opreg_status (*run)(opreg_context *ctx, const struct statistic *self, const statistic_call *call);
    const statistic_limits *limits; ///< Or NULL.
} statistic;

/// One whose `run` is statistic_launch. Its program has the form of kernels/forms/statistic.h.
typedef struct device_statistic {
    statistic common;
    const struct launch_library *library;
    const char *names, *defines; ///< As a job's `unit` and `defines`.
    int64_t cost;
} device_statistic;

OPREG_EXTERN opreg_status statistic_launch(opreg_context *ctx, const statistic *common,
                                           const statistic_call *call);

/// Checks the limits, and runs the call. On a device, an input that has a limit is downloaded for that.
OPREG_EXTERN opreg_status statistic_start(opreg_context *ctx, const statistic_call *call);

/// Lists the output, the inputs and then any second output. Returns how many there are.
static inline int32_t statistic_operands(const statistic_call *call, const opreg_tensor **operands) {
    int32_t count = 0;
    operands[count++] = call->out;
    for (int32_t i = 0; i < call->input_count; i++)
        operands[count++] = call->inputs[i];
    if (call->second)
        operands[count++] = call->second;
    return count;
}

#include "statistic_kernels.h"

#endif
