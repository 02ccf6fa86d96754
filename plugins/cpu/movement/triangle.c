// tril and triu: each row is a stretch that is copied, and zeros on either side of it.
// @replaces tril triu: all
#include "elementwise/map.h"
#include "parallel.h"

#include <opreg/kit/element.h>
#include <opreg/kit/iterate.h>

typedef struct triangle_job {
    const opreg_tensor *x, *out;
    int64_t rows, columns, size;
    int64_t first, end; ///< The diagonals that are kept, counted to the right of the main one.
} triangle_job;

static int64_t clamp(int64_t x, int64_t least, int64_t most) {
    return cpu_max(least, cpu_min(x, most));
}

/// The matrix that holds the row `position`, among the rows of all.
static cpu_block matrix_at(const triangle_job *job, const opreg_tensor *tensor, int64_t position) {
    const int64_t index = opreg_element_index(tensor, position / job->rows * job->rows * job->columns);
    return (cpu_block){(char *)opreg_tensor_data(tensor) + index * job->size, opreg_walk_step(tensor, 1),
                       opreg_walk_step(tensor, 0)};
}

static void clear(char *row, int64_t step, int64_t begin, int64_t end, int64_t size) {
    static char zero[16];
    if (begin < end && step == size)
        memset(row + begin * step, 0, (size_t)((end - begin) * size));
    else if (begin < end)
        cpu_copy_block(&(cpu_block){row + begin * step, 0, step}, &(cpu_block){zero, 0, 0}, 1, end - begin,
                       size);
}

static void keep_row(const triangle_job *job, const cpu_block *to, const cpu_block *from, int64_t row) {
    const int64_t begin = clamp(row + job->first, 0, job->columns),
                  end = clamp(row + job->end, 0, job->columns);
    char *target = to->data + row * to->row_step, *source = from->data + row * from->row_step;
    clear(target, to->step, 0, begin, job->size);
    if (begin < end && target != source)
        cpu_copy_block(&(cpu_block){target + begin * to->step, 0, to->step},
                       &(cpu_block){source + begin * from->step, 0, from->step}, 1, end - begin, job->size);
    clear(target, to->step, end, job->columns, job->size);
}

static void keep_rows(void *argument, int64_t begin, int64_t end) {
    const triangle_job *job = argument;
    while (begin < end) {
        const cpu_block to = matrix_at(job, job->out, begin), from = matrix_at(job, job->x, begin);
        for (int64_t row = begin % job->rows; row < job->rows && begin < end; row++, begin++)
            keep_row(job, &to, &from, row);
    }
}

static opreg_status keep_diagonals(opreg_context *ctx, const opreg_tensor *x, int64_t lowest, int64_t highest,
                                   const opreg_tensor *out) {
    const int64_t rows = x->shape[x->rank - 2], columns = x->shape[x->rank - 1],
                  count = opreg_tensor_count(x);
    triangle_job job = {x,
                        out,
                        rows,
                        columns,
                        cpu_item_size(x),
                        clamp(lowest, -rows, columns),
                        clamp(highest, -rows, columns) + 1};
    cpu_parallel_range(ctx, cpu_parts(ctx, 2 * count * job.size, CPU_GRAIN_BYTES), count / columns, 1,
                       keep_rows, &job);
    return OPREG_OK;
}

static opreg_status tril(opreg_context *ctx, const opreg_tensor *x, int64_t k, opreg_tensor *out) {
    return keep_diagonals(ctx, x, INT64_MIN, k, out);
}

static opreg_status triu(opreg_context *ctx, const opreg_tensor *x, int64_t k, opreg_tensor *out) {
    return keep_diagonals(ctx, x, k, INT64_MAX, out);
}

CPU_KERNELS(CPU_KERNEL(tril, OPREG_DECLARED(tril), tril, .flags = OPREG_STRIDED),
            CPU_KERNEL(triu, OPREG_DECLARED(triu), triu, .flags = OPREG_STRIDED))
