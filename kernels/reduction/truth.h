// any, which looks for an element that is not zero, and all, which looks for one that is.
// @kernel all launch_all bool numeric
// @kernel any launch_any bool numeric
// @provides truth
// @depends found reduce terms

FUNCTION total fold_start(void) {
    return 0;
}

FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    (void)position;
    return is_nonzero(term_at(at)) != (v->numbers[REDUCTION_FLAG] != 0);
}

FUNCTION total fold_join(total a, total b) {
    return a | b;
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
    AT(uint8_t, at, 0) = all != v->numbers[REDUCTION_FLAG];
}
