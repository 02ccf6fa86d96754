// Declares operations of its own, and has a kernel for one, which no other provider can vouch for.
#include "broken_vendor.h"
#include "broken_vendor_rules.h"

#include <opreg/kit/element.h>

static opreg_status picky(opreg_context *ctx, const opreg_tensor *x, int64_t key, opreg_tensor *out) {
    (void)ctx, (void)key;
    for (int64_t i = 0; i < opreg_tensor_count(x); i++)
        opreg_tensor_set(out, i, opreg_tensor_get(x, i));
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {OPREG_KERNEL(acme_picky, "cpu", OPREG_FLOAT64, picky)};
    OPREG_TRY(opreg_declare_broken_vendor(host, plugin));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(broken_vendor, load)
