// Reflections and quarter turns of complex numbers, which carry a function from the first quadrant to the
// others, and from the hyperbolic functions to the circular ones.
// @provides mirrored mirrored_parts first_quadrant times_i over_i larger_part
// @depends complex_of

#if IS_COMPLEX
/// -value if `by` is negative or -0. The sign of a NaN does not count, since devices do not keep it alike.
FUNCTION real mirrored(real value, real by) {
    return signbit(by) && !isnan(by) ? -value : value;
}

FUNCTION number mirrored_parts(number value, number by) {
    return complex_of(mirrored(value.re, by.re), mirrored(value.im, by.im));
}

FUNCTION number first_quadrant(number z) {
    return complex_of(fabs(z.re), fabs(z.im));
}

FUNCTION number times_i(number z) {
    return complex_of(-z.im, z.re);
}

FUNCTION number over_i(number z) {
    return complex_of(z.im, -z.re);
}

/// The size of the larger part, or of the one that is not NaN.
FUNCTION real larger_part(number z) {
    return fabs(z.re) > fabs(z.im) || isnan(z.im) ? fabs(z.re) : fabs(z.im);
}
#endif
