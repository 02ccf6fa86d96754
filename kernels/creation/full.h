// Gives every element the bytes at the start of `numbers`, as VARIANT unsigned integers.
// @kernel full launch_full all
// @variants many
// @programs unsigned: 1
// @programs uint32 uint64: 2
// @provides full
// @depends map element

FUNCTION int64_t operand_bytes(int operand) {
    return operand == 0 ? VARIANT * (int64_t)sizeof(element) : 0;
}

FUNCTION void map_item(place at, const launch_values *v) {
    const union {
        int64_t bits[2];
        element parts[VARIANT];
    } value = {{v->numbers[0], v->numbers[1]}};
    for (int part = 0; part < VARIANT; part++)
        (&AT(element, at, 0))[part] = value.parts[part];
}
