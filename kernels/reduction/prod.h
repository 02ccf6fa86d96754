// The product over some axes.
// @kernel prod launch_prod bool numeric
// @provides prod
// @depends factors reduce terms

#if IS_INTEGER
FUNCTION total fold_start(void) {
    return 1;
}

FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    (void)v, (void)position;
    return (total)term_at(at);
}

FUNCTION total fold_join(total a, total b) {
    return a * b;
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
    (void)v;
    AT(total, at, 0) = all;
}
#else
/// Any result with a larger exponent is infinite, or 0.
enum { FARTHEST_EXPONENT = 4096 };

FUNCTION total fold_start(void) {
#if IS_COMPLEX
    const total one = {complex_of(1, 0), zero(), 0};
#else
    const total one = {1, 0, 0};
#endif
    return one;
}

FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    (void)v, (void)position;
    const total term = {term_at(at), zero(), 0};
    return normalised(term);
}

FUNCTION total fold_join(total a, total b) {
    total both;
    both.rounded = exact_product(a.rounded, b.rounded, &both.lost);
    both.lost = plus(both.lost, plus(times(plus(a.rounded, a.lost), b.lost), times(a.lost, b.rounded)));
    both.exponent = a.exponent + b.exponent;
    return normalised(both);
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
    (void)v;
    if (is_nonzero(all.rounded) && isfinite(larger_part(all.rounded)))
        all.rounded = plus(all.rounded, all.lost);
    const int exponent = (int)-lesser(-lesser(all.exponent, FARTHEST_EXPONENT), FARTHEST_EXPONENT);
    AT(element, at, 0) = to_element(shifted(all.rounded, exponent));
}
#endif
