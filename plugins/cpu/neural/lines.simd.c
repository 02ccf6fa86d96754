// Cuts a tensor into blocks of lines.
#include "neural/lines.h"
#include "movement/convert.h"
#include "parallel.h"

#include <opreg/kit/iterate.h>

enum {
    /// A block of rows stays in the first-level cache, with its output, between the operation's passes.
    ALONG_BYTES = 8 << 10,
    /// A block of columns stays in the second.
    ACROSS_BYTES = 256 << 10,
    /// Narrower strips of columns defeat the prefetcher, which costs more than missing the cache.
    NARROWEST_BYTES = 2 << 10,
};

typedef struct lines_job {
    const cpu_line_operation *operation;
    opreg_walk walk; ///< Over the first element of each line, in `out` and in `x`.
    int64_t length, x_step, out_step;
    bool along;
    int64_t together, parts;
    char *scratch;
    int64_t scratch_bytes; ///< For each part.
} lines_job;

static void run_lines(void *argument, int64_t part) {
    const lines_job *job = argument;
    const opreg_walk *walk = &job->walk;
    char *scratch = job->scratch ? job->scratch + part * job->scratch_bytes : NULL;
    opreg_run run = opreg_walk_range(walk, cpu_part_begin(walk->count, job->parts, part),
                                     cpu_part_begin(walk->count, job->parts, part + 1));
    while (opreg_walk_next(walk, &run)) {
        for (int64_t line = 0; line < run.length; line += job->together) {
            int64_t count = cpu_min(job->together, run.length - line);
            char *out = run.data[0] + line * run.steps[0], *x = run.data[1] + line * run.steps[1];
            if (job->along)
                job->operation->along(&(cpu_lines){x, out, run.steps[1], run.steps[0], count, job->length,
                                                   scratch, job->operation->argument});
            else
                job->operation->across(&(cpu_lines){x, out, job->x_step, job->out_step, job->length, count,
                                                    scratch, job->operation->argument});
        }
    }
}

/// The bytes between the elements of a line that has the axes from `first` to `last`. 0 if they are uneven.
static int64_t step_along(const opreg_tensor *x, int32_t first, int32_t last) {
    int64_t stride = 1, length = 1;
    for (int32_t axis = last; axis >= first; length *= x->shape[axis--]) {
        if (x->shape[axis] > 1 && length == 1)
            stride = x->strides[axis];
        else if (x->shape[axis] > 1 && x->strides[axis] != stride * length)
            return 0;
    }
    return stride * cpu_item_size(x);
}

/// False where the dtypes differ, or the two tensors are not contiguous along the same axis.
static bool plan_lines(lines_job *job, const opreg_tensor *x, int32_t first, int32_t last,
                       const opreg_tensor *out) {
    int64_t size = cpu_item_size(out);
    opreg_tensor starts[2] = {*out, *x};
    job->length = 1;
    for (int32_t axis = first; axis <= last; axis++) {
        job->length *= x->shape[axis];
        starts[0].shape[axis] = starts[1].shape[axis] = 1;
    }
    job->x_step = step_along(x, first, last);
    job->out_step = step_along(out, first, last);
    opreg_walk_init(&job->walk, 2, (const opreg_tensor *[]){&starts[0], &starts[1]});
    job->along = job->x_step == size && job->out_step == size;
    bool across = job->operation->across && job->walk.count > 1 && job->walk.steps[0][0] == size &&
                  job->walk.steps[0][1] == size;
    if (job->along)
        job->together = cpu_min(cpu_groups(ALONG_BYTES, job->length * size), CPU_LINES_ALONG);
    else
        job->together = cpu_min(
            cpu_max(ACROSS_BYTES / job->length / CPU_CACHE_LINE * CPU_CACHE_LINE, NARROWEST_BYTES) / size,
            CPU_LINES_ACROSS);
    job->together = cpu_min(job->together, job->walk.shape[0]);
    return x->dtype == out->dtype && (job->along || across);
}

static opreg_status run_job(opreg_context *ctx, lines_job *job) {
    job->parts =
        cpu_min(cpu_parts(ctx, job->walk.count * job->length, job->operation->grain), job->walk.count);
    job->scratch_bytes =
        cpu_groups(job->together * job->length * job->operation->scratch_size, CPU_CACHE_LINE) *
        CPU_CACHE_LINE;
    job->scratch = job->scratch_bytes > 0 ? opreg_scratch(ctx, job->parts, job->scratch_bytes) : NULL;
    if (job->scratch_bytes > 0 && !job->scratch)
        return OPREG_OUT_OF_MEMORY;
    cpu_parallel(ctx, job->parts, run_lines, job);
    return OPREG_OK;
}

static opreg_status map_axes(opreg_context *ctx, const cpu_line_operation *operation, const opreg_tensor *x,
                             int32_t first, int32_t last, opreg_tensor *out) {
    lines_job job;
    job.operation = operation;
    if (plan_lines(&job, x, first, last, out))
        return run_job(ctx, &job);
    if (plan_lines(&job, out, first, last, out)) {
        cpu_convert(ctx, out, x);
        return run_job(ctx, &job);
    }
    void *memory = opreg_scratch(ctx, opreg_tensor_count(out), opreg_dtype_size(out->dtype));
    if (!memory)
        return OPREG_OUT_OF_MEMORY;
    opreg_tensor packed = opreg_tensor_wrap(memory, out->dtype, out->rank, out->shape);
    cpu_convert(ctx, &packed, x);
    plan_lines(&job, &packed, first, last, &packed);
    OPREG_TRY(run_job(ctx, &job));
    cpu_convert(ctx, out, &packed);
    return OPREG_OK;
}

opreg_status cpu_map_lines(opreg_context *ctx, const cpu_line_operation *operation, const opreg_tensor *x,
                           int32_t axis, opreg_tensor *out) {
    return map_axes(ctx, operation, x, axis, x->rank > 0 ? axis : -1, out);
}

opreg_status cpu_map_trailing(opreg_context *ctx, const cpu_line_operation *operation, const opreg_tensor *x,
                              int32_t axis, opreg_tensor *out) {
    return map_axes(ctx, operation, x, axis, x->rank - 1, out);
}

CPU_NO_KERNELS
