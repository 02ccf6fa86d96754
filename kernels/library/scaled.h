// The product of a coefficient and a number.
// @provides scaled
// @depends times

/// A real coefficient scales each part alone, so 1 changes nothing even where a part is infinite.
FUNCTION number scaled(number coefficient, number x) {
#if IS_COMPLEX
    if (coefficient.im == 0)
        return complex_of(coefficient.re * x.re, coefficient.re * x.im);
#endif
    return times(coefficient, x);
}
