// Arithmetic in long double, and the one rounding that brings a result back to its dtype.
//
// Elements travel as opreg_scalar, which holds any of them exactly, and are rounded only when they are
// stored.
#ifndef OPREG_REFERENCE_WIDE_H
#define OPREG_REFERENCE_WIDE_H

#include <opreg/kit/element.h>

/// A real or complex number. Unlike C's complex types, it multiplies by the textbook formula, as NumPy does.
typedef struct reference_wide {
    long double real, imag;
} reference_wide;

static inline reference_wide reference_widen(opreg_scalar value) {
    return (reference_wide){value.real, value.imag};
}

/// a b. Unless `dtype` is complex, imaginary parts take no part, so an infinity meets no 0.
static inline reference_wide reference_product(opreg_dtype dtype, reference_wide a, reference_wide b) {
    if (!opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX))
        return (reference_wide){a.real * b.real, 0};
    return (reference_wide){a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

/// A scalar which, stored in the floating or complex `dtype`, is the number there nearest to `value`.
opreg_scalar reference_narrow(opreg_dtype dtype, reference_wide value);

/// A running sum whose error does not grow with the number of terms. It starts as all zeros.
typedef struct reference_sum {
    reference_wide rounded, lost;
} reference_sum;

void reference_sum_add(reference_sum *sum, reference_wide term);
reference_wide reference_sum_total(const reference_sum *sum);

#endif
