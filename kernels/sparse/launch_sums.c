// Launches the operations that sum something over each row of a sparse matrix.
#include "kernels/host/sparse.h"

/// out = alpha (carried + the sums) + beta y. Those tensors that are not NULL have the rank of `out`.
typedef struct sums {
    int32_t stage;
    const opreg_tensor *out, *x, *y, *carried;
    opreg_scalar alpha, beta;
} sums;

/// A matrix as the program reads it.
typedef struct rows {
    int64_t layout, column_count;
    const opreg_tensor *values, *columns, *starts;
    const opreg_tensor *positions; ///< NULL, or in the memory of the starts.
} rows;

static sums sums_into(const opreg_tensor *out, int32_t stage, const opreg_tensor *x) {
    return (sums){.stage = stage, .out = out, .x = x, .alpha = opreg_scalar_int(1)};
}

/// The first axis of the vector or matrix is `axis`.
static void set_steps(launch_job *job, int32_t buffer, int32_t axis, const opreg_tensor *tensor) {
    if (!tensor)
        return;
    job->values.axes[axis].steps[buffer] = opreg_walk_step(tensor, tensor->rank - 1);
    job->values.axes[COLUMN_AXIS].steps[buffer] = tensor->rank == 2 ? opreg_walk_step(tensor, 0) : 0;
}

static void describe_values(launch_job *job, rows a) {
    launch_values *v = &job->values;
    v->numbers[SUMS_LAYOUT] = a.layout;
    v->axes[ENTRY_AXIS].size = a.column_count;
    if (a.layout == LAYOUT_SEGMENTS) {
        set_steps(job, SUMS_VALUES, ENTRY_AXIS, a.values);
    } else if (a.layout == LAYOUT_ELL) {
        v->numbers[SUMS_WIDTH] = a.values->shape[1];
        v->axes[ENTRY_AXIS].steps[SUMS_VALUES] = opreg_dtype_size(a.values->dtype);
    } else {
        v->numbers[SUMS_WIDTH] = a.values->shape[0];
        v->axes[ENTRY_AXIS].steps[SUMS_VALUES] = opreg_walk_step(a.values, 1);
        v->axes[ROW_AXIS].steps[SUMS_VALUES] = opreg_walk_step(a.values, 0);
    }
    if (a.positions)
        v->numbers[SUMS_ORDER] =
            (a.positions->offset - a.starts->offset) / (a.starts->dtype == OPREG_INT32 ? 4 : 8);
}

static opreg_status run(opreg_context *ctx, rows a, sums s) {
    const opreg_tensor *buffers[LAUNCH_BUFFERS] = {[SUMS_OUT] = s.out,
                                                   [SUMS_VALUES] = a.values,
                                                   [SUMS_X] = s.x,
                                                   [SUMS_Y] = s.y,
                                                   [SUMS_STARTS] = s.carried ? s.carried : a.starts,
                                                   [SUMS_COLUMNS] = a.columns};
    launch_job job;
    OPREG_TRY(launch_begin_stage(ctx, "sparse_sums", a.values->dtype, s.stage, buffers, &job));
    if (s.x)
        launch_set_scalar(&job, SUMS_ALPHA, s.alpha);
    if (s.y)
        launch_set_scalar(&job, SUMS_BETA, s.beta);
    describe_values(&job, a);
    set_steps(&job, SUMS_OUT, ROW_AXIS, s.out);
    set_steps(&job, SUMS_X, ENTRY_AXIS, s.x);
    set_steps(&job, SUMS_Y, ROW_AXIS, s.y);
    set_steps(&job, SUMS_CARRIED, ROW_AXIS, s.carried);
    const int64_t length = s.out->rank == 2 ? s.out->shape[1] : 1;
    return launch_index(&job, s.out->shape[0], length,
                        opreg_tensor_count(s.out) + opreg_tensor_count(a.values) * (s.x ? length : 1));
}

