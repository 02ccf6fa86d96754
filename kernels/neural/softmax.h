// softmax, in the work-group form: a group takes a line.
// @kernel softmax launch_softmax floating
// @provides softmax
// @depends total axes group

enum { LARGER, SUM };

FUNCTION total combine(total a, total b, int way) {
    return way == SUM ? a + b : fmax(a, b);
}

FUNCTION number line_at(place line, const launch_values *v, int64_t i) {
    return to_number(AT(element, along(line, v, v->outer_axes, i), 1));
}

/// NaN, +inf or a line of -inf makes some x - largest NaN, and so the sum.
ENTRY {
    SHARED total pool[BLOCK];
    const launch_values *v = VALUES;
    const place origin = ORIGIN;
    for (span lines = share_of(v->count, GROUP_ID, GROUP_COUNT); lines.begin < lines.end; lines.begin++) {
        const place line = locate(origin, v, 0, v->outer_axes, lines.begin);
        number largest = -INFINITY, sum = 0, lost = 0;
        for (int64_t i = LOCAL_ID; i < v->length; i += BLOCK)
            largest = fmax(largest, line_at(line, v, i));
        largest = combine_group(pool, largest, LARGER);
        for (int64_t i = LOCAL_ID; i < v->length; i += BLOCK) { // Kahan's summation.
            const number term = exp(line_at(line, v, i) - largest) - lost, next = sum + term;
            lost = (next - sum) - term;
            sum = next;
        }
        sum = combine_group(pool, sum, SUM);
        for (int64_t i = LOCAL_ID; i < v->length; i += BLOCK)
            AT(element, along(line, v, v->outer_axes, i), 0) =
                to_element(exp(line_at(line, v, i) - largest) / sum);
    }
}
