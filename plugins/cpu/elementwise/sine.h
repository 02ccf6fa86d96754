// The sine and cosine of a vector, over the whole range. docs/cpu.md has their errors.
//
// |x| = n pi + r with |r| <= pi / 2, where n is whole for the sine, and a half more for the cosine. Either
// is then sin(r) or -sin(r). pi has three times a number's precision, so r is accurate where the result is
// tiny.
#ifndef CPU_ELEMENTWISE_SINE_H
#define CPU_ELEMENTWISE_SINE_H

#include "elementwise/polynomial.h"

#include <math.h>

#define INVERSE_PI ((number)0.31830988618379067)

/// Beyond this, the C library reduces the argument. Unfused, n times each short part of pi must be exact.
#define SINE_LIMIT (OPREG_VECTOR_FUSED ? BY_PRECISION(0x1p16, 0x1p40) : BY_PRECISION(0x1p13, 0x1p23))

/// sin(size - n pi)
OPREG_INLINE vec sine_of_rest(vec size, vec n) {
    const number *parts = OPREG_VECTOR_FUSED ? pi_parts : pi_short_parts;
    const int count = OPREG_VECTOR_FUSED ? (int)OPREG_COUNT(pi_parts) : (int)OPREG_COUNT(pi_short_parts);
    vec r = size;
    OPREG_UNROLL
    for (int i = 0; i < count; i++)
        r = vec_fma(n, vec_broadcast(-parts[i]), r);
    vec square = r * r, sine = vec_fma(square * POLYNOMIAL(square, sin_terms), r, r);
    return vec_max(vec_broadcast(-1), vec_min(vec_broadcast(1), sine)); // Rounding may pass these bounds.
}

/// The lowest bit of `shifted`, as a sign.
OPREG_INLINE vec_word sine_parity(vec shifted) {
    return (vec_word)shifted << (8 * sizeof(number) - 1);
}

/// For lanes within plus or minus SINE_LIMIT.
OPREG_INLINE vec vec_sin_near(vec x) {
    vec size = vec_abs(x), shifted = vec_fma(size, vec_broadcast(INVERSE_PI), vec_broadcast(ROUNDER));
    return vec_times_sign(sine_of_rest(size, shifted - ROUNDER), (vec)(sine_parity(shifted) ^ (vec_word)x));
}

OPREG_INLINE vec vec_cos_near(vec x) {
    vec size = vec_abs(x), shifted = vec_fma(size, vec_broadcast(INVERSE_PI), vec_broadcast(0.5F)) + ROUNDER;
    return (vec)((vec_word)sine_of_rest(size, shifted - ROUNDER - 0.5F) ^ sine_parity(shifted));
}

OPREG_INLINE vec_word sine_is_rare(vec x) {
    return vec_beyond(x, SINE_LIMIT);
}

/// `y`, with `function` of x in the lanes of `which`.
__attribute__((noinline, unused)) static vec sine_mended(vec y, vec x, uint32_t which,
                                                         double (*function)(double)) {
    for (; which; which &= which - 1)
        y[__builtin_ctz(which)] = (number)function(x[__builtin_ctz(which)]);
    return y;
}

OPREG_INLINE vec vec_sin(vec x) {
    uint32_t far = vec_bits(vec_signs(sine_is_rare(x)));
    return far ? sine_mended(vec_sin_near(x), x, far, sin) : vec_sin_near(x);
}

OPREG_INLINE vec vec_cos(vec x) {
    uint32_t far = vec_bits(vec_signs(sine_is_rare(x)));
    return far ? sine_mended(vec_cos_near(x), x, far, cos) : vec_cos_near(x);
}

#endif
