// Compensated sums.
// @provides add_compensated
// @depends plus minus

/// What rounding added to `before + term`, which gave `after`. Nothing, where that is not finite.
FUNCTION real rounding_of(real before, real term, real after) {
    const real excess = (after - before) - term;
    return fabs(excess) < INFINITY ? excess : 0;
}

/// Kahan's summation, whose error does not grow with the number of terms.
FUNCTION number add_compensated(number sum, number term, number *excess) {
    term = minus(term, *excess);
    const number after = plus(sum, term);
#if IS_COMPLEX
    *excess = complex_of(rounding_of(sum.re, term.re, after.re), rounding_of(sum.im, term.im, after.im));
#elif !IS_INTEGER
    *excess = rounding_of(sum, term, after);
#endif
    return after;
}
