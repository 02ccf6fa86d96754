// The map form: one call for each element of the output, with inputs that broadcast to it.
// @provides map
// @depends packed

/// The kernel's.
FUNCTION void map_item(place at, const launch_values *v);

ENTRY {
    const launch_values *v = VALUES;
    const place origin = ORIGIN;
#if BLOCK == 1
    const bool packed = is_packed(v, 0, 0);
    for (span left = share_of(v->count, GROUP_ID, GROUP_COUNT); left.begin < left.end;) {
        const place at = locate(origin, v, 0, v->outer_axes, left.begin);
        const int64_t run = lesser(left.end - left.begin, v->axes[0].size - left.begin % v->axes[0].size);
        if (packed) {
            INDEPENDENT
            for (int64_t i = 0; i < run; i++)
                map_item(along_packed(at, i), v);
        } else {
            for (int64_t i = 0; i < run; i++)
                map_item(along(at, v, 0, i), v);
        }
        left.begin += run;
    }
#else
    for (int64_t i = ITEM_ID; i < v->count; i += ITEM_COUNT)
        map_item(locate(origin, v, 0, v->outer_axes, i), v);
#endif
}
