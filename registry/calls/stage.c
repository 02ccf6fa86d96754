// Gives a kernel contiguous copies where it takes no strides, and where an output overlaps an input.
#include "registry/calls/place.h"

/// An output that the kernel writes in scratch space.
typedef struct opr_detoured {
    opreg_tensor written, wanted;
    struct opr_detoured *next;
} opr_detoured;

bool opr_may_share(const opr_call *call, int32_t index, const opreg_tensor *in, const opreg_tensor *out) {
    return (opr_param(call, index)->flags & OPREG_PARAM_IN_PLACE) && in->dtype == out->dtype &&
           opr_same_layout(in, out);
}

static bool works_in_place(const opr_call *call, int32_t input, const opreg_tensor *in, int32_t output,
                           const opreg_tensor *out) {
    return output == call->first_output && opr_tensor_address(in) == opr_tensor_address(out) &&
           opr_may_share(call, input, in, out);
}

static bool overlaps_input(const opr_call *call, int32_t output, const opreg_tensor *out) {
    opr_extent extent = opr_tensor_extent(out);
    for (int32_t input = 0; input < call->schema->input_count; input++) {
        opr_items items = opr_call_items(call, input);
        for (int64_t i = 0; i < opr_part_count(items); i++) {
            const opreg_tensor *in = opr_part(items, i);
            if (in->dtype != OPREG_NO_DTYPE && in->device == out->device &&
                opr_tensor_space(call->ctx, in) == opr_tensor_space(call->ctx, out) &&
                opr_extents_meet(extent, opr_tensor_extent(in)) &&
                !works_in_place(call, input, in, output, out))
                return true;
        }
    }
    return false;
}

static bool needs_copy(const opr_call *call, int32_t index, const opreg_tensor *tensor) {
    if (opr_tensor_is_blank(tensor) || tensor->device != call->device) // As the outputs of a hook may be.
        return false;
    if (!(call->target.kernel->row.flags & OPREG_STRIDED) && !opreg_tensor_is_contiguous(tensor))
        return true;
    return index >= call->first_output && overlaps_input(call, index, tensor);
}

static bool fits(const opr_call *call, int32_t index) {
    opr_items items = opr_call_items(call, index);
    for (int64_t i = 0; i < opr_part_count(items); i++)
        if (needs_copy(call, index, opr_part(items, i)))
            return false;
    return true;
}

/// The inputs that may need copies come before this one.
static int32_t end_of_inputs(const opr_call *call) {
    return call->target.kernel->row.flags & OPREG_STRIDED ? 0 : call->schema->input_count;
}

bool opr_call_fits_kernel(const opr_call *call) {
    bool all_fit = true;
    for (int32_t i = 0; all_fit && i < end_of_inputs(call); i++)
        all_fit = fits(call, i);
    for (int32_t i = call->first_output; all_fit && i < call->count; i++)
        all_fit = fits(call, i);
    return all_fit;
}

static opreg_status move_to_scratch(opr_call *call, opreg_tensor *tensor, bool is_output) {
    opreg_tensor original = *tensor;
    OPREG_TRY(opr_call_make_scratch(call, tensor));
    if (!is_output)
        return opr_copy(call->ctx, &original, tensor);
    opr_detoured *detour = opr_scratch_take(&call->ctx->scratch, 1, sizeof *detour);
    if (!detour)
        return OPREG_OUT_OF_MEMORY;
    *detour = (opr_detoured){*tensor, original, call->detoured};
    call->detoured = detour;
    return OPREG_OK;
}

static opreg_status stage(opr_call *call, int32_t index) {
    bool is_output = index >= call->first_output;
    opreg_status status = OPREG_OK;
    // The caller's descriptors stay as they are. A plan is the call's own.
    if (!is_output || call->args[index].pointer == call->outputs[index])
        status = opr_clone(&call->ctx->scratch, opr_param(call, index)->kind, &call->args[index]);
    opr_items items = opr_call_items(call, index);
    for (int64_t i = 0; status == OPREG_OK && i < opr_part_count(items); i++)
        if (needs_copy(call, index, opr_part(items, i)))
            status = move_to_scratch(call, opr_part(items, i), is_output);
    return status == OPREG_OK ? OPREG_OK : opr_blame_argument(status, call, index, -1);
}

opreg_status opr_call_stage(opr_call *call) {
    // Inputs come first, since nothing overlaps the copy of one.
    for (int32_t i = 0; i < end_of_inputs(call); i++)
        if (!fits(call, i))
            OPREG_TRY(stage(call, i));
    for (int32_t i = call->first_output; i < call->count; i++)
        if (!fits(call, i))
            OPREG_TRY(stage(call, i));
    return OPREG_OK;
}

opreg_status opr_call_unstage(const opr_call *call) {
    for (const opr_detoured *detour = call->detoured; detour; detour = detour->next) {
        opreg_status status = opr_copy(call->ctx, &detour->written, &detour->wanted);
        if (status != OPREG_OK)
            return opr_blame(status, "%s: ", call->op->entry.name);
    }
    return OPREG_OK;
}
