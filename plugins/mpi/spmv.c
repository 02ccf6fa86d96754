// The product of a partitioned matrix, whose local block is multiplied while the ghosts are on their way.
#include "matrix.h"

#include <opreg/kit/element.h>

#include <stdlib.h>

#define REAL float
#define BORDER add_border_single
#include "border.h"
#define REAL double
#define BORDER add_border_double
#include "border.h" // NOLINT(readability-duplicate-include)

/// The arguments of spmv but the matrix.
typedef struct product {
    const opreg_tensor *x, *y;
    opreg_scalar alpha, beta;
    opreg_tensor *out;
} product;

/// What a prepared call keeps. Its first run fills it in, when the tensors have their places on the device.
typedef struct kept {
    const opreg_host *host;
    opreg_prepared *local;
    opreg_address bound[6]; ///< Where `local` has the matrix's three parts, x, y and out.
    opreg_partition *plan;  ///< That of a constant matrix on a device, which then is downloaded once.
} kept;

static void release_kept(void *state) {
    kept *k = state;
    k->host->prepared_destroy(k->local);
    free(k->plan);
    free(k);
}

static opreg_status prepare(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                            const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    (void)a, (void)x, (void)y, (void)alpha, (void)beta, (void)out;
    kept *k = calloc(1, sizeof *k);
    if (!k)
        return opreg_fail(ctx, OPREG_OUT_OF_MEMORY, "out of memory");
    k->host = ctx->host;
    opreg_keep(ctx, k, release_kept);
    return OPREG_OK;
}

static opreg_status open_kept(opreg_context *ctx, const opreg_sparse *a, matrix *m) {
    kept *k = ctx->state;
    OPREG_TRY(matrix_open(ctx, a, k ? k->plan : NULL, m));
    const size_t bytes = (size_t)matrix_plan_words(m->plan->neighbours) * sizeof(int64_t);
    if (k && !k->plan && ctx->device != OPREG_HOST && (a->flags & OPREG_CONSTANT) &&
        (k->plan = malloc(bytes)))
        memcpy(k->plan, m->plan, bytes);
    return OPREG_OK;
}

/// Notes where the tensor is, and gives whether that is new.
static bool has_moved(opreg_address *bound, const opreg_tensor *tensor) {
    const bool moved = bound->memory != tensor->memory || bound->offset != tensor->offset;
    *bound = (opreg_address){tensor->memory, tensor->offset};
    return moved;
}

static opreg_value value_of(opreg_scalar scalar) {
    return scalar.imag == 0 ? opreg_value_real(scalar.real) : opreg_value_complex(scalar.real, scalar.imag);
}

static opreg_status bind_local(opreg_context *ctx, kept *k, const matrix *m, product p) {
    enum { A, X, Y, ALPHA, BETA, OUT };
    opreg_tensor vectors[] = {*p.x, p.y ? *p.y : *p.out, *p.out};
    const opreg_value values[] = {opreg_value_sparse(&m->local),
                                  opreg_value_tensor(&vectors[0]),
                                  p.y ? opreg_value_tensor(&vectors[1])
                                      : opreg_value_pointer(OPREG_TAG_NONE, NULL),
                                  value_of(p.alpha),
                                  value_of(p.beta),
                                  opreg_value_tensor(&vectors[2])};
    bool moved[OUT + 1] = {false};
    for (int i = 0; i < 3; i++) {
        vectors[i].storage = NULL;
        vectors[i].flags = 0;
        moved[A] |= has_moved(&k->bound[i], &m->local.parts[i]);
        moved[(const int[]){X, Y, OUT}[i]] = has_moved(&k->bound[3 + i], &vectors[i]);
    }
    if (!k->local)
        return ctx->host->prepare(ctx, "spmv", values, OUT, &values[OUT], 1, &k->local);
    for (int32_t i = A; i <= OUT; i++)
        if (moved[i] && values[i].tag != OPREG_TAG_NONE)
            OPREG_TRY(ctx->host->prepared_bind(k->local, i, &values[i]));
    return OPREG_OK;
}

static opreg_status multiply_local(opreg_context *ctx, const matrix *m, product p, kept *k) {
    if (!k)
        return opreg_ops_spmv(ctx, &m->local, p.x, p.y, p.alpha, p.beta, p.out);
    const opreg_status status = bind_local(ctx, k, m, p);
    if (status == OPREG_OK)
        return ctx->host->prepared_run(ctx, k->local);
    ctx->host->prepared_destroy(k->local);
    k->local = NULL;
    return ctx->host->fail(ctx, status, ctx->host->last_error());
}

static inline void gather(const char *from, const int32_t *places, int64_t count, int64_t size, char *to) {
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * size, from + places[i] * size, (size_t)size);
}

/// Gives the elements of x that neighbours need, on the host. Only they leave a device.
static opreg_status pack(opreg_context *ctx, const matrix *m, const opreg_tensor *x, void **packed) {
    const int64_t count = m->plan->sent, size = opreg_dtype_size(x->dtype);
    opreg_tensor taken;
    OPREG_TRY(stage_vector(ctx, x->dtype, count, &taken));
    if (count > 0 && ctx->device != OPREG_HOST)
        OPREG_TRY(opreg_ops_take(ctx, x, &m->sent, 0, &taken));
    else if (count > 0 && size == 8)
        gather(opreg_tensor_data(x), opreg_tensor_data(&m->sent), count, 8, taken.memory);
    else if (count > 0)
        gather(opreg_tensor_data(x), opreg_tensor_data(&m->sent), count, size, taken.memory);
    return stage_in(ctx, &taken, packed);
}

