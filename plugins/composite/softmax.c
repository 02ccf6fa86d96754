// softmax and its logarithm, from reductions and elementwise operations.
#include "composite.h"

enum { CONVERTED, WIDENED, LARGEST, SHIFTED, TERMS, TOTAL, TEMPORARIES };

static opreg_status softmax_steps(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool logarithm,
                                  opreg_tensor *temporaries, opreg_tensor *out) {
    const opreg_int64_list axes = {(int64_t[]){axis}, 1};
    const bool is_half = opreg_dtype_in(out->dtype, HALF_DTYPES);
    opreg_tensor *shifted = &temporaries[SHIFTED], *terms = logarithm ? &temporaries[TERMS] : shifted;
    opreg_tensor *total = &temporaries[TOTAL], *result = is_half ? shifted : out;
    OPREG_TRY(composite_convert(ctx, &x, out->dtype, &temporaries[CONVERTED]));
    OPREG_TRY(composite_widen(ctx, &x, 1, &temporaries[WIDENED]));
    OPREG_TRY(opreg_ops_max(ctx, x, &axes, true, &temporaries[LARGEST]));
    OPREG_TRY(opreg_ops_subtract(ctx, x, &temporaries[LARGEST], shifted));
    OPREG_TRY(opreg_ops_exp(ctx, shifted, terms));
    OPREG_TRY(opreg_ops_sum(ctx, terms, &axes, true, total));
    if (logarithm) {
        OPREG_TRY(opreg_ops_log(ctx, total, total));
        OPREG_TRY(opreg_ops_subtract(ctx, shifted, total, result));
    } else {
        OPREG_TRY(opreg_ops_divide(ctx, terms, total, result));
    }
    return is_half ? opreg_ops_astype(ctx, result, out->dtype, out) : OPREG_OK;
}

static opreg_status softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                            opreg_tensor *out) {
    (void)dtype; // It is the output's.
    opreg_tensor temporaries[TEMPORARIES] = {0};
    return composite_finish(ctx, softmax_steps(ctx, x, axis, false, temporaries, out), temporaries,
                            TEMPORARIES);
}

static opreg_status log_softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                                opreg_tensor *out) {
    (void)dtype;
    opreg_tensor temporaries[TEMPORARIES] = {0};
    return composite_finish(ctx, softmax_steps(ctx, x, axis, true, temporaries, out), temporaries,
                            TEMPORARIES);
}

#define HALF_NEEDS "astype astype:float32 max:float32 subtract:float32 exp:float32 sum:float32"

COMPOSITE_KERNELS(COMPOSITE(softmax, OPREG_DECLARED(softmax) & ~HALF_DTYPES, softmax,
                            "max subtract exp sum divide"),
                  COMPOSITE(softmax, HALF_DTYPES, softmax, HALF_NEEDS " divide:float32"),
                  COMPOSITE(log_softmax, OPREG_DECLARED(log_softmax) & ~HALF_DTYPES, log_softmax,
                            "max subtract exp sum log"),
                  COMPOSITE(log_softmax, HALF_DTYPES, log_softmax, HALF_NEEDS " log:float32"))
