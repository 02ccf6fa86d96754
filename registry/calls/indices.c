// Watches the indices that a kernel's work on a device follows.
#include "registry/calls/place.h"

/// Without streams there is no later wait, so each call has slots of its own, and reads them as it ends.
typedef struct opr_lookout {
    opr_watch watch;
    opreg_address slot;
    struct opr_lookout *next;
} opr_lookout;

opreg_status opr_placement_watch(opr_placement *placement, opr_watch watch, opreg_address *stray) {
    opr_context *ctx = placement->call->ctx;
    watch.op = placement->call->op->entry.name;
    if (ctx->queue.instance->streaming) {
        OPREG_TRY(opr_stream_watch(&ctx->queue, &watch, stray));
        placement->watches++;
        return OPREG_OK;
    }
    int64_t zero = 0;
    *stray = (opreg_address){0};
    OPREG_TRY(opr_placement_borrow(placement, sizeof zero, &stray->memory));
    OPREG_TRY(opr_transfer(&ctx->queue, OPREG_TO_DEVICE, *stray, (opreg_address){&zero, 0}, sizeof zero));
    const opr_lookout made = {watch, *stray, placement->lookouts};
    placement->lookouts = opr_scratch_copy(&ctx->scratch, &made, 1, sizeof made);
    return placement->lookouts ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

static opreg_status look(opr_queue *queue, const opr_lookout *lookout) {
    int64_t index;
    opreg_reason reason;
    OPREG_TRY(opr_transfer(queue, OPREG_TO_HOST, (opreg_address){&index, 0}, lookout->slot, sizeof index));
    if (index == 0)
        return OPREG_OK;
    const opreg_status status = opr_watch_refuse(&lookout->watch, index, &reason);
    return opr_fail(status, "%s", reason.text);
}

opreg_status opr_placement_unwatch(opr_placement *placement, opreg_status status) {
    opr_context *ctx = placement->call->ctx;
    if (placement->watches > 0)
        opr_stream_unwatch(&ctx->queue, placement->watches);
    for (const opr_lookout *each = placement->lookouts; each && status == OPREG_OK; each = each->next) {
        status = look(&ctx->queue, each);
        ctx->explained = true;
    }
    placement->watches = 0;
    placement->lookouts = NULL;
    return status;
}
