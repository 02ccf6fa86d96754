// Times a context's work: by its device's clock, or else by the host's between two waits.
#include "registry/calls/context.h"

static const opreg_timing *timing_of(const opr_instance *instance) {
    return instance ? opr_extension(&instance->backend, OPREG_TIMING, OPREG_TIMING_VERSION) : NULL;
}

void opr_timer_drop(opr_context *ctx) {
    const opr_instance *instance = ctx->queue.instance;
    if (ctx->timer_mark && !opr_instance_is_inherited(instance))
        timing_of(instance)->forget(instance->native, ctx->timer_mark);
    ctx->timer_mark = NULL;
    ctx->timer_start = 0;
}

static opreg_status mark(opr_context *ctx, void **made) {
    opr_instance *instance = ctx->queue.instance;
    OPREG_TRY(opr_instance_check(instance));
    opreg_reason reason = {""};
    void *event;
    opreg_status status = timing_of(instance)->mark(instance->native, ctx->visible.stream, &event, &reason);
    if (status != OPREG_OK)
        return opr_instance_fail(instance, status, "timing", &reason);
    *made = event;
    return OPREG_OK;
}

opreg_status opreg_context_start_timer(opreg_context *ctx) {
    OPR_REQUIRE(ctx);
    opr_context *whole = opr_context_of(ctx);
    opr_timer_drop(whole);
    OPREG_TRY(timing_of(whole->queue.instance) ? mark(whole, &whole->timer_mark)
                                               : opr_queue_wait(&whole->queue));
    whole->timer_start = opr_trace_clock();
    return OPREG_OK;
}

static opreg_status read_device_clock(opr_context *ctx, double *nanoseconds) {
    opr_instance *instance = ctx->queue.instance;
    const opreg_timing *timing = timing_of(instance);
    void *last = NULL;
    OPREG_TRY(mark(ctx, &last));
    opreg_reason reason = {""};
    opreg_status status = opr_queue_wait(&ctx->queue);
    if (status == OPREG_OK) {
        status = timing->between(instance->native, ctx->timer_mark, last, nanoseconds, &reason);
        if (status != OPREG_OK)
            opr_instance_fail(instance, status, "timing", &reason);
    }
    timing->forget(instance->native, last);
    return status;
}

opreg_status opreg_context_stop_timer(opreg_context *ctx, double *nanoseconds) {
    OPR_REQUIRE(ctx);
    OPR_REQUIRE(nanoseconds);
    opr_context *whole = opr_context_of(ctx);
    if (whole->timer_start == 0)
        return opr_fail(OPREG_INVALID_ARGUMENT, "the context has no timer running; start one first");
    opreg_status status =
        whole->timer_mark ? read_device_clock(whole, nanoseconds) : opr_queue_wait(&whole->queue);
    if (!whole->timer_mark)
        *nanoseconds = (double)(opr_trace_clock() - whole->timer_start);
    opr_timer_drop(whole);
    return status;
}
