// Reads indices of either size, and reports those that are out of range.
// @provides indexed
// @depends entry indexed_values

FUNCTION int64_t index_at(const GLOBAL char *address, const launch_values *v) {
    if (v->numbers[INDEXED_BYTES] == 4)
        return *(const GLOBAL int32_t *)address;
    return *(const GLOBAL int64_t *)address;
}

/// Whether the index may be followed.
FUNCTION bool admit_index(place at, const launch_values *v, int64_t index) {
    if (index >= v->numbers[INDEXED_LEAST] && index <= v->numbers[INDEXED_MOST])
        return true;
    AT(int64_t, at, INDEXED_STRAY) = index;
    return false;
}
