// log(1 + x).
// @kernel log1p launch_unary floating complex
// @provides log1p
// @depends unary complex_log

FUNCTION number unary(number x) {
#if IS_COMPLEX
    const number shifted = complex_of(1 + x.re, x.im);
    const real size =
        is_near_unit_circle(shifted) ? log1p(squares_plus(x, 2 * x.re)) / 2 : log_modulus(shifted);
    return complex_of(size, atan2(shifted.im, shifted.re));
#else
    return log1p(x);
#endif
}
