// The cpu plugin's spmv and spmm on every tier: each format, rows of every length, threads, and the layouts
// of constant matrices.
#include "sparse_problems.h"

#include <float.h>

static opreg_status run(const problem *p, const opreg_tensor *out, bool constant) {
    const opreg_value rest[] = {opreg_value_tensor(&p->x), opreg_value_tensor(&p->y), factor(p->alpha),
                                factor(p->beta)};
    return run_on_matrix("spmv", p, constant, rest, OPREG_COUNT(rest), out);
}

static void check_product(const problem *p, const opreg_tensor *out, bool constant) {
    int64_t rows = p->a.shape[0];
    double complex *wanted = calloc((size_t)rows, sizeof *wanted);
    for (int64_t row = 0; row < rows; row++) {
        wanted[row] = p->alpha == 1 ? row_product(p, row) : p->alpha * row_product(p, row);
        wanted[row] += p->beta == 0 ? 0 : p->beta * at(&p->y, row);
    }
    if (out != &p->y)
        memset(out->memory, 0x55, (size_t)(rows * opreg_dtype_size(out->dtype)));
    assert_ok(run(p, out, constant));
    for (int64_t row = 0; row < rows; row++) {
        double complex got = at(out, row);
        if (got != wanted[row] && !(isnan(creal(got)) && isnan(creal(wanted[row]))))
            ck_abort_msg("%s %s, row %d of %d, constant %d, %d threads: %g%+gi, not %g%+gi",
                         p->other.format ? p->other.format : "csr", opreg_dtype_name(out->dtype), (int)row,
                         (int)rows, constant, ctx->threads, creal(got), cimag(got), creal(wanted[row]),
                         cimag(wanted[row]));
    }
    free(wanted);
}

/// On one thread and on five, as a constant and not.
static void check_every_way(const problem *p) {
    for (int variant = 0; variant < 4; variant++) {
        lend_threads(variant < 2 ? 1 : 5);
        check_product(p, &p->out, variant % 2);
    }
}

START_TEST(every_pattern_is_right_with_any_threads_and_as_a_constant) {
    use_tier(_i, 1);
    static const int64_t heights[] = {1, 16, 47, 3001};
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++)
        for (opreg_dtype index = OPREG_INT32; index <= OPREG_INT64; index++)
            for (int64_t i = 0; i < PATTERNS * OPREG_COUNT(heights); i++) {
                problem p = make_problem((pattern)(i % PATTERNS), heights[i / PATTERNS], dtype, index);
                check_every_way(&p);
                release(&p);
            }
    ck_assert_int_eq(most_parts, 5);
}
END_TEST

START_TEST(every_format_is_right_with_unsorted_and_repeated_indices) {
    use_tier(_i, 1);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++)
        for (pattern kind = 0; kind < PATTERNS; kind++) {
            problem p = make_problem(kind, 523, dtype, (dtype + kind) % 2 ? OPREG_INT32 : OPREG_INT64);
            for (storage way = SORTED_COO; way < STORAGES; way++) {
                store_as(&p, way == ELL && kind == LOPSIDED ? HYBRID : way);
                check_every_way(&p);
            }
            release(&p);
        }
}
END_TEST

START_TEST(bands_may_come_in_any_order) {
    use_tier(_i, 1);
    static const int64_t heights[] = {2, 30, 301, 3001};
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++)
        for (int64_t i = 0; i < 2 * OPREG_COUNT(heights); i++) {
            problem p = make_problem(i % 2 ? GRID : STENCIL, heights[i / 2], dtype,
                                     (dtype + i / 2) % 2 ? OPREG_INT32 : OPREG_INT64);
            store_as_bands(&p);
            check_every_way(&p);
            release(&p);
        }
}
END_TEST

