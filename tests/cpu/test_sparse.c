// The cpu plugin's spmv on every tier: rows of every length, threads, and the layouts of constant matrices.
//
// Operands hold small whole numbers, whose sums are exact in any order, so results must be equal to a plain
// loop's.
#include "lent_pool.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef enum pattern {
    EVERY_LENGTH, ///< Rows of 0 to 40 entries, unsorted and with repeats.
    EVEN,         ///< The same, with 5 or 6 entries: a constant one is kept as gathered slices.
    STENCIL,      ///< Five diagonals with holes: a constant one is kept as diagonal slices.
    MIXED,        ///< A stencil with stretches of the others.
    LOPSIDED,     ///< One row has most of the entries.
    PATTERNS,
} pattern;

typedef struct problem {
    opreg_sparse a;
    opreg_tensor x, y, out;
    double complex alpha, beta;
} problem;

/// Writes the columns of one row to `columns`, and returns how many there are.
static int64_t make_row(pattern kind, int64_t row, int64_t width, int64_t *columns) {
    static const int64_t diagonals[] = {-37, -1, 0, 1, 37};
    if (kind == MIXED)
        kind = row % 300 < 20 ? EVERY_LENGTH : row % 300 < 70 ? EVEN : STENCIL;
    int64_t count = 0;
    if (kind == STENCIL) {
        for (int64_t i = 0; i < OPREG_COUNT(diagonals); i++)
            if (row + diagonals[i] >= 0 && row + diagonals[i] < width && random_below(10) > 0)
                columns[count++] = row + diagonals[i];
        return count;
    }
    int64_t length = kind == EVEN           ? 5 + random_below(2)
                     : kind == EVERY_LENGTH ? row % 41
                     : row == 9             ? 8 * width
                                            : 1;
    for (; count < length; count++)
        columns[count] = random_below(width);
    return count;
}

static opreg_tensor make_vector(opreg_dtype dtype, int64_t count, const int64_t *values) {
    opreg_tensor x;
    assert_ok(opreg_tensor_create(dtype, 1, &count, &x));
    for (int64_t i = 0; i < count; i++) {
        double real = (double)(random_below(9) - 4), imaginary = (double)(random_below(9) - 4);
        opreg_element_set(dtype, x.memory, i,
                          values ? opreg_scalar_int(values[i]) : opreg_scalar_complex(real, imaginary));
    }
    return x;
}

static problem make_problem(pattern kind, int64_t rows, opreg_dtype dtype, opreg_dtype index) {
    int64_t width = rows + 3, *starts = calloc((size_t)rows + 1, sizeof *starts);
    int64_t *columns =
        calloc((size_t)(kind == EVERY_LENGTH ? 40 : 20) * (size_t)width + 400, sizeof *columns);
    for (int64_t row = 0; row < rows; row++)
        starts[row + 1] = starts[row] + make_row(kind, row, width, columns + starts[row]);
    problem p = {.a = {.format = "csr", .shape = {rows, width}}, .alpha = 1};
    p.a.parts[OPREG_CSR_VALUES] = make_vector(dtype, starts[rows], NULL);
    p.a.parts[OPREG_CSR_COLUMNS] = make_vector(index, starts[rows], columns);
    p.a.parts[OPREG_CSR_STARTS] = make_vector(index, rows + 1, starts);
    p.x = make_vector(dtype, width, NULL);
    p.y = make_vector(dtype, rows, NULL);
    p.out = make_vector(dtype, rows, NULL);
    free(starts);
    free(columns);
    return p;
}

static void release(problem *p) {
    opreg_sparse_release(&p->a);
    opreg_tensor_release(&p->x);
    opreg_tensor_release(&p->y);
    opreg_tensor_release(&p->out);
}

static double complex at(const opreg_tensor *x, int64_t place) {
    opreg_scalar value = opreg_element_get(x->dtype, x->memory, place);
    return value.real + value.imag * I;
}

