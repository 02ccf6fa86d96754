// Outputs that are too large for the caches are written past them, by code that smaller ones never reach.
#include "fixtures.h"

/// Odd sides, so that rows begin at every alignment. A copy moves 96 MiB.
enum { ROWS = 3001, COLUMNS = 4201, COUNT = ROWS * COLUMNS, UNTOUCHED = -1 };

static float *input, *output;
static opreg_tensor x, out;

/// Each element of the input is its own position. The output lies one element into its memory.
static void start(int tier) {
    use_tier(tier, 2);
    input = malloc(COUNT * sizeof *input);
    output = calloc(COUNT + 2, sizeof *output);
    ck_assert(input && output);
    for (int64_t i = 0; i < COUNT; i++)
        input[i] = (float)i;
    output[0] = output[COUNT + 1] = UNTOUCHED;
    x = TENSOR(input, OPREG_FLOAT32, ROWS, COLUMNS);
    out = TENSOR(output + 1, OPREG_FLOAT32, ROWS, COLUMNS);
}

/// Asserts that the output at [row, column] is `per_row` * row + `per_column` * column.
static void assert_output(int32_t per_row, int32_t per_column) {
    int64_t wrong = 0;
    for (int32_t row = 0; row < ROWS; row++)
        for (int32_t column = 0; column < COLUMNS; column++)
            wrong += output[1 + row * COLUMNS + column] != (float)(per_row * row + per_column * column);
    ck_assert_int_eq(wrong, 0);
    ck_assert(output[0] == UNTOUCHED && output[COUNT + 1] == UNTOUCHED);
    memset(output + 1, 0, COUNT * sizeof *output);
}

static void finish(void) {
    free(input);
    free(output);
}

START_TEST(large_arithmetic_writes_every_element_and_no_more) {
    start(_i);
    assert_ok(opreg_ops_add(ctx, &x, &x, &out));
    assert_output(2 * COLUMNS, 2);
    opreg_tensor first_row = TENSOR(input, OPREG_FLOAT32, COLUMNS);
    assert_ok(opreg_ops_subtract(ctx, &x, &first_row, &out));
    assert_output(COLUMNS, 0);
    finish();
}
END_TEST

START_TEST(large_functions_write_every_element_and_no_more) {
    start(_i);
    assert_ok(opreg_ops_negative(ctx, &x, &out));
    assert_output(-COLUMNS, -1);
    x.strides[1] = 0;
    assert_ok(opreg_ops_relu(ctx, &x, &out));
    assert_output(COLUMNS, 0);
    finish();
}
END_TEST

START_TEST(large_copies_write_every_element_and_no_more) {
    start(_i);
    assert_ok(opreg_ops_copy(ctx, &x, &out));
    assert_output(COLUMNS, 1);
    opreg_tensor halves[2] = {x, x};
    halves[0].shape[1] = 1000;
    halves[1].shape[1] = COLUMNS - 1000;
    halves[1].offset = 1000 * sizeof *input;
    assert_ok(opreg_ops_concat(ctx, (opreg_tensor_list){halves, 2}, 1, &out));
    assert_output(COLUMNS, 1);
    x.strides[0] = 1;
    x.strides[1] = ROWS;
    assert_ok(opreg_ops_copy(ctx, &x, &out));
    assert_output(1, ROWS);
    finish();
}
END_TEST

START_TEST(large_conversions_write_every_element_and_no_more) {
    start(_i);
    opreg_tensor whole = {0};
    assert_ok(opreg_ops_astype(ctx, &x, OPREG_INT32, &whole));
    assert_ok(opreg_ops_astype(ctx, &whole, OPREG_FLOAT32, &out));
    assert_output(COLUMNS, 1);
    opreg_tensor_release(&whole);
    finish();
}
END_TEST

START_TEST(large_half_precision_outputs_are_written_whole) {
    start(_i);
    uint16_t *ones = (uint16_t *)(void *)input, *twos = (uint16_t *)(void *)output + 1, one = 0x3c00,
             two = 0x4000;
    int64_t count = 2 * COUNT, wrong = 0;
    for (int64_t i = 0; i < count; i++)
        ones[i] = one;
    x = TENSOR(ones, OPREG_FLOAT16, count);
    out = TENSOR(twos, OPREG_FLOAT16, count);
    assert_ok(opreg_ops_add(ctx, &x, &x, &out));
    for (int64_t i = 0; i < count; i++)
        wrong += twos[i] != two;
    assert_ok(opreg_ops_sqrt(ctx, &x, &out));
    for (int64_t i = 0; i < count; i++)
        wrong += twos[i] != one;
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_eq(twos[count], 0);
    finish();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, large_arithmetic_writes_every_element_and_no_more, 0, tier_count());
    tcase_add_loop_test(tests, large_functions_write_every_element_and_no_more, 0, tier_count());
    tcase_add_loop_test(tests, large_copies_write_every_element_and_no_more, 0, tier_count());
    tcase_add_loop_test(tests, large_conversions_write_every_element_and_no_more, 0, tier_count());
    tcase_add_loop_test(tests, large_half_precision_outputs_are_written_whole, 0, tier_count());
}
