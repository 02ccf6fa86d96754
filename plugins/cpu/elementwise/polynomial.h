// What the vector functions share: constants, polynomials, and tests for rare lanes.
#ifndef CPU_ELEMENTWISE_POLYNOMIAL_H
#define CPU_ELEMENTWISE_POLYNOMIAL_H

#include "vec.h"

#include <float.h>

#ifdef CPU_FOR_DOUBLE
#include "elementwise/tables/float64.h"
#define BY_PRECISION(narrow, wide) ((number)(wide))
enum { FRACTION_BITS = DBL_MANT_DIG - 1 };
#else
#include "elementwise/tables/float32.h"
/// The constant for float or that for double, as a `number`.
#define BY_PRECISION(narrow, wide) ((number)(narrow))
enum { FRACTION_BITS = FLT_MANT_DIG - 1 };
#endif

/// Adding this rounds to a whole number, and leaves that in the lowest bits.
#define ROUNDER BY_PRECISION(0x1.8p23, 0x1.8p52)

/// The polynomial whose coefficients are the array `terms`, from the lowest power up.
#define POLYNOMIAL(x, terms) vec_polynomial(x, terms, (int)OPREG_COUNT(terms))

OPREG_INLINE vec vec_polynomial(vec x, const number *terms, int count) {
    vec sum = vec_broadcast(terms[count - 1]);
    OPREG_UNROLL
    for (int i = count - 2; i >= 0; i--)
        sum = vec_fma(sum, x, vec_broadcast(terms[i]));
    return sum;
}

#if defined(OPREG_VECTOR_HAS_LOOKUP) && !defined(CPU_FOR_DOUBLE)
#define CPU_HAS_LOOKUP

/// The function that has the table `name`_pieces, for lanes that are not negative. NaN gives NaN.
#define PIECEWISE(x, name) vec_piecewise(x, name##_width, name##_pieces, (int)OPREG_COUNT(name##_pieces))

OPREG_INLINE vec vec_piecewise(vec x, number width, const number *table, int count) {
    enum { PIECES = 32 };
    const vec bounded = vec_min(vec_broadcast((PIECES - 1) * width), x);
    const vec shifted = vec_fma(bounded, vec_broadcast(1 / width), vec_broadcast(ROUNDER));
    const vec r = vec_fma(shifted - ROUNDER, vec_broadcast(-width), bounded);
    vec sum = opreg_vf32_lookup_32(table + count - PIECES, (vec_word)shifted);
    OPREG_UNROLL
    for (int i = count - 2 * PIECES; i >= 0; i -= PIECES)
        sum = vec_fma(sum, r, opreg_vf32_lookup_32(table + i, (vec_word)shifted));
    return sum;
}
#endif

/// The sign bit is set in the lanes where |x| is above `limit`, or NaN. Such words may be joined with `|`.
OPREG_INLINE vec_word vec_beyond(vec x, number limit) {
    return (vec_word)vec_broadcast(limit) - (vec_word)vec_abs(x);
}

OPREG_INLINE vec_mask vec_signs(vec_word word) {
    return (vec_mask)word < 0;
}

#endif
