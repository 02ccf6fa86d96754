// -1, 0 or 1, or the direction of a complex number.
// @kernel sign launch_unary numeric
// @provides sign
// @depends unary exponent_of

FUNCTION number unary(number x) {
#if IS_COMPLEX
    if (isnan(x.re) || isnan(x.im) || (isinf(x.re) && isinf(x.im)))
        return complex_of(NAN, NAN);
    if (isinf(x.re) || isinf(x.im))
        return isinf(x.re) ? complex_of(copysign((real)1, x.re), 0) : complex_of(0, copysign((real)1, x.im));
    if (!is_nonzero(x))
        return zero();
    x = scaled_by_power(x, -exponent_of(x));
    const real size = hypot(x.re, x.im);
    return complex_of(x.re / size, x.im / size);
#elif !IS_INTEGER
    return x > 0 ? 1 : x < 0 ? -1 : fabs(x);
#elif IS_SIGNED
    return (number)((x > 0) - (x < 0));
#else
    return x != 0;
#endif
}
