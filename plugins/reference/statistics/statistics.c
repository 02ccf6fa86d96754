// The statistical functions, one element at a time. They have the one text of kernels/statistics, which
// tests/statistics judges by values of high precision.
#include "table.h"
#include "view.h"

#include "kernels/host/statistic.h"
#include "statistic_text.h"

typedef struct reference_statistic {
    statistic common;
    double (*evaluate)(statistic_element *e);
} reference_statistic;

static opreg_status run(opreg_context *ctx, const statistic *common, const statistic_call *call) {
    opreg_tensor inputs[STATISTIC_INPUTS];
    for (int32_t input = 0; input < call->input_count; input++)
        inputs[input] = reference_broadcast(call->inputs[input], call->out);
    for (int64_t i = 0, count = opreg_tensor_count(call->out); i < count; i++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        statistic_element e = {.option = {call->options[0], call->options[1]},
                               .stream =
                                   draws_of((uint64_t)call->seed, (uint64_t)call->offset + (uint64_t)i)};
        for (int32_t input = 0; input < call->input_count; input++)
            e.in[input] = opreg_tensor_get(&inputs[input], i).real;
        double result = ((const reference_statistic *)common)->evaluate(&e);
        if (call->out->dtype == OPREG_FLOAT32 && call->second && call->second->dtype == OPREG_INT64)
            carry_for_float32(&result, &e.second);
        opreg_tensor_set(call->out, i, opreg_scalar_real(result));
        if (call->second)
            opreg_tensor_set(call->second, i, opreg_scalar_real(e.second));
    }
    return OPREG_OK;
}

#define STATISTIC(op, function, call, limits, ...)                                                           \
    static double evaluate_##op(statistic_element *e) {                                                      \
        return call;                                                                                         \
    }                                                                                                        \
    static const reference_statistic statistic_##op = {{run, limits}, evaluate_##op};
#include "statistics.inc"
#undef STATISTIC

#define STATISTIC(op, ...)                                                                                   \
    OPREG_KERNELS(op, "cpu", OPREG_DECLARED(op), STATISTIC_KERNEL_##op, .flags = OPREG_STRIDED,              \
                  .user = (void *)&statistic_##op),
static const opreg_kernel kernels[] = {
#include "statistics.inc"
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
