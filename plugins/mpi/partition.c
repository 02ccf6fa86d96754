// Makes a partitioned matrix: finds who owns what, splits this rank's rows, and tells neighbours what to
// send.
#include "matrix.h"
#include "partition_ops.h"

#include <stdlib.h>

/// What each rank tells the others. `columns` is -1 where own_columns was left out.
typedef struct share {
    int64_t rows, columns;
} share;

/// The arrays are on the host, and in the context's scratch unless they are the caller's.
typedef struct job {
    opreg_context *ctx;
    const opreg_sparse *a;
    void *parts[3]; ///< Those of `a`.
    int64_t entries, off_entries;
    opreg_partition plan;
    share *shares;
    int64_t *ghosts;
    int64_t *received, *sent; ///< Counts, for each rank.
    int64_t *wanted;          ///< The global columns that are sent, by neighbour.
} job;

static int64_t index_at(const job *j, int part, int64_t i) {
    return j->a->parts[part].dtype == OPREG_INT32 ? ((const int32_t *)j->parts[part])[i]
                                                  : ((const int64_t *)j->parts[part])[i];
}

static bool is_own(const job *j, int64_t column) {
    return column >= j->plan.first_column && column - j->plan.first_column < j->plan.own_columns;
}

static opreg_status take_words(opreg_context *ctx, int64_t count, int64_t **words) {
    *words = opreg_scratch(ctx, count, sizeof **words);
    return *words ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

static opreg_status check_count(opreg_context *ctx, int64_t count, const char *what) {
    if (count < INT32_MAX)
        return OPREG_OK;
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                      "it would have %" PRId64 " %s, and local indices are int32; use more ranks", count,
                      what);
}

static opreg_status find_ranges(job *j, const int64_t *own_columns) {
    opreg_context *ctx = j->ctx;
    opreg_partition *plan = &j->plan;
    const share own = {plan->own_rows, own_columns ? *own_columns : -1};
    OPREG_TRY(check_count(ctx, own.rows, "rows"));
    OPREG_TRY(check_count(ctx, own.columns, "own columns"));
    if (!(j->shares = opreg_scratch(ctx, plan->ranks, sizeof(share))))
        return OPREG_OUT_OF_MEMORY;
    OPREG_TRY(opreg_agree(ctx, "mpi.partition_rows(%s with %" PRId64 " columns)",
                          opreg_dtype_name(j->a->parts[0].dtype), plan->global_columns));
    OPREG_TRY(group_all_gather(ctx, &own, j->shares, sizeof own));
    int64_t columns = 0;
    for (int64_t rank = 0; rank < plan->ranks; rank++) {
        share *each = &j->shares[rank];
        each->columns = each->columns < 0 ? each->rows : each->columns;
        if (rank == plan->rank) {
            plan->first_row = plan->global_rows;
            plan->first_column = columns;
            plan->own_columns = each->columns;
        }
        plan->global_rows += each->rows;
        columns += each->columns;
    }
    if (columns == plan->global_columns)
        return OPREG_OK;
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                      "a has %" PRId64 " columns, and the ranks' %s add up to %" PRId64 "%s",
                      plan->global_columns, own_columns ? "own_columns" : "rows", columns,
                      own_columns ? "" : "; a matrix that is not square needs own_columns");
}

