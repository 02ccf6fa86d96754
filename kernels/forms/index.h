// The index form: one call for each i below `count` and j below `length`, which is 1 for one dimension.
// @provides index
// @depends entry

/// The kernel's. `at` is the start of each buffer.
FUNCTION void index_item(place at, const launch_values *v, int64_t i, int64_t j);

ENTRY {
    const launch_values *v = VALUES;
    const place origin = ORIGIN;
#if BLOCK == 1
    const span mine = share_of(v->count * v->length, GROUP_ID, GROUP_COUNT);
    const int64_t stride = 1;
#else
    const span mine = {ITEM_ID, v->count * v->length};
    const int64_t stride = ITEM_COUNT;
#endif
    for (int64_t next = mine.begin; next < mine.end; next += stride) {
        int64_t i = v->length == 1 ? next : next / v->length;
        index_item(origin, v, i, next - i * v->length);
    }
}
