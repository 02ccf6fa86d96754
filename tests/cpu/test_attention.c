// The cpu plugin's attention on every tier, against the reference, and the memory that each provider takes.
#include "lent_pool.h"
#include "support/peak.h"

#include <opreg/kit/close.h>

#include <malloc.h>

/// As declared, in epsilons of the largest result.
enum { TOLERANCE = 32 };

typedef enum masking { UNMASKED, FLAGS, PADDING, TERMS, MASKINGS } masking;

typedef struct sizes {
    int64_t heads, queries, keys, depth, width;
} sizes;

/// Each passes one or more limits of plugins/cpu/neural/attention_plan.c.
static const sizes shapes[] = {
    {3, 13, 21, 9, 17},  // two strips
    {1, 50, 530, 8, 19}, // three blocks of keys, and gathered values
    {1, 290, 270, 3, 4}, // a diagonal that crosses blocks
    {1, 1045, 9, 4, 3},  // two chunks
    {1, 61, 3, 2, 1400}, // chunks that are cut down for their width
    {5, 1, 600, 33, 20}, // dot products
    {2, 4, 40, 16, 16},  // dot products of several queries
    {1, 7, 5, 2100, 2},  // too deep for panels
    {2, 5, 0, 4, 3},     // no keys
    {2, 5, 7, 0, 3},     // no features
};

/// A batch of matrices, one time in three stored by columns.
static opreg_tensor random_matrices(opreg_dtype dtype, int64_t heads, int64_t rows, int64_t columns) {
    opreg_tensor x = filled(NEW_TENSOR(dtype, heads, rows, columns), -1, 1);
    if (random_below(3) == 0) {
        x.strides[1] = 1;
        x.strides[2] = rows;
    }
    return x;
}

/// Some rows are wholly masked. With PADDING, so are some at their start or their end.
static opreg_tensor random_mask(masking kind, opreg_dtype dtype, sizes size) {
    opreg_tensor mask = random_matrices(kind == TERMS ? dtype : OPREG_BOOL, 1, size.queries, size.keys);
    const int64_t edge = random_below(size.keys + 1), side = random_below(2);
    for (int64_t i = 0; i < size.queries * size.keys; i++) {
        const bool hidden =
            i / size.keys % 11 == 2 || (kind == PADDING ? (i % size.keys < edge) == side : !random_below(3));
        const double term = hidden ? -INFINITY : random_fraction();
        opreg_tensor_set(&mask, i, opreg_scalar_real(kind == TERMS ? term : !hidden));
    }
    return mask;
}

static void assert_close(const opreg_tensor *got, const opreg_tensor *wanted) {
    double largest = 0;
    for (int64_t i = 0; i < opreg_tensor_count(got); i++)
        largest = fmax(largest, fabs(opreg_tensor_get(wanted, i).real));
    for (int64_t i = 0; i < opreg_tensor_count(got); i++) {
        const opreg_scalar ours = opreg_tensor_get(got, i), theirs = opreg_tensor_get(wanted, i);
        if (!opreg_close((opreg_closeness){.tolerance = TOLERANCE}, ours, theirs, largest))
            ck_abort_msg("element %d of %s %s is %g, not %g", (int)i, opreg_dtype_name(got->dtype),
                         opreg_shape_text(got).text, ours.real, theirs.real);
    }
}

static void check_attention(sizes size, opreg_dtype dtype, masking kind, bool causal) {
    enum { QUERY, KEY, VALUE, MASK, OUT, WANTED, TENSORS };
    opreg_tensor x[TENSORS] = {random_matrices(dtype, size.heads, size.queries, size.depth),
                               random_matrices(dtype, size.heads, size.keys, size.depth),
                               random_matrices(dtype, size.heads, size.keys, size.width),
                               random_mask(kind, dtype, size),
                               random_matrices(dtype, size.heads, size.queries, size.width)};
    for (int result = OUT; result <= WANTED; result++) {
        assert_ok(opreg_context_pin(ctx, result == OUT ? "cpu" : "reference"));
        assert_ok(opreg_ops_attention(ctx, &x[QUERY], &x[KEY], &x[VALUE], kind == UNMASKED ? NULL : &x[MASK],
                                      NULL, causal, &x[result]));
    }
    assert_close(&x[OUT], &x[WANTED]);
    for (int i = 0; i < TENSORS; i++)
        opreg_tensor_release(&x[i]);
}

