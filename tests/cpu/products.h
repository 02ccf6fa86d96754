// Checks matmul and linear against a plain loop.
//
// Operands hold small whole numbers, whose sums are exact in any order, so results must be equal to the
// loop's. Integer operands hold any bits.
#ifndef TESTS_CPU_PRODUCTS_H
#define TESTS_CPU_PRODUCTS_H

#include "lent_pool.h"

#include <math.h>

typedef enum layout { ROWS, COLUMNS, SPACED, REVERSED, LAYOUTS } layout;

/// `batch` matrices. Gaps between elements hold all ones, which is NaN.
typedef struct operand {
    opreg_tensor tensor;
    int64_t bytes;
} operand;

typedef struct problem {
    int64_t m, k, n, batch1, batch2;
    opreg_dtype dtype;
    layout x1, x2, out;
    bool prepared;
    bool linear; ///< That operation, with a bias. `batch2` is 1.
} problem;

static inline operand make_operand(opreg_dtype dtype, layout order, int64_t batch, int64_t rows,
                                   int64_t columns) {
    opreg_tensor x = TENSOR(NULL, dtype, batch, rows, columns);
    int64_t size = opreg_dtype_size(dtype), each = rows * columns;
    if (order == COLUMNS) {
        x.strides[1] = 1;
        x.strides[2] = rows;
    } else if (order == SPACED) {
        x.strides[2] = 2;
        x.strides[1] = 2 * columns + 1;
        x.strides[0] = each = rows * x.strides[1] + 1;
    } else if (order == REVERSED && each > 0) {
        x.strides[1] = -columns - 3;
        x.strides[0] = each = rows * (columns + 3);
        x.offset = (rows - 1) * (columns + 3) * size;
    }
    operand made = {x, batch * each * size};
    made.tensor.memory = memset(malloc((size_t)made.bytes + 1), 0xff, (size_t)made.bytes);
    return made;
}

/// Fills `x` at random, and returns its real and imaginary parts in row-major order.
static inline uint64_t *fill(const opreg_tensor *x) {
    int64_t count = opreg_tensor_count(x);
    bool integer = opreg_dtype_in(x->dtype, OPREG_DTYPES_INTEGER);
    uint64_t *parts = calloc(2 * (size_t)count + 1, sizeof *parts);
    for (int64_t i = 0; i < count; i++) {
        int64_t real = integer
                           ? (int64_t)((uint64_t)random_below(INT64_MAX) * 3 + (uint64_t)random_below(4096))
                           : random_below(9) - 4;
        int64_t imaginary = opreg_dtype_in(x->dtype, OPREG_DTYPES_COMPLEX) ? random_below(9) - 4 : 0;
        opreg_tensor_set(
            x, i, integer ? opreg_scalar_int(real) : opreg_scalar_complex((double)real, (double)imaginary));
        parts[2 * i] = (uint64_t)real;
        parts[2 * i + 1] = (uint64_t)imaginary;
    }
    return parts;
}

static inline void store_product(const problem *p, const uint64_t *a, const uint64_t *b, const uint64_t *bias,
                                 const opreg_tensor *out) {
    bool integer = opreg_dtype_in(p->dtype, OPREG_DTYPES_INTEGER);
    for (int64_t place = 0; place < opreg_tensor_count(out); place++) {
        int64_t j = place % p->n, i = place / p->n % p->m, item = place / p->n / p->m;
        const uint64_t *x = a + 2 * (item % p->batch1 * p->m + i) * p->k;
        const uint64_t *y = b + 2 * (item % p->batch2 * p->k * p->n);
        uint64_t real = p->linear ? bias[2 * j] : 0, imaginary = 0;
        for (int64_t l = 0, at = 2 * j; l < 2 * p->k; l += 2, at += 2 * p->n) {
            real += x[l] * y[at] - x[l + 1] * y[at + 1];
            imaginary += x[l] * y[at + 1] + x[l + 1] * y[at];
        }
        opreg_tensor_set(out, place,
                         integer ? opreg_scalar_int((int64_t)real)
                                 : opreg_scalar_complex((double)(int64_t)real, (double)(int64_t)imaginary));
    }
}

/// linear where there is a bias, and else matmul.
static inline opreg_prepared *prepare(const opreg_tensor *x1, opreg_tensor x2, const opreg_tensor *bias,
                                      opreg_tensor *out) {
    const opreg_op *op;
    opreg_prepared *call;
    x2.flags |= OPREG_CONSTANT;
    assert_ok(opreg_op_find(registry, bias ? "linear" : "matmul", &op));
    const opreg_value args[] = {opreg_value_tensor(x1), opreg_value_tensor(&x2), opreg_value_tensor(bias)};
    assert_ok(opreg_prepare(ctx, op, args, bias ? 3 : 2, VALUES(opreg_value_tensor(out)), &call));
    return call;
}