static int compare_columns(const void *left, const void *right) {
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static opreg_status find_ghosts(job *j) {
    for (int64_t k = 0; k < j->entries; k++)
        j->off_entries += !is_own(j, index_at(j, OPREG_CSR_COLUMNS, k));
    OPREG_TRY(check_count(j->ctx, j->entries, "entries"));
    OPREG_TRY(take_words(j->ctx, j->off_entries, &j->ghosts));
    for (int64_t k = 0, count = 0; k < j->entries; k++)
        if (!is_own(j, index_at(j, OPREG_CSR_COLUMNS, k)))
            j->ghosts[count++] = index_at(j, OPREG_CSR_COLUMNS, k);
    qsort(j->ghosts, (size_t)j->off_entries, sizeof *j->ghosts, compare_columns);
    for (int64_t k = 0; k < j->off_entries; k++)
        if (k == 0 || j->ghosts[k] != j->ghosts[j->plan.ghosts - 1])
            j->ghosts[j->plan.ghosts++] = j->ghosts[k];
    return OPREG_OK;
}

static void add_lists(group_exchange *exchange, bool incoming, const job *j) {
    int64_t *list = incoming ? j->wanted : j->ghosts;
    const int64_t *counts = incoming ? j->sent : j->received;
    for (int64_t rank = 0; rank < j->plan.ranks; list += counts[rank++])
        if (counts[rank] > 0)
            group_exchange_add(exchange, incoming, rank, list, counts[rank] * (int64_t)sizeof *list);
}

/// Sends each owner the ghosts that this rank needs of it.
static opreg_status find_neighbours(job *j) {
    opreg_context *ctx = j->ctx;
    opreg_partition *plan = &j->plan;
    OPREG_TRY(take_words(ctx, plan->ranks, &j->received));
    OPREG_TRY(take_words(ctx, plan->ranks, &j->sent));
    for (int64_t rank = 0, end = 0, ghost = 0; rank < plan->ranks; rank++) {
        end += j->shares[rank].columns;
        for (j->received[rank] = 0; ghost < plan->ghosts && j->ghosts[ghost] < end; ghost++)
            j->received[rank]++;
    }
    OPREG_TRY(group_all_to_all(ctx, j->received, j->sent, sizeof *j->sent));
    for (int64_t rank = 0; rank < plan->ranks; rank++) {
        plan->neighbours += j->sent[rank] > 0 || j->received[rank] > 0;
        plan->sent += j->sent[rank];
    }
    group_exchange exchange;
    OPREG_TRY(check_count(ctx, plan->sent, "elements to send"));
    OPREG_TRY(take_words(ctx, plan->sent, &j->wanted));
    OPREG_TRY(group_exchange_make(ctx, 2 * plan->neighbours, &exchange));
    add_lists(&exchange, true, j);
    add_lists(&exchange, false, j);
    OPREG_TRY(group_meet(ctx));
    OPREG_TRY(group_exchange_start(ctx, &exchange));
    return group_exchange_finish(ctx, &exchange);
}

/// The row of entry `k`, where `row` is that of the one before.
static int64_t row_of(const job *j, bool is_csr, int64_t k, int64_t row) {
    if (!is_csr)
        return index_at(j, OPREG_COO_ROWS, k);
    while (index_at(j, OPREG_CSR_STARTS, row + 1) <= k)
        row++;
    return row;
}

/// One of the two blocks, while it is written.
typedef struct block {
    char *values;
    int32_t *columns, *starts;
    int32_t *next; ///< For each row, the count of its entries, and then where its next one goes.
} block;

enum { LOCAL, OFF };

static opreg_status count_rows(job *j, block blocks[2]) {
    const bool is_csr = strcmp(j->a->format, "csr") == 0;
    for (int side = LOCAL; side <= OFF; side++) {
        if (!(blocks[side].next = opreg_scratch(j->ctx, j->plan.own_rows, sizeof(int32_t))))
            return OPREG_OUT_OF_MEMORY;
        memset(blocks[side].next, 0, (size_t)j->plan.own_rows * sizeof(int32_t));
    }
    for (int64_t k = 0, row = 0; k < j->entries; k++) {
        row = row_of(j, is_csr, k, row);
        const int side = is_own(j, index_at(j, OPREG_CSR_COLUMNS, k)) ? LOCAL : OFF;
        j->plan.border_rows += blocks[side].next[row]++ == 0 && side == OFF;
    }
    return OPREG_OK;
}

static void write_plan(const job *j, opreg_partition *plan) {
    *plan = j->plan;
    opreg_neighbour *next = (opreg_neighbour *)(plan + 1);
    for (int64_t rank = 0; rank < plan->ranks; rank++)
        if (j->sent[rank] > 0 || j->received[rank] > 0)
            *next++ = (opreg_neighbour){rank, j->sent[rank], j->received[rank]};
    memcpy(next, j->ghosts, (size_t)plan->ghosts * sizeof *j->ghosts);
}

/// Entries keep their order within a row. Gives a hash of them.
static uint64_t write_blocks(const job *j, const opreg_partition *plan, const block blocks[2]) {
    const bool is_csr = strcmp(j->a->format, "csr") == 0;
    const size_t size = (size_t)opreg_dtype_size(j->a->parts[0].dtype);
    for (const block *b = blocks; b < blocks + 2; b++) {
        b->starts[0] = 0;
        for (int64_t row = 0; row < plan->own_rows; row++) {
            b->starts[row + 1] = b->starts[row] + b->next[row];
            b->next[row] = b->starts[row];
        }
    }
    uint64_t hash = 0;
    for (int64_t k = 0, row = 0; k < j->entries; k++) {
        row = row_of(j, is_csr, k, row);
        const int64_t global = index_at(j, OPREG_CSR_COLUMNS, k), local = opreg_local_column(plan, global);
        const block *b = &blocks[local < plan->own_columns ? LOCAL : OFF];
        const int32_t place = b->next[row]++;
        uint64_t words[2] = {0};
        memcpy(words, (const char *)j->parts[0] + (size_t)k * size, size);
        memcpy(b->values + (size_t)place * size, words, size);
        b->columns[place] = (int32_t)(b == blocks ? local : local - plan->own_columns);
        hash += group_mix(group_mix((uint64_t)row << 32 ^ (uint64_t)global, words[0]), words[1]);
    }
    return hash;
}

static opreg_status write_parts(const job *j, block blocks[2], void *parts[OPREG_MAX_PARTS]) {
    const matrix_lists at = matrix_lists_of(&j->plan, j->off_entries);
    int32_t *lists = parts[OPREG_PARTITIONED_LISTS];
    opreg_partition *plan = parts[OPREG_PARTITIONED_PLAN];
    blocks[LOCAL] = (block){parts[OPREG_CSR_VALUES], parts[OPREG_CSR_COLUMNS], parts[OPREG_CSR_STARTS],
                            blocks[LOCAL].next};
    blocks[OFF] = (block){parts[OPREG_PARTITIONED_OFF_VALUES], lists, lists + at.starts, blocks[OFF].next};
    for (int64_t row = 0, count = 0; row < j->plan.own_rows; row++)
        if (blocks[OFF].next[row] > 0)
            lists[at.border + count++] = (int32_t)row;
    for (int64_t i = 0; i < j->plan.sent; i++)
        lists[at.sent + i] = (int32_t)(j->wanted[i] - j->plan.first_column);
    write_plan(j, plan);
    uint64_t stamp = write_blocks(j, plan, blocks);
    for (const int64_t *word = parts[OPREG_PARTITIONED_PLAN]; word < opreg_partition_ghosts(plan); word++)
        stamp = group_mix(stamp, (uint64_t)*word);
    OPREG_TRY(group_sum_hashes(j->ctx, &stamp));
    plan->stamp = (int64_t)(stamp | 1);
    return OPREG_OK;
}

static opreg_status write_matrix(job *j, opreg_sparse *out) {
    block blocks[2];
    OPREG_TRY(count_rows(j, blocks));
    const opreg_dtype dtype = j->a->parts[0].dtype;
    const opreg_dtype dtypes[] = {dtype, OPREG_INT32, OPREG_INT32, dtype, OPREG_INT32, OPREG_INT64};
    const int64_t local = j->entries - j->off_entries;
    const int64_t counts[] = {local,
                              local,
                              j->plan.own_rows + 1,
                              j->off_entries,
                              matrix_lists_of(&j->plan, j->off_entries).end,
                              matrix_plan_words(j->plan.neighbours) + j->plan.ghosts};
    void *parts[OPREG_MAX_PARTS];
    for (int i = 0; i < OPREG_MAX_PARTS; i++) {
        OPREG_TRY(opreg_allocate_output(j->ctx, dtypes[i], 1, &counts[i], &out->parts[i]));
        OPREG_TRY(stage_room(j->ctx, &out->parts[i], &parts[i]));
    }
    OPREG_TRY(write_parts(j, blocks, parts));
    for (int i = 0; i < OPREG_MAX_PARTS; i++)
        OPREG_TRY(stage_out(j->ctx, parts[i], &out->parts[i]));
    out->flags |= OPREG_VALIDATED;
    return OPREG_OK;
}

static opreg_status partition_rows(opreg_context *ctx, const opreg_sparse *a, const int64_t *own_columns,
                                   opreg_sparse *out) {
    group *g;
    OPREG_TRY(group_of(ctx, &g));
    job j = {.ctx = ctx,
             .a = a,
             .entries = a->parts[0].shape[0],
             .plan = {.rank = opreg_own_rank(ctx),
                      .ranks = opreg_rank_count(ctx),
                      .own_rows = a->shape[0],
                      .global_columns = a->shape[1]}};
    for (int64_t i = 0; i < OPREG_COUNT(j.parts); i++)
        OPREG_TRY(stage_in(ctx, &a->parts[i], &j.parts[i]));
    OPREG_TRY(find_ranges(&j, own_columns));
    OPREG_TRY(find_ghosts(&j));
    OPREG_TRY(find_neighbours(&j));
    return write_matrix(&j, out);
}

static const opreg_kernel rows[] = {
    OPREG_KERNELS(mpi_partition_rows, OPREG_EVERY_DEVICE, OPREG_DECLARED(mpi_partition_rows), partition_rows,
                  .format = "csr coo", .flags = OPREG_COLLECTIVE),
};
const group_kernels group_partitions = {rows, OPREG_COUNT(rows)};
