// For the work-group form: joins one value from each of a group's items. The type `total` comes first.
// @provides group
// @depends entry

/// The kernel's. It is associative.
FUNCTION total combine(total a, total b, int way);

/// Every item of the group calls this, and gets the result. `pool` is SHARED, and has BLOCK totals.
FUNCTION total combine_group(LOCAL total *pool, total mine, int way) {
#if BLOCK == 1
    (void)pool, (void)way;
    return mine;
#else
    const int item = (int)LOCAL_ID;
    pool[item] = mine;
    BARRIER();
    for (int left = BLOCK; left > 1; left = (left + 1) / 2) {
        if (item < left / 2)
            pool[item] = combine(pool[item], pool[item + (left + 1) / 2], way);
        BARRIER();
    }
    const total all = pool[0];
    BARRIER();
    return all;
#endif
}
