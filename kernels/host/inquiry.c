// Answers whether a context is cancelled, and whether a work-item has room.
#include "kernels/host/inquiry.h"

#include <pthread.h>

static opreg_status answer(opreg_context *ctx, bool yes, opreg_tensor *out) {
    const opreg_tensor here = opreg_tensor_wrap(&yes, OPREG_BOOL, 0, NULL);
    return opreg_copy(ctx, &here, out);
}

opreg_status inquire_interrupt(opreg_context *ctx, opreg_tensor *out) {
    return answer(ctx, opreg_cancelled(ctx), out);
}

/// What is left of this thread's stack, or the size of a new thread's if that is less.
static int64_t room_on_host(void) {
    size_t own = 0, fresh = 0;
    void *lowest = NULL;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        (void)pthread_attr_getstack(&attributes, &lowest, &own);
        (void)pthread_attr_destroy(&attributes);
    }
    if (pthread_attr_init(&attributes) == 0) {
        (void)pthread_attr_getstacksize(&attributes, &fresh);
        (void)pthread_attr_destroy(&attributes);
    }
    const size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return (int64_t)(left < own && left < fresh ? left : fresh);
}

opreg_status inquire_stack(opreg_context *ctx, int64_t bytes, opreg_tensor *out) {
    const opreg_device_properties *properties = ctx->host->properties(ctx);
    return answer(ctx, bytes <= (properties ? properties->private_bytes : room_on_host()), out);
}
