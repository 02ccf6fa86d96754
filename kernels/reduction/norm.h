// Norms over some axes. The parameter is `ord`.
// @kernel vector_norm launch_vector_norm floating complex
// @provides norm
// @depends powers scaling reduce terms power_of_ratio

/// Up to this order, the powers of numbers up to the root of 2 can be added without overflow.
enum { MODEST_ORD = 128 };

FUNCTION total fold_start(void) {
    const total nothing = {1, 0, 1};
    return nothing;
}

FUNCTION real size_of(number x) {
#if IS_COMPLEX
    return hypot(x.re, x.im);
#else
    return fabs(x);
#endif
}

/// The unit is 1 wherever that is safe, so that the usual norms take no division and keep small integers
/// exact.
FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    (void)position;
    const number x = term_at(at);
    total term = {1, 1, parameter_of(v)};
    if (v->numbers[REDUCTION_FLAG]) {
        term.sum = is_nonzero(x);
#if IS_COMPLEX
    } else if (excess_of(x) != 0 &&
               fabs(term.ord) <= MODEST_ORD) { // Its modulus may be subnormal, or overflow.
        term.unit = larger_part(x);
        term.sum = pow(hypot(x.re / term.unit, x.im / term.unit), term.ord);
#endif
    } else if (term.ord == 1) {
        term.sum = size_of(x);
    } else if (term.ord == 2 && excess_of(x) == 0 && isfinite(squared_size(x))) {
        term.sum = squared_size(x);
    } else {
        term.unit = size_of(x);
        term.sum = isnan(term.unit) ? term.unit : 1;
    }
    return term;
}

FUNCTION total fold_join(total a, total b) {
    if (a.sum == 0 || b.sum == 0)
        return a.sum == 0 ? b : a;
    const bool keeps = (a.unit >= b.unit) == (a.ord > 0);
    total lead = keeps ? a : b;
    const total other = keeps ? b : a;
    lead.sum += other.sum * power_of_ratio(other.unit, lead.unit, lead.ord);
    return lead;
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
    store_real(at, norm_from(all.unit, all.sum, parameter_of(v)));
}
