// Powers by repeated squaring. Integers wrap.
// @provides whole_power
// @depends times

/// `count` is not 0.
FUNCTION number whole_power(number x, uint64_t count) {
    for (; count % 2 == 0; count /= 2)
        x = times(x, x);
    number power = x;
    for (count /= 2; count > 0; count /= 2) {
        x = times(x, x);
        power = count % 2 ? times(power, x) : power;
    }
    return power;
}
