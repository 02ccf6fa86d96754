// The spmv kernel: scales the blocks of a x, and adds y.
// @replaces spmv: all
#include "product.h"

#include <math.h>

enum {
    /// Where a product reads more bytes than this, no cache would keep its result, which then bypasses them.
    STREAM_BYTES = 48 << 20,
    /// A COO matrix with this many rows for each entry, or more, is sparse in its rows too.
    SPARSE_ROWS = 2,
};

typedef struct update {
    factor alpha, beta;
    const number *y; ///< NULL where it is not to be read.
    number *out;
    const csr *runs; ///< For add_to_rows: the runs of entries with one row, as rows.
    const void *rows;
} update;

static void scale_block(const void *argument, const block *part) {
    const update *with = argument;
    const int64_t first = part->first * PARTS;
    combine(with->alpha, part->sums, with->beta, with->y ? with->y + first : NULL, part->count,
            with->out + first);
}

static void stream_block(const void *argument, const block *part) {
    const update *with = argument;
    const number *y = with->y ? with->y + part->first * PARTS : NULL;
    if (y != NULL || !is_one(with->alpha))
        combine(with->alpha, part->sums, with->beta, y, part->count, part->sums);
    number *out = with->out + part->first * PARTS;
    const int64_t count = part->count * PARTS;
    int64_t i = cpu_min(count, (int64_t)((0 - (uintptr_t)out) % sizeof(vec) / sizeof *out));
    if (i > 0)
        vec_store_part(out, i, vec_load_part(part->sums, i, (vec){0}));
    for (; i + LANES <= count; i += LANES)
        vec_stream(out + i, vec_load(part->sums + i));
    if (i < count)
        vec_store_part(out + i, count - i, vec_load_part(part->sums + i, count - i, (vec){0}));
    if (part->is_last)
        opreg_vector_fence();
}

static void add_to_rows(const void *argument, const block *part) {
    const update *with = argument;
    combine(with->alpha, part->sums, with->beta, NULL, part->count, part->sums);
    for (int64_t i = 0; i < part->count; i++) {
        const int64_t row = index_at(with->rows, with->runs->wide, csr_start(with->runs, part->first + i));
        for (int lane = 0; lane < PARTS; lane++)
            with->out[row * PARTS + lane] += part->sums[i * PARTS + lane];
    }
}

/// Whether the rows with no entries stay as they are, and are most, and the others are easily found.
static bool adds_to_few_rows(const opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *y,
                             opreg_scalar alpha, opreg_scalar beta, const opreg_tensor *out) {
    const opreg_tensor *rows = &a->parts[OPREG_COO_ROWS];
    return y != NULL && is_one(factor_of(beta)) && opreg_tensor_data(y) == opreg_tensor_data(out) &&
           opreg_format_of(a) == OPREG_FORMAT_COO &&
           rows->shape[0] <= cpu_min(a->shape[0] / SPARSE_ROWS, INT32_MAX) &&
           isfinite(factor_of(alpha).real) && isfinite(factor_of(alpha).imaginary) &&
           cpu_indices_never_fall(ctx, rows);
}

/// Views the rows that have entries as a CSR matrix of their own, so that the others cost nothing.
static opreg_status view_runs(opreg_context *ctx, const opreg_sparse *a, matrix *view) {
    const opreg_tensor *rows = &a->parts[OPREG_COO_ROWS];
    void *starts = opreg_scratch(ctx, rows->shape[0] + 1, cpu_item_size(rows));
    if (starts == NULL)
        return OPREG_OUT_OF_MEMORY;
    *view = (matrix){.list = entries_of_parts(a, a->parts)};
    view->list.rows = cpu_find_runs(rows, starts);
    view->list.starts = starts;
    return OPREG_OK;
}

static opreg_status spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    const bool reads_y = y != NULL && (beta.real != 0 || beta.imag != 0);
    update with = {factor_of(alpha),
                   factor_of(beta),
                   reads_y ? opreg_tensor_data(y) : NULL,
                   opreg_tensor_data(out),
                   NULL,
                   NULL};
    product work;
    work.x = opreg_tensor_data(x);
    work.argument = &with;
    work.out = with.out;
    if (adds_to_few_rows(ctx, a, y, alpha, beta, out)) {
        OPREG_TRY(view_runs(ctx, a, &work.a));
        with.runs = &work.a.list;
        with.rows = opreg_tensor_data(&a->parts[OPREG_COO_ROWS]);
        work.take = add_to_rows;
    } else {
        OPREG_TRY(CPU_NAME(cpu_matrix_view)(ctx, a, &work.a));
        const bool streams =
            with.y != with.out && cost_before(&work.a, a->shape[0]) > STREAM_BYTES / ITEM_BYTES;
        work.take = streams ? stream_block : reads_y || !is_one(with.alpha) ? scale_block : NULL;
    }
    CPU_NAME(cpu_product_plan)(ctx, &work);
    return CPU_NAME(cpu_product_run)(ctx, &work);
}

static opreg_status prepare(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                            const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    (void)x;
    if ((a->flags & OPREG_CONSTANT) && !adds_to_few_rows(ctx, a, y, alpha, beta, out))
        CPU_NAME(cpu_matrix_prepare)(ctx, a, CPU_NAME(cpu_product_block)(ctx));
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(spmv, CPU_DTYPES, spmv, .format = OPREG_MATRIX_FORMATS,
                       .prepare = OPREG_HOOK(spmv, prepare)))
