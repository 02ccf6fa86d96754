// A plugin that declares an operation of its own, and replaces one built-in kernel.
#include "acme.h"
#include "acme_rules.h"

#include <opreg/ops.h>

#include <math.h>

static opreg_status leaky_relu(opreg_context *ctx, const opreg_tensor *x, float slope, opreg_tensor *out) {
    (void)ctx;
    const float *from = opreg_tensor_data(x);
    float *to = opreg_tensor_data(out);
    for (int64_t i = 0, count = opreg_tensor_count(x); i < count; i++)
        to[i] = from[i] > 0 ? from[i] : slope * from[i];
    return OPREG_OK;
}

static opreg_status exp_by_libm(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    (void)ctx;
    const float *from = opreg_tensor_data(x);
    float *to = opreg_tensor_data(out);
    for (int64_t i = 0, count = opreg_tensor_count(x); i < count; i++)
        to[i] = expf(from[i]);
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        OPREG_KERNEL(acme_leaky_relu, "cpu", OPREG_FLOAT32, leaky_relu, .flags = OPREG_REFERENCE),
        OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, exp_by_libm),
    };
    OPREG_TRY(opreg_declare_acme(host, plugin));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(acme, load)
