// The errors that docs/cpu.md states for the vector functions and the activations, over the whole range.
// With TEST_SAMPLES in the environment, each range gets that many numbers, and the worst errors are printed.
#include "fixtures.h"

#include <opreg/kit/close.h>

typedef opreg_status unary_call(opreg_context *context, const opreg_tensor *x, opreg_tensor *out);

static opreg_status call_gelu(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    return opreg_ops_gelu(context, x, "none", out);
}

static opreg_status call_tanh_gelu(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    return opreg_ops_gelu(context, x, "tanh", out);
}

static long double sigmoid(long double x) {
    return 1 / (1 + expl(-x));
}

static long double silu(long double x) {
    return x * sigmoid(x);
}

static long double softplus(long double x) {
    return x > 20 ? x : log1pl(expl(x));
}

static long double gelu(long double x) {
    return x * erfcl(-x / sqrtl(2)) / 2;
}

static long double tanh_gelu(long double x) {
    return x * (1 + tanhl(sqrtl(2 / M_PIl) * (x + 0.044715L * x * x * x))) / 2;
}

static long double rsqrt(long double x) {
    return 1 / sqrtl(x);
}

typedef struct function {
    const char *name;
    unary_call *call;
    long double (*exact)(long double);
    double stated;
    bool ulps_of_x; ///< Whether the error at a negative x is in units of the last place of x.
} function;

static const function functions[] = {
    {"exp", opreg_ops_exp, expl, 1, false},        {"log", opreg_ops_log, logl, 1, false},
    {"tanh", opreg_ops_tanh, tanhl, 3, false},     {"erf", opreg_ops_erf, erfl, 3.5, false},
    {"sin", opreg_ops_sin, sinl, 3, false},        {"cos", opreg_ops_cos, cosl, 3, false},
    {"rsqrt", opreg_ops_rsqrt, rsqrt, 1.5, false}, {"sigmoid", opreg_ops_sigmoid, sigmoid, 3, false},
    {"silu", opreg_ops_silu, silu, 3.5, false},    {"softplus", opreg_ops_softplus, softplus, 2.5, false},
    {"gelu", call_gelu, gelu, 3.5, true},          {"gelu/tanh", call_tanh_gelu, tanh_gelu, 2.5, true},
};

static const double specials[] = {
    0, 1, INFINITY, NAN, FLT_TRUE_MIN, FLT_MIN, FLT_MAX, DBL_TRUE_MIN, DBL_MIN, DBL_MAX, M_PI, M_PI_2};

enum { RANGES = 12 };

/// A number from one of the RANGES, which between them reach every path of every function.
static double sample(int64_t range, int64_t index, opreg_dtype dtype) {
    opreg_float_limits limits = opreg_dtype_limits(dtype);
    double u = random_fraction(), least = log2(limits.least_normal) + log2(limits.epsilon),
           overflow = log(limits.largest);
    const double sizes[RANGES] = {
        specials[index / 2 % OPREG_COUNT(specials)],
        exp2(least + (log2(limits.largest) - least) * u), // Every exponent.
        u * limits.least_normal,
        exp2(-30 * u),
        u,
        3 * u,
        25 * u,
        1 + (u - 0.5) * exp2(-20 * random_fraction()),
        1.25 * overflow * u,
        overflow * (0.95 + 0.25 * u), // Where exponentials overflow, or turn subnormal.
        exp2(45 * u),
        floor(exp2(45 * u)) * M_PI_2, // Where a sine or a cosine is tiny.
    };
    return index % 2 ? -sizes[range] : sizes[range];
}

/// Every number of a half type, or `each` from each range.
static opreg_tensor arguments(opreg_dtype dtype, int64_t each) {
    bool half = opreg_dtype_size(dtype) == 2;
    opreg_tensor x = NEW_TENSOR(dtype, half ? 1 << 16 : RANGES * each);
    for (int64_t i = 0; i < x.shape[0]; i++)
        if (half)
            ((uint16_t *)opreg_tensor_data(&x))[i] = (uint16_t)i;
        else
            opreg_tensor_set(&x, i, opreg_scalar_real(sample(i / each, i, dtype)));
    return x;
}

static long double last_place(opreg_dtype dtype, long double value) {
    opreg_float_limits limits = opreg_dtype_limits(dtype);
    return ldexpl(limits.epsilon, ilogbl(fmaxl(fabsl(value), limits.least_normal)));
}

/// In ulps. A half type's is in those of float32, beyond the half of its own that rounding may cost.
static double error_of(const function *f, opreg_dtype dtype, double x, double got, long double exact) {
    if (isnan(got) || isnan(exact))
        return isnan(got) && isnan(exact) ? 0 : INFINITY;
    if (!signbit(got) != !signbit(exact))
        return INFINITY;
    if (isinf(got) || isinf(exact))
        return isinf(got) && fabsl(exact) > opreg_dtype_limits(dtype).largest ? 0 : INFINITY;
    long double error = fabsl(got - exact), scale = f->ulps_of_x && x < 0 ? x : exact;
    if (opreg_dtype_size(dtype) == 2)
        return (double)((error - last_place(dtype, got) / 2) / last_place(OPREG_FLOAT32, scale));
    return (double)(error / last_place(dtype, scale));
}

