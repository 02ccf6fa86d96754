// The sum over some axes.
// @kernel sum launch_reduction bool numeric
// @provides sum
// @depends total plus reduce

FUNCTION int64_t operand_bytes(int operand) {
    return operand == 1 ? (int64_t)sizeof(element) : 0;
}

FUNCTION total fold_start(void) {
    return zero();
}

FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    (void)v, (void)position;
    return to_number(AT(element, at, 1));
}

#if IS_INTEGER
FUNCTION total fold_join(total a, total b) {
    return (total)((uint64_t)a + (uint64_t)b);
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
    (void)v;
    AT(total, at, 0) = all;
}
#else
FUNCTION total fold_join(total a, total b) {
    return plus(a, b);
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
    (void)v;
    AT(element, at, 0) = to_element(all);
}
#endif
