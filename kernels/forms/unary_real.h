// The map form, for a real function of one complex number.
// @provides unary_real
// @depends map element

/// The kernel's.
FUNCTION real unary_real(number z);

FUNCTION int64_t operand_bytes(int operand) {
    return operand < 2 ? (operand + 1) * (int64_t)sizeof(real) : 0;
}

FUNCTION void map_item(place at, const launch_values *v) {
    (void)v;
    AT(real, at, 0) = unary_real(AT(element, at, 1));
}