static void add_neighbours(group_exchange *exchange, bool incoming, const opreg_partition *plan, char *data,
                           int64_t size) {
    const opreg_neighbour *neighbours = opreg_partition_neighbours(plan);
    for (int64_t i = 0; i < plan->neighbours; i++) {
        const int64_t bytes = (incoming ? neighbours[i].received : neighbours[i].sent) * size;
        group_exchange_add(exchange, incoming, neighbours[i].rank, data, bytes);
        data += bytes;
    }
}

static opreg_status add_off_rank(opreg_context *ctx, const matrix *m, const opreg_tensor *ghosts, product p) {
    if (m->plan->ghosts == 0)
        return OPREG_OK;
    if (ctx->device != OPREG_HOST)
        return opreg_ops_spmv(ctx, &m->off, ghosts, p.out, p.alpha, opreg_scalar_int(1), p.out);
    if (opreg_dtype_real(ghosts->dtype) == OPREG_FLOAT32)
        add_border_single(m, ghosts->memory, p.alpha, opreg_tensor_data(p.out));
    else
        add_border_double(m, ghosts->memory, p.alpha, opreg_tensor_data(p.out));
    return OPREG_OK;
}

/// The ranks agree on a matrix once in an outermost call, so cg's products need no round.
static opreg_status agree_on(opreg_context *ctx, const matrix *m) {
    group *g;
    OPREG_TRY(group_of(ctx, &g));
    const uint64_t stamp = (uint64_t)m->plan->stamp;
    if (!g || g->agreed_stamp == stamp)
        return OPREG_OK;
    OPREG_TRY(opreg_agree(ctx, "spmv(%s[%" PRId64 ", %" PRId64 "] whose stamp is %016" PRIx64 ")",
                          opreg_dtype_name(m->local.parts[0].dtype), m->plan->global_rows,
                          m->plan->global_columns, stamp));
    g->agreed_stamp = stamp;
    return OPREG_OK;
}

static opreg_status multiply(opreg_context *ctx, const matrix *m, product p, kept *k) {
    const opreg_partition *plan = m->plan;
    if (p.x->shape[0] != plan->own_columns)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "x has %" PRId64 " elements, and this rank owns %" PRId64 " of a's %" PRId64
                          " columns",
                          p.x->shape[0], plan->own_columns, plan->global_columns);
    const int64_t size = opreg_dtype_size(p.x->dtype);
    const opreg_tensor ghosts =
        opreg_tensor_wrap(opreg_scratch(ctx, plan->ghosts, size), p.x->dtype, 1, &plan->ghosts);
    if (!ghosts.memory)
        return OPREG_OUT_OF_MEMORY;
    void *packed;
    group_exchange exchange;
    OPREG_TRY(group_exchange_make(ctx, 2 * plan->neighbours, &exchange));
    OPREG_TRY(pack(ctx, m, p.x, &packed));
    OPREG_TRY(agree_on(ctx, m));
    add_neighbours(&exchange, true, plan, ghosts.memory, size);
    add_neighbours(&exchange, false, plan, packed, size);
    OPREG_TRY(group_exchange_start(ctx, &exchange));
    const opreg_status status = multiply_local(ctx, m, p, k);
    OPREG_TRY(group_exchange_finish(ctx, &exchange));
    return status == OPREG_OK ? add_off_rank(ctx, m, &ghosts, p) : status;
}

static opreg_status spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    matrix m;
    OPREG_TRY(open_kept(ctx, a, &m));
    return multiply(ctx, &m, (product){x, y, alpha, beta, out}, ctx->state);
}

static opreg_status scaled_product_sum_norm(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                                            const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta,
                                            bool root, opreg_tensor *out) {
    matrix m;
    opreg_tensor sum;
    OPREG_TRY(open_kept(ctx, a, &m));
    OPREG_TRY(opreg_agree(ctx, "scaled_product_sum_norm(root = %s)", root ? "true" : "false"));
    OPREG_TRY(stage_vector(ctx, y->dtype, y->shape[0], &sum));
    OPREG_TRY(opreg_ops_scale(ctx, y, alpha, &sum));
    OPREG_TRY(multiply(ctx, &m, (product){x, &sum, beta, opreg_scalar_int(1), &sum}, ctx->state));
    sum.shape[0] *= sum.dtype == out->dtype ? 1 : 2; // The norm of its parts.
    sum.dtype = out->dtype;
    OPREG_TRY(opreg_ops_vector_norm(ctx, &sum, NULL, false, 2, out));
    void *cell;
    OPREG_TRY(stage_in(ctx, out, &cell));
    double norm = opreg_element_get(out->dtype, cell, 0).real;
    OPREG_TRY(opreg_join_norms(ctx, &norm));
    opreg_element_set(out->dtype, cell, 0, opreg_scalar_real(root ? norm : norm * norm));
    return stage_out(ctx, cell, out);
}

static opreg_status prepare_norm(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                                 const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, bool root,
                                 opreg_tensor *out) {
    (void)root;
    return prepare(ctx, a, x, y, alpha, beta, out);
}

static const opreg_kernel rows[] = {
    MATRIX_KERNEL(spmv, "spmv take", .flags = OPREG_COLLECTIVE, .prepare = OPREG_HOOK(spmv, prepare)),
    MATRIX_KERNEL(scaled_product_sum_norm, "spmv take scale", .flags = OPREG_COLLECTIVE,
                  .prepare = OPREG_HOOK(scaled_product_sum_norm, prepare_norm)),
};
const group_kernels group_products = {rows, OPREG_COUNT(rows)};
