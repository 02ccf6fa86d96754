// Chooses between two elements, and keeps every bit.
// @kernel where launch_where all
// @as_unsigned all
// @provides where
// @depends map element

FUNCTION int64_t operand_bytes(int operand) {
    return operand < 3 ? (int64_t)sizeof(element) : operand == 3;
}

FUNCTION void map_item(place at, const launch_values *v) {
    (void)v;
    const element x1 = AT(element, at, 1), x2 = AT(element, at, 2);
    AT(element, at, 0) = AT(uint8_t, at, 3) ? x1 : x2;
}
