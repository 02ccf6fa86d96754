// The work-group reductions of contiguous rows: sum, max and vecdot.
#include "opencl.h"

#include <opreg/kit/rows.h>
#include <opreg/ops.h>

extern const char opencl_rows_text[];

/// As in rows.cl.
enum { SUM, LARGEST, MOST_VECTORS = 16 * 16 * 16 };
/// Parts are added to occupy the device only while a group's items keep this many vectors each. An item that
/// takes a range keeps the most.
enum { FEWEST_VECTORS = 8 };
/// Shorter rows are better left to the portable kernel, which gives each a work-item.
enum { SHORTEST_ROW = 64 };

typedef struct values {
    int64_t rows, length, parts;
    int64_t starts[3];
    int64_t multiplies;
} values;

/// `y` may be NULL.
static opreg_status fold(opreg_context *ctx, int32_t way, const opreg_tensor *x, const opreg_tensor *y,
                         const opreg_tensor *out) {
    const int64_t size = out->dtype == OPREG_FLOAT64 ? 8 : 4, rows = opreg_tensor_count(out);
    values v = {
        rows, opreg_tensor_count(x) / rows, 0, {0, x->offset / size, y ? y->offset / size : 0}, y != NULL};
    opencl_job job = {"plugins/opencl/kernels/rows.cl",
                      opencl_rows_text,
                      "fold_rows",
                      out->dtype,
                      way,
                      .buffers = {NULL, x->memory, y ? y->memory : NULL},
                      .values = &v,
                      .values_bytes = sizeof v};
    OPREG_TRY(opencl_size_job(ctx, &job));
    const int64_t width = job.block * opencl_lanes(&job),
                  fewest = job.block == 1 ? MOST_VECTORS : FEWEST_VECTORS;
    for (;;) {
        const int64_t busy = opreg_groups_for(job.grid, rows), worthwhile = v.length / (width * fewest);
        const int64_t wanted = busy < worthwhile ? busy : worthwhile,
                      needed = opreg_groups_for(v.length, width * MOST_VECTORS);
        v.parts = wanted > needed ? wanted : needed;
        if (v.parts == 1)
            break;
        OPREG_TRY(opreg_device_scratch(ctx, rows * v.parts * size, &job.buffers[0]));
        OPREG_TRY(opencl_run(ctx, &job, rows * v.parts));
        v = (values){.rows = rows, .length = v.parts};
        job.buffers[1] = job.buffers[0];
        job.buffers[2] = NULL;
    }
    job.buffers[0] = out->memory;
    v.starts[0] = out->offset / size;
    return opencl_run(ctx, &job, rows);
}

static opreg_status sum(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)axis, (void)keepdims;
    return fold(ctx, SUM, x, NULL, out);
}

static opreg_status max(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    (void)axis, (void)keepdims;
    return fold(ctx, LARGEST, x, NULL, out);
}

static opreg_status vecdot(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2, int32_t axis,
                           opreg_tensor *out) {
    (void)axis;
    return fold(ctx, SUM, x1, x2, out);
}

static opreg_status has_rows(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                             opreg_tensor *out) {
    (void)ctx, (void)keepdims;
    return opreg_row_length(x, opreg_axes_mask(axis), out) >= SHORTEST_ROW ? OPREG_OK : OPREG_DECLINED;
}

static opreg_status pairs_rows(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                               int32_t axis, opreg_tensor *out) {
    (void)ctx;
    return opreg_dot_row_length(x1, x2, axis, out) >= SHORTEST_ROW ? OPREG_OK : OPREG_DECLINED;
}

#define ROW(op, test) OPREG_KERNELS(op, "opencl", OPENCL_TUNED_DTYPES, op, .accepts = OPREG_HOOK(op, test))

opreg_status opencl_add_reduction(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {ROW(sum, has_rows), ROW(max, has_rows), ROW(vecdot, pairs_rows)};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
