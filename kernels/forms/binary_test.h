// The map form, for a comparison of two numbers.
// @provides binary_test
// @depends map element

/// The kernel's.
FUNCTION bool binary_test(number x1, number x2);

FUNCTION int64_t operand_bytes(int operand) {
    return operand == 1 || operand == 2 ? (int64_t)sizeof(element) : operand == 0;
}

FUNCTION void map_item(place at, const launch_values *v) {
    (void)v;
    AT(uint8_t, at, 0) = binary_test(to_number(AT(element, at, 1)), to_number(AT(element, at, 2)));
}
