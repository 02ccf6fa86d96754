// Sums the updates that have one index, with no atomics. An argsort has put each line's indices in order, and
// the work-item that finds the first of an index takes all of them. i is a place in that order, and j a line.
// @provides scatter
// @depends index axes indexed add_compensated

/// The kernel's: what an element becomes, given the sum of its updates.
FUNCTION number updated(number x, number sum, const launch_values *v);

/// Moves to the update that comes at `rank` in the line's order.
FUNCTION place in_order(place line, const launch_values *v, int64_t rank) {
    return along(line, v, v->outer_axes, AT(int64_t, along(line, v, v->outer_axes, rank), INDEXED_ORDER));
}

FUNCTION void index_item(place at, const launch_values *v, int64_t i, int64_t j) {
    const place line = locate(at, v, 0, v->outer_axes, j);
    place next = in_order(line, v, i);
    const int64_t index = index_at(next.in[INDEXED_INDICES], v);
    if ((i > 0 && index_at(in_order(line, v, i - 1).in[INDEXED_INDICES], v) == index) ||
        !admit_index(at, v, index))
        return;
    number sum = to_number(AT(element, next, INDEXED_IN)), excess = zero();
    for (i++; i < v->count; i++) {
        next = in_order(line, v, i);
        if (index_at(next.in[INDEXED_INDICES], v) != index)
            break;
        sum = add_compensated(sum, to_number(AT(element, next, INDEXED_IN)), &excess);
    }
    GLOBAL element *target = (GLOBAL element *)(line.in[INDEXED_OUT] + index * v->numbers[INDEXED_STEP]);
    *target = to_element(updated(to_number(*target), sum, v));
}
