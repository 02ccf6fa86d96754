// The cpu plugin's products of half types with AMX and AVX512-BF16, on the software processor of standins/.
#include "products.h"
#include "standins/processor.h"

typedef struct way {
    standin_extension extension;
    opreg_dtype dtype;
} way;

static const way ways[] = {
    {STANDIN_AMX, OPREG_BFLOAT16}, {STANDIN_AMX, OPREG_FLOAT16}, {STANDIN_AVX512_BF16, OPREG_BFLOAT16}};
enum { WAYS = OPREG_COUNT(ways), SIDE = 40 };

static opreg_dtype use_standin(way chosen) {
    standin_has = chosen.extension;
    assert_ok(opreg_plugin_add(registry, opreg_plugin_entry_standin));
    assert_ok(opreg_context_pin(ctx, "standin"));
    opreg_context_set_parallel_for(ctx, run_backwards, NULL);
    return chosen.dtype;
}

static void check_in_pairs(problem p) {
    const int64_t before = standin_multiplications;
    check_product(p);
    ck_assert_int_gt(standin_multiplications, before);
    ck_assert(!standin_holds_tiles());
}

START_TEST(every_layout_is_packed_rightly) {
    const opreg_dtype dtype = use_standin(ways[_i]);
    for (int i = 0; i < 3 * LAYOUTS * LAYOUTS; i++) {
        const int64_t size[] = {16 + random_below(36), 16 + random_below(55), 16 + random_below(55)};
        problem p = random_problem(size, 1 + random_below(2));
        p.dtype = dtype;
        p.x1 = (layout)(i % LAYOUTS);
        p.x2 = (layout)(i / LAYOUTS % LAYOUTS);
        check_in_pairs(p);
    }
}
END_TEST

START_TEST(blocks_threads_constants_and_a_bias_give_the_same_product) {
    const opreg_dtype dtype = use_standin(ways[_i]);
    // Two blocks of rows, of depth and of columns; two stages; two spans.
    static const int64_t shapes[][3] = {
        {101, 67, 66}, {17, 531, 65}, {5, 257, 545}, {487, 17, 16}, {5, 32801, 16}};
    for (int64_t i = 0; i < 2 * OPREG_COUNT(shapes); i++) {
        assert_ok(opreg_context_set_threads(ctx, i % 2 ? 3 : 1));
        problem p = random_problem(shapes[i / 2], 1);
        p.dtype = dtype;
        p.out = ROWS;
        p.linear = random_below(2);
        p.prepared = (i + i / 2) % 2;
        check_in_pairs(p);
    }
    ck_assert_int_eq(most_parts, 3);
}
END_TEST

/// Each row of x1 has one element, so each result is one product, which float32 holds exactly.
static void check_single_products(opreg_dtype dtype, double left, double right, bool prepared) {
    opreg_tensor x1 = filled(NEW_TENSOR(dtype, SIDE, SIDE), 0, 0), out = NEW_TENSOR(dtype, SIDE, SIDE);
    opreg_tensor x2 = filled(NEW_TENSOR(dtype, SIDE, SIDE), right, 2 * right);
    opreg_tensor wanted = NEW_TENSOR(dtype, SIDE, SIDE);
    for (int64_t i = 0; i < SIDE; i++) {
        opreg_tensor_set(&x1, i * SIDE + i, opreg_scalar_real(left * (1 + random_fraction())));
        const double factor = opreg_tensor_get(&x1, i * SIDE + i).real;
        for (int64_t j = i * SIDE; j < (i + 1) * SIDE; j++)
            opreg_tensor_set(&wanted, j, opreg_scalar_real((float)(factor * opreg_tensor_get(&x2, j).real)));
    }
    opreg_prepared *call = prepared ? prepare(&x1, x2, NULL, &out) : NULL;
    assert_ok(call ? opreg_prepared_run(ctx, call) : opreg_ops_matmul(ctx, &x1, &x2, &out));
    ck_assert_mem_eq(opreg_tensor_data(&out), opreg_tensor_data(&wanted), sizeof(uint16_t[SIDE][SIDE]));
    ck_assert(opreg_tensor_get(&out, 0).real != 0);
    opreg_prepared_destroy(call);
    opreg_tensor *tensors[] = {&x1, &x2, &out, &wanted};
    for (int64_t i = 0; i < OPREG_COUNT(tensors); i++)
        opreg_tensor_release(tensors[i]);
}

START_TEST(every_bit_of_the_operands_counts) {
    check_single_products(use_standin(ways[_i]), -3, 5, false);
    ck_assert_int_gt(standin_multiplications, 0);
}
END_TEST

START_TEST(subnormal_operands_and_results_are_kept) {
    const opreg_dtype dtype = use_standin(ways[_i]);
    const double least = dtype == OPREG_FLOAT16 ? 0x1p-18 : 0x1p-130;
    for (int prepared = 0; prepared < 2; prepared++) {
        check_single_products(dtype, least, 0x1p10, prepared);
        check_single_products(dtype, -0x1p10, least, prepared);
        check_single_products(dtype, sqrt(least), -sqrt(least), prepared);
    }
}
END_TEST

START_TEST(infinities_and_nan_reach_their_own_results_and_no_others) {
    const opreg_dtype dtype = use_standin(ways[_i]);
    for (layout order = ROWS; order < LAYOUTS; order++)
        check_special_values((int64_t[]){21, 35, 37}, dtype, order);
}
END_TEST

START_TEST(the_instructions_are_left_alone_where_they_are_absent_or_do_not_pay) {
    static const struct {
        way chosen;
        int64_t rows;
    } cases[] = {{{STANDIN_NEITHER, OPREG_BFLOAT16}, SIDE},
                 {{STANDIN_AVX512_BF16, OPREG_FLOAT16}, SIDE},
                 {{STANDIN_AMX, OPREG_BFLOAT16}, 1}};
    check_product((problem){cases[_i].rows, SIDE, SIDE, 1, 1, .dtype = use_standin(cases[_i].chosen)});
    ck_assert_int_eq(standin_multiplications, 0);
}
END_TEST

START_TEST(a_setting_turns_them_off) {
    use_settings("{\"version\": 1, \"kernels\": [{\"op\": \"matmul\", \"parameters\": {\"pairs\": 0}}]}", 1);
    check_product((problem){SIDE, SIDE, SIDE, 1, 1, .dtype = use_standin(ways[0])});
    ck_assert_int_eq(standin_multiplications, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_layout_is_packed_rightly, 0, WAYS);
    tcase_add_loop_test(tests, blocks_threads_constants_and_a_bias_give_the_same_product, 0, WAYS);
    tcase_add_loop_test(tests, every_bit_of_the_operands_counts, 0, WAYS);
    tcase_add_loop_test(tests, subnormal_operands_and_results_are_kept, 0, WAYS);
    tcase_add_loop_test(tests, infinities_and_nan_reach_their_own_results_and_no_others, 0, WAYS);
    tcase_add_loop_test(tests, the_instructions_are_left_alone_where_they_are_absent_or_do_not_pay, 0, 3);
    tcase_add_test(tests, a_setting_turns_them_off);
}
