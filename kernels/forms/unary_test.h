// The map form, for a test of one number.
// @provides unary_test
// @depends map element

/// The kernel's.
FUNCTION bool unary_test(number x);

FUNCTION int64_t operand_bytes(int operand) {
    return operand == 1 ? (int64_t)sizeof(element) : operand == 0;
}

FUNCTION void map_item(place at, const launch_values *v) {
    (void)v;
    AT(uint8_t, at, 0) = unary_test(to_number(AT(element, at, 1)));
}