/// With fractions, the sums show in which order the bands were added. The nine-band path needs them sorted.
START_TEST(the_order_of_the_bands_changes_no_bit) {
    use_tier(_i, 1);
    problem p = make_problem(GRID, 500, OPREG_FLOAT64, OPREG_INT32);
    filled(p.x, -1, 1);
    store_as_bands(&p);
    assert_ok(run(&p, &p.out, false));
    for (int order = 0; order < 6; order++) {
        store_as_bands(&p);
        assert_ok(run(&p, &p.y, order % 2));
        ck_assert_mem_eq(p.y.memory, p.out.memory, 500 * sizeof(double));
    }
    release(&p);
}
END_TEST

START_TEST(hundreds_of_bands_are_right) {
    use_tier(_i, 1);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++) {
        problem p = make_problem(LOPSIDED, 300, dtype, OPREG_INT32);
        for (int64_t entry = start_of(&p, 9); entry < start_of(&p, 10); entry++) { // Bands have no repeats.
            opreg_tensor_set(&p.a.parts[OPREG_CSR_VALUES], entry, opreg_scalar_int(0));
        }
        store_as_bands(&p);
        ck_assert_int_gt(p.other.parts[OPREG_BANDED_OFFSETS].shape[0], 256);
        check_every_way(&p);
        release(&p);
    }
}
END_TEST

START_TEST(a_constant_may_be_symmetric_or_so_but_for_one_element) {
    use_tier(_i, 1);
    enum { ROWS = 700 };
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++)
        for (int flaw = 0; flaw < 3; flaw++) {
            problem p = make_problem(GRID, ROWS, dtype, OPREG_INT32);
            const opreg_tensor *values = &p.a.parts[OPREG_CSR_VALUES];
            for (int64_t row = 0; row < ROWS; row++)
                for (int64_t entry = start_of(&p, row); entry < start_of(&p, row + 1); entry++)
                    opreg_tensor_set(values, entry,
                                     opreg_scalar_int((row + 1) * (column_of(&p, entry) + 1) % 7));
            if (flaw > 0) // At either end of a band.
                opreg_tensor_set(values, flaw == 1 ? 1 : values->shape[0] - 2, opreg_scalar_int(9));
            opreg_tensor_set(&p.x, 0, opreg_scalar_int(1));
            opreg_tensor_set(&p.x, ROWS - 2, opreg_scalar_int(1));
            check_product(&p, &p.out, true);
            store_as_bands(&p);
            check_product(&p, &p.out, true);
            release(&p);
        }
}
END_TEST

START_TEST(a_few_rows_of_coo_are_added_in_place) {
    use_tier(_i, 1);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++)
        for (int variant = 0; variant < 4; variant++) {
            problem p = make_problem(FEW_ROWS, 2000, dtype, variant & 2 ? OPREG_INT32 : OPREG_INT64);
            p.alpha = -2;
            p.beta = 1;
            store_as(&p, SORTED_COO);
            check_product(&p, &p.y, variant & 1);
            release(&p);
        }
}
END_TEST

/// What the parts of a product have done, as its `out` shows.
typedef struct tally {
    const problem *p;
    int64_t parts, entries, most_entries;
} tally;

static void run_and_tally(void *state, int64_t count, void (*task)(void *, int64_t), void *argument) {
    tally *done = state;
    const problem *p = done->p;
    done->parts = count;
    for (int64_t part = 0; part < count; part++) {
        task(argument, part);
        int64_t entries = 0;
        for (int64_t row = 0; row < p->a.shape[0]; row++)
            entries += isnan(creal(at(&p->out, row))) ? 0 : start_of(p, row + 1) - start_of(p, row);
        if (entries - done->entries > done->most_entries)
            done->most_entries = entries - done->entries;
        done->entries = entries;
    }
}

