// Moves the elements that indices choose, as VARIANT unsigned integers each.
// @kernel take launch_take all
// @kernel take_along_axis launch_take_along_axis all
// @kernel embedding launch_embedding floating
// @variants many
// @programs unsigned: 1
// @programs uint32 uint64: 2
// @provides gather
// @depends map element indexed

/// Elements are adjacent where one index takes a whole row.
FUNCTION int64_t operand_bytes(int operand) {
    return operand <= INDEXED_IN ? VARIANT * (int64_t)sizeof(element) : 0;
}

FUNCTION void map_item(place at, const launch_values *v) {
    const int64_t index = index_at(at.in[INDEXED_INDICES], v);
    if (!admit_index(at, v, index))
        return;
    at.in[INDEXED_IN] +=
        (index < 0 ? index + v->numbers[INDEXED_MOST] + 1 : index) * v->numbers[INDEXED_STEP];
    for (int part = 0; part < VARIANT; part++)
        (&AT(element, at, INDEXED_OUT))[part] = (&AT(element, at, INDEXED_IN))[part];
}
