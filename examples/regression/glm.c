// A plugin whose portable kernel calls the statistical library: its launcher, its reference kernel and its
// entry.
#include "glm_portable.h"
#include "glm_rules.h"

#include <math.h>

opreg_status glm_launch(opreg_context *ctx, const opreg_tensor *design, const opreg_tensor *counts,
                        const opreg_tensor *coefficients, opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_begin(ctx, design->dtype, &job));
    launch_bind(&job, 4, (const opreg_tensor *[]){out, design, counts, coefficients});
    job.values.numbers[0] = coefficients->shape[0];
    job.values.numbers[1] = opreg_walk_step(coefficients, 0);
    job.values.numbers[2] = opreg_walk_step(design, 0);
    launch_axes kept = {0}, rows = {0};
    launch_add_axis(
        &rows, (launch_axis){counts->shape[0], {0, opreg_walk_step(design, 1), opreg_walk_step(counts, 0)}});
    return launch_reduce(&job, &kept, &rows);
}

/// What `opreg check` judges the portable kernel by.
static opreg_status reference(opreg_context *ctx, const opreg_tensor *design, const opreg_tensor *counts,
                              const opreg_tensor *coefficients, opreg_tensor *out) {
    (void)ctx;
    const double *x = opreg_tensor_data(design), *y = opreg_tensor_data(counts),
                 *b = opreg_tensor_data(coefficients);
    long double sum = 0;
    for (int64_t i = 0; i < design->shape[0]; i++) {
        long double predictor = 0;
        for (int64_t j = 0; j < design->shape[1]; j++)
            predictor += (long double)*x++ * b[j];
        const bool is_count = y[i] >= 0 && fabs(y[i] - rint(y[i])) <= 1e-7;
        sum += is_count ? rint(y[i]) * predictor - expl(predictor) - lgammal(rint(y[i]) + 1) : -INFINITY;
    }
    *(double *)opreg_tensor_data(out) = (double)sum;
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        OPREG_KERNEL(glm_poisson_loglik, "cpu", OPREG_FLOAT64, reference, .flags = OPREG_REFERENCE)};
    OPREG_TRY(opreg_declare_glm(host, plugin));
    OPREG_TRY(opreg_add_portable_glm(host, plugin));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(glm, load)