START_TEST(threads_get_like_numbers_of_entries) {
    enum { ROWS = 2000, LONG_ROWS = 500, LENGTH = 160, THREADS = 4 };
    problem p = make_problem(EVEN, ROWS, OPREG_FLOAT64, OPREG_INT32);
    int64_t starts[ROWS + 1] = {0};
    for (int64_t row = 0; row < ROWS; row++)
        starts[row + 1] = starts[row] + (row < LONG_ROWS ? LENGTH : 1);
    opreg_sparse_release(&p.a);
    p.a = (opreg_sparse){.format = "csr",
                         .shape = {ROWS, p.x.shape[0]},
                         .parts = {make_vector(OPREG_FLOAT64, starts[ROWS], NULL),
                                   filled(NEW_TENSOR(OPREG_INT32, starts[ROWS]), 0, ROWS),
                                   make_vector(OPREG_INT32, ROWS + 1, starts)}};
    tally done = {.p = &p};
    use_cpu(THREADS);
    opreg_context_set_parallel_for(ctx, run_and_tally, &done);
    assert_ok(run(&p, (opreg_tensor[]){unused(p.out)}, _i));
    ck_assert_int_eq(done.parts, THREADS);
    ck_assert_int_eq(done.entries, starts[ROWS]);
    ck_assert_int_le(done.most_entries, starts[ROWS] / THREADS * 5 / 4); // Equal rows would give one 98%.
    release(&p);
}
END_TEST

/// Each column of b is a multiple of x.
static void check_matrix_product(const problem *p, int64_t columns, bool constant) {
    opreg_tensor b = NEW_TENSOR(p->x.dtype, p->a.shape[1], columns),
                 out = unused(NEW_TENSOR(p->x.dtype, p->a.shape[0], columns));
    for (int64_t i = 0; i < p->a.shape[1] * columns; i++) {
        const double complex value = at(&p->x, i / columns) * (double)(i % columns + 1);
        opreg_element_set(b.dtype, b.memory, i, opreg_scalar_complex(creal(value), cimag(value)));
    }
    assert_ok(run_on_matrix("spmm", p, constant, (opreg_value[]){opreg_value_tensor(&b)}, 1, &out));
    int64_t wrong = 0;
    for (int64_t row = 0; row < p->a.shape[0]; row++) {
        const double complex sum = row_product(p, row);
        for (int64_t j = 0; j < columns; j++)
            wrong += at(&out, row * columns + j) != sum * (double)(j + 1);
    }
    ck_assert_int_eq(wrong, 0);
    opreg_tensor_release(&b);
    opreg_tensor_release(&out);
}

START_TEST(spmm_is_right_in_every_format_with_any_number_of_columns) {
    use_tier(_i, 1);
    lend_threads(3);
    static const int64_t widths[] = {1, 3, 21, 83};
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++)
        for (storage way = CSR; way <= STORAGES; way++) {
            const pattern kind = way == STORAGES               ? GRID
                                 : way == CSR || way == HYBRID ? LOPSIDED
                                                               : EVERY_LENGTH;
            problem p = make_problem(kind, 100, dtype, (dtype + way) % 2 ? OPREG_INT32 : OPREG_INT64);
            if (way == STORAGES)
                store_as_bands(&p);
            else
                store_as(&p, way);
            for (int64_t i = 0; i < OPREG_COUNT(widths); i++)
                check_matrix_product(&p, widths[i], (i + dtype / 2) % 2);
            release(&p);
        }
}
END_TEST

START_TEST(a_matrix_too_large_for_the_cache_is_right) {
    use_tier(_i, 1);
    assert_ok(opreg_context_set_threads(ctx, 2));
    for (opreg_dtype index = OPREG_INT32; index <= OPREG_INT64; index++) {
        problem p =
            make_problem(MIXED, 110000, index == OPREG_INT32 ? OPREG_FLOAT64 : OPREG_COMPLEX64, index);
        check_product(&p, &p.out, false);
        check_product(&p, &p.out, true);
        release(&p);
    }
}
END_TEST

START_TEST(alpha_and_beta_scale_and_y_may_be_the_output) {
    use_tier(_i, 1);
    lend_threads(3);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++)
        for (int variant = 0; variant < 8; variant++) {
            problem p = make_problem(MIXED, 2001, dtype, OPREG_INT32);
            double complex turn = dtype >= OPREG_COMPLEX64 && variant & 4 ? 2 * I : 0;
            p.alpha = (variant & 4 ? 1 : -3) + turn;
            p.beta = 0.5 - turn;
            check_product(&p, variant & 2 ? &p.y : &p.out, variant & 1);
            release(&p);
        }
}
END_TEST

