// The logistic function, with a small relative error in both tails.
// @provides times_logistic
// @depends real

/// factor / (1 + exp(-x)).
FUNCTION real times_logistic(real factor, real x) {
    // Far below 0, exp(x) may be subnormal although the result is not, so it comes in two halves.
    const bool is_far = x < -64;
    const real small = exp(is_far ? x / 2 : -fabs(x));
    return is_far ? factor * small * small : factor * (x < 0 ? small : 1) / (1 + small);
}
