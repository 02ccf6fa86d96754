// The program's own plugin. Nothing here depends on how it is linked.
#include "clip.h"
#include "clip_rules.h"

static opreg_status above(opreg_context *ctx, const opreg_tensor *x, float limit, opreg_tensor *out) {
    (void)ctx;
    const float *from = opreg_tensor_data(x);
    float *to = opreg_tensor_data(out);
    for (int64_t i = 0, count = opreg_tensor_count(x); i < count; i++)
        to[i] = from[i] > limit ? limit : from[i];
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {OPREG_KERNEL(clip_above, "cpu", OPREG_FLOAT32, above)};
    OPREG_TRY(opreg_declare_clip(host, plugin));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(clip, load)
