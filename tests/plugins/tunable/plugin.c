// An exp whose speed and faults follow its launch parameters, by margins that no noise can blur.
#include <opreg/ops.h>

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/// The values of the parameter `mode`, whose default is TUNABLE_MODE. Only the first is slow.
enum { SLOW, FAST, WRONG, CRASHES, FAILS, HANGS, WRONG_TAIL, WRONG_PREPARED, SLOW_WHEN_LARGE, NEEDS_BLOCK };
enum { NAP_MICROSECONDS = 3000, LONG_NAP_MICROSECONDS = 100 * NAP_MICROSECONDS };
enum { OWN_BLOCK = 64, GOOD_BLOCK = 256, LARGE = 1 << 20 };

static int64_t own_mode;

static opreg_status tunable_exp(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    int64_t mode = opreg_parameter(ctx, "mode", own_mode), count = opreg_tensor_count(x);
    if (mode == SLOW || (mode == NEEDS_BLOCK && opreg_parameter(ctx, "block", OWN_BLOCK) != GOOD_BLOCK))
        usleep(NAP_MICROSECONDS);
    if (mode == SLOW_WHEN_LARGE && count >= LARGE)
        usleep(LONG_NAP_MICROSECONDS);
    if (mode == CRASHES)
        raise(SIGKILL);
    if (mode == HANGS)
        pause();
    if (mode == FAILS)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "it has no such mode");
    bool is_wrong =
        mode == WRONG || (mode == WRONG_TAIL && count % 8 != 0) || (mode == WRONG_PREPARED && ctx->state);
    for (int64_t i = 0; i < count; i++) {
        if (x->dtype == OPREG_FLOAT32)
            ((float *)opreg_tensor_data(out))[i] =
                is_wrong ? -1 : expf(((const float *)opreg_tensor_data(x))[i]);
        else
            ((double *)opreg_tensor_data(out))[i] =
                is_wrong ? -1 : exp(((const double *)opreg_tensor_data(x))[i]);
    }
    return OPREG_OK;
}

static opreg_status mark_prepared(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    (void)x, (void)out;
    opreg_keep(ctx, &own_mode, NULL);
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, tunable_exp, .prepare = OPREG_HOOK(exp, mark_prepared)),
        OPREG_KERNEL(exp, "cpu", OPREG_FLOAT64, tunable_exp, .prepare = OPREG_HOOK(exp, mark_prepared))};
    const char *text = getenv("TUNABLE_MODE");
    own_mode = text ? strtol(text, NULL, 10) : SLOW;
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(tunable, load)