/// Entries are put in the order of their rows, and for moduli of their columns too.
static opreg_status run_on_entries(opreg_context *ctx, const launch_entries *a, int64_t column_count,
                                   sums s) {
    launch_order order;
    const int64_t start_count = s.out->shape[0] + 1;
    OPREG_TRY(
        launch_sort_keys(ctx, &a->rows, s.stage == SUMS_OF_MODULI ? &a->columns : NULL, start_count, &order));
    const opreg_tensor starts = launch_slice(order.spare, 0, start_count);
    OPREG_TRY(launch_rank(ctx, &order, 0, &starts));
    return run(ctx, (rows){LAYOUT_SEGMENTS, column_count, &a->values, &a->columns, &starts, &order.positions},
               s);
}

static opreg_status run_on_list(opreg_context *ctx, const opreg_sparse *a, sums s) {
    launch_entries entries;
    OPREG_TRY(launch_list(ctx, a, &entries));
    return run_on_entries(ctx, &entries, a->shape[1], s);
}

static rows rows_of(const opreg_sparse *a, int64_t layout) {
    return (rows){layout,
                  a->shape[1],
                  &a->parts[0],
                  &a->parts[1],
                  layout == LAYOUT_SEGMENTS ? &a->parts[OPREG_CSR_STARTS] : NULL,
                  NULL};
}

/// The sums of the coo half wait for those of the ell half in `out`, unless that may be y.
static opreg_status run_on_hybrid(opreg_context *ctx, const opreg_sparse *a, sums s) {
    const opreg_sparse ell = opreg_hybrid_half(a, OPREG_FORMAT_ELL),
                       coo = opreg_hybrid_half(a, OPREG_FORMAT_COO);
    opreg_tensor carried = *s.out;
    if (coo.parts[OPREG_COO_VALUES].shape[0] > 0) {
        if (s.y)
            OPREG_TRY(launch_vector(ctx, s.y->dtype, s.y->shape[0], &carried));
        OPREG_TRY(run_on_list(ctx, &coo, sums_into(&carried, s.stage, s.x)));
        s.carried = &carried;
    }
    return run(ctx, rows_of(&ell, LAYOUT_ELL), s);
}

static opreg_status run_on_matrix(opreg_context *ctx, const opreg_sparse *a, sums s) {
    switch (opreg_format_of(a)) {
    case OPREG_FORMAT_CSR:
        return run(ctx, rows_of(a, LAYOUT_SEGMENTS), s);
    case OPREG_FORMAT_ELL:
        return run(ctx, rows_of(a, LAYOUT_ELL), s);
    case OPREG_FORMAT_BANDED:
        return run(ctx, rows_of(a, LAYOUT_BANDED), s);
    case OPREG_FORMAT_HYBRID:
        return run_on_hybrid(ctx, a, s);
    default:
        return run_on_list(ctx, a, s);
    }
}

opreg_status launch_spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    const bool reads_y = beta.real != 0 || beta.imag != 0;
    return run_on_matrix(ctx, a, (sums){SUMS_OF_PRODUCTS, out, x, reads_y ? y : NULL, NULL, alpha, beta});
}

opreg_status launch_spmm(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *b,
                         opreg_tensor *out) {
    return run_on_matrix(ctx, a, sums_into(out, SUMS_OF_PRODUCTS, b));
}

opreg_status launch_diagonal(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    return run_on_matrix(ctx, a, sums_into(out, SUMS_OF_DIAGONAL, NULL));
}

opreg_status launch_row_wise_absolute_sum(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    const sums moduli = sums_into(out, SUMS_OF_MODULI, NULL);
    if (opreg_format_of(a) != OPREG_FORMAT_BANDED)
        return run_on_list(ctx, a, moduli);
    launch_order order; // That of the offsets serves every row.
    OPREG_TRY(launch_sort_keys(ctx, &a->parts[OPREG_BANDED_OFFSETS], NULL, 0, &order));
    rows bands = rows_of(a, LAYOUT_BANDED);
    bands.starts = &order.spare;
    bands.positions = &order.positions;
    return run(ctx, bands, moduli);
}

opreg_status launch_add_segments(opreg_context *ctx, const opreg_tensor *values, const launch_order *order,
                                 const opreg_tensor *out) {
    return run(ctx, (rows){LAYOUT_SEGMENTS, 0, values, NULL, &order->spare, &order->positions},
               sums_into(out, SUMS_OF_VALUES, NULL));
}
