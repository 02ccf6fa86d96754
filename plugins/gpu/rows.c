// Launches the kernels that fold contiguous rows with shuffles: reductions, softmax and the normalisations.
#include "gpu.h"
#include "kernels/arguments.h"

#include <opreg/kit/rows.h>
#include <opreg/ops.h>

#include <math.h>

enum {
    /// Shorter rows are better left to the portable kernels, which give each a work-item.
    SHORTEST_ROW = 16,
    /// A warp takes a row by itself if that leaves each of its items no more packs than this.
    WARP_PACKS = 8,
    /// Parts are added to occupy the device only while each item keeps this many packs.
    FEWEST_PACKS = 4,
    /// Of one item, for the sake of accuracy.
    MOST_TERMS = UNROLL * CHAIN * CHAIN * CHAIN,
};

static int64_t packs_in(const rows_arguments *a, opreg_dtype dtype) {
    return a->reads_totals ? a->length : opreg_groups_for(a->length * opreg_dtype_size(dtype), PACK_BYTES);
}

static int team_for(int64_t packs, gpu_sizes sizes) {
    return (int)(packs <= sizes.warp * WARP_PACKS ? sizes.warp : sizes.block);
}

static opreg_status run(opreg_context *ctx, gpu_kernel kernel, opreg_dtype dtype, gpu_sizes sizes,
                        rows_arguments *a) {
    a->team = team_for(packs_in(a, dtype), sizes);
    return gpu_run(ctx, kernel, dtype, sizes, opreg_groups_for(a->rows * a->parts, sizes.block / a->team), a);
}

/// `y` may be NULL.
static opreg_status fold(opreg_context *ctx, gpu_kernel kernel, const opreg_tensor *x, const opreg_tensor *y,
                         const opreg_tensor *out) {
    gpu_sizes sizes;
    OPREG_TRY(gpu_choose_sizes(ctx, &sizes));
    const int64_t rows = opreg_tensor_count(out);
    rows_arguments a = {.x = opreg_gpu_pointer(x),
                        .y = y ? opreg_gpu_pointer(y) : NULL,
                        .rows = rows,
                        .length = opreg_tensor_count(x) / rows};
    for (;;) {
        const int64_t busy = a.reads_totals ? 1 : opreg_groups_for(sizes.grid, rows);
        const int64_t worthwhile = packs_in(&a, x->dtype) / (sizes.block * FEWEST_PACKS);
        const int64_t wanted = busy < worthwhile ? busy : worthwhile,
                      needed = opreg_groups_for(a.length, sizes.block * MOST_TERMS);
        a.parts = wanted > needed ? wanted : needed;
        if (a.parts == 1)
            break;
        OPREG_TRY(opreg_device_scratch(ctx, rows * a.parts * (int64_t)sizeof(double), &a.out));
        OPREG_TRY(run(ctx, kernel, x->dtype, sizes, &a));
        a = (rows_arguments){.x = a.out, .rows = rows, .length = a.parts, .reads_totals = true};
    }
    a.out = opreg_gpu_pointer(out);
    return run(ctx, kernel, x->dtype, sizes, &a);
}

static opreg_status sum(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)axis, (void)keepdims;
    return fold(ctx, GPU_SUM, x, NULL, out);
}

static opreg_status max(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)axis, (void)keepdims;
    return fold(ctx, GPU_MAX, x, NULL, out);
}

static opreg_status vecdot(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2, int32_t axis,
                           opreg_tensor *out) {
    (void)axis;
    return fold(ctx, GPU_VECDOT, x1, x2, out);
}

static opreg_status exponentiate(opreg_context *ctx, const opreg_tensor *x, int32_t axis, gpu_kernel kernel,
                                 opreg_tensor *out) {
    gpu_sizes sizes;
    OPREG_TRY(gpu_choose_sizes(ctx, &sizes));
    const int64_t length = opreg_row_length(x, 1U << axis, out);
    rows_arguments a = {.out = opreg_gpu_pointer(out),
                        .x = opreg_gpu_pointer(x),
                        .rows = opreg_tensor_count(x) / (length ? length : 1),
                        .length = length,
                        .parts = 1};
    return run(ctx, kernel, x->dtype, sizes, &a);
}

