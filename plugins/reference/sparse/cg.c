// Preconditioned conjugate gradients as in the textbook (Saad, "Iterative methods for sparse linear systems",
// 2003, algorithm 9.1), in long double.
#include "entries.h"

#include <opreg/kit/close.h>

#include <math.h>

enum { B, X, R, Z, P, Q, DIVISORS, VECTORS };

typedef struct solver {
    opreg_dtype dtype;
    int64_t n;
    reference_entries a;
    reference_sum *sums;
    reference_wide *v[VECTORS];
} solver;

/// The real part of the product, which for a Hermitian matrix is all of it.
static long double dot(const solver *s, int first, int second) {
    reference_sum sum = {0};
    for (int64_t i = 0; i < s->n; i++) {
        const reference_wide a = s->v[first][i], b = s->v[second][i];
        reference_sum_add(&sum, (reference_wide){a.real * b.real + a.imag * b.imag, 0});
    }
    return reference_sum_total(&sum).real;
}

/// to = first + factor second
static void add_scaled(const solver *s, int to, int first, long double factor, int second) {
    for (int64_t i = 0; i < s->n; i++) {
        const reference_wide a = s->v[first][i], b = s->v[second][i];
        s->v[to][i] = (reference_wide){a.real + factor * b.real, a.imag + factor * b.imag};
    }
}

static void multiply(const solver *s, int vector) {
    reference_multiply(s->dtype, s->a, s->v[vector], s->n, s->sums, s->v[Q]);
}

static long double true_residual(const solver *s) {
    multiply(s, X);
    add_scaled(s, R, B, -1, Q);
    return sqrtl(dot(s, R, R) / dot(s, B, B));
}

static opreg_status find_divisors(opreg_context *ctx, const solver *s, const char *preconditioner) {
    reference_wide *diagonal = s->v[Z], *divisors = s->v[DIVISORS];
    for (const reference_entry *entry = s->a.items; entry < s->a.items + s->a.count; entry++) {
        divisors[entry->row].real += hypotl(entry->value.real, entry->value.imag);
        if (entry->row == entry->column)
            diagonal[entry->row] = entry->value;
    }
    for (int64_t i = 0; i < s->n; i++) {
        if (!(diagonal[i].real > 0) || isinf(diagonal[i].real))
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                              "a is not positive definite: its diagonal has %Lg in row %" PRId64,
                              diagonal[i].real, i);
        if (strcmp(preconditioner, "l1") != 0)
            divisors[i].real = strcmp(preconditioner, "jacobi") == 0 ? diagonal[i].real : 1;
    }
    return OPREG_OK;
}

/// Iterates from the vector R, until that seems to have fallen to `goal`.
static opreg_status descend(opreg_context *ctx, const solver *s, long double goal, opreg_progress *progress) {
    long double residual = INFINITY, last_rho = INFINITY;
    while (!(residual <= goal) && progress->step < progress->most_steps) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        for (int64_t i = 0; i < s->n; i++)
            s->v[Z][i] = (reference_wide){s->v[R][i].real / s->v[DIVISORS][i].real,
                                          s->v[R][i].imag / s->v[DIVISORS][i].real};
        const long double rho = dot(s, R, Z);
        add_scaled(s, P, Z, rho / last_rho, P);
        multiply(s, P);
        const long double curvature = dot(s, P, Q);
        if (!(curvature > 0))
            return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                              "a is not positive definite: iteration %" PRId64
                              " met a direction p with p a p = %Lg",
                              progress->step + 1, curvature);
        add_scaled(s, X, X, rho / curvature, P);
        add_scaled(s, R, R, -rho / curvature, Q);
        residual = sqrtl(dot(s, R, R) / dot(s, B, B));
        last_rho = rho;
        progress->step++;
        progress->residual = (double)residual;
        ctx->host->progress(ctx, progress);
    }
    return OPREG_OK;
}

/// Starts again from the true residual, for as long as that halves it.
static opreg_status iterate(opreg_context *ctx, const solver *s, opreg_progress *progress) {
    const long double goal = fmax(progress->goal, opreg_dtype_limits(opreg_dtype_real(s->dtype)).epsilon / 4);
    long double residual = true_residual(s), before = INFINITY;
    while (residual > goal && residual < before / 2) {
        OPREG_TRY(descend(ctx, s, goal, progress));
        before = residual;
        residual = true_residual(s);
    }
    return OPREG_OK;
}

static opreg_status start(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *b,
                          const opreg_tensor *x0, solver *s) {
    *s = (solver){
        .dtype = b->dtype, .n = b->shape[0], .sums = opreg_scratch(ctx, b->shape[0], sizeof *s->sums)};
    reference_wide *vectors = opreg_scratch(ctx, s->n, VECTORS * sizeof *vectors);
    if (!s->sums || !vectors)
        return OPREG_OUT_OF_MEMORY;
    memset(vectors, 0, (size_t)s->n * VECTORS * sizeof *vectors);
    for (int i = 0; i < VECTORS; i++)
        s->v[i] = vectors + i * s->n;
    for (int64_t i = 0; i < s->n; i++)
        s->v[B][i] = reference_wide_at(b, i);
    if (!isfinite(dot(s, B, B)))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "b holds NaN or an infinity");
    for (int64_t i = 0, count = x0 && dot(s, B, B) > 0 ? s->n : 0; i < count; i++)
        s->v[X][i] = reference_wide_at(x0, i);
    return reference_list_canonical(ctx, a, false, &s->a);
}

static opreg_status cg(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *b,
                       const opreg_tensor *x0, double rtol, int64_t max_iterations,
                       const char *preconditioner, opreg_tensor *x, opreg_tensor *iterations,
                       opreg_tensor *residual) {
    solver s;
    OPREG_TRY(start(ctx, a, b, x0, &s));
    OPREG_TRY(find_divisors(ctx, &s, preconditioner));
    const bool is_trivial = dot(&s, B, B) == 0;
    opreg_progress progress = {.struct_size = sizeof progress, .most_steps = max_iterations, .goal = rtol};
    if (!is_trivial)
        OPREG_TRY(iterate(ctx, &s, &progress));
    for (int64_t i = 0; i < s.n; i++) {
        opreg_tensor_set(x, i, reference_narrow(x->dtype, s.v[X][i]));
        s.v[X][i] = reference_wide_at(x, i);
    }
    const long double left = is_trivial ? 0 : true_residual(&s);
    if (!isfinite(left))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "a or x0 holds NaN or an infinity, or x overflows");
    opreg_tensor_set(iterations, 0, opreg_scalar_int(progress.step));
    opreg_tensor_set(residual, 0, reference_narrow(residual->dtype, (reference_wide){left, 0}));
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    REFERENCE_SPARSE(cg, cg, OPREG_MATRIX_FORMATS),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
