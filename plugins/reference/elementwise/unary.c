// Elementwise operations of one tensor. The array API's special values are those of C's Annexes F and G.
#include "map.h"
#include "table.h"
#include "wide.h"

#include <complex.h>
#include <math.h>

/// Applies whichever of two libm functions suits the dtype of `x`.
static opreg_scalar from_libm(opreg_scalar x, long double (*on_real)(long double),
                              long double complex (*on_complex)(long double complex)) {
    if (!opreg_dtype_in(x.dtype, OPREG_DTYPES_COMPLEX))
        return reference_narrow(x.dtype, (reference_wide){on_real(x.real), 0});
    // Not real + I * imag, which spreads infinities and NaN between the parts; and not every compiler has
    // CMPLXL.
    union {
        long double parts[2];
        long double complex whole;
    } number = {{x.real, x.imag}};
    long double complex result = on_complex(number.whole);
    return reference_narrow(x.dtype, (reference_wide){creall(result), cimagl(result)});
}

static opreg_scalar exp_of(opreg_scalar x) {
    return from_libm(x, expl, cexpl);
}

static opreg_status exponential(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return reference_map_unary(ctx, x, out, exp_of);
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(exp, exponential),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
