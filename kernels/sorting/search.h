// The index of the element that a sort would put first.
// @kernel argmax launch_argmax bool integer floating
// @kernel argmin launch_argmin bool integer floating
// @variants many
// @programs unsigned: 0
// @provides search
// @depends ranked reduce

FUNCTION int64_t operand_bytes(int operand) {
    return operand == SORT_IN ? (int64_t)sizeof(element) : 0;
}

FUNCTION total fold_start(void) {
    const total last = {~(uint64_t)0, (int64_t)(~(uint64_t)0 >> 1)};
    return last;
}

FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    return ranked_at(at.in[SORT_IN], v, position);
}

FUNCTION total fold_join(total a, total b) {
    return precedes(b, a) ? b : a;
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
    (void)v;
    AT(int64_t, at, 0) = all.index;
}
