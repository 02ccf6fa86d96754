// Rounds and sums long doubles.
#include "wide.h"

#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= DBL_MANT_DIG + 11, "float64 is judged in long double, which must be wider");

/// Of the two doubles around `value`, the one whose last bit is 1: see opreg_round_to_odd.
static double round_to_odd(long double value) {
    double nearest = (double)value;
    uint64_t bits;
    memcpy(&bits, &nearest, sizeof bits);
    if (nearest == value || isnan(nearest) || (bits & 1))
        return nearest;
    return nextafter(nearest, value > nearest ? INFINITY : -INFINITY);
}

opreg_scalar reference_narrow(opreg_dtype dtype, reference_wide value) {
    if (opreg_dtype_real(dtype) == OPREG_FLOAT64)
        return opreg_scalar_complex((double)value.real, (double)value.imag);
    return opreg_scalar_complex(round_to_odd(value.real), round_to_odd(value.imag));
}

/// Neumaier, "Rundungsfehleranalyse einiger Verfahren zur Summation endlicher Summen", 1974.
static void add_compensated(long double *rounded, long double *lost, long double term) {
    if (term == 0) // As the imaginary part of every real term is.
        return;
    long double next = *rounded + term;
    if (isfinite(next))
        *lost += fabsl(*rounded) >= fabsl(term) ? (*rounded - next) + term : (term - next) + *rounded;
    *rounded = next;
}

void reference_sum_add(reference_sum *sum, reference_wide term) {
    add_compensated(&sum->rounded.real, &sum->lost.real, term.real);
    add_compensated(&sum->rounded.imag, &sum->lost.imag, term.imag);
}

reference_wide reference_sum_total(const reference_sum *sum) {
    return (reference_wide){sum->rounded.real + sum->lost.real, sum->rounded.imag + sum->lost.imag};
}
