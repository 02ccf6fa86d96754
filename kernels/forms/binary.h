// The map form, for a function of two numbers.
// @provides binary
// @depends map element

/// The kernel's.
FUNCTION number binary(number x1, number x2);

FUNCTION int64_t operand_bytes(int operand) {
    return operand < 3 ? (int64_t)sizeof(element) : 0;
}

FUNCTION void map_item(place at, const launch_values *v) {
    (void)v;
    AT(element, at, 0) = to_element(binary(to_number(AT(element, at, 1)), to_number(AT(element, at, 2))));
}
