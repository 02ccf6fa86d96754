// Gives the dtypes and shapes of a call's outputs without running it.
#include "registry/calls/call.h"

static opreg_status infer(opr_call *call, opr_values values) {
    OPREG_TRY(opr_call_bind(call, values, false));
    OPREG_TRY(opr_call_check(call));
    return opr_call_deliver(call, opr_call_allocate(call));
}

opreg_status opreg_op_infer(opreg_context *ctx, const opreg_op *op, const opreg_value *args,
                            int32_t arg_count, const opreg_value *outputs, int32_t output_count) {
    opr_call call;
    OPREG_TRY(opr_call_begin(&call, ctx, op, false));
    return opr_call_end(&call, infer(&call, (opr_values){args, outputs, arg_count, output_count}));
}
