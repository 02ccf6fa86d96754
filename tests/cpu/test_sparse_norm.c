// The cpu plugin's fused scaled_product_sum_norm on every tier: its formats, its range and its block size.
#include "sparse_problems.h"

#include <float.h>

static double norm(const problem *p, bool root, bool constant) {
    const bool single = p->x.dtype == OPREG_FLOAT32 || p->x.dtype == OPREG_COMPLEX64;
    double room;
    const opreg_tensor out = opreg_tensor_wrap(&room, single ? OPREG_FLOAT32 : OPREG_FLOAT64, 0, NULL);
    const opreg_value rest[] = {opreg_value_tensor(&p->x), opreg_value_tensor(&p->y), factor(p->alpha),
                                factor(p->beta), opreg_value_bool(root)};
    assert_ok(run_on_matrix("scaled_product_sum_norm", p, constant, rest, OPREG_COUNT(rest), &out));
    return opreg_tensor_get(&out, 0).real;
}

static double plain_squares(const problem *p) {
    double sum = 0;
    for (int64_t row = 0; row < p->a.shape[0]; row++) {
        const double complex term = p->alpha * at(&p->y, row) + p->beta * row_product(p, row);
        sum += creal(term) * creal(term) + cimag(term) * cimag(term);
    }
    return sum;
}

START_TEST(every_format_gives_the_sum_of_squares) {
    use_tier(_i, 1);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_COMPLEX128; dtype++)
        for (storage way = CSR; way <= STORAGES; way++) {
            problem p = make_problem(way == STORAGES ? GRID : MIXED, 2501, dtype,
                                     (dtype + way) % 2 ? OPREG_INT32 : OPREG_INT64);
            if (way == STORAGES)
                store_as_bands(&p);
            else
                store_as(&p, way);
            p.alpha = dtype >= OPREG_COMPLEX64 ? 2 - I : 2;
            p.beta = -1;
            const double wanted = plain_squares(&p);
            ck_assert_double_lt(wanted, 1 / FLT_EPSILON); // So it is exact.
            for (int variant = 0; variant < 4; variant++) {
                lend_threads(variant < 2 ? 1 : 5);
                ck_assert_double_eq(norm(&p, false, variant % 2), wanted);
            }
            release(&p);
        }
}
END_TEST

/// The matrix counts for nothing, and y is zero.
static problem make_empty_problem(opreg_dtype dtype) {
    problem p = make_problem(GRID, 5000, dtype, OPREG_INT32);
    filled(p.y, 0, 0);
    return p;
}

START_TEST(squares_that_would_overflow_or_underflow_do_not) {
    use_tier(_i, 1);
    lend_threads(2);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_FLOAT64; dtype++) {
        const int least = dtype == OPREG_FLOAT32 ? -149 : -1074, most = dtype == OPREG_FLOAT32 ? 124 : 1020;
        problem p = make_empty_problem(dtype);
        for (int power = least; power <= most; power += dtype == OPREG_FLOAT32 ? 3 : 6) {
            opreg_tensor_set(&p.y, 1, opreg_scalar_real(ldexp(5, power)));
            opreg_tensor_set(&p.y, 4999, opreg_scalar_real(ldexp(12, power)));
            ck_assert_double_eq(norm(&p, true, false), ldexp(13, power));
        }
        opreg_tensor_set(&p.y, 2500, opreg_scalar_real(-INFINITY));
        ck_assert_double_eq(norm(&p, true, false), INFINITY);
        opreg_tensor_set(&p.y, 2, opreg_scalar_real(NAN));
        ck_assert_double_nan(norm(&p, true, false));
        release(&p);
    }
}
END_TEST

/// Within a block, float32 loses each 1 that it adds to 2^24. Sums of blocks are exact.
START_TEST(the_block_size_comes_from_the_settings) {
    static const struct {
        int block;
        double squares;
    } cases[] = {{256, 0x1p24 + 2}, {1024, 0x1p24}, {1, 0x1p24 + 2}, {1000000, 0x1p24}};
    problem p = make_empty_problem(OPREG_FLOAT32);
    opreg_tensor_set(&p.y, 0, opreg_scalar_int(4096));
    opreg_tensor_set(&p.y, 256, opreg_scalar_int(1));
    opreg_tensor_set(&p.y, 512, opreg_scalar_int(1));
    for (int64_t i = 0; i < OPREG_COUNT(cases); i++) {
        char json[160];
        (void)snprintf(json, sizeof json,
                       "{\"version\": 1, \"kernels\": [{\"op\": \"scaled_product_sum_norm\", "
                       "\"parameters\": {\"block\": %d}}]}",
                       cases[i].block);
        use_settings(json, 1);
        ck_assert_double_eq(norm(&p, false, _i), cases[i].squares);
    }
    release(&p);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_format_gives_the_sum_of_squares, 0, tier_count());
    tcase_add_loop_test(tests, squares_that_would_overflow_or_underflow_do_not, 0, tier_count());
    tcase_add_loop_test(tests, the_block_size_comes_from_the_settings, 0, 2);
}
