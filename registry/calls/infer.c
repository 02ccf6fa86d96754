// Gives the dtypes and shapes of a call's outputs, its arithmetic, or the range of its indices, without
// running it.
#include "registry/calls/call.h"

#include <opreg/kit/element.h>

#include <math.h>

/// Whether the declaration lists the call's dtype and format. Others are right only where a kernel serves
/// them.
static bool is_declared(const opr_call *call) {
    const opreg_schema *schema = call->schema;
    int32_t variable = opr_param(call, schema->dtype_param)->variable;
    if (schema->dtype_param < schema->input_count && variable >= 0 &&
        !opreg_dtype_in(call->target.dtype, schema->variables[variable]->dtypes))
        return false;
    if (schema->format_param < 0)
        return true;
    const char *const *format = opr_param(call, schema->format_param)->choices;
    while (*format && strcmp(*format, call->format) != 0)
        format++;
    return *format != NULL;
}

static opreg_status infer(opr_call *call, opr_values values) {
    OPREG_TRY(opr_call_bind(call, values, false));
    OPREG_TRY(opr_call_check(call));
    if (!is_declared(call))
        OPREG_TRY(opr_call_resolve(call, false, NULL));
    return opr_call_deliver(call, opr_call_allocate(call));
}

opreg_status opreg_op_infer(opreg_context *ctx, const opreg_op *op, const opreg_value *args,
                            int32_t arg_count, const opreg_value *outputs, int32_t output_count) {
    opr_call call;
    OPREG_TRY(opr_call_begin(&call, ctx, op, false));
    return opr_call_end(&call, infer(&call, (opr_values){args, outputs, arg_count, output_count}));
}

static opreg_status check_without_outputs(opr_call *call, const opreg_value *args, int32_t arg_count) {
    OPREG_TRY(opr_call_bind(call, (opr_values){args, NULL, arg_count, 0}, true));
    return opr_call_check(call);
}

opreg_status opreg_op_flops(opreg_context *ctx, const opreg_op *op, const opreg_value *args,
                            int32_t arg_count, double *flops) {
    OPR_REQUIRE(flops);
    *flops = NAN;
    opr_call call;
    OPREG_TRY(opr_call_begin(&call, ctx, op, false));
    const opreg_status status = check_without_outputs(&call, args, arg_count);
    if (status == OPREG_OK && call.schema->flops)
        *flops = call.schema->flops(call.args, call.target.dtype);
    return opr_call_end(&call, status);
}

static opreg_status find_index_range(const opr_call *call, int32_t input, int64_t range[2]) {
    const opreg_param *param =
        input >= 0 && input < call->schema->input_count ? opr_param(call, input) : NULL;
    if (!param || !OPREG_HAS(opreg_param, param, index_range) || !param->index_range)
        return opr_fail(OPREG_NOT_FOUND, "%s declares no range of indices for its input %d",
                        call->op->entry.name, input);
    double ends[2];
    param->index_range(call->args, ends);
    for (int end = 0; end < 2; end++)
        range[end] = (int64_t)opreg_scalar_to_integer(opreg_scalar_real(ends[end]), OPREG_INT64);
    return OPREG_OK;
}

opreg_status opreg_op_index_range(opreg_context *ctx, const opreg_op *op, const opreg_value *args,
                                  int32_t arg_count, int32_t input, int64_t range[2]) {
    OPR_REQUIRE(range);
    opr_call call;
    OPREG_TRY(opr_call_begin(&call, ctx, op, false));
    const opreg_status status = check_without_outputs(&call, args, arg_count);
    return opr_call_end(&call, status == OPREG_OK ? find_index_range(&call, input, range) : status);
}
