// Sums of products. numbers[0] says whether the first factor is conjugated.
// @kernel vecdot launch_vecdot numeric
// @kernel matmul launch_matmul numeric
// @provides dot
// @depends total plus times reduce

FUNCTION int64_t operand_bytes(int operand) {
    return operand == 1 || operand == 2 ? (int64_t)sizeof(element) : 0;
}

FUNCTION total fold_start(void) {
    return zero();
}

FUNCTION total fold_term(place at, const launch_values *v, int64_t position) {
    (void)position;
    number first = to_number(AT(element, at, 1));
#if IS_COMPLEX
    first.im = v->numbers[0] ? -first.im : first.im;
#else
    (void)v;
#endif
    return times(first, to_number(AT(element, at, 2)));
}

#if IS_COMPLEX
#define AS_NUMBER(sum) (sum)
#else
#define AS_NUMBER(sum) ((number)(sum))
#endif

FUNCTION total fold_join(total a, total b) {
    return plus(AS_NUMBER(a), AS_NUMBER(b));
}

FUNCTION void fold_store(place at, const launch_values *v, total all) {
    (void)v;
    AT(element, at, 0) = to_element(AS_NUMBER(all));
}
