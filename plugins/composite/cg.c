// Preconditioned conjugate gradients (Saad, "Iterative methods for sparse linear systems", 2003,
// algorithm 9.1).
//
// The residual that the method updates drifts from the true one. So when it says that the goal is met, the
// true one is worked out, and the method starts again from that for as long as this helps.
#include "cg.h"

#include <opreg/communicator.h>
#include <opreg/kit/close.h>
#include <opreg/kit/sparse.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/// The places of spmv's parameters.
enum { SPMV_X = 1, SPMV_OUT = 5 };

/// to = first + factor second
static opreg_status add_scaled(const cg_run *run, opreg_tensor to, const opreg_tensor *first, double factor,
                               const opreg_tensor *second) {
    return opreg_ops_scaled_sum(run->ctx, first, second, opreg_scalar_real(factor), &to);
}

static opreg_status dot(const cg_run *run, const opreg_tensor *first, const opreg_tensor *second,
                        int64_t place) {
    opreg_tensor number = cg_number(run, place);
    return opreg_ops_vecdot(run->ctx, first, second, 0, &number);
}

static opreg_status read_dots(const cg_run *run, int32_t count, double *dots) {
    OPREG_TRY(cg_download(run, count, dots));
    return cg_share(run, count, dots);
}

/// q = a p
static opreg_status multiply(const cg_run *run) {
    return run->ctx->host->prepared_run(run->ctx, run->product);
}

static opreg_status find_residual(const cg_run *run, double *norm) {
    opreg_tensor p = run->p;
    OPREG_TRY(opreg_ops_copy(run->ctx, &run->x, &p));
    OPREG_TRY(multiply(run));
    OPREG_TRY(add_scaled(run, run->r, &run->b, -1, &run->q));
    return cg_norm(run, &run->r, norm);
}

enum { R_R, R_Z, RESIDUAL_DOTS };

/// Gives the preconditioned residual.
static opreg_status precondition(const cg_run *run, const opreg_tensor **z, double dots[RESIDUAL_DOTS]) {
    const bool has_weights = run->weights.dtype != OPREG_NO_DTYPE;
    opreg_tensor q = run->q;
    *z = has_weights ? &run->q : &run->r;
    OPREG_TRY(dot(run, &run->r, &run->r, R_R));
    if (has_weights) {
        OPREG_TRY(opreg_ops_multiply(run->ctx, &run->weights, &run->r, &q));
        OPREG_TRY(dot(run, &run->r, *z, R_Z));
    }
    OPREG_TRY(read_dots(run, has_weights ? RESIDUAL_DOTS : 1, dots));
    dots[R_Z] = dots[has_weights ? R_Z : R_R];
    return OPREG_OK;
}

static opreg_status refuse_direction(const cg_run *run, double curvature) {
    const int64_t step = run->progress.step + 1;
    if (!isfinite(curvature))
        return opreg_fail(
            run->ctx, OPREG_INVALID_ARGUMENT,
            "iteration %" PRId64 " gave NaN or an infinity: a holds one, or is not positive definite", step);
    return opreg_fail(run->ctx, OPREG_INVALID_ARGUMENT,
                      "a is not positive definite, to the precision of %s: iteration %" PRId64
                      " met a direction p for which p a p is %s",
                      opreg_dtype_name(run->r.dtype), step, curvature < 0 ? "negative" : "0");
}

