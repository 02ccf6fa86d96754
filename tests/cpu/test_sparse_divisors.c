// The cpu plugin's diagonal and row_wise_absolute_sum on every tier.
#include "sparse_problems.h"

#include <float.h>

static void check_divisors(const problem *p) {
    const int64_t rows = p->a.shape[0], width = p->a.shape[1];
    const bool single = p->x.dtype == OPREG_FLOAT32 || p->x.dtype == OPREG_COMPLEX64;
    const opreg_sparse *a = p->other.format ? &p->other : &p->a;
    opreg_tensor diagonal = unused(p->out),
                 sums = unused(NEW_TENSOR(single ? OPREG_FLOAT32 : OPREG_FLOAT64, rows));
    assert_ok(opreg_ops_diagonal(ctx, a, &diagonal));
    assert_ok(opreg_ops_row_wise_absolute_sum(ctx, a, &sums));
    double complex *dense = calloc((size_t)width, sizeof *dense);
    int64_t wrong_elements = 0, wrong_sums = 0;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t entry = start_of(p, row); entry < start_of(p, row + 1); entry++)
            dense[column_of(p, entry)] += at(&p->a.parts[OPREG_CSR_VALUES], entry);
        wrong_elements += at(&diagonal, row) != dense[row];
        long double sum = 0;
        for (int64_t entry = start_of(p, row); entry < start_of(p, row + 1); entry++) {
            sum += cabs(dense[column_of(p, entry)]);
            dense[column_of(p, entry)] = 0;
        }
        wrong_sums += !(fabsl(creal(at(&sums, row)) - sum) <= 2 * (single ? FLT_EPSILON : DBL_EPSILON) * sum);
    }
    ck_assert_int_eq(wrong_elements, 0);
    ck_assert_int_eq(wrong_sums, 0);
    free(dense);
    opreg_tensor_release(&sums);
}

START_TEST(repeats_add_first_in_every_format) {
    use_tier(_i, 1);
    lend_threads(3);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++)
        for (pattern kind = 0; kind < PATTERNS; kind++) {
            problem p = make_problem(kind, kind == EVERY_LENGTH ? 60 : 1300, dtype,
                                     (dtype + kind) % 2 ? OPREG_INT32 : OPREG_INT64);
            for (storage way = CSR; way < STORAGES; way++) {
                store_as(&p, way == ELL && kind == LOPSIDED ? HYBRID : way);
                check_divisors(&p);
            }
            if (kind == STENCIL || kind == GRID) {
                store_as_bands(&p);
                check_divisors(&p);
            }
            release(&p);
        }
    ck_assert_int_eq(most_parts, 3);
}
END_TEST

START_TEST(the_diagonal_of_a_tall_list_needs_no_memory_for_its_empty_rows) {
    const int64_t rows = INT64_C(1) << 45;
    double elements[2];
    opreg_tensor out = TENSOR(elements, OPREG_FLOAT64, 2);
    const opreg_sparse a = {.format = "coo",
                            .shape = {rows, 2},
                            .parts = {TENSOR(((double[]){3, 5}), OPREG_FLOAT64, 2),
                                      TENSOR(((int64_t[]){1, 0}), OPREG_INT64, 2),
                                      TENSOR(((int64_t[]){1, rows - 1}), OPREG_INT64, 2)}};
    assert_ok(opreg_ops_diagonal(ctx, &a, &out));
    ck_assert_double_eq(elements[0], 0);
    ck_assert_double_eq(elements[1], 3);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, repeats_add_first_in_every_format, 0, tier_count());
    tcase_add_test(tests, the_diagonal_of_a_tall_list_needs_no_memory_for_its_empty_rows);
}
