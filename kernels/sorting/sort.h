// One stage of a merge sort, for the line i. A run keeps only as many entries as are wanted, so top_k does
// little more than read its input.
// @kernel sort launch_sort bool integer floating
// @kernel argsort launch_argsort bool integer floating
// @kernel top_k launch_top_k bool integer floating
// @variants many
// @programs unsigned: 0
// @provides sort
// @depends index axes ranked

/// Puts one element in its run, behind all that precede it.
FUNCTION void place_in_run(GLOBAL ranked *to, place line, const launch_values *v, int64_t index) {
    const int64_t step = v->axes[v->outer_axes].steps[SORT_IN], begin = index / SORT_RUN * SORT_RUN;
    const int64_t end = lesser(begin + SORT_RUN, v->numbers[SORT_LENGTH]);
    const ranked mine = ranked_at(line.in[SORT_IN] + index * step, v, index);
    int64_t position = begin;
    for (int64_t other = begin; other < end; other++)
        position += precedes(ranked_at(line.in[SORT_IN] + other * step, v, other), mine);
    to[position] = mine;
}

/// Makes SORT_RUN entries of two runs' merger, from where a binary search says they begin: Odeh and others,
/// "Merge path: parallel merging made simple", 2012.
FUNCTION void merge_piece(GLOBAL ranked *to, GLOBAL const ranked *from, const launch_values *v,
                          int64_t item) {
    const int64_t width = v->numbers[SORT_WIDTH], wanted = v->numbers[SORT_WANTED];
    const int64_t pair = item / v->numbers[SORT_TEAM],
                  begin = (item - pair * v->numbers[SORT_TEAM]) * SORT_RUN;
    const int64_t first = 2 * width * pair, left = v->numbers[SORT_LENGTH] - first, second = first + width;
    const int64_t firsts = lesser(lesser(left, width), wanted);
    const int64_t seconds = left > width ? lesser(lesser(left - width, width), wanted) : 0;
    const int64_t end = lesser(begin + SORT_RUN, lesser(firsts + seconds, wanted));
    int64_t a = begin > seconds ? begin - seconds : 0; // How many entries before `begin` are the first run's.
    for (int64_t high = lesser(begin, firsts); a < high;) {
        const int64_t middle = (a + high) / 2;
        if (precedes(from[first + middle], from[second + begin - 1 - middle]))
            a = middle + 1;
        else
            high = middle;
    }
    for (int64_t next = begin; next < end; next++) {
        const int64_t b = next - a;
        const bool takes_first = b == seconds || (a < firsts && precedes(from[first + a], from[second + b]));
        to[first + next] = from[takes_first ? first + a : second + b];
        a += takes_first;
    }
}

FUNCTION void index_item(place at, const launch_values *v, int64_t i, int64_t j) {
    const int64_t start = i * v->numbers[SORT_LENGTH];
    GLOBAL ranked *from = &AT(ranked, at, SORT_FROM) + start, *to = &AT(ranked, at, SORT_TO) + start;
    if (v->flags == SORT_MERGE) {
        merge_piece(to, from, v, j);
        return;
    }
    const place line = locate(at, v, 0, v->outer_axes, i), out = along(line, v, v->outer_axes, j);
    if (v->flags == SORT_RUNS)
        place_in_run(to, line, v, j);
    if (v->flags & SORT_WRITES_VALUES)
        AT(element, out, SORT_VALUES) = AT(element, along(line, v, v->outer_axes, from[j].index), SORT_IN);
    if (v->flags & SORT_WRITES_INDICES)
        AT(int64_t, out, SORT_INDICES) = from[j].index;
}
