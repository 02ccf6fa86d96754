// The entry of the plugin, and the reference kernel that `opreg check` compares the others with.
#include "norm_rules.h"
#include "rms.h"

#include <math.h>

static opreg_status rms_reference(opreg_context *ctx, const opreg_tensor *x, float epsilon,
                                  opreg_tensor *out) {
    (void)ctx;
    const float *from = opreg_tensor_data(x);
    float *to = opreg_tensor_data(out);
    const int64_t length = row_length(x), count = opreg_tensor_count(x);
    for (int64_t first = 0; first < count; first += length) {
        double squares = 0;
        for (int64_t i = first; i < first + length; i++)
            squares += (double)from[i] * from[i];
        const double root = sqrt(squares / (double)length + epsilon);
        for (int64_t i = first; i < first + length; i++)
            to[i] = (float)(from[i] / root);
    }
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        OPREG_KERNEL(norm_rms, "cpu", OPREG_FLOAT32, rms_reference, .flags = OPREG_REFERENCE),
#ifdef WITH_CUDA
        OPREG_KERNEL(norm_rms, "cuda", OPREG_FLOAT32, rms_on_cuda),
#endif
#ifdef WITH_OPENCL
        OPREG_KERNEL(norm_rms, "opencl", OPREG_FLOAT32, rms_on_opencl),
#endif
    };
    OPREG_TRY(opreg_declare_norm(host, plugin));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(norm, load)
