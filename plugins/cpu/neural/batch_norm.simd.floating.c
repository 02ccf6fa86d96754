// batch_norm. A table has a column of coefficients for each channel, and x is walked in the output's order.
// @replaces batch_norm: floating
#include "elementwise/map.h"
#include "parallel.h"
#include "vec.h"

#include <opreg/kit/iterate.h>

#include <math.h>

/// The table's rows. A result is (x * SCALE + SHIFT) * FACTOR * WEIGHT + BIAS.
enum { SCALE, SHIFT, FACTOR, WEIGHT, BIAS, ROWS };
/// The operands of the walk.
enum { OUT, X, TABLE, OPERANDS };

typedef struct batch_job {
    opreg_walk walk;
    int64_t pitch; ///< Between the rows. A vector may be read from any column.
} batch_job;

static number channel_of(const opreg_tensor *x, int64_t channel) {
    return to_number(((const element *)opreg_tensor_data(x))[channel * x->strides[0]]);
}

static void set_column(number *column, int64_t pitch, number mean, double deviation, number weight,
                       number bias) {
    const number scale = fabs((double)mean) > 0x1p100 ? 0.5F : 1; // Only then can x - mean overflow.
    const double factor = 1 / (scale * deviation);
    // Multiplying by both at once overflows only where the result does, unless their product itself is out of
    // range.
    const number both = (number)(factor * weight);
    column[SCALE * pitch] = scale;
    column[SHIFT * pitch] = -mean * scale;
    column[FACTOR * pitch] = isnormal(both) ? 1 : (number)factor;
    column[WEIGHT * pitch] = isnormal(both) ? both : weight;
    column[BIAS * pitch] = bias;
}

/// The coefficients of the channels from `column` on, or with `repeats` those of one channel in every lane.
OPREG_INLINE void read_columns(const number *column, int64_t pitch, bool repeats, vec *c) {
    OPREG_UNROLL
    for (int row = 0; row < ROWS; row++)
        c[row] = repeats ? vec_broadcast(column[row * pitch]) : vec_load(column + row * pitch);
}

OPREG_INLINE vec normalised(vec x, const vec *c) {
    return vec_fma(vec_fma(x, c[SCALE], c[SHIFT]) * c[FACTOR], c[WEIGHT], c[BIAS]);
}

/// A run of adjacent elements, of one channel or of adjacent ones.
OPREG_INLINE void map_adjacent(const opreg_run *run, int64_t pitch, bool repeats) {
    element *out = (element *)run->data[OUT];
    const element *x = (const element *)run->data[X];
    const number *column = (const number *)run->data[TABLE];
    const int64_t length = run->length;
    vec c[ROWS];
    read_columns(column, pitch, repeats, c);
    int64_t i = 0;
    while (i + LANES <= length) {
        vec_write(out + i, normalised(vec_read(x + i), c));
        i += LANES;
        if (!repeats)
            read_columns(column + i, pitch, false, c);
    }
    if (i < length)
        vec_write_part(out + i, length - i,
                       normalised(vec_read_part(x + i, length - i, vec_broadcast(0)), c));
}

static void map_scattered(const opreg_run *run, int64_t pitch) {
    for (int64_t i = 0; i < run->length; i++) {
        vec c[ROWS];
        read_columns((const number *)(run->data[TABLE] + i * run->steps[TABLE]), pitch, true, c);
        const number x = to_number(*(const element *)(run->data[X] + i * run->steps[X]));
        *(element *)(run->data[OUT] + i * run->steps[OUT]) = to_element(normalised(vec_broadcast(x), c)[0]);
    }
}

static void map_range(void *argument, int64_t begin, int64_t end) {
    const batch_job *job = argument;
    if (job->walk.operands != OPERANDS)
        __builtin_unreachable();
    for (opreg_run run = opreg_walk_range(&job->walk, begin, end); opreg_walk_next(&job->walk, &run);) {
        if (run.steps[OUT] != ITEM_BYTES || run.steps[X] != ITEM_BYTES)
            map_scattered(&run, job->pitch);
        else if (run.steps[TABLE] == 0)
            map_adjacent(&run, job->pitch, true);
        else
            map_adjacent(&run, job->pitch, false);
    }
}

static opreg_status batch_norm(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *mean,
                               const opreg_tensor *variance, const opreg_tensor *weight,
                               const opreg_tensor *bias, double epsilon, opreg_layout layout,
                               opreg_tensor *out) {
    const int64_t channels = mean->shape[0];
    batch_job job;
    job.pitch = channels + LANES;
    number *columns = opreg_scratch(ctx, ROWS * job.pitch, sizeof *columns);
    if (!columns)
        return OPREG_OUT_OF_MEMORY;
    for (int row = 0; row < ROWS; row++)
        vec_store(columns + row * job.pitch + channels, vec_broadcast(0));
    for (int64_t i = 0; i < channels; i++)
        set_column(columns + i, job.pitch, channel_of(mean, i), sqrt(channel_of(variance, i) + epsilon),
                   weight ? channel_of(weight, i) : 1, bias ? channel_of(bias, i) : -0.0F);
    opreg_tensor table =
        opreg_tensor_wrap(columns, sizeof(number) > 4 ? OPREG_FLOAT64 : OPREG_FLOAT32, 1, &channels);
    while (layout == OPREG_NCHW && table.rank < x->rank - 1)
        table.shape[table.rank++] = 1;
    opreg_walk_init(&job.walk, OPERANDS, (const opreg_tensor *[]){out, x, &table});
    cpu_parallel_range(ctx, cpu_parts(ctx, 2 * job.walk.count * ITEM_BYTES, CPU_GRAIN_BYTES), job.walk.count,
                       CPU_CACHE_LINE, map_range, &job);
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(batch_norm, CPU_DTYPES, batch_norm, .flags = OPREG_STRIDED))
