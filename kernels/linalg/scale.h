// alpha x.
// @kernel scale launch_scale numeric
// @as_unsigned signed
// @provides scale
// @depends map scalar_at times

FUNCTION int64_t operand_bytes(int operand) {
    return operand < 2 ? (int64_t)sizeof(element) : 0;
}

FUNCTION void map_item(place at, const launch_values *v) {
    AT(element, at, 0) = to_element(times(scalar_at(v, 0), to_number(AT(element, at, 1))));
}
