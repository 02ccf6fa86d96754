// tanh and erf of a vector, over the whole range. docs/cpu.md has their errors.
#ifndef CPU_ELEMENTWISE_SATURATING_H
#define CPU_ELEMENTWISE_SATURATING_H

#include "elementwise/exp.h"

#ifdef CPU_HAS_LOOKUP
OPREG_INLINE vec vec_tanh(vec x) {
    return vec_times_sign(PIECEWISE(vec_abs(x), tanh), x);
}

OPREG_INLINE vec vec_erf(vec x) {
    return vec_times_sign(PIECEWISE(vec_abs(x), erf), x);
}
#else
// Beyond its bound on |x|, each function rounds to 1.

OPREG_INLINE vec vec_tanh(vec x) {
    vec size = vec_min(vec_broadcast(BY_PRECISION(10, 20)), vec_abs(x)),
        grown = vec_expm1_normal(size + size);
    return vec_times_sign(grown / (grown + 2), x);
}

OPREG_INLINE vec vec_erf(vec x) {
    vec size = vec_min(vec_broadcast(BY_PRECISION(4, 6)), vec_abs(x));
    return vec_times_sign(vec_abs(vec_expm1_normal(-vec_fma(POLYNOMIAL(size, erf_terms), size, size))), x);
}
#endif

#endif
