// gelu, or with VARIANT 1 its approximation by tanh.
//
// In the negative tail, a rounding error in the argument of erfc or exp would grow about x^2 times. So the
// argument is found to twice the precision there, and its low part corrects the result to first order.
// @kernel gelu launch_gelu floating
// @variants 0 1
// @provides gelu
// @depends unary twofold times_logistic

/// A constant to twice the precision: its digits, and what rounding them to double and to float loses.
#if IS_DOUBLE
#define TWOFOLD(digits, double_loss, float_loss)                                                             \
    { digits, double_loss }
#else
#define TWOFOLD(digits, double_loss, float_loss)                                                             \
    { digits##f, float_loss##f }
#endif

FUNCTION twofold twofold_times(twofold a, real x) {
    twofold product = exact_product(a.high, x);
    product.low += a.low * x;
    return product;
}

/// Below the tail, the result is 0.
FUNCTION bool is_in_tail(real x) {
    return x < -1 && x > -40;
}

#if VARIANT == 0
/// x erfc(u) / 2 with u = -x / sqrt(2). In the tail, the slope of log(erfc(u)) is near -2 u.
FUNCTION number unary(number x) {
    const twofold root_half = TWOFOLD(0.70710678118654752440, -4.8336466567264570e-17, 1.21016171e-8);
    const real half_x = x / 2, u = -x * root_half.high, plain = half_x * erfc(u);
    return is_in_tail(x) ? fma(plain, -2 * u * twofold_times(root_half, -x).low, plain) : plain;
}
#else
/// x (1 + tanh(u / 2)) / 2 = x logistic(u), with u = sqrt(8 / pi) (x + 0.044715 x^3).
FUNCTION number unary(number x) {
    const twofold linear = TWOFOLD(1.59576912160573071176, -9.9693088091109200e-17, -4.53406804e-8);
    const twofold cubic = TWOFOLD(0.07135481627260024878, -6.1751499181553150e-19, 2.3988324e-9);
    if (!is_in_tail(x))
        return times_logistic(x, x * (linear.high + cubic.high * x * x));
    const twofold square = twofold_times(twofold_times(cubic, x), x);
    twofold slope = exact_sum(linear.high, square.high);
    slope.low += linear.low + square.low;
    const twofold u = twofold_times(slope, x);
    const real plain = times_logistic(x, u.high);
    return fma(plain, u.low, plain);
}
#endif
