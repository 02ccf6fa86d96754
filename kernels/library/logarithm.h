// The logarithm of a complex number, with the special values of C's Annex G.
// @provides complex_log log_in_base log_modulus squares_plus is_near_unit_circle
// @depends distance_to larger_part exponent_of twofold real_constants

#if IS_COMPLEX
/// |z|^2 + term, with all its digits where they cancel.
FUNCTION real squares_plus(number z, real term) {
    const twofold re = exact_product(z.re, z.re), im = exact_product(z.im, z.im);
    const twofold first = exact_sum(term, re.high), second = exact_sum(first.high, im.high);
    return second.high + ((first.low + re.low) + (second.low + im.low));
}

/// Whether log |z| may be so small that rounding |z| would spoil it.
FUNCTION bool is_near_unit_circle(number z) {
    return larger_part(z) >= 0.5f && larger_part(z) < 2;
}

FUNCTION real log_modulus(number z) {
    enum { FAR = 100 }; // Between 2^-FAR and 2^FAR, the modulus is a normal number.
    if (is_near_unit_circle(z))
        return log1p(squares_plus(z, -1)) / 2;
    const int exponent = exponent_of(z), twos = exponent > FAR || exponent < -FAR ? exponent : 0;
    z = scaled_by_power(z, -twos);
    return fma((real)twos, REAL_LN2, log(distance_to(z.re, z.im)));
}

FUNCTION number complex_log(number z) {
    return complex_of(log_modulus(z), atan2(z.im, z.re));
}

/// `log_of_e` is in the wanted base.
FUNCTION number log_in_base(number z, real log_of_e) {
    const number natural = complex_log(z);
    return complex_of(natural.re * log_of_e, natural.im * log_of_e);
}
#endif
