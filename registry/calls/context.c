// Makes contexts, and sets what they hold.
#include "registry/calls/context.h"

#include <stdlib.h>

/// Two cache lines, which processors fetch together. No other thread's data shares them with a context.
enum { CONTEXT_ALIGNMENT = 128 };

static void set_detour(opr_context *ctx, uint32_t detour, bool on) {
    if (on)
        atomic_fetch_or_explicit(&ctx->detours, detour, memory_order_relaxed);
    else
        atomic_fetch_and_explicit(&ctx->detours, ~detour, memory_order_relaxed);
}

opreg_status opreg_context_create(opreg_registry *registry, opreg_context **ctx) {
    OPR_REQUIRE(ctx);
    *ctx = NULL;
    if (!registry)
        OPREG_TRY(opreg_registry_global(NULL, &registry));
    opr_context *made = aligned_alloc(CONTEXT_ALIGNMENT, (sizeof *made + CONTEXT_ALIGNMENT - 1) /
                                                             CONTEXT_ALIGNMENT * CONTEXT_ALIGNMENT);
    if (!made)
        return opr_no_memory();
    *made = (opr_context){.visible = {.struct_size = sizeof(opreg_context),
                                      .threads = registry->settings.threads,
                                      .host = &opr_host},
                          .registry = registry,
                          .detours = registry->trace ? OPR_TRACED : 0,
                          .queue = {.trace = registry->trace, .counts.struct_size = sizeof(opreg_counts)},
                          .may_fall_back = registry->settings.fallback};
    *ctx = &made->visible;
    return OPREG_OK;
}

static void leave_device(opr_context *ctx) {
    opr_timer_drop(ctx);
    if (!ctx->queue.instance)
        return;
    opr_stream_give_back(&ctx->queue);
    opr_instance_release(ctx->queue.instance);
}

void opreg_context_destroy(opreg_context *ctx) {
    if (!ctx)
        return;
    opr_communicator_drop(opr_context_of(ctx));
    leave_device(opr_context_of(ctx));
    opr_scratch_free(&opr_context_of(ctx)->scratch);
    free(opr_context_of(ctx)->recents);
    free(ctx);
}

opreg_registry *opreg_context_registry(const opreg_context *ctx) {
    return ctx ? opr_context_of(ctx)->registry : NULL;
}

/// Moves the context to a device, or with NULL to the host. On failure it stays where it was.
static opreg_status enter_device(opr_context *ctx, opr_instance *instance, void *lent_stream) {
    if (ctx->running)
        return opr_fail(OPREG_INVALID_ARGUMENT, "a kernel cannot change its context's device or stream");
    int32_t stream = 0;
    if (instance) {
        OPREG_TRY(opr_instance_open(instance));
        opreg_status status = opr_stream_take(instance, lent_stream, &stream);
        if (status != OPREG_OK) {
            opr_instance_release(instance);
            return status;
        }
    }
    leave_device(ctx);
    ctx->queue.instance = instance;
    ctx->queue.stream = stream;
    ctx->queue.since = instance ? instance->streams[stream].clock : 0;
    ctx->visible.device = instance ? instance->id : OPREG_HOST;
    ctx->visible.backend = instance ? instance->backend.name : NULL;
    ctx->visible.native_device = instance ? instance->native : NULL;
    ctx->visible.stream = instance ? instance->streams[stream].native : NULL;
    set_detour(ctx, OPR_ON_DEVICE, instance != NULL);
    return OPREG_OK;
}

opreg_status opreg_context_set_device(opreg_context *ctx, const char *name) {
    OPR_REQUIRE(ctx);
    OPR_REQUIRE(name);
    opr_context *whole = opr_context_of(ctx);
    const opr_backend *backend = NULL;
    opr_instance *instance = NULL;
    OPREG_TRY(opr_device_find(whole->registry, name, &backend, &instance));
    if (instance == whole->queue.instance)
        return instance ? opr_instance_check(instance) : OPREG_OK;
    OPREG_TRY(enter_device(whole, instance, NULL));
    whole->device_plugin = backend ? backend->plugin : NULL;
    return OPREG_OK;
}

const opreg_device_properties *opreg_context_properties(const opreg_context *ctx) {
    const opr_instance *instance = ctx ? opr_context_of(ctx)->queue.instance : NULL;
    return instance ? &instance->properties : NULL;
}

opreg_status opreg_context_set_stream(opreg_context *ctx, void *stream) {
    OPR_REQUIRE(ctx);
    opr_instance *instance = opr_context_of(ctx)->queue.instance;
    if (!instance)
        return stream ? opr_fail(OPREG_UNSUPPORTED, "the device %s has no streams", OPR_HOST_DEVICE)
                      : OPREG_OK;
    return enter_device(opr_context_of(ctx), instance, stream);
}

opreg_status opreg_context_wait(opreg_context *ctx) {
    OPR_REQUIRE(ctx);
    return opr_queue_wait(&opr_context_of(ctx)->queue);
}

void opreg_context_set_fallback(opreg_context *ctx, bool allowed) {
    if (ctx)
        opr_context_of(ctx)->may_fall_back = allowed;
}

const opreg_counts *opreg_context_counts(const opreg_context *ctx) {
    return ctx ? &opr_context_of(ctx)->queue.counts : NULL;
}

opreg_status opreg_context_set_threads(opreg_context *ctx, int32_t threads) {
    OPR_REQUIRE(ctx);
    if (threads < 0 || threads > OPR_MOST_THREADS)
        return opr_fail(OPREG_INVALID_ARGUMENT, "a context has from 1 to %d threads, and not %d",
                        OPR_MOST_THREADS, threads);
    ctx->threads = threads ? threads : opr_context_of(ctx)->registry->settings.threads;
    return OPREG_OK;
}

void opreg_context_set_parallel_for(opreg_context *ctx, opreg_parallel_for parallel_for, void *pool) {
    if (!ctx)
        return;
    ctx->parallel_for = parallel_for;
    ctx->pool = parallel_for ? pool : NULL;
}

opreg_status opreg_context_pin(opreg_context *ctx, const char *provider) {
    OPR_REQUIRE(ctx);
    opr_context *whole = opr_context_of(ctx);
    if (provider)
        OPREG_TRY(opr_provider_find(whole->registry, provider, &whole->pin));
    else
        whole->pin = NULL;
    set_detour(whole, OPR_PINNED, provider != NULL);
    return OPREG_OK;
}

void opreg_context_set_watcher(opreg_context *ctx, opreg_watcher watcher, void *user) {
    if (!ctx)
        return;
    opr_context_of(ctx)->watcher = watcher;
    opr_context_of(ctx)->watcher_user = user;
}

void opreg_context_set_cancelled(opreg_context *ctx, bool cancelled) {
    if (ctx)
        set_detour(opr_context_of(ctx), OPR_CANCELLED, cancelled);
}

void opreg_context_trim(opreg_context *ctx) {
    opr_context *whole = opr_context_of(ctx);
    if (!ctx || whole->running)
        return;
    opr_scratch_free(&whole->scratch);
    if (whole->queue.instance)
        opr_pool_trim(whole->queue.instance);
}
