// The cpu plugin's matmul on every tier, at sizes that cross the edges of its tiles, blocks and threads.
//
// Operands hold small whole numbers, whose sums are exact in any order, so results must be equal to a plain
// loop's. Integer operands hold any bits.
#include "lent_pool.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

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
} problem;

static operand make_operand(opreg_dtype dtype, layout order, int64_t batch, int64_t rows, int64_t columns) {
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
static uint64_t *fill(const opreg_tensor *x) {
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

static void store_product(const problem *p, const uint64_t *a, const uint64_t *b, const opreg_tensor *out) {
    bool integer = opreg_dtype_in(p->dtype, OPREG_DTYPES_INTEGER);
    for (int64_t place = 0; place < opreg_tensor_count(out); place++) {
        int64_t j = place % p->n, i = place / p->n % p->m, item = place / p->n / p->m;
        const uint64_t *x = a + 2 * (item % p->batch1 * p->m + i) * p->k;
        const uint64_t *y = b + 2 * (item % p->batch2 * p->k * p->n);
        uint64_t real = 0, imaginary = 0;
        for (int64_t l = 0, at = 2 * j; l < 2 * p->k; l += 2, at += 2 * p->n) {
            real += x[l] * y[at] - x[l + 1] * y[at + 1];
            imaginary += x[l] * y[at + 1] + x[l + 1] * y[at];
        }
        opreg_tensor_set(out, place,
                         integer ? opreg_scalar_int((int64_t)real)
                                 : opreg_scalar_complex((double)(int64_t)real, (double)(int64_t)imaginary));
    }
}

static opreg_prepared *prepare(const opreg_tensor *x1, opreg_tensor x2, opreg_tensor *out) {
    const opreg_op *op;
    opreg_prepared *call;
    x2.flags |= OPREG_CONSTANT;
    assert_ok(opreg_op_find(registry, "matmul", &op));
    assert_ok(opreg_prepare(ctx, op, VALUES(opreg_value_tensor(x1), opreg_value_tensor(&x2)),
                            VALUES(opreg_value_tensor(out)), &call));
    return call;
}

/// Compares all of the output's memory, gaps included.
static void check_product(problem p) {
    int64_t batch = p.batch1 > p.batch2 ? p.batch1 : p.batch2;
    operand x1 = make_operand(p.dtype, p.x1, p.batch1, p.m, p.k);
    operand x2 = make_operand(p.dtype, p.x2, p.batch2, p.k, p.n);
    operand out = make_operand(p.dtype, p.out, batch, p.m, p.n);
    operand wanted = make_operand(p.dtype, p.out, batch, p.m, p.n);
    uint64_t *b = fill(&x2.tensor);
    opreg_prepared *call = p.prepared ? prepare(&x1.tensor, x2.tensor, &out.tensor) : NULL;
    uint64_t *a = fill(&x1.tensor);
    store_product(&p, a, b, &wanted.tensor);
    assert_ok(call ? opreg_prepared_run(ctx, call)
                   : opreg_ops_matmul(ctx, &x1.tensor, &x2.tensor, &out.tensor));
    ck_assert_msg(memcmp(out.tensor.memory, wanted.tensor.memory, (size_t)out.bytes) == 0,
                  "%s [%d, %d, %d] x [%d, %d, %d], layouts %d %d %d, prepared %d, %d threads",
                  opreg_dtype_name(p.dtype), (int)p.batch1, (int)p.m, (int)p.k, (int)p.batch2, (int)p.k,
                  (int)p.n, p.x1, p.x2, p.out, p.prepared, ctx->threads);
    opreg_prepared_destroy(call);
    void *memory[] = {x1.tensor.memory, x2.tensor.memory, out.tensor.memory, wanted.tensor.memory, a, b};
    for (int64_t i = 0; i < OPREG_COUNT(memory); i++)
        free(memory[i]);
}

START_TEST(every_shape_of_tile_is_right) {
    use_tier(_i, 1);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_FLOAT64; dtype++)
        for (int64_t m = 1; m <= 13; m++)
            for (int64_t n = 1; n <= 66; n++) {
                check_product((problem){m, 3, n, 1, 1, dtype, ROWS, ROWS, REVERSED, false});
                check_product((problem){m, 60 + n, 1 + n % 9, 1, 1, dtype, ROWS, COLUMNS, ROWS, false});
            }
}
END_TEST

/// m, k, n. Each passes one or more limits of plugins/cpu/linalg/plan.c.
static const int64_t large_shapes[][3] = {
    {101, 259, 67}, // packed, with two blocks of rows and of depth
    {98, 256, 517}, // two blocks of columns
    {487, 33, 70},  // two stages
    {13, 261, 135}, // read where it lies, by panels or as dot products
    {3, 70, 2048},  // rows a crowded stride apart
    {2, 19, 4101},  // swept, wider than a block
    {1, 1100, 330}, // swept, with three spans
    {5, 16500, 9},  // narrow, with two spans
    {70, 2100, 1},  // a matrix and a vector, with two blocks of depth
    {130, 65, 3},   // swapped
    {1, 270000, 1}, // a dot product of several spans
    {70, 0, 70},    // empty sums
};

START_TEST(products_that_cross_block_edges_are_right_in_every_dtype) {
    use_tier(_i, 1);
    for (int64_t i = 0; i < OPREG_COUNT(large_shapes); i++)
        for (opreg_dtype dtype = OPREG_INT8; dtype <= OPREG_COMPLEX128; dtype++) {
            // Integers run the same code on every tier, so the tiers share their shapes out.
            if (dtype <= OPREG_UINT64 && (i + dtype) % tier_count() != _i)
                continue;
            const int64_t *size = large_shapes[i];
            check_product((problem){size[0], size[1], size[2], 1, 1, dtype, ROWS, ROWS, ROWS, false});
            check_product((problem){size[0], size[1], size[2], 1, 1, dtype, COLUMNS, COLUMNS, ROWS, false});
        }
}
END_TEST

static problem random_problem(const int64_t *size, int64_t batch) {
    problem p = {size[0], size[1], size[2], .prepared = random_below(2)};
    p.batch1 = random_below(3) ? batch : 1;
    p.batch2 = random_below(3) ? batch : 1;
    p.dtype = (opreg_dtype)(random_below(5) ? OPREG_FLOAT16 + random_below(6) : OPREG_INT8 + random_below(8));
    p.x1 = (layout)random_below(LAYOUTS);
    p.x2 = (layout)random_below(LAYOUTS);
    p.out = random_below(2) ? ROWS : (layout)random_below(LAYOUTS);
    return p;
}

START_TEST(any_strides_threads_and_constants_give_the_same_product) {
    use_tier(_i, 1);
    for (int64_t i = 0; i < 6 * OPREG_COUNT(large_shapes); i++) {
        lend_threads(1 + (int32_t)random_below(7));
        check_product(random_problem(large_shapes[i % OPREG_COUNT(large_shapes)], 1));
    }
    ck_assert_int_ge(most_parts, 6);
}
END_TEST

START_TEST(batches_broadcast_and_are_shared_among_threads) {
    use_tier(_i, 1);
    static const int64_t sizes[] = {1, 1, 2, 5, 17, 40, 70};
    for (int i = 0; i < 300; i++) {
        int64_t size[3];
        for (int axis = 0; axis < 3; axis++)
            size[axis] = sizes[random_below(OPREG_COUNT(sizes))];
        lend_threads(1 + (int32_t)random_below(4));
        check_product(random_problem(size, 2 + random_below(size[0] * size[2] < 100 ? 200 : 6)));
    }
    ck_assert_int_eq(most_parts, 4);
}
END_TEST

START_TEST(a_constant_that_is_broadcast_along_some_batch_axes_is_packed_rightly) {
    enum { M = 3, K = 130, N = 70 };
    static float a[2][3][2][M][K], b[2][1][2][K][N], c[2][3][2][M][N];
    opreg_tensor x1 = TENSOR(a, OPREG_FLOAT32, 2, 3, 2, M, K), x2 = TENSOR(b, OPREG_FLOAT32, 2, 1, 2, K, N);
    opreg_tensor out = TENSOR(c, OPREG_FLOAT32, 2, 3, 2, M, N);
    free(fill(&x1));
    free(fill(&x2));
    opreg_prepared *call = prepare(&x1, x2, &out);
    ck_assert_str_eq(opreg_prepared_provider(call), "cpu");
    assert_ok(opreg_prepared_run(ctx, call));
    opreg_prepared_destroy(call);
    for (int place = 0; place < 12 * M * N; place++) {
        int j = place % N, i = place / N % M, item = place / N / M, p = item / 6, q = item / 2 % 3,
            r = item % 2;
        float sum = 0;
        for (int l = 0; l < K; l++)
            sum += a[p][q][r][i][l] * b[p][0][r][l][j];
        ck_assert_float_eq(c[p][q][r][i][j], sum);
    }
}
END_TEST

START_TEST(block_sizes_from_the_settings_change_no_result) {
    static const char *const parameters[] = {"\"block_depth\": 1, \"block_columns\": 1",
                                             "\"block_depth\": 37, \"block_columns\": 100",
                                             "\"block_depth\": -5, \"block_columns\": 1000000000000"};
    char settings[256];
    (void)snprintf(settings, sizeof settings,
                   "{\"version\": 1, \"kernels\": [{\"op\": \"matmul\", \"parameters\": {%s}}]}",
                   parameters[_i]);
    use_settings(settings, 1);
    for (int i = 0; i < 8; i++)
        check_product(random_problem(large_shapes[0], 1));
}
END_TEST

/// Positive terms, whose rounding errors cannot hide behind cancellation.
static void fill_positive(operand x) {
    for (int64_t i = 0; i < x.bytes / (int64_t)sizeof(float); i++)
        ((float *)x.tensor.memory)[i] = 0.5F + (float)random_below(1 << 20) / (1 << 21);
}

START_TEST(long_sums_keep_the_declared_tolerance_and_their_bits) {
    use_tier(_i, 1);
    static const int64_t shapes[][4] = {
        {1, 4000000, 1, ROWS}, {3, 1000000, 3, ROWS}, {2, 1000000, 3, COLUMNS}, {1, 60000, 70, ROWS}};
    for (int64_t i = 0; i < 2 * OPREG_COUNT(shapes); i++) {
        const int64_t *size = shapes[i / 2], m = size[0], k = size[1], n = size[2];
        assert_ok(opreg_context_set_threads(ctx, 1 + i % 2));
        operand x1 = make_operand(OPREG_FLOAT32, ROWS, 1, m, k);
        operand x2 = make_operand(OPREG_FLOAT32, (layout)size[3], 1, k, n);
        fill_positive(x1);
        fill_positive(x2);
        float results[2][70] = {{0}};
        for (int run = 0; run < 2; run++) {
            opreg_tensor out = TENSOR(results[run], OPREG_FLOAT32, 1, m, n);
            assert_ok(opreg_ops_matmul(ctx, &x1.tensor, &x2.tensor, &out));
        }
        const float *a = x1.tensor.memory, *b = x2.tensor.memory;
        for (int64_t place = 0; place < m * n; place++) {
            double sum = 0;
            for (int64_t l = 0; l < k; l++)
                sum += (double)a[place / n * k + l] *
                       b[l * x2.tensor.strides[1] + place % n * x2.tensor.strides[2]];
            ck_assert_double_eq_tol(results[0][place], sum, 16 * FLT_EPSILON * sum);
            ck_assert_float_eq(results[0][place], results[1][place]);
        }
        free(x1.tensor.memory);
        free(x2.tensor.memory);
    }
}
END_TEST

/// x1 is ones, save a zero at its end. x2 is ones, save an infinity at its end and a NaN at its start.
static void check_special_values(const int64_t *size, opreg_dtype dtype, layout order) {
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

START_TEST(infinities_and_nan_reach_their_own_results_and_no_others) {
    use_tier(_i, 1);
    static const int64_t shapes[][3] = {
        {7, 5, 19}, {101, 255, 67}, {13, 131, 135}, {2, 19, 700}, {130, 65, 3}};
    for (int64_t i = 0; i < OPREG_COUNT(shapes); i++)
        for (opreg_dtype dtype = OPREG_FLOAT16; dtype <= OPREG_FLOAT64; dtype++)
            for (layout order = ROWS; order < LAYOUTS; order++)
                check_special_values(shapes[i], dtype, order);
}
END_TEST

START_TEST(a_product_that_is_cancelled_under_way_stops) {
    static const int64_t shapes[][4] = {{1, 200, 300, 200}, {4000, 16, 16, 16}, {1, 1, 1000000, 1}};
    const int64_t *size = shapes[_i];
    opreg_tensor x1 = make_operand(OPREG_FLOAT32, ROWS, size[0], size[1], size[2]).tensor;
    opreg_tensor x2 = make_operand(OPREG_FLOAT32, ROWS, size[0], size[2], size[3]).tensor;
    opreg_tensor out = make_operand(OPREG_FLOAT32, ROWS, size[0], size[1], size[3]).tensor;
    *(float *)out.memory = 7;
    lend_cancelling_threads();
    assert_fails(opreg_ops_matmul(ctx, &x1, &x2, &out), OPREG_CANCELLED, "");
    ck_assert_float_eq(*(float *)out.memory, 7);
    free(x1.memory);
    free(x2.memory);
    free(out.memory);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_shape_of_tile_is_right, 0, tier_count());
    tcase_add_loop_test(tests, products_that_cross_block_edges_are_right_in_every_dtype, 0, tier_count());
    tcase_add_loop_test(tests, any_strides_threads_and_constants_give_the_same_product, 0, tier_count());
    tcase_add_loop_test(tests, batches_broadcast_and_are_shared_among_threads, 0, tier_count());
    tcase_add_test(tests, a_constant_that_is_broadcast_along_some_batch_axes_is_packed_rightly);
    tcase_add_loop_test(tests, block_sizes_from_the_settings_change_no_result, 0, 3);
    tcase_add_loop_test(tests, long_sums_keep_the_declared_tolerance_and_their_bits, 0, tier_count());
    tcase_add_loop_test(tests, infinities_and_nan_reach_their_own_results_and_no_others, 0, tier_count());
    tcase_add_loop_test(tests, a_product_that_is_cancelled_under_way_stops, 0, 3);
}