/// Iterates from the residual in `r`, whose norm is `norm`, until that seems to have fallen to `goal`.
static opreg_status descend(cg_run *run, double norm, double goal, double norm_of_b) {
    // The factor must be a normal number of the dtype.
    const int widest = run->r.dtype == OPREG_FLOAT32 ? FLT_MAX_EXP - 2 : DBL_MAX_EXP - 2;
    const double factor = ldexp(1, (int)fmax(-widest, fmin(widest, run->balance - ilogb(norm))));
    const opreg_tensor *z;
    double dots[RESIDUAL_DOTS];
    OPREG_TRY(opreg_ops_scale(run->ctx, &run->r, opreg_scalar_real(factor), &run->r));
    OPREG_TRY(precondition(run, &z, dots));
    OPREG_TRY(opreg_ops_copy(run->ctx, z, &run->p));
    for (;;) {
        const double rho = dots[R_Z];
        double curvature;
        OPREG_TRY(multiply(run));
        OPREG_TRY(dot(run, &run->p, &run->q, 0));
        OPREG_TRY(read_dots(run, 1, &curvature));
        if (!(curvature > 0) || isinf(curvature))
            return refuse_direction(run, curvature);
        OPREG_TRY(add_scaled(run, run->r, &run->r, -rho / curvature, &run->q));
        OPREG_TRY(precondition(run, &z, dots)); // While r is in cache; p then stays there for the product.
        OPREG_TRY(add_scaled(run, run->x, &run->x, rho / curvature / factor, &run->p));
        norm = sqrt(dots[R_R]) / factor;
        run->progress.step++;
        run->progress.residual = norm / norm_of_b;
        run->ctx->host->progress(run->ctx, &run->progress);
        if (norm <= goal || dots[R_Z] == 0 || run->progress.step == run->progress.most_steps)
            return OPREG_OK;
        OPREG_TRY(add_scaled(run, run->p, z, dots[R_Z] / rho, &run->p));
    }
}

/// For a Hermitian matrix, (a v) (a v) = v (a a v). It is tried on the residual, which it overwrites.
static opreg_status check_symmetry(cg_run *run, double norm) {
    enum { SQUARE, CROSS, FIRST, SECOND, DOTS };
    const double factor = ldexp(1, -ilogb(norm));
    OPREG_TRY(opreg_ops_scale(run->ctx, &run->r, opreg_scalar_real(factor), &run->r));
    OPREG_TRY(opreg_ops_copy(run->ctx, &run->r, &run->p));
    OPREG_TRY(multiply(run));
    OPREG_TRY(opreg_ops_copy(run->ctx, &run->q, &run->p));
    OPREG_TRY(multiply(run));
    OPREG_TRY(dot(run, &run->p, &run->p, SQUARE));
    OPREG_TRY(dot(run, &run->r, &run->q, CROSS));
    OPREG_TRY(dot(run, &run->r, &run->r, FIRST));
    OPREG_TRY(dot(run, &run->q, &run->q, SECOND));
    double dots[DOTS];
    OPREG_TRY(read_dots(run, DOTS, dots));
    const double allowed =
        cbrt(opreg_dtype_limits(run->r.dtype).epsilon) * sqrt(dots[FIRST]) * sqrt(dots[SECOND]);
    if (!(allowed > 0 && fabs(dots[SQUARE] - dots[CROSS]) > allowed))
        return OPREG_OK;
    return opreg_fail(run->ctx, OPREG_INVALID_ARGUMENT,
                      "a is not %s, and %" PRId64
                      " iterations did not lessen the residual; a must hold both triangles",
                      run->r.dtype == run->a.parts[0].dtype ? "symmetric" : "Hermitian", run->progress.step);
}

static opreg_status solve(cg_run *run, const opreg_tensor *x0) {
    opreg_progress *progress = &run->progress;
    double norm_of_b, norm;
    OPREG_TRY(cg_norm(run, &run->b, &norm_of_b));
    if (!isfinite(norm_of_b))
        return opreg_fail(run->ctx, OPREG_INVALID_ARGUMENT,
                          "b holds NaN or an infinity, or its norm overflows");
    if (!x0 || norm_of_b == 0)
        OPREG_TRY(composite_fill(run->ctx, run->x, 0));
    else
        OPREG_TRY(opreg_ops_copy(run->ctx, (const opreg_tensor[]){composite_parts(x0)}, &run->x));
    if (norm_of_b == 0)
        return OPREG_OK;
    OPREG_TRY(find_residual(run, &norm));
    const double initial = norm, epsilon = opreg_dtype_limits(run->r.dtype).epsilon;
    double goal = progress->goal * norm_of_b, before = INFINITY;
    // A start that has not halved the residual has met the limit of rounding.
    while (norm / norm_of_b > progress->goal && norm < before / 2 && progress->step < progress->most_steps) {
        OPREG_TRY(descend(run, norm, fmax(goal, epsilon * fmax(norm, norm_of_b)), norm_of_b));
        before = norm;
        goal = progress->goal * norm_of_b / 2;
        OPREG_TRY(find_residual(run, &norm));
    }
    progress->residual = norm / norm_of_b;
    if (!isfinite(norm))
        return opreg_fail(run->ctx, OPREG_INVALID_ARGUMENT,
                          "a or x0 holds NaN or an infinity, or x overflows");
    const bool diverged = progress->step > 0 && norm > fmax(initial, sqrt(epsilon) * norm_of_b);
    return diverged ? check_symmetry(run, norm) : OPREG_OK;
}

