// Declares two operations, each with a reference kernel and a composite. One composite rests on the other.
//
// Its options:
//   device  also registers a kernel for this type of device by name
//   circle  makes each composite need the other
#include "spread.h"
#include "spread_rules.h"

#include <opreg/ops.h>

static opreg_status scale(const opreg_tensor *x, float factor, opreg_tensor *out) {
    for (int64_t i = 0; i < opreg_tensor_count(x); i++)
        ((float *)opreg_tensor_data(out))[i] = factor * ((const float *)opreg_tensor_data(x))[i];
    return OPREG_OK;
}

static opreg_status true_twice(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    (void)ctx;
    return scale(x, 2, out);
}

static opreg_status true_fourfold(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    (void)ctx;
    return scale(x, 4, out);
}

static opreg_status twice(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return opreg_ops_add(ctx, x, x, out);
}

static opreg_status fourfold(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    opreg_tensor doubled = {0};
    opreg_status status = opreg_ops_spread_twice(ctx, x, &doubled);
    if (status == OPREG_OK)
        status = opreg_ops_spread_twice(ctx, &doubled, out);
    ctx->host->release(&doubled);
    return status;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    const char *device = host->option(plugin, "device");
    const opreg_kernel kernels[] = {
        OPREG_KERNEL(spread_twice, "cpu", OPREG_FLOAT32, true_twice, .flags = OPREG_REFERENCE),
        OPREG_KERNEL(spread_fourfold, "cpu", OPREG_FLOAT32, true_fourfold, .flags = OPREG_REFERENCE),
        OPREG_KERNEL(spread_twice, OPREG_EVERY_DEVICE, OPREG_FLOAT32, twice,
                     .needs = host->option(plugin, "circle") ? "add spread.fourfold" : "add"),
        OPREG_KERNEL(spread_fourfold, OPREG_EVERY_DEVICE, OPREG_FLOAT32, fourfold, .needs = "spread.twice"),
        OPREG_KERNEL(spread_twice, device, OPREG_FLOAT32, twice),
    };
    OPREG_TRY(opreg_declare_spread(host, plugin));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels) - !device);
}

OPREG_PLUGIN(spread, load)
