// sgd with selected rows. They are sorted, and one thread takes all that have an id, so any number of threads
// gives the same bits. A dense gradient is left to the composite, which rests on scaled_sum.
// @replaces sgd: floating
#include "movement/tally.h"
#include "movement/whole.h"
#include "parallel.h"

#include <opreg/kit/selected.h>

/// The columns whose sums are kept at once.
enum { STRETCH = 512 };

typedef struct descent {
    const opreg_selected_row *rows;
    const element *values;
    element *table;
    int64_t count, width, row_stride, stride;
    number rate;
} descent;

/// Sums `length` columns of `count` rows, whose first column is at `values` in the gradient's first row.
static void sum_rows(const element *values, int64_t width, const opreg_selected_row *rows, int64_t count,
                     int64_t length, number *restrict sums) {
    number excess[STRETCH];
    for (int64_t j = 0; j < length; j++) {
        sums[j] = to_number(values[rows[0].position * width + j]);
        excess[j] = 0;
    }
    for (int64_t i = 1; i < count; i++)
        for (int64_t j = 0; j < length; j++)
            tally_add(&sums[j], &excess[j], to_number(values[rows[i].position * width + j]));
}

static void descend_row(const descent *d, const opreg_selected_row *rows, int64_t count) {
    element *row = d->table + rows->id * d->row_stride;
    const int64_t width = d->width, stride = d->stride;
    const number rate = d->rate;
    if (count == 1 && stride == 1) {
        const element *slope = d->values + rows->position * width;
        for (int64_t j = 0; j < width; j++)
            row[j] = to_element(to_number(row[j]) - rate * to_number(slope[j]));
        return;
    }
    for (int64_t first = 0; first < width; first += STRETCH) {
        const int64_t length = cpu_min(STRETCH, width - first);
        number sums[STRETCH];
        sum_rows(d->values + first, width, rows, count, length, sums);
        for (int64_t j = 0; j < length; j++)
            row[(first + j) * stride] = to_element(to_number(row[(first + j) * stride]) - rate * sums[j]);
    }
}

/// Takes the ids whose first rows are in the range.
static void descend_range(void *argument, int64_t begin, int64_t end) {
    const descent *d = argument;
    if (begin > 0)
        begin = opreg_selected_end(d->rows, end, begin - 1);
    for (int64_t next; begin < end; begin = next) {
        next = opreg_selected_end(d->rows, d->count, begin);
        descend_row(d, d->rows + begin, next - begin);
    }
}

static opreg_status sgd_rows(opreg_context *ctx, const opreg_tensor *param, const opreg_sparse *grad,
                             opreg_scalar rate, opreg_tensor *out) {
    const opreg_tensor *values = &grad->parts[OPREG_ROWS_VALUES], *ids = &grad->parts[OPREG_ROWS_IDS];
    const int64_t count = ids->shape[0], traffic = 3 * opreg_tensor_count(values) * ITEM_BYTES;
    descent d = {.rows = opreg_selected_sort(ctx, ids->dtype, opreg_tensor_data(ids), count, out->shape[0]),
                 .values = opreg_tensor_data(values),
                 .table = opreg_tensor_data(out),
                 .count = count,
                 .width = out->shape[1],
                 .row_stride = out->strides[0],
                 .stride = out->strides[1],
                 .rate = (number)rate.real};
    if (!d.rows)
        return OPREG_OUT_OF_MEMORY;
    cpu_copy_whole(ctx, param, out);
    cpu_parallel_range(ctx, cpu_parts(ctx, traffic, CPU_GRAIN_BYTES), count, 1, descend_range, &d);
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(sgd, CPU_DTYPES, sgd_rows, .flags = OPREG_STRIDED, .format = "rows"))