START_TEST(shapes_that_cross_block_edges_are_right_with_any_mask_and_threads) {
    use_tier(_i, 1);
    for (int64_t shape = 0; shape < OPREG_COUNT(shapes); shape++)
        for (int way = 0; way < 2 * MASKINGS; way++) {
            lend_threads(1 + (int32_t)random_below(5));
            const opreg_dtype dtype = (opreg_dtype)(OPREG_FLOAT16 + (way + shape + _i) % 4);
            check_attention(shapes[shape], dtype, (masking)(way / 2), way % 2);
        }
    ck_assert_int_ge(most_parts, 3);
}
END_TEST

START_TEST(small_inputs_wake_no_threads) {
    lend_threads(4);
    check_attention((sizes){4, 16, 16, 16, 16}, OPREG_FLOAT32, UNMASKED, false);
    ck_assert_int_eq(most_parts, 0);
}
END_TEST

START_TEST(a_call_that_is_cancelled_under_way_stops) {
    opreg_tensor x = filled(NEW_TENSOR(OPREG_FLOAT32, 300, 32), -1, 1);
    opreg_tensor out = filled(NEW_TENSOR(OPREG_FLOAT32, 300, 32), 7, 7);
    lend_cancelling_threads();
    assert_fails(opreg_ops_attention(ctx, &x, &x, &x, NULL, NULL, false, &out), OPREG_CANCELLED, "");
    ck_assert(opreg_tensor_get(&out, 0).real == 7);
    opreg_tensor_release(&x);
    opreg_tensor_release(&out);
}
END_TEST

/// All scores are equal, so each result is the mean of the values that it sees. Together they take 64 MiB.
START_TEST(the_whole_matrix_of_scores_is_never_stored) {
    enum { LENGTH = 4096, MOST_KIB = 16 * 1024 };
    static float zeros[LENGTH], values[LENGTH], means[LENGTH];
    const opreg_tensor x = TENSOR(zeros, OPREG_FLOAT32, LENGTH, 1);
    opreg_tensor value = TENSOR(values, OPREG_FLOAT32, LENGTH, 1),
                 out = TENSOR(means, OPREG_FLOAT32, LENGTH, 1);
    for (int i = 0; i < LENGTH; i++)
        values[i] = (float)i;
    assert_ok(opreg_context_pin(ctx, _i ? "composite" : "cpu"));
    mallopt(M_MMAP_THRESHOLD, 128 << 10); // So that holes in the heap do not count.
    const int64_t before = peak_kib();
    assert_ok(opreg_ops_attention(ctx, &x, &x, &value, NULL, NULL, true, &out));
    for (int i = 0; i < LENGTH; i++)
        ck_assert(fabsf(2 * means[i] - values[i]) <= 2 * FLT_EPSILON * values[i]);
#ifdef __SANITIZE_ADDRESS__ // It holds on to what is freed.
    if (_i)
        return;
#endif
    ck_assert_int_lt(peak_kib() - before, MOST_KIB);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, shapes_that_cross_block_edges_are_right_with_any_mask_and_threads, 0,
                        tier_count());
    tcase_add_test(tests, small_inputs_wake_no_threads);
    tcase_add_test(tests, a_call_that_is_cancelled_under_way_stops);
    tcase_add_loop_test(tests, the_whole_matrix_of_scores_is_never_stored, 0, 2);
}
