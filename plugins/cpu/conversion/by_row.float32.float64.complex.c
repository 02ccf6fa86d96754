// One number for each row: diagonal and row_wise_absolute_sum. They read csr, ell and banded where they lie.
#include "list.h"
#include "parallel.h"

#include <stdatomic.h>

/// The stored elements that are worth a thread, and the rows of a banded matrix that are summed side by side.
enum { GRAIN = 1 << 14, BLOCK = 128 };

typedef struct job {
    const item *values;
    cpu_indices indices; ///< Columns, or the offsets of bands.
    cpu_indices starts;  ///< Of csr.
    int64_t width;       ///< Of an ell row, or the number of bands.
    int64_t shape[2];
    void *out;
    atomic_bool is_unsorted;
} job;

static void start_job(const opreg_sparse *a, const opreg_tensor *out, job *work) {
    const opreg_format format = opreg_format_of(a);
    *work = (job){.values = opreg_tensor_data(&a->parts[0]),
                  .indices = cpu_indices_of(&a->parts[1]),
                  .shape = {a->shape[0], a->shape[1]},
                  .out = opreg_tensor_data(out)};
    if (format == OPREG_FORMAT_CSR)
        work->starts = cpu_indices_of(&a->parts[OPREG_CSR_STARTS]);
    else
        work->width = a->parts[0].shape[format != OPREG_FORMAT_BANDED];
}

static void share_rows(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *out,
                       cpu_range_task *task, job *work) {
    cpu_parallel_range(ctx, cpu_parts(ctx, opreg_tensor_count(&a->parts[0]), GRAIN), out->shape[0], BLOCK,
                       task, work);
}

static inline int64_t start_of(cpu_indices starts, int64_t width, int64_t row) {
    return starts.data ? cpu_index(starts, row) : row * width;
}

// diagonal --------------------------------------------------------------------------------------------------

static void diagonal_of_rows(void *argument, int64_t begin, int64_t end) {
    const job *work = argument;
    const cpu_indices columns = work->indices, starts = work->starts;
    const item *values = work->values;
    item *out = work->out;
    for (int64_t row = begin, width = work->width; row < end; row++) {
        const int64_t first = start_of(starts, width, row), last = start_of(starts, width, row + 1);
        int64_t found = 0, where = 0;
        for (int64_t i = first; i < last; i++) {
            const bool is_it = cpu_index(columns, i) == row;
            found += is_it;
            where = is_it ? i : where;
        }
        out[row] = found ? values[where] : (item){{0}};
        if (found <= 1)
            continue;
        item_total sum = {0};
        for (int64_t i = first; i < last; i++)
            if (cpu_index(columns, i) == row)
                item_add(&sum, values[i]);
        out[row] = item_of(sum);
    }
}

static void diagonal_of_bands(void *argument, int64_t begin, int64_t end) {
    const job *work = argument;
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int64_t count = cpu_min(BLOCK, end - first);
        item_total sums[BLOCK] = {0};
        for (int64_t band = 0; band < work->width; band++)
            for (int64_t i = 0; i < count && cpu_index(work->indices, band) == 0; i++)
                item_add(&sums[i], work->values[band * work->shape[0] + first + i]);
        for (int64_t i = 0; i < count; i++)
            ((item *)work->out)[first + i] = item_of(sums[i]);
    }
}

/// Of coo or hybrid.
static opreg_status diagonal_of_list(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    const int64_t length = out->shape[0];
    item_total *sums = opreg_scratch(ctx, length, sizeof *sums);
    if (!sums)
        return OPREG_OUT_OF_MEMORY;
    memset(sums, 0, (size_t)length * sizeof *sums);
    const item *ell = opreg_tensor_data(&a->parts[OPREG_ELL_VALUES]);
    const cpu_indices ell_columns = cpu_indices_of(&a->parts[OPREG_ELL_COLUMNS]);
    const int64_t width = opreg_format_of(a) == OPREG_FORMAT_HYBRID ? a->parts[0].shape[1] : 0;
    for (int64_t row = 0; row < length; row++)
        for (int64_t i = row * width; i < (row + 1) * width; i++)
            if (cpu_index(ell_columns, i) == row)
                item_add(&sums[row], ell[i]);
    const entry_list list = list_in(a);
    for (int64_t i = 0; i < list.count; i++)
        if (cpu_index(list.rows, i) == cpu_index(list.columns, i))
            item_add(&sums[cpu_index(list.rows, i)], list.values[i]);
    for (int64_t row = 0; row < length; row++)
        ((item *)opreg_tensor_data(out))[row] = item_of(sums[row]);
    return OPREG_OK;
}

