// What the reductions of one tensor share: how they read a term, and the numbers that their launcher passes.
// @provides terms
// @depends element entry reduction_numbers

FUNCTION int64_t operand_bytes(int operand) {
    return operand == 1 ? (int64_t)sizeof(element) : 0;
}

FUNCTION number term_at(place at) {
    return to_number(AT(element, at, 1));
}

#if !IS_INTEGER
#if DTYPE == DTYPE_FLOAT16 || DTYPE == DTYPE_BFLOAT16
FUNCTION void store_real(place at, real x) {
    AT(element, at, 0) = to_element(x);
}
#else
FUNCTION void store_real(place at, real x) {
    AT(real, at, 0) = x;
}
#endif

FUNCTION real parameter_of(const launch_values *v) {
    union {
        int64_t bits;
        real value;
    } parameter = {v->numbers[REDUCTION_PARAMETER]};
    return parameter.value;
}
#endif
