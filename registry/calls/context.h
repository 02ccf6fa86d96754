// The part of a context that kernels do not see.
#ifndef OPREG_REGISTRY_CONTEXT_H
#define OPREG_REGISTRY_CONTEXT_H

#include "registry/calls/scratch.h"
#include "registry/registry.h"

/// Reasons for a call to leave the direct path.
enum { OPR_CANCELLED = 1, OPR_PINNED = 2, OPR_TRACED = 4, OPR_ON_DEVICE = 8 };

enum { OPR_TYPED_SLOTS = 64 };

/// What a `prepare` hook gave to opreg_keep.
typedef struct opr_kept {
    void *state;
    void (*release)(void *state);
} opr_kept;

/// Between calls, `running` and `visible.state` are NULL, and the scratch is empty.
typedef struct opr_context {
    opreg_context visible;
    opreg_registry *registry;
    const opr_target *running; ///< Of the innermost call.
    _Atomic uint32_t detours;
    bool explained; ///< The running kernel has set this thread's message.
    opr_scratch scratch;
    struct opr_recents *recents; ///< Allocated for the first call that is remembered.
    const char *pin;
    opreg_tuner tuner;
    void *tuner_user;
    opreg_watcher watcher;
    void *watcher_user;
    opr_kept *keeping;               ///< Set while a `prepare` hook runs.
    struct opr_placement *placement; ///< Set while a kernel runs whose tensors were not all at home.
    opr_queue queue;
    const opreg_plugin *device_plugin;
    bool may_fall_back;
    void *timer_mark;    ///< Of a running timer, where the device has a clock.
    int64_t timer_start; ///< By the host's clock; 0 where no timer runs.
    /// The operations of recent typed calls, by the hash of their signature.
    struct opr_typed {
        uint64_t hash;
        const opreg_op *op;
    } typed[OPR_TYPED_SLOTS];
} opr_context;

static inline opr_context *opr_context_of(const opreg_context *ctx) {
    return (opr_context *)ctx;
}

/// The type of device that the running kernel is on.
static inline const char *opr_device_name(const opreg_context *ctx) {
    return ctx->device == OPREG_HOST ? OPR_HOST_DEVICE : ctx->backend;
}

/// Extents can be compared only between tensors with the same of this.
static inline uintptr_t opr_tensor_space(const opr_context *ctx, const opreg_tensor *tensor) {
    if (tensor->device == OPREG_HOST)
        return 0;
    if (tensor->device == OPREG_MANAGED)
        return (uintptr_t)tensor->storage;
    const opr_instance *instance = ctx->queue.instance;
    return instance && instance->properties.has_addresses ? (uintptr_t)instance : (uintptr_t)tensor->memory;
}

static inline uint32_t opr_detours(const opr_context *ctx) {
    return atomic_load_explicit(&ctx->detours, memory_order_relaxed);
}

/// Whether a call may go straight to its kernel: none is in progress, and nothing asks for a detour.
static inline bool opr_context_is_clear(const opr_context *ctx) {
    return ((uintptr_t)ctx->running | opr_detours(ctx)) == 0;
}

/// As opreg_parameter. In parameters.c.
int64_t opr_parameter_value(const opreg_context *ctx, const char *name, int64_t fallback);

/// Forgets any timer that runs. In timer.c.
void opr_timer_drop(opr_context *ctx);

/// Destroys the context's communicator, if it has one. In collective.c.
void opr_communicator_drop(opr_context *ctx);

static inline void opr_kept_release(opr_kept *kept) {
    if (kept->release)
        kept->release(kept->state);
    *kept = (opr_kept){0};
}

#endif
