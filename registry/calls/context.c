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
                          .detours = registry->trace ? OPR_TRACED : 0};
    *ctx = &made->visible;
    return OPREG_OK;
}

void opreg_context_destroy(opreg_context *ctx) {
    if (!ctx)
        return;
    opr_scratch_free(&opr_context_of(ctx)->scratch);
    free(opr_context_of(ctx)->recents);
    free(ctx);
}

opreg_registry *opreg_context_registry(const opreg_context *ctx) {
    return ctx ? opr_context_of(ctx)->registry : NULL;
}

opreg_status opreg_context_set_device(opreg_context *ctx, const char *name) {
    OPR_REQUIRE(ctx);
    return opreg_device_find(opr_context_of(ctx)->registry, name, &ctx->device);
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

void opreg_context_set_cancelled(opreg_context *ctx, bool cancelled) {
    if (ctx)
        set_detour(opr_context_of(ctx), OPR_CANCELLED, cancelled);
}

void opreg_context_trim(opreg_context *ctx) {
    if (ctx && !opr_context_of(ctx)->running)
        opr_scratch_free(&opr_context_of(ctx)->scratch);
}
