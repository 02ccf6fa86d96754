// Opens a partitioned matrix, and has the kernels that need no other rank.
#include "matrix.h"

static opreg_status refuse_form(opreg_context *ctx) {
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "a is not as mpi.partition_rows made it");
}

static bool is_vector(const opreg_tensor *part, opreg_dtype dtype) {
    return part->dtype == dtype && part->rank == 1;
}

static bool has_parts(const opreg_sparse *a) {
    const opreg_tensor *parts = a->parts;
    return (a->flags & OPREG_VALIDATED) && parts[0].rank == 1 &&
           is_vector(&parts[OPREG_CSR_COLUMNS], OPREG_INT32) &&
           is_vector(&parts[OPREG_CSR_STARTS], OPREG_INT32) &&
           is_vector(&parts[OPREG_PARTITIONED_OFF_VALUES], parts[0].dtype) &&
           is_vector(&parts[OPREG_PARTITIONED_LISTS], OPREG_INT32) &&
           is_vector(&parts[OPREG_PARTITIONED_PLAN], OPREG_INT64) &&
           parts[OPREG_PARTITIONED_PLAN].shape[0] >= matrix_plan_words(0);
}

static bool is_count(int64_t count) {
    return count >= 0 && count <= INT32_MAX;
}

static bool fits_plan(const opreg_sparse *a, const opreg_partition *plan) {
    if (plan->own_rows != a->shape[0] || plan->global_columns != a->shape[1] || !is_count(plan->own_rows) ||
        !is_count(plan->ghosts) || !is_count(plan->sent) || !is_count(plan->border_rows) ||
        plan->neighbours < 0 || plan->neighbours >= plan->ranks ||
        a->parts[OPREG_PARTITIONED_PLAN].shape[0] != matrix_plan_words(plan->neighbours) + plan->ghosts ||
        a->parts[OPREG_PARTITIONED_LISTS].shape[0] !=
            matrix_lists_of(plan, a->parts[OPREG_PARTITIONED_OFF_VALUES].shape[0]).end)
        return false;
    int64_t sent = 0, received = 0;
    for (int64_t i = 0; i < plan->neighbours; i++) {
        const opreg_neighbour *each = &opreg_partition_neighbours(plan)[i];
        if (each->rank < 0 || each->rank >= plan->ranks || !is_count(each->sent) || !is_count(each->received))
            return false;
        sent += each->sent;
        received += each->received;
    }
    return sent == plan->sent && received == plan->ghosts;
}

/// One download has the plan of any matrix of this group.
static opreg_status fetch_plan(opreg_context *ctx, const opreg_tensor *part, const opreg_partition **plan) {
    const int64_t most = matrix_plan_words(opreg_rank_count(ctx) - 1);
    const opreg_tensor head = stage_slice(*part, 0, part->shape[0] < most ? part->shape[0] : most);
    void *words;
    OPREG_TRY(stage_in(ctx, &head, &words));
    *plan = words;
    return OPREG_OK;
}

opreg_status matrix_open(opreg_context *ctx, const opreg_sparse *a, const opreg_partition *known, matrix *m) {
    if (!has_parts(a))
        return refuse_form(ctx);
    const opreg_partition *plan = known;
    if (!plan)
        OPREG_TRY(fetch_plan(ctx, &a->parts[OPREG_PARTITIONED_PLAN], &plan));
    if (plan->rank != opreg_own_rank(ctx) || plan->ranks != opreg_rank_count(ctx))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "a was made for rank %" PRId64 " of %" PRId64
                          ", and the context is rank %d of %d%s",
                          plan->rank, plan->ranks, opreg_own_rank(ctx), opreg_rank_count(ctx),
                          ctx->communicator ? "" : ", since it has no communicator");
    if (!fits_plan(a, plan))
        return refuse_form(ctx);
    m->plan = plan;
    m->local = *a;
    m->local.format = "csr";
    m->local.shape[1] = plan->own_columns;
    for (int part = 0; part < OPREG_MAX_PARTS; part++)
        m->local.parts[part].storage = NULL;
    const opreg_tensor values = m->local.parts[OPREG_PARTITIONED_OFF_VALUES],
                       lists = m->local.parts[OPREG_PARTITIONED_LISTS];
    memset(&m->local.parts[OPREG_PARTITIONED_OFF_VALUES], 0, 3 * sizeof(opreg_tensor));
    const matrix_lists at = matrix_lists_of(plan, values.shape[0]);
    m->off = m->local;
    m->off.shape[1] = plan->ghosts;
    m->off.parts[OPREG_CSR_VALUES] = values;
    m->off.parts[OPREG_CSR_COLUMNS] = stage_slice(lists, 0, at.starts);
    m->off.parts[OPREG_CSR_STARTS] = stage_slice(lists, at.starts, plan->own_rows + 1);
    m->border = stage_slice(lists, at.border, plan->border_rows);
    m->sent = stage_slice(lists, at.sent, plan->sent);
    return OPREG_OK;
}

static opreg_status diagonal(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    matrix m;
    OPREG_TRY(matrix_open(ctx, a, NULL, &m));
    if (m.plan->first_row != m.plan->first_column || m.plan->own_columns < out->shape[0])
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "its diagonal is not in its own columns; a rank must own the columns of its rows");
    return opreg_ops_diagonal(ctx, &m.local, out);
}

/// The two blocks have no column in common, so their sums add.
static opreg_status row_wise_absolute_sum(opreg_context *ctx, const opreg_sparse *a, opreg_tensor *out) {
    matrix m;
    OPREG_TRY(matrix_open(ctx, a, NULL, &m));
    OPREG_TRY(opreg_ops_row_wise_absolute_sum(ctx, &m.local, out));
    if (m.plan->ghosts == 0)
        return OPREG_OK;
    opreg_tensor off;
    OPREG_TRY(stage_vector(ctx, out->dtype, out->shape[0], &off));
    OPREG_TRY(opreg_ops_row_wise_absolute_sum(ctx, &m.off, &off));
    return opreg_ops_add(ctx, out, &off, out);
}

static const opreg_kernel rows[] = {MATRIX_KERNEL(diagonal, "diagonal"),
                                    MATRIX_KERNEL(row_wise_absolute_sum, "row_wise_absolute_sum add")};
const group_kernels group_matrices = {rows, OPREG_COUNT(rows)};
