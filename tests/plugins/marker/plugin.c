// A float32 exp that writes a mark, and a service that gives the same mark. Each copy of this library reads
// its own from MARKER_VALUE as it loads.
#include <opreg/ops.h>

#include <stdlib.h>

static float mark;

static opreg_status write_mark(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    (void)x;
    if (!opreg_service(ctx, "marker.mark", 1))
        return opreg_fail(ctx, OPREG_UNAVAILABLE, "nothing offers marker.mark");
    *(float *)opreg_tensor_data(out) = mark;
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, write_mark)};
    const char *text = getenv("MARKER_VALUE");
    if (mark == 0)
        mark = text ? strtof(text, NULL) : 2;
    OPREG_TRY(host->add_service(plugin, "marker.mark", 1, &mark));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(marker, load)
