// The largest element over some axes. NaN exceeds all, and +0 exceeds -0.
// @kernel max launch_reduction bool integer floating
// @provides max
// @depends total reduce

FUNCTION int64_t operand_bytes(int operand) {
    return operand == 1 ? (int64_t)sizeof(element) : 0;
}

FUNCTION total fold_start(void) {
#if IS_INTEGER
    return (total)((uint64_t)IS_SIGNED << 63);
#else
    return -INFINITY;
#endif
}

FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    (void)v, (void)position;
    return to_number(AT(element, at, 1));
}

FUNCTION total fold_join(total a, total b) {
#if IS_INTEGER
    return a > b ? a : b;
#else
    // The sum of two zeros is the larger.
    return a == 0 && b == 0 ? a + b : a > b || isnan(a) ? a : b;
#endif
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
    (void)v;
    AT(element, at, 0) = to_element((number)all);
}
