// Moves elements as VARIANT unsigned integers each, so that every bit is kept.
// @kernel copy launch_copy all
// @kernel concat launch_concat all
// @kernel split launch_split all
// @variants many
// @programs unsigned: 1
// @programs uint32 uint64: 2
// @provides copy
// @depends map element

FUNCTION int64_t operand_bytes(int operand) {
    return operand < 2 ? VARIANT * (int64_t)sizeof(element) : 0;
}

FUNCTION void map_item(place at, const launch_values *v) {
    (void)v;
    for (int part = 0; part < VARIANT; part++)
        (&AT(element, at, 0))[part] = (&AT(element, at, 1))[part];
}
