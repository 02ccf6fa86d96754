// The exponential of a number that is not positive. NaN gives NaN.
// @provides exp_of_negative
// @depends number float_bits

#if BLOCK == 1 && !IS_DOUBLE
/// A CPU's compiler makes vectors of this, and not of a call of exp. x = n log(2) + r, where n times the high
/// part of log(2) is exact, and Taylor's series in r is cut off at an error of 6e-9.
FUNCTION float exp_of_negative(float x) {
    const float rounder = 0x1.8p23f, bounded = x < -104 ? -104 : x;
    const float shifted = bounded * 0x1.715476p0f + rounder, n = shifted - rounder;
    const float r = bounded - n * 0x1.62ep-1f - n * 0x1.0bfbe8p-15f;
    const float high = ((r * (1.0f / 5040) + 1.0f / 720) * r + 1.0f / 120) * r + 1.0f / 24;
    const float power = (((high * r + 1.0f / 6) * r + 0.5f) * r + 1) * r + 1;
    // 2^(n + 64) is a normal number, so a subnormal result is rounded once.
    return power * float_of_bits((float_bits(shifted) + 127 + 64) << 23) * 0x1p-64f;
}
#else
FUNCTION number exp_of_negative(number x) {
    return exp(x);
}
#endif
