// Keeps x within bounds. x stands in for one that is left out, and numbers[0] says whether there is a max.
// @kernel clip launch_clip integer floating
// @provides clip
// @depends map larger_of smaller_of

FUNCTION int64_t operand_bytes(int operand) {
    return operand < 4 ? (int64_t)sizeof(element) : 0;
}

FUNCTION void map_item(place at, const launch_values *v) {
    const number raised = larger_of(to_number(AT(element, at, 1)), to_number(AT(element, at, 2)));
    const number max = to_number(AT(element, at, 3));
    AT(element, at, 0) = to_element(smaller_of(raised, (int32_t)v->numbers[0] ? max : raised));
}
