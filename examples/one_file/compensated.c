// A whole plugin in one file: a float64 `sum` that keeps what rounding would lose. To build it:
//
//     cc -O2 -shared -fPIC compensated.c -o compensated.so $(pkg-config --cflags opreg)
#include <opreg/ops.h>

#include <math.h>

/// Neumaier's summation. The registry has checked the arguments, and made `x` contiguous.
static opreg_status sum(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)ctx, (void)axis, (void)keepdims;
    const double *terms = opreg_tensor_data(x);
    double total = 0, lost = 0;
    for (int64_t i = 0, count = opreg_tensor_count(x); i < count; i++) {
        const double next = total + terms[i];
        lost += fabs(total) >= fabs(terms[i]) ? (total - next) + terms[i] : (terms[i] - next) + total;
        total = next;
    }
    *(double *)opreg_tensor_data(out) = isfinite(total) ? total + lost : total;
    return OPREG_OK;
}

/// A call that is declined goes to the next kernel in line.
static opreg_status has_one_result(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis,
                                   bool keepdims, opreg_tensor *out) {
    (void)ctx, (void)x, (void)axis, (void)keepdims;
    return opreg_tensor_count(out) == 1 ? OPREG_OK : OPREG_DECLINED;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        OPREG_KERNEL(sum, "cpu", OPREG_FLOAT64, sum, .accepts = OPREG_HOOK(sum, has_one_result)),
    };
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(compensated, load)
