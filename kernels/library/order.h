// The order of real numbers, in which NaN spreads and -0 is below +0.
// @provides larger_of smaller_of is_below_zero
// @depends number

FUNCTION bool is_below_zero(number x) {
#if IS_INTEGER && (!IS_SIGNED || DTYPE == DTYPE_BOOL)
    (void)x;
    return false;
#else
    return x < 0;
#endif
}

// The conditions have no && or ||, so that they become selections of vectors.

FUNCTION number larger_of(number a, number b) {
#if IS_INTEGER
    return a > b ? a : b;
#else
    const number larger = (a > b) | (a != a) ? a : b;
    return (a == 0) & (b == 0) ? a + b : larger;
#endif
}

FUNCTION number smaller_of(number a, number b) {
#if IS_INTEGER
    return a < b ? a : b;
#else
    return -larger_of(-a, -b);
#endif
}