/// The transpose of a batch's one matrix.
static inline opreg_tensor as_weight(opreg_tensor x) {
    x.rank = 2;
    x.shape[0] = x.shape[2];
    x.strides[0] = x.strides[2];
    return x;
}

/// Compares all of the output's memory, gaps included.
static inline void check_product(problem p) {
    int64_t batch = p.batch1 > p.batch2 ? p.batch1 : p.batch2;
    operand x1 = make_operand(p.dtype, p.x1, p.batch1, p.m, p.k);
    operand x2 = make_operand(p.dtype, p.x2, p.batch2, p.k, p.n);
    operand out = make_operand(p.dtype, p.out, batch, p.m, p.n);
    operand wanted = make_operand(p.dtype, p.out, batch, p.m, p.n);
    opreg_tensor bias = make_operand(p.dtype, p.x1, 1, 1, p.n).tensor;
    bias.rank = 1;
    bias.shape[0] = p.n;
    bias.strides[0] = bias.strides[2];
    uint64_t *b = fill(&x2.tensor);
    const opreg_tensor second = p.linear ? as_weight(x2.tensor) : x2.tensor;
    opreg_prepared *call =
        p.prepared ? prepare(&x1.tensor, second, p.linear ? &bias : NULL, &out.tensor) : NULL;
    uint64_t *a = fill(&x1.tensor), *added = fill(&bias);
    store_product(&p, a, b, added, &wanted.tensor);
    assert_ok(call       ? opreg_prepared_run(ctx, call)
              : p.linear ? opreg_ops_linear(ctx, &x1.tensor, &second, &bias, &out.tensor)
                         : opreg_ops_matmul(ctx, &x1.tensor, &x2.tensor, &out.tensor));
    ck_assert_msg(memcmp(out.tensor.memory, wanted.tensor.memory, (size_t)out.bytes) == 0,
                  "%s [%d, %d, %d] x [%d, %d, %d], layouts %d %d %d, prepared %d, %d threads",
                  opreg_dtype_name(p.dtype), (int)p.batch1, (int)p.m, (int)p.k, (int)p.batch2, (int)p.k,
                  (int)p.n, p.x1, p.x2, p.out, p.prepared, ctx->threads);
    opreg_prepared_destroy(call);
    void *memory[] = {x1.tensor.memory,
                      x2.tensor.memory,
                      out.tensor.memory,
                      wanted.tensor.memory,
                      bias.memory,
                      a,
                      b,
                      added};
    for (int64_t i = 0; i < OPREG_COUNT(memory); i++)
        free(memory[i]);
}

static inline problem random_problem(const int64_t *size, int64_t batch) {
    problem p = {size[0], size[1], size[2], .prepared = random_below(2)};
    p.batch1 = random_below(3) ? batch : 1;
    p.batch2 = random_below(3) ? batch : 1;
    p.dtype = (opreg_dtype)(random_below(5) ? OPREG_FLOAT16 + random_below(6) : OPREG_INT8 + random_below(8));
    p.x1 = (layout)random_below(LAYOUTS);
    p.x2 = (layout)random_below(LAYOUTS);
    p.out = random_below(2) ? ROWS : (layout)random_below(LAYOUTS);
    return p;
}

/// x1 is ones, save a zero at its end. x2 is ones, save an infinity at its end and a NaN at its start.
static inline void check_special_values(const int64_t *size, opreg_dtype dtype, layout order) {
    int64_t m = size[0], k = size[1], n = size[2];
    opreg_tensor x1 = make_operand(dtype, order, 1, m, k).tensor,
                 x2 = make_operand(dtype, order, 1, k, n).tensor;
    opreg_tensor out = make_operand(dtype, ROWS, 1, m, n).tensor;
    for (int64_t i = 0; i < m * k; i++)
        opreg_tensor_set(&x1, i, opreg_scalar_real(i < m * k - 1));
    for (int64_t i = 0; i < k * n; i++)
        opreg_tensor_set(&x2, i, opreg_scalar_real(i == k * n - 1 ? INFINITY : i == 0 ? NAN : 1));
    assert_ok(opreg_ops_matmul(ctx, &x1, &x2, &out));
    int64_t wrong = 0;
    for (int64_t place = 0; place < m * n; place++) {
        double got = opreg_tensor_get(&out, place).real;
        if (place % n == 0 || place == m * n - 1)
            wrong += !isnan(got);
        else
            wrong += got != (place % n == n - 1 ? INFINITY : (double)(k - (place / n == m - 1)));
    }
    ck_assert_int_eq(wrong, 0);
    free(x1.memory);
    free(x2.memory);
    free(out.memory);
}

#endif