static opreg_status softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                            opreg_tensor *out) {
    (void)dtype;
    return exponentiate(ctx, x, axis, GPU_SOFTMAX, out);
}

static opreg_status log_softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                                opreg_tensor *out) {
    (void)dtype;
    return exponentiate(ctx, x, axis, GPU_LOG_SOFTMAX, out);
}

static opreg_status normalise(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                              const opreg_tensor *bias, int32_t axis, double epsilon, bool centres,
                              opreg_tensor *out) {
    gpu_sizes sizes;
    OPREG_TRY(gpu_choose_sizes(ctx, &sizes));
    const int64_t length = opreg_row_length(x, ~0U << axis, out);
    norm_arguments a = {
        .out = opreg_gpu_pointer(out),
        .x = opreg_gpu_pointer(x),
        .weight = weight ? opreg_gpu_pointer(weight) : NULL,
        .bias = bias ? opreg_gpu_pointer(bias) : NULL,
        .rows = opreg_tensor_count(x) / (length ? length : 1),
        .length = length,
        .root = sqrt(epsilon),
        .team = team_for(opreg_groups_for(length * opreg_dtype_size(x->dtype), PACK_BYTES), sizes),
        .centres = centres};
    return gpu_run(ctx, GPU_NORMALISE, x->dtype, sizes, opreg_groups_for(a.rows, sizes.block / a.team), &a);
}

static opreg_status layer_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                               const opreg_tensor *bias, int32_t axis, double epsilon, opreg_tensor *out) {
    return normalise(ctx, x, weight, bias, axis, epsilon, true, out);
}

static opreg_status rms_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                             int32_t axis, double epsilon, opreg_tensor *out) {
    return normalise(ctx, x, weight, NULL, axis, epsilon, false, out);
}

static opreg_status has_rows(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                             opreg_tensor *out) {
    (void)keepdims;
    return gpu_accept(ctx, opreg_row_length(x, opreg_axes_mask(axis), out) >= SHORTEST_ROW);
}

static opreg_status pairs_rows(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                               int32_t axis, opreg_tensor *out) {
    return gpu_accept(ctx, opreg_dot_row_length(x1, x2, axis, out) >= SHORTEST_ROW);
}

static opreg_status keeps_rows(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                               opreg_tensor *out) {
    (void)dtype;
    return gpu_accept(ctx, x->dtype == out->dtype && opreg_row_length(x, 1U << axis, out) > 0);
}

static opreg_status scales_rows(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                                int32_t axis, double epsilon, opreg_tensor *out) {
    (void)epsilon;
    return gpu_accept(ctx, opreg_row_length(x, ~0U << axis, out) >= SHORTEST_ROW &&
                               (!weight || opreg_tensor_is_contiguous(weight)));
}

static opreg_status centres_rows(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                                 const opreg_tensor *bias, int32_t axis, double epsilon, opreg_tensor *out) {
    return !bias || opreg_tensor_is_contiguous(bias) ? scales_rows(ctx, x, weight, axis, epsilon, out)
                                                     : OPREG_DECLINED;
}

#define ROW(op, test) OPREG_KERNELS(op, device, OPREG_DTYPES_FLOATING, op, .accepts = OPREG_HOOK(op, test))

opreg_status gpu_add_rows(const opreg_host *host, opreg_plugin *plugin, const char *device) {
    const opreg_kernel kernels[] = {ROW(sum, has_rows),           ROW(max, has_rows),
                                    ROW(vecdot, pairs_rows),      ROW(softmax, keeps_rows),
                                    ROW(log_softmax, keeps_rows), ROW(layer_norm, centres_rows),
                                    ROW(rms_norm, scales_rows)};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
