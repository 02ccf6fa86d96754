// The logarithm of a sum of exponentials over some axes, in one pass.
// @kernel logsumexp launch_logsumexp floating
// @provides logsumexp
// @depends exponentials reduce terms

FUNCTION total fold_start(void) {
    const total nothing = {-INFINITY, 0};
    return nothing;
}

FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    (void)v, (void)position;
    const total term = {term_at(at), 1};
    return term;
}

/// A NaN in either `largest` makes the sum NaN.
FUNCTION total fold_join(total a, total b) {
    total lead = a.largest > b.largest ? a : b;
    const total other = a.largest > b.largest ? b : a;
    lead.sum += other.largest == lead.largest ? other.sum : other.sum * exp(other.largest - lead.largest);
    return lead;
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
    (void)v;
    store_real(at, all.largest + log(all.sum));
}