/// A row of a x. With a real dtype the arithmetic is real, so that infinities stay so.
static double complex row_product(const problem *p, int64_t row) {
    const opreg_tensor *parts = p->a.parts;
    bool real = !opreg_dtype_in(p->x.dtype, OPREG_DTYPES_COMPLEX);
    int64_t end = (int64_t)at(&parts[OPREG_CSR_STARTS], row + 1);
    double complex sum = 0;
    for (int64_t i = (int64_t)at(&parts[OPREG_CSR_STARTS], row); i < end; i++) {
        double complex value = at(&parts[OPREG_CSR_VALUES], i);
        double complex other = at(&p->x, (int64_t)at(&parts[OPREG_CSR_COLUMNS], i));
        sum += real ? creal(value) * creal(other) : value * other;
    }
    return sum;
}

static opreg_value factor(double complex value) {
    return cimag(value) == 0 ? opreg_value_real(creal(value))
                             : opreg_value_complex(creal(value), cimag(value));
}

static opreg_status run(const problem *p, const opreg_tensor *out, bool constant) {
    opreg_sparse a = p->a;
    a.flags |= constant ? OPREG_CONSTANT : 0;
    const opreg_value args[] = {opreg_value_sparse(&a), opreg_value_tensor(&p->x), opreg_value_tensor(&p->y),
                                factor(p->alpha), factor(p->beta)};
    const opreg_op *op;
    opreg_prepared *call;
    assert_ok(opreg_op_find(registry, "spmv", &op));
    assert_ok(opreg_prepare(ctx, op, args, OPREG_COUNT(args), VALUES(opreg_value_tensor(out)), &call));
    opreg_status status = opreg_prepared_run(ctx, call);
    opreg_prepared_destroy(call);
    return status;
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
            ck_abort_msg("%s, row %d of %d, constant %d, %d threads: %g%+gi, not %g%+gi",
                         opreg_dtype_name(out->dtype), (int)row, (int)rows, constant, ctx->threads,
                         creal(got), cimag(got), creal(wanted[row]), cimag(wanted[row]));
    }
    free(wanted);
}

START_TEST(every_pattern_is_right_with_any_threads_and_as_a_constant) {
    use_tier(_i, 1);
    static const int64_t heights[] = {1, 16, 47, 3001};
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++)
        for (opreg_dtype index = OPREG_INT32; index <= OPREG_INT64; index++)
            for (int64_t i = 0; i < PATTERNS * OPREG_COUNT(heights); i++) {
                problem p = make_problem((pattern)(i % PATTERNS), heights[i / PATTERNS], dtype, index);
                for (int variant = 0; variant < 4; variant++) {
                    lend_threads(variant < 2 ? 1 : 5);
                    check_product(&p, &p.out, variant % 2);
                }
                release(&p);
            }
    ck_assert_int_eq(most_parts, 5);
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
        memset(p.y.memory, 0xff, (size_t)(600 * opreg_dtype_size(dtype)));
        p.alpha = 1 + _i;
        check_product(&p, &p.y, false);
        release(&p);
    }
}
END_TEST

START_TEST(infinities_and_nan_in_x_reach_only_the_rows_that_name_them) {
    use_tier(_i, 1);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++)
        for (pattern kind = EVEN; kind <= MIXED; kind++) {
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
    tcase_add_loop_test(tests, a_matrix_too_large_for_the_cache_is_right, 0, tier_count());
    tcase_add_loop_test(tests, alpha_and_beta_scale_and_y_may_be_the_output, 0, tier_count());
    tcase_add_loop_test(tests, y_is_not_read_where_beta_is_zero, 0, 2);
    tcase_add_loop_test(tests, infinities_and_nan_in_x_reach_only_the_rows_that_name_them, 0, tier_count());
    tcase_add_loop_test(tests, a_long_row_keeps_the_declared_tolerance, 0, tier_count());
    tcase_add_test(tests, a_product_that_is_cancelled_under_way_stops);
}
