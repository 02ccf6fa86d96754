// The cpu plugin's matmul and linear on every tier, at sizes that cross the edges of tiles and blocks.
#include "products.h"

#include <float.h>

START_TEST(every_shape_of_tile_is_right) {
    use_tier(_i, 1);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_FLOAT64; dtype++)
        for (int64_t m = 1; m <= 13; m++)
            for (int64_t n = 1; n <= 66; n++) {
                check_product((problem){m, 3, n, 1, 1, dtype, ROWS, ROWS, REVERSED, false, false});
                check_product(
                    (problem){m, 60 + n, 1 + n % 9, 1, 1, dtype, ROWS, COLUMNS, ROWS, false, false});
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
    {4, 75, 301},   // swept in the half types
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
            check_product((problem){size[0], size[1], size[2], 1, 1, dtype, ROWS, ROWS, ROWS, false, false});
            check_product(
                (problem){size[0], size[1], size[2], 1, 1, dtype, COLUMNS, COLUMNS, ROWS, false, false});
        }
}
END_TEST

START_TEST(any_strides_threads_and_constants_give_the_same_product) {
    use_tier(_i, 1);
    for (int64_t i = 0; i < 6 * OPREG_COUNT(large_shapes); i++) {
        lend_threads(1 + (int32_t)random_below(7));
        check_product(random_problem(large_shapes[i % OPREG_COUNT(large_shapes)], 1));
    }
    ck_assert_int_ge(most_parts, 6);
}
END_TEST

START_TEST(linear_adds_its_bias_once_in_every_way) {
    use_tier(_i, 1);
    for (int64_t i = 0; i < 6 * OPREG_COUNT(large_shapes); i++) {
        lend_threads(1 + (int32_t)random_below(4));
        problem p = random_problem(large_shapes[i % OPREG_COUNT(large_shapes)], 1 + (i % 7 == 0));
        p.dtype = (opreg_dtype)(OPREG_FLOAT16 + random_below(4));
        p.batch2 = 1;
        p.linear = true;
        check_product(p);
    }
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
    opreg_prepared *call = prepare(&x1, x2, NULL, &out);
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
    tcase_add_loop_test(tests, linear_adds_its_bias_once_in_every_way, 0, tier_count());
    tcase_add_loop_test(tests, batches_broadcast_and_are_shared_among_threads, 0, tier_count());
    tcase_add_test(tests, a_constant_that_is_broadcast_along_some_batch_axes_is_packed_rightly);
    tcase_add_loop_test(tests, block_sizes_from_the_settings_change_no_result, 0, 3);
    tcase_add_loop_test(tests, long_sums_keep_the_declared_tolerance_and_their_bits, 0, tier_count());
    tcase_add_loop_test(tests, infinities_and_nan_reach_their_own_results_and_no_others, 0, tier_count());
    tcase_add_loop_test(tests, a_product_that_is_cancelled_under_way_stops, 0, 3);
}
