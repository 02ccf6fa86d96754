// x + alpha y.
// @kernel scaled_sum launch_scaled_sum numeric
// @kernel sgd launch_sgd floating
// @provides scaled_sum
// @depends map scalar_at plus times

FUNCTION int64_t operand_bytes(int operand) {
    return operand < 3 ? (int64_t)sizeof(element) : 0;
}

FUNCTION void map_item(place at, const launch_values *v) {
    const number x = to_number(AT(element, at, 1)), y = to_number(AT(element, at, 2));
    AT(element, at, 0) = to_element(plus(x, times(scalar_at(v, 0), y)));
}
