// The quotient rounded down, and what it leaves, as NumPy has them. Nothing traps.
// @provides floor_quotient floor_remainder
// @depends is_below_zero minus

/// Whether a division towards zero that left `rest` has rounded up.
FUNCTION bool rounded_up(number rest, number divisor) {
    return rest != 0 && is_below_zero(rest) != is_below_zero(divisor);
}

#if IS_INTEGER
FUNCTION bool is_minus_one(number x) {
    return IS_SIGNED && x == (number)-1;
}

FUNCTION number floor_quotient(number a, number b) {
    if (b == 0 || is_minus_one(b))
        return times(a, b);
    return (number)(a / b - rounded_up((number)(a % b), b));
}

FUNCTION number floor_remainder(number a, number b) {
    if (b == 0 || is_minus_one(b))
        return 0;
    const number rest = (number)(a % b);
    return rounded_up(rest, b) ? plus(rest, b) : rest;
}
#else
FUNCTION number floor_quotient(number a, number b) {
    if (b == 0)
        return a / b;
    // Without its rest, a is a multiple of b, so their quotient is within a rounding error of a whole number.
    const number rest = fmod(a, b), near = (a - rest) / b - (number)rounded_up(rest, b), below = floor(near);
    return near == 0 ? copysign((number)0, a / b) : near - below > 0.5f ? below + 1 : below;
}

FUNCTION number floor_remainder(number a, number b) {
    const number rest = fmod(a, b);
    return rest == 0 ? copysign((number)0, b) : rounded_up(rest, b) ? rest + b : rest;
}
#endif
