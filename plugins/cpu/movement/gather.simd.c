// take, take_along_axis and embedding. Where one index takes a row of adjacent elements, the row moves as
// one.
// @replaces take take_along_axis embedding: all
#include "elementwise/map.h"
#include "parallel.h"

#include <opreg/kit/gather.h>
#include <opreg/kit/vector.h>

enum { OUT, FIRST, INDICES, OPERANDS };

enum {
    /// Threads may share a row that is longer.
    LONGEST_ITEM = 64 << 10,
    /// The processor cannot guess the next row, so the start of the one so many ahead is asked for.
    ROWS_AHEAD = 8,
    FETCHED_BYTES = 4 * CPU_CACHE_LINE,
    /// Streaming shorter rows would write too many partial lines.
    STREAMED_BYTES = 8 * CPU_CACHE_LINE,
};

/// An item is an element, or a row.
typedef struct gather_job {
    opreg_walk walk;
    int64_t item_bytes, step, size;
    opreg_dtype index_dtype;
    bool stream;
} gather_job;

/// A run's addresses and steps, in a form that no store can change.
typedef struct gather_run {
    char *to;
    const char *first, *indices;
    int64_t to_step, first_step, index_step, step, size, length;
} gather_run;

OPREG_INLINE const char *source_of(gather_run run, opreg_dtype index_dtype, int64_t i) {
    const int64_t index = opreg_index_at(index_dtype, run.indices + i * run.index_step);
    return run.first + i * run.first_step + (index < 0 ? index + run.size : index) * run.step;
}

OPREG_INLINE void move_small(gather_run run, opreg_dtype index_dtype, size_t bytes) {
    if (index_dtype == OPREG_INT32)
        for (int64_t i = 0; i < run.length; i++)
            memcpy(run.to + i * run.to_step, source_of(run, OPREG_INT32, i), bytes);
    else
        for (int64_t i = 0; i < run.length; i++)
            memcpy(run.to + i * run.to_step, source_of(run, OPREG_INT64, i), bytes);
}

static void move_rows(const gather_job *job, gather_run run) {
    const int64_t bytes = job->item_bytes, fetched = cpu_min(bytes, FETCHED_BYTES);
    for (int64_t i = 0; i < run.length; i++) {
        const char *later = source_of(run, job->index_dtype, cpu_min(i + ROWS_AHEAD, run.length - 1));
        for (int64_t at = 0; at < fetched; at += CPU_CACHE_LINE)
            __builtin_prefetch(later + at);
        cpu_copy_bytes(run.to + i * run.to_step, source_of(run, job->index_dtype, i), bytes,
                       job->stream && bytes >= STREAMED_BYTES);
    }
}

static void move_run(const gather_job *job, gather_run run) {
    const int64_t bytes = job->item_bytes;
    if (run.index_step == 0 && run.to_step == bytes && run.first_step == bytes)
        cpu_copy_bytes(run.to, source_of(run, job->index_dtype, 0), run.length * bytes, job->stream);
    else if (bytes == 1)
        move_small(run, job->index_dtype, 1);
    else if (bytes == 2)
        move_small(run, job->index_dtype, 2);
    else if (bytes == 4)
        move_small(run, job->index_dtype, 4);
    else if (bytes == 8)
        move_small(run, job->index_dtype, 8);
    else if (bytes == 16)
        move_small(run, job->index_dtype, 16);
    else
        move_rows(job, run);
}

static void move_range(void *argument, int64_t begin, int64_t end) {
    const gather_job *job = argument;
    for (opreg_run run = opreg_walk_range(&job->walk, begin, end); opreg_walk_next(&job->walk, &run);)
        move_run(job, (gather_run){run.data[OUT], run.data[FIRST], run.data[INDICES], run.steps[OUT],
                                   run.steps[FIRST], run.steps[INDICES], job->step, job->size, run.length});
    if (job->stream)
        opreg_vector_fence();
}

/// Makes the walk's fastest axis the item, if it is a row.
static void join_rows(gather_job *job) {
    opreg_walk *walk = &job->walk;
    const int64_t *steps = walk->steps[0], size = job->item_bytes, length = walk->shape[0];
    if (walk->rank == 1 || steps[OUT] != size || steps[FIRST] != size || steps[INDICES] != 0 ||
        length * size > LONGEST_ITEM)
        return;
    job->item_bytes = length * size;
    walk->count /= length;
    walk->rank--;
    memmove(walk->shape, walk->shape + 1, (size_t)walk->rank * sizeof *walk->shape);
    memmove(walk->steps, walk->steps + 1, (size_t)walk->rank * sizeof *walk->steps);
}

static opreg_status move_chosen(opreg_context *ctx, const opreg_gather *gather, const opreg_tensor *out) {
    OPREG_TRY(opreg_check_indices(ctx, gather->argument, &gather->indices, gather->least, gather->most));
    gather_job job;
    opreg_walk_init(&job.walk, OPERANDS, (const opreg_tensor *[]){out, &gather->first, &gather->indices});
    job.item_bytes = cpu_item_size(out);
    job.step = gather->step;
    job.size = gather->most + 1;
    job.index_dtype = gather->indices.dtype;
    const int64_t traffic = 2 * job.walk.count * job.item_bytes;
    job.stream = cpu_should_stream(traffic);
    join_rows(&job);
    const int64_t parts =
        cpu_parts(ctx, traffic + job.walk.count * (int64_t)sizeof(int64_t), CPU_GRAIN_BYTES);
    cpu_parallel_range(ctx, parts, job.walk.count, 1, move_range, &job);
    return OPREG_OK;
}

static opreg_status take(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices, int32_t axis,
                         opreg_tensor *out) {
    const opreg_gather gather = opreg_gather_of_take(x, indices, axis);
    return move_chosen(ctx, &gather, out);
}

static opreg_status take_along_axis(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices,
                                    int32_t axis, opreg_tensor *out) {
    const opreg_gather gather = opreg_gather_of_take_along_axis(x, indices, axis);
    return move_chosen(ctx, &gather, out);
}

static opreg_status embedding(opreg_context *ctx, const opreg_tensor *table, const opreg_tensor *ids,
                              opreg_tensor *out) {
    const opreg_gather gather = opreg_gather_of_embedding(table, ids);
    return move_chosen(ctx, &gather, out);
}

CPU_KERNELS(CPU_KERNEL(take, OPREG_DECLARED(take), take, .flags = OPREG_STRIDED),
            CPU_KERNEL(take_along_axis, OPREG_DECLARED(take_along_axis), take_along_axis,
                       .flags = OPREG_STRIDED),
            CPU_KERNEL(embedding, OPREG_DECLARED(embedding), embedding, .flags = OPREG_STRIDED))