/// The matrix cannot change during a run, so spmv may keep it in a layout of its own.
static opreg_status prepare_product(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *p,
                                    const opreg_tensor *q, opreg_prepared **product) {
    opreg_sparse constant = composite_checked(a);
    constant.flags |= OPREG_CONSTANT;
    const opreg_value args[] = {opreg_value_sparse(&constant), opreg_value_tensor(p)},
                      out = opreg_value_tensor(q);
    return ctx->host->prepare(ctx, "spmv", args, OPREG_COUNT(args), &out, 1, product);
}

/// What a prepared cg keeps: the product, the preconditioner of its last run, and the memory of the matrix
/// that they are for.
typedef struct kept_product {
    const opreg_host *host;
    opreg_prepared *product;
    const void *parts[OPREG_MAX_PARTS];
    char preconditioner[sizeof "jacobi"]; ///< Empty until a run has set `weights` and `balance`.
    opreg_tensor weights;
    int balance;
} kept_product;

static kept_product *find_kept(const opreg_context *ctx, const opreg_sparse *a) {
    kept_product *kept = ctx->state;
    for (int part = 0; kept && part < OPREG_MAX_PARTS; part++)
        if (kept->parts[part] != a->parts[part].memory)
            return NULL;
    return kept;
}

static opreg_status find_preconditioner(cg_run *run, const char *name, kept_product *kept) {
    if (kept && strcmp(kept->preconditioner, name) == 0) {
        run->weights = strcmp(name, "none") == 0 ? run->weights : kept->weights;
        run->balance = kept->balance;
        return OPREG_OK;
    }
    OPREG_TRY(cg_precondition(run, name));
    if (!kept)
        return OPREG_OK;
    kept->preconditioner[0] = '\0';
    if (run->weights.dtype != OPREG_NO_DTYPE)
        OPREG_TRY(opreg_copy(run->ctx, &run->weights, &kept->weights));
    kept->balance = run->balance;
    (void)snprintf(kept->preconditioner, sizeof kept->preconditioner, "%s", name);
    return OPREG_OK;
}

static opreg_status start(cg_run *run) {
    opreg_context *ctx = run->ctx;
    opreg_tensor *const vectors[] = {&run->r, &run->p, &run->q};
    for (int64_t i = 0; i < OPREG_COUNT(vectors); i++)
        OPREG_TRY(composite_scratch(ctx, run->b.dtype, 1, run->b.shape, vectors[i]));
    OPREG_TRY(composite_scratch(ctx, run->b.dtype, 1, (const int64_t[]){CG_MOST_NUMBERS}, &run->numbers));
    const opreg_tensor p = composite_whole(&run->p, run->a.parts[0].dtype),
                       q = composite_whole(&run->q, p.dtype);
    if (!run->product)
        return prepare_product(ctx, &run->a, &p, &q, &run->product);
    OPREG_TRY(ctx->host->prepared_bind(run->product, SPMV_X, (const opreg_value[]){opreg_value_tensor(&p)}));
    return ctx->host->prepared_bind(run->product, SPMV_OUT, (const opreg_value[]){opreg_value_tensor(&q)});
}

static opreg_status report(const cg_run *run, const opreg_tensor *iterations, const opreg_tensor *residual) {
    composite_cell count;
    OPREG_TRY(opreg_copy(
        run->ctx, composite_cell_set(&count, OPREG_INT64, opreg_scalar_int(run->progress.step)), iterations));
    return opreg_copy(run->ctx, COMPOSITE_CONSTANT(residual->dtype, run->progress.residual), residual);
}