static void assert_within(const function *f, const opreg_tensor *x, const long double *exact, int tier) {
    opreg_tensor out = {0};
    assert_ok(f->call(ctx, x, &out));
    double worst = 0, worst_x = 0;
    for (int64_t i = 0; i < x->shape[0]; i++) {
        double at = opreg_tensor_get(x, i).real;
        double error = error_of(f, x->dtype, at, opreg_tensor_get(&out, i).real, exact[i]);
        if (error > worst) {
            worst = error;
            worst_x = at;
        }
    }
    opreg_tensor_release(&out);
    char found[400];
    (void)snprintf(found, sizeof found, "%s in %s on %s: %.3f ulps at %a", f->name,
                   opreg_dtype_name(x->dtype), tiers[tier], worst, worst_x);
    if (getenv("TEST_SAMPLES"))
        (void)fprintf(stderr, "%s\n", found);
    ck_assert_msg(worst <= f->stated, "%s", found);
}

START_TEST(a_function_is_within_its_stated_error_over_the_whole_range) {
    const function *f = &functions[_i];
    const char *asked = getenv("TEST_SAMPLES");
    for (opreg_dtype dtype = OPREG_FLOAT16; dtype <= OPREG_FLOAT64; dtype++) {
        opreg_tensor x = arguments(dtype, asked ? strtol(asked, NULL, 10) : 8000);
        long double *exact = calloc((size_t)x.shape[0], sizeof *exact);
        ck_assert_ptr_nonnull(exact);
        for (int64_t i = 0; i < x.shape[0]; i++)
            exact[i] = f->exact(opreg_tensor_get(&x, i).real);
        for (int tier = 0; tier < tier_count(); tier++) {
            use_tier(tier, 1);
            assert_within(f, &x, exact, tier);
        }
        free(exact);
        opreg_tensor_release(&x);
    }
}
END_TEST

/// NaN after each number sends it down the path for rare lanes.
START_TEST(a_result_does_not_depend_on_its_neighbours) {
    use_tier(_i, 1);
    for (opreg_dtype dtype = OPREG_FLOAT32; dtype <= OPREG_FLOAT64; dtype++) {
        opreg_tensor x = arguments(dtype, 200), spread = NEW_TENSOR(dtype, 2 * x.shape[0]);
        for (int64_t i = 0; i < spread.shape[0]; i++)
            opreg_tensor_set(&spread, i, i % 2 ? opreg_scalar_real(NAN) : opreg_tensor_get(&x, i / 2));
        for (const function *f = functions; f < functions + OPREG_COUNT(functions); f++) {
            opreg_tensor close = {0}, apart = {0};
            assert_ok(f->call(ctx, &x, &close));
            assert_ok(f->call(ctx, &spread, &apart));
            for (int64_t i = 0; i < x.shape[0]; i++)
                if (opreg_part_error(opreg_tensor_get(&close, i).real, opreg_tensor_get(&apart, 2 * i).real,
                                     true) != 0)
                    ck_abort_msg("%s of %a", f->name, opreg_tensor_get(&x, i).real);
            opreg_tensor_release(&close);
            opreg_tensor_release(&apart);
        }
        opreg_tensor_release(&x);
        opreg_tensor_release(&spread);
    }
}
END_TEST

static void assert_largest_size(unary_call *call, opreg_dtype dtype, double low, double high, double wanted) {
    opreg_tensor x = filled(NEW_TENSOR(dtype, 5000), low, high);
    assert_ok(call(ctx, &x, &x));
    double largest = 0;
    for (int64_t i = 0; i < x.shape[0]; i++)
        largest = fmax(largest, fabs(opreg_tensor_get(&x, i).real));
    ck_assert_msg(largest == wanted, "%a, from %g to %g in %s", largest, low, high, opreg_dtype_name(dtype));
    opreg_tensor_release(&x);
}

START_TEST(exact_results_are_exact_and_bounds_are_reached_but_not_passed) {
    use_tier(_i, 1);
    for (opreg_dtype dtype = OPREG_FLOAT16; dtype <= OPREG_FLOAT64; dtype++) {
        assert_largest_size(opreg_ops_exp, dtype, 0, 0, 1);
        assert_largest_size(opreg_ops_log, dtype, 1, 1, 0);
        assert_largest_size(opreg_ops_cos, dtype, 0, 0, 1);
        assert_largest_size(opreg_ops_sigmoid, dtype, 0, 0, 0.5);
        double near = 4 * sqrt(opreg_dtype_limits(dtype).epsilon);
        assert_largest_size(opreg_ops_cos, dtype, -near, near, 1);
        assert_largest_size(opreg_ops_sin, dtype, M_PI_2 - near, M_PI_2 + near, 1);
        unary_call *const saturating[] = {opreg_ops_tanh, opreg_ops_erf, opreg_ops_sigmoid};
        for (int64_t i = 0; i < OPREG_COUNT(saturating); i++) {
            assert_largest_size(saturating[i], dtype, 0, 50, 1);
            assert_largest_size(saturating[i], dtype, 100, 60000, 1);
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_function_is_within_its_stated_error_over_the_whole_range, 0,
                        (int)OPREG_COUNT(functions));
    tcase_add_loop_test(tests, a_result_does_not_depend_on_its_neighbours, 0, tier_count());
    tcase_add_loop_test(tests, exact_results_are_exact_and_bounds_are_reached_but_not_passed, 0,
                        tier_count());
}
