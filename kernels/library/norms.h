// The steps of a norm of any order, which overflow or underflow only where their results do. They use nothing
// but `real` and C's maths functions.
// @provides power_of_ratio norm_from
// @depends real

/// (size / unit)^ord, where that is at most 1. Equal zeros or infinities give 1.
FUNCTION real power_of_ratio(real size, real unit, real ord) {
    if (size == unit)
        return 1;
    const real low = ord > 0 ? size : unit, high = ord > 0 ? unit : size, ratio = low / high,
               power = fabs(ord);
    if (power == 2)
        return ratio * ratio;
    // A small power of a ratio that underflows may still count.
    return power < 1 && ratio < 1e-30f ? pow(low, power) / pow(high, power) : pow(ratio, power);
}

/// unit sum^(1 / ord)
FUNCTION real norm_from(real unit, real sum, real ord) {
    if (isnan(sum) || sum == 0)
        return sum == 0 && ord < 0 ? INFINITY : sum;
    if (ord == 1 || ord == 2)
        return unit * (ord == 1 ? sum : sqrt(sum));
    if (unit == 0 || isinf(unit))
        return unit;
    const real root = pow(sum, 1 / ord);
    if (root > 1e-30f && root < 1e30f)
        return unit * root;
    const real third = pow(sum, 1 / (3 * ord));
    return unit * third * third * third;
}
