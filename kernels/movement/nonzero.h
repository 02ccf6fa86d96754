// The indices of the elements that are not zero. numbers[0] is how many things the stage reads.
// @kernel nonzero launch_nonzero bool numeric
// @provides nonzero
// @depends index axes is_nonzero nonzero_stages

/// Puts the sum of those before it in each count's place, and gives the sum of all.
FUNCTION int64_t scan_counts(GLOBAL int64_t *counts, int64_t count) {
    int64_t sum = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t next = sum + counts[i];
        counts[i] = sum;
        sum = next;
    }
    return sum;
}

FUNCTION void index_item(place at, const launch_values *v, int64_t i, int64_t j) {
    GLOBAL int64_t *counts = &AT(int64_t, at, NONZERO_COUNTS), *sums = &AT(int64_t, at, NONZERO_SUMS);
    if (v->flags == NONZERO_SCAN) {
        sums[i] =
            scan_counts(counts + i * NONZERO_BLOCK, lesser(v->numbers[0] - i * NONZERO_BLOCK, NONZERO_BLOCK));
    } else if (v->flags == NONZERO_UNRAVEL) {
        // Here axes[j] has the size of x's axis j, and the product of the later sizes.
        at.in[NONZERO_OUT] += i * v->numbers[1] + j * v->numbers[2];
        AT(int64_t, at, NONZERO_OUT) = counts[i] / v->axes[j].steps[0] % v->axes[j].size;
    } else {
        const bool lists = v->flags == NONZERO_LIST;
        int64_t found = lists ? sums[i / NONZERO_BLOCK] + counts[i] : 0;
        for (span chunk = share_of(v->numbers[0], i, v->count); chunk.begin < chunk.end; chunk.begin++) {
            const place next = locate(at, v, 0, v->outer_axes, chunk.begin);
            const bool counted = is_nonzero(to_number(AT(element, next, NONZERO_IN)));
            if (counted && lists)
                (&AT(int64_t, at, NONZERO_OUT))[found] = chunk.begin;
            found += counted;
        }
        if (!lists)
            counts[i] = found;
    }
}
