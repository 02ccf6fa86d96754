// NEW_OP, for the CPU and for every device that has a compiler. opreg's docs/portable.md has the language.
// @kernel NEW_OP NEW_NAME_launch floating
// @provides NEW_NAME
// @depends map scalar_at

/// The output is operand 0, and x is operand 1.
FUNCTION int64_t operand_bytes(int operand) {
    return operand < 2 ? (int64_t)sizeof(element) : 0;
}

/// Computes one element of the output.
FUNCTION void map_item(place at, const launch_values *v) {
    const number x = to_number(AT(element, at, 1)), alpha = scalar_at(v, 0);
    AT(element, at, 0) = to_element(alpha * x * x);
}
