// The spmv kernel on CSR: shares the rows among threads, and scales their sums.
// @replaces spmv: all
#include "parallel.h"
#include "slices.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    /// The entries that repay waking a thread.
    THREAD_ENTRIES = 2000,
    /// Rows that are summed, and then scaled, at once. A multiple of BAND_ROWS.
    CHUNK_ROWS = 512,
};

/// alpha or beta.
typedef struct factor {
    number real, imaginary;
} factor;

typedef struct job {
    const opreg_context *ctx;
    csr a;
    const sliced *copy;
    const number *x, *y; ///< y is NULL where it is not to be read.
    number *out;
    factor alpha, beta;
    int64_t parts;
    atomic_bool cancelled;
} job;

/// The part of the product of `by` and the number at `value`. A real factor scales each part alone, so that
/// an infinity in one does not make NaN of the other.
OPREG_INLINE number scaled(factor by, const number *value, int part) {
    if (PARTS == 1 || by.imaginary == 0)
        return by.real * value[part];
    return by.real * value[part] + (part == 0 ? -by.imaginary : by.imaginary) * value[PARTS - 1 - part];
}

static void scale_sums(const job *work, int64_t first, int64_t count, const number *sums) {
    const factor alpha = work->alpha, beta = work->beta;
    const number *y = work->y;
    number *out = work->out;
    for (int64_t i = first * PARTS; i < (first + count) * PARTS; i += PARTS, sums += PARTS) {
        number result[PARTS];
        for (int part = 0; part < PARTS; part++)
            result[part] =
                y ? scaled(alpha, sums, part) + scaled(beta, y + i, part) : scaled(alpha, sums, part);
        for (int part = 0; part < PARTS; part++)
            out[i + part] = result[part];
    }
}

static int64_t cost_before(const csr *a, int64_t row) {
    return csr_start(a, row) + ROW_ENTRIES * row;
}

/// The first row of a thread's share: a multiple of BAND_ROWS, or the end.
static int64_t share_begin(const job *work, int64_t part) {
    const csr *a = &work->a;
    if (part == 0 || part == work->parts)
        return part == 0 ? 0 : a->rows;
    int64_t wanted = cpu_part_begin(cost_before(a, a->rows), work->parts, part);
    int64_t unit = work->copy ? BAND_ROWS : 1, low = 0, high = a->rows / unit;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (cost_before(a, middle * unit) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low * unit;
}

static void run_share(void *argument, int64_t part) {
    job *work = argument;
    _Alignas(OPREG_ALIGNMENT) number chunk[CHUNK_ROWS * PARTS];
    bool scales = work->y != NULL || work->alpha.real != 1 || work->alpha.imaginary != 0;
    int64_t end = share_begin(work, part + 1);
    for (int64_t first = share_begin(work, part); first < end; first += CHUNK_ROWS) {
        if (opreg_cancelled(work->ctx)) {
            atomic_store(&work->cancelled, true);
            return;
        }
        int64_t count = cpu_min(CHUNK_ROWS, end - first);
        number *sums = scales ? chunk : work->out + first * PARTS;
        if (work->copy)
            CPU_NAME(cpu_slices_rows)(work->copy, &work->a, work->x, first, count, sums);
        else
            CPU_NAME(cpu_csr_rows)(&work->a, work->x, first, count, sums);
        if (scales)
            scale_sums(work, first, count, chunk);
    }
}

static opreg_status spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    job work = {.ctx = ctx,
                .a = csr_of(a),
                .copy = ctx->state,
                .x = opreg_tensor_data(x),
                .y = y != NULL && (beta.real != 0 || beta.imag != 0) ? opreg_tensor_data(y) : NULL,
                .out = opreg_tensor_data(out),
                .alpha = {(number)alpha.real, (number)alpha.imag},
                .beta = {(number)beta.real, (number)beta.imag}};
    int64_t cost = work.copy ? work.copy->cost : cost_before(&work.a, work.a.rows);
    work.parts = cpu_parts(ctx, cost * PARTS, THREAD_ENTRIES);
    cpu_parallel(ctx, work.parts, run_share, &work);
    return atomic_load(&work.cancelled) ? OPREG_CANCELLED : OPREG_OK;
}

static opreg_status prepare(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                            const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    (void)x, (void)y, (void)alpha, (void)beta, (void)out;
    if (a->flags & OPREG_CONSTANT) {
        csr matrix = csr_of(a);
        sliced *copy = CPU_NAME(cpu_slices_create)(&matrix);
        if (copy != NULL)
            opreg_keep(ctx, copy, free);
    }
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(spmv, CPU_DTYPES, spmv, .prepare = OPREG_HOOK(spmv, prepare)))