static opreg_status diagonal(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    const opreg_format format = opreg_format_of(a);
    if (format == OPREG_FORMAT_COO || format == OPREG_FORMAT_HYBRID)
        return diagonal_of_list(ctx, a, out);
    job work;
    start_job(a, out, &work);
    share_rows(ctx, a, out, format == OPREG_FORMAT_BANDED ? diagonal_of_bands : diagonal_of_rows, &work);
    return OPREG_OK;
}

// row_wise_absolute_sum -------------------------------------------------------------------------------------

static inline double modulus(item value) {
    if (ITEM_PARTS == 1)
        return fabs((double)value.parts[0]);
    const double real = value.parts[0], imag = value.parts[ITEM_PARTS - 1],
                 square = real * real + imag * imag;
    return square > 0x1p-900 && square < 0x1p900 ? sqrt(square) : hypot(real, imag);
}

/// Of csr or ell. It gives up on a row whose columns do not rise, since that may have repeats.
static void sum_rows(void *argument, int64_t begin, int64_t end) {
    job *work = argument;
    const cpu_indices columns = work->indices, starts = work->starts;
    const item *values = work->values;
    for (int64_t row = begin, width = work->width; row < end; row++) {
        total sum = {0};
        int64_t before = -1;
        for (int64_t i = start_of(starts, width, row), last = start_of(starts, width, row + 1); i < last;
             i++) {
            const int64_t column = cpu_index(columns, i);
            if (column > before) {
                total_add(&sum, modulus(values[i]));
                before = column;
            } else if (column >= 0) {
                work->is_unsorted = true;
                return;
            }
        }
        ((element *)work->out)[row] = (element)total_of(sum);
    }
}

/// The offsets are distinct.
static void sum_bands(void *argument, int64_t begin, int64_t end) {
    const job *work = argument;
    for (int64_t first = begin; first < end; first += BLOCK) {
        const int64_t count = cpu_min(BLOCK, end - first);
        total sums[BLOCK] = {0};
        for (int64_t band = 0; band < work->width; band++) {
            const int64_t offset = cpu_index(work->indices, band);
            const int64_t inside = work->shape[1] - (first + offset);
            const item *values = work->values + band * work->shape[0] + first;
            for (int64_t i = cpu_max(0, -offset - first); i < cpu_min(count, inside); i++)
                total_add(&sums[i], modulus(values[i]));
        }
        for (int64_t i = 0; i < count; i++)
            ((element *)work->out)[first + i] = (element)total_of(sums[i]);
    }
}

/// Offsets that do not rise are compared in pairs, as far as that costs less than reading the bands.
static bool offsets_are_known_distinct(const job *work) {
    bool rise = true;
    for (int64_t band = 1; band < work->width; band++)
        rise &= cpu_index(work->indices, band) > cpu_index(work->indices, band - 1);
    if (rise || work->width > work->shape[0])
        return rise;
    for (int64_t band = 1; band < work->width; band++)
        for (int64_t earlier = 0; earlier < band; earlier++)
            if (cpu_index(work->indices, band) == cpu_index(work->indices, earlier))
                return false;
    return true;
}

static opreg_status sum_canonical(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    entry_list canonical;
    OPREG_TRY(list_canonical(ctx, a, &canonical));
    const entry_list list = canonical;
    element *sums = memset(opreg_tensor_data(out), 0, (size_t)out->shape[0] * sizeof *sums);
    for (run r = FIRST_RUN; next_run(&list, &r);) {
        total sum = {0};
        for (int64_t i = r.begin; i < r.end; i++)
            total_add(&sum, modulus(list.values[i]));
        sums[r.row] = (element)total_of(sum);
    }
    return OPREG_OK;
}

static opreg_status row_wise_absolute_sum(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    const opreg_format format = opreg_format_of(a);
    if (format == OPREG_FORMAT_COO || format == OPREG_FORMAT_HYBRID)
        return sum_canonical(ctx, a, out);
    job work;
    start_job(a, out, &work);
    if (format == OPREG_FORMAT_BANDED && !offsets_are_known_distinct(&work))
        return sum_canonical(ctx, a, out);
    share_rows(ctx, a, out, format == OPREG_FORMAT_BANDED ? sum_bands : sum_rows, &work);
    return work.is_unsorted ? sum_canonical(ctx, a, out) : OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(diagonal, CPU_DTYPES, diagonal, .format = OPREG_MATRIX_FORMATS),
            CPU_KERNEL(row_wise_absolute_sum, CPU_DTYPES, row_wise_absolute_sum,
                       .format = OPREG_MATRIX_FORMATS))