START_TEST(y_is_not_read_where_beta_is_zero) {
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++) {
        problem p = make_problem(STENCIL, 600, dtype, OPREG_INT64);
        p.alpha = 1 + _i;
        for (int variant = 0; variant < 8; variant++) {
            if (variant == 4)
                store_as_bands(&p);
            unused(p.y);
            check_product(&p, variant & 2 ? &p.y : &p.out, variant & 1);
        }
        release(&p);
    }
}
END_TEST

START_TEST(infinities_and_nan_in_x_reach_only_the_rows_that_name_them) {
    use_tier(_i, 1);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++)
        for (pattern kind = EVEN; kind <= GRID; kind++) {
            problem p = make_problem(kind, 1000, dtype, OPREG_INT32);
            for (int64_t i = 0; i < 1000; i += 53)
                opreg_tensor_set(&p.x, i,
                                 opreg_scalar_real(i % 2 || dtype >= OPREG_COMPLEX64 ? NAN : INFINITY));
            check_product(&p, &p.out, false);
            check_product(&p, &p.out, true);
            release(&p);
        }
}
END_TEST

START_TEST(a_long_row_keeps_the_declared_tolerance) {
    use_tier(_i, 1);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX64; dtype += 2) {
        problem p = make_problem(LOPSIDED, 100000, dtype, OPREG_INT32);
        const opreg_tensor *operands[] = {&p.x, &p.a.parts[OPREG_CSR_VALUES]};
        for (int which = 0; which < 2; which++)
            for (int64_t i = 0; i < operands[which]->shape[0]; i++)
                opreg_tensor_set(operands[which], i,
                                 opreg_scalar_real(1 + (double)random_below(1 << 20) / 3e6));
        assert_ok(run(&p, &p.out, false));
        double wanted = creal(row_product(&p, 9));
        ck_assert_double_eq_tol(creal(at(&p.out, 9)), wanted, 16 * FLT_EPSILON * wanted);
        release(&p);
    }
}
END_TEST

START_TEST(a_product_that_is_cancelled_under_way_stops) {
    problem p = make_problem(STENCIL, 5000, OPREG_FLOAT64, OPREG_INT32);
    opreg_tensor_set(&p.out, 0, opreg_scalar_real(0.5));
    lend_cancelling_threads();
    assert_fails(run(&p, &p.out, false), OPREG_CANCELLED, "");
    ck_assert_double_eq(creal(at(&p.out, 0)), 0.5);
    release(&p);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_pattern_is_right_with_any_threads_and_as_a_constant, 0, tier_count());
    tcase_add_loop_test(tests, every_format_is_right_with_unsorted_and_repeated_indices, 0, tier_count());
    tcase_add_loop_test(tests, bands_may_come_in_any_order, 0, tier_count());
    tcase_add_loop_test(tests, the_order_of_the_bands_changes_no_bit, 0, tier_count());
    tcase_add_loop_test(tests, hundreds_of_bands_are_right, 0, tier_count());
    tcase_add_loop_test(tests, a_constant_may_be_symmetric_or_so_but_for_one_element, 0, tier_count());
    tcase_add_loop_test(tests, a_few_rows_of_coo_are_added_in_place, 0, tier_count());
    tcase_add_loop_test(tests, spmm_is_right_in_every_format_with_any_number_of_columns, 0, tier_count());
    tcase_add_loop_test(tests, threads_get_like_numbers_of_entries, 0, 2);
    tcase_add_loop_test(tests, a_matrix_too_large_for_the_cache_is_right, 0, tier_count());
    tcase_add_loop_test(tests, alpha_and_beta_scale_and_y_may_be_the_output, 0, tier_count());
    tcase_add_loop_test(tests, y_is_not_read_where_beta_is_zero, 0, 2);
    tcase_add_loop_test(tests, infinities_and_nan_in_x_reach_only_the_rows_that_name_them, 0, tier_count());
    tcase_add_loop_test(tests, a_long_row_keeps_the_declared_tolerance, 0, tier_count());
    tcase_add_test(tests, a_product_that_is_cancelled_under_way_stops);
}
