// The sum or the mean over some axes.
// @kernel sum launch_sum bool numeric
// @kernel mean launch_mean floating complex
// @provides sum
// @depends addition reduce terms

FUNCTION total fold_start(void) {
    return zero();
}

FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    (void)v, (void)position;
    return term_at(at);
}

FUNCTION total fold_join(total a, total b) {
    return add_totals(a, b);
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
#if IS_INTEGER
    (void)v;
#elif IS_COMPLEX
    if (v->numbers[REDUCTION_FLAG])
        all = complex_of(all.re / parameter_of(v), all.im / parameter_of(v));
#else
    if (v->numbers[REDUCTION_FLAG])
        all /= parameter_of(v);
#endif
    store_total(at, all);
}
