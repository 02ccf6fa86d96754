// softmax from reductions and elementwise operations.
#include "composite.h"

enum { CONVERTED, WIDENED, LARGEST, TERMS, TOTAL, TEMPORARIES };

static opreg_status softmax_steps(opreg_context *ctx, const opreg_tensor *x, int32_t axis,
                                  opreg_tensor *temporaries, opreg_tensor *out) {
    const opreg_int64_list axes = {(int64_t[]){axis}, 1};
    opreg_tensor *terms = &temporaries[TERMS];
    bool is_half = opreg_dtype_in(out->dtype, HALF_DTYPES);
    OPREG_TRY(composite_convert(ctx, &x, out->dtype, &temporaries[CONVERTED]));
    OPREG_TRY(composite_convert(ctx, &x, is_half ? OPREG_FLOAT32 : out->dtype, &temporaries[WIDENED]));
    OPREG_TRY(opreg_ops_max(ctx, x, &axes, true, &temporaries[LARGEST]));
    OPREG_TRY(opreg_ops_subtract(ctx, x, &temporaries[LARGEST], terms));
    OPREG_TRY(opreg_ops_exp(ctx, terms, terms));
    OPREG_TRY(opreg_ops_sum(ctx, terms, &axes, true, &temporaries[TOTAL]));
    OPREG_TRY(opreg_ops_divide(ctx, terms, &temporaries[TOTAL], is_half ? terms : out));
    return is_half ? opreg_ops_astype(ctx, terms, out->dtype, out) : OPREG_OK;
}

static opreg_status softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                            opreg_tensor *out) {
    (void)dtype; // It is the output's.
    opreg_tensor temporaries[TEMPORARIES] = {0};
    return composite_finish(ctx, softmax_steps(ctx, x, axis, temporaries, out), temporaries, TEMPORARIES);
}

COMPOSITE_KERNELS(
    COMPOSITE(softmax, OPREG_DECLARED(softmax) & ~HALF_DTYPES, softmax, "max subtract exp sum divide"),
    COMPOSITE(softmax, HALF_DTYPES, softmax,
              "astype astype:float32 max:float32 subtract:float32 exp:float32 sum:float32 divide:float32"))