static opreg_status cg(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *b,
                       const opreg_tensor *x0, double rtol, int64_t max_iterations,
                       const char *preconditioner, opreg_tensor *x, opreg_tensor *iterations,
                       opreg_tensor *residual) {
    kept_product *const kept = find_kept(ctx, a);
    cg_run run = {
        .ctx = ctx,
        .a = composite_checked(a),
        .communicator = strcmp(a->format, "partitioned") == 0 ? ctx->communicator : NULL,
        .product = kept ? kept->product : NULL,
        .b = composite_parts(b),
        .x = composite_parts(x),
        .progress = {.struct_size = sizeof(opreg_progress), .most_steps = max_iterations, .goal = rtol}};
    opreg_status status = OPREG_OK;
    if (run.communicator)
        status = opreg_agree(
            ctx, "cg(%s, %s x0, rtol = %.17g, max_iterations = %" PRId64 ", preconditioner = %s)",
            opreg_dtype_name(b->dtype), x0 ? "with" : "without", rtol, max_iterations, preconditioner);
    status = status == OPREG_OK ? start(&run) : status;
    status = status == OPREG_OK ? find_preconditioner(&run, preconditioner, kept) : status;
    status = status == OPREG_OK ? solve(&run, x0) : status;
    status = status == OPREG_OK ? report(&run, iterations, residual) : status;
    if (!kept)
        ctx->host->prepared_destroy(run.product);
    return status;
}

static void release_kept(void *state) {
    kept_product *kept = state;
    kept->host->prepared_destroy(kept->product);
    free(kept->weights.memory);
    free(kept);
}

/// A device's copy of the matrix may be evicted, so only the CPU keeps the product.
static opreg_status prepare(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *b,
                            const opreg_tensor *x0, double rtol, int64_t max_iterations,
                            const char *preconditioner, opreg_tensor *x, opreg_tensor *iterations,
                            opreg_tensor *residual) {
    (void)x0, (void)rtol, (void)max_iterations, (void)preconditioner, (void)x, (void)iterations,
        (void)residual;
    if (ctx->device != OPREG_HOST || !(a->flags & OPREG_CONSTANT))
        return OPREG_OK;
    opreg_tensor p, q;
    OPREG_TRY(composite_scratch(ctx, b->dtype, 1, b->shape, &p));
    OPREG_TRY(composite_scratch(ctx, b->dtype, 1, b->shape, &q));
    kept_product *kept = calloc(1, sizeof *kept);
    if (!kept)
        return opreg_fail(ctx, OPREG_OUT_OF_MEMORY, "out of memory");
    kept->host = ctx->host;
    for (int part = 0; part < OPREG_MAX_PARTS; part++)
        kept->parts[part] = a->parts[part].memory;
    opreg_keep(ctx, kept, release_kept);
    const opreg_tensor parts = composite_parts(&p);
    const size_t lines = (size_t)(parts.shape[0] * opreg_dtype_size(parts.dtype)) / OPREG_ALIGNMENT + 1;
    kept->weights = opreg_tensor_wrap(aligned_alloc(OPREG_ALIGNMENT, lines * OPREG_ALIGNMENT), parts.dtype, 1,
                                      parts.shape);
    if (!kept->weights.memory)
        return opreg_fail(ctx, OPREG_OUT_OF_MEMORY, "out of memory");
    return prepare_product(ctx, a, &p, &q, &kept->product);
}

#define CG(dtypes, real, ...)                                                                                \
    OPREG_KERNELS(cg, OPREG_EVERY_DEVICE, dtypes, cg,                                                        \
                  .needs =                                                                                   \
                      "spmv diagonal copy:" real " divide:" real " multiply:" real " scale:" real            \
                      " scaled_sum:" real " vecdot:" real " vector_norm:" real " min:" real " max:" real,    \
                  __VA_ARGS__)

COMPOSITE_KERNELS(CG(SINGLE_DTYPES, "float32", .format = OPREG_MATRIX_FORMATS,
                     .prepare = OPREG_HOOK(cg, prepare)),
                  CG(DOUBLE_DTYPES, "float64", .format = OPREG_MATRIX_FORMATS,
                     .prepare = OPREG_HOOK(cg, prepare)),
                  CG(SINGLE_DTYPES, "float32", .format = "partitioned", .flags = OPREG_COLLECTIVE),
                  CG(DOUBLE_DTYPES, "float64", .format = "partitioned", .flags = OPREG_COLLECTIVE))
