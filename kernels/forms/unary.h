// The map form, for a function of one number.
// @provides unary
// @depends map element

/// The kernel's.
FUNCTION number unary(number x);

FUNCTION int64_t operand_bytes(int operand) {
    return operand < 2 ? (int64_t)sizeof(element) : 0;
}

FUNCTION void map_item(place at, const launch_values *v) {
    (void)v;
    AT(element, at, 0) = to_element(unary(to_number(AT(element, at, 1))));
}
