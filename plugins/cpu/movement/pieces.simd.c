// concat and split: copies between a whole tensor and the pieces that lie along one of its axes.
// @replaces concat split: all
#include "elementwise/map.h"
#include "parallel.h"

enum {
    /// An axis is shared among threads if it has this many positions for each.
    POSITIONS_PER_PART = 8,
    /// Pieces that interleave are copied a slab of the whole at a time, so that its lines are fetched once.
    SLAB_BYTES = 256 << 10,
};

typedef struct pieces_job {
    const opreg_tensor *whole;
    opreg_tensor_list pieces;
    int32_t axis;
    int32_t cut;  ///< The axis whose ranges the threads take.
    int64_t slab; ///< In positions along `cut`.
    bool joining, stream;
} pieces_job;

static void keep_range(opreg_tensor *view, int32_t axis, int64_t begin, int64_t end) {
    view->offset += begin * view->strides[axis] * opreg_dtype_size(view->dtype);
    view->shape[axis] = end - begin;
}

static void copy_slab(const pieces_job *job, int64_t begin, int64_t end) {
    int64_t next = 0;
    for (int64_t i = 0; i < job->pieces.count; i++) {
        int64_t start = next, first = begin, last = end;
        next += job->pieces.items[i].shape[job->axis];
        if (job->cut == job->axis) {
            first = cpu_max(begin, start) - start;
            last = cpu_min(end, next) - start;
        }
        if (first >= last || start == next)
            continue;
        opreg_tensor piece = job->pieces.items[i], place = *job->whole;
        keep_range(&place, job->axis, start, next);
        keep_range(&place, job->cut, first, last);
        keep_range(&piece, job->cut, first, last);
        cpu_map_serial(
            &(cpu_mapping){
                NULL, NULL, 1, 1, {job->joining ? &place : &piece, job->joining ? &piece : &place}},
            job->stream);
    }
}

static void copy_range(void *argument, int64_t begin, int64_t end) {
    const pieces_job *job = argument;
    for (; begin < end; begin += job->slab)
        copy_slab(job, begin, cpu_min(begin + job->slab, end));
}

/// The outermost axis in memory that is long enough, else the longest.
static int32_t axis_to_cut(const opreg_tensor *whole, int64_t parts) {
    int32_t best = 0;
    for (int32_t axis = 1; axis < whole->rank; axis++) {
        bool both_suffice = cpu_min(whole->shape[axis], whole->shape[best]) >= parts * POSITIONS_PER_PART;
        if (both_suffice ? cpu_abs(whole->strides[axis]) > cpu_abs(whole->strides[best])
                         : whole->shape[axis] > whole->shape[best])
            best = axis;
    }
    return best;
}

static opreg_status copy_pieces(opreg_context *ctx, const opreg_tensor *whole, opreg_tensor_list pieces,
                                int32_t axis, bool joining) {
    int64_t size = opreg_dtype_size(whole->dtype), bytes = opreg_tensor_count(whole) * size;
    int64_t parts = cpu_parts(ctx, 2 * bytes, CPU_GRAIN_BYTES);
    int32_t cut = axis_to_cut(whole, parts);
    int64_t positions = whole->shape[cut];
    pieces_job job = {whole, pieces, axis, cut, positions, joining, cpu_should_stream(2 * bytes)};
    if (cut != axis && bytes > SLAB_BYTES && bytes / positions < pieces.count * 4 * CPU_CACHE_LINE)
        job.slab = cpu_groups(SLAB_BYTES, bytes / positions);
    cpu_parallel_range(ctx, parts, positions, 1, copy_range, &job);
    return OPREG_OK;
}

static opreg_status concat(opreg_context *ctx, opreg_tensor_list xs, int32_t axis, opreg_tensor *out) {
    return copy_pieces(ctx, out, xs, axis, true);
}

static opreg_status split(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list sizes, int32_t axis,
                          opreg_tensor_list *out) {
    (void)sizes; // They are the outputs'.
    return copy_pieces(ctx, x, *out, axis, false);
}

CPU_KERNELS(CPU_KERNEL(concat, OPREG_DECLARED(concat), concat, .flags = OPREG_STRIDED),
            CPU_KERNEL(split, OPREG_DECLARED(split), split, .flags = OPREG_STRIDED))
