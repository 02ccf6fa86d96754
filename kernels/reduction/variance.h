// The variance or the standard deviation over some axes, in one pass: Chan, Golub and LeVeque, "Updating
// formulae and a pairwise algorithm for computing sample variances", 1979. The parameter is the divisor.
// @kernel var launch_var floating complex
// @kernel std launch_std floating complex
// @provides variance
// @depends moments reduce terms

/// Below that of any other number, so that a zero never sets the unit.
enum { EXPONENT_OF_ZERO = -2000 };

FUNCTION moments moments_of(real x, real count) {
    const int excess = excess_of_size(fabs(x));
    const moments term = {excess ? ldexp(x, -excess) : x, 0, count, isfinite(x) ? 0 : NAN,
                          x != 0 ? excess : EXPONENT_OF_ZERO};
    return term;
}

FUNCTION moments in_unit(moments x, int exponent) {
    if (x.exponent != exponent && x.exponent != EXPONENT_OF_ZERO) {
        x.base = ldexp(x.base, x.exponent - exponent);
        x.offset = ldexp(x.offset, x.exponent - exponent);
        x.squares = ldexp(x.squares, 2 * (x.exponent - exponent));
    }
    return x;
}

FUNCTION moments join_moments(moments a, moments b) {
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    const int exponent = a.exponent > b.exponent ? a.exponent : b.exponent;
    a = in_unit(a, exponent);
    b = in_unit(b, exponent);
    const real gap = (b.base - a.base) + (b.offset - a.offset);
    const real count = a.count + b.count, move = gap * (b.count / count);
    const moments both = {a.base, a.offset + move, count, a.squares + (b.squares + gap * move * a.count),
                          exponent};
    return both;
}

FUNCTION real spread_of(moments all, const launch_values *v) {
    const real variance = all.squares / parameter_of(v);
    return v->numbers[REDUCTION_FLAG] ? ldexp(sqrt(variance), all.exponent)
                                      : ldexp(variance, 2 * all.exponent);
}

FUNCTION total total_of(number x, real count) {
#if IS_COMPLEX
    const total term = {moments_of(x.re, count), moments_of(x.im, count)};
#else
    const total term = {moments_of(x, count)};
#endif
    return term;
}

FUNCTION total fold_start(void) {
    return total_of(zero(), 0);
}

FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    (void)v, (void)position;
    return total_of(term_at(at), 1);
}

FUNCTION total fold_join(total a, total b) {
    a.re = join_moments(a.re, b.re);
#if IS_COMPLEX
    a.im = join_moments(a.im, b.im);
#endif
    return a;
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
#if IS_COMPLEX
    const real re = spread_of(all.re, v), im = spread_of(all.im, v);
    store_real(at, v->numbers[REDUCTION_FLAG] && !isnan(re + im) ? hypot(re, im) : re + im);
#else
    store_real(at, spread_of(all.re, v));
#endif
}
