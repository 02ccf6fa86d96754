// Widens the ids of selected rows. One that is out of range becomes 0, so that work which is queued before
// the error is seen may follow them all.
// @kernel embedding_grad launch_embedding_grad floating
// @variants many
// @programs int64: 0
// @provides embedding_ids
// @depends map indexed

FUNCTION int64_t operand_bytes(int operand) {
    return operand <= INDEXED_IN ? (int64_t)sizeof(int64_t) : 0;
}

FUNCTION void map_item(place at, const launch_values *v) {
    const int64_t id = index_at(at.in[INDEXED_IN], v);
    AT(int64_t, at, INDEXED_OUT) = admit_index(at, v, id) ? id : 0;
}
