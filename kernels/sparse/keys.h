// One stage of the work on a sparse matrix's indices, whatever its dtype. A key is a major and a minor index.
// Keys stay where they are, and a stable merge sort orders their positions.
// @programs int64: 0
// @provides sparse_keys
// @depends index sparse_indices

typedef struct key {
    int64_t major, minor, position;
} key;

FUNCTION key key_at(place at, const launch_values *v, int64_t position) {
    const key found = {index_in(at, v, KEYS_MAJOR, position), index_in(at, v, KEYS_MINOR, position),
                       position};
    return found;
}

FUNCTION key key_in_order(place at, const launch_values *v, int64_t rank) {
    return key_at(at, v, through(at, v, KEYS_ORDER, rank));
}

FUNCTION bool is_less(key a, key b) {
    return a.major < b.major || (a.major == b.major && a.minor < b.minor);
}

/// The order is 0, 1, 2... unless some item marks the keys as unsorted. All that do write the same.
FUNCTION void check_neighbours(place at, const launch_values *v, int64_t i) {
    set_index(at, v, KEYS_TO, i, i);
    if (i > 0 && is_less(key_at(at, v, i), key_at(at, v, i - 1)))
        set_index(at, v, KEYS_UNSORTED, 0, 1);
}

/// By insertion.
FUNCTION void sort_run(place at, const launch_values *v, span run) {
    for (int64_t next = run.begin; next < run.end; next++) {
        const key mine = key_at(at, v, next);
        int64_t gap = next;
        for (; gap > run.begin && is_less(mine, key_at(at, v, index_in(at, v, KEYS_TO, gap - 1))); gap--)
            set_index(at, v, KEYS_TO, gap, index_in(at, v, KEYS_TO, gap - 1));
        set_index(at, v, KEYS_TO, gap, next);
    }
}

/// Makes a piece of the merger of two runs that are KEYS_DISTANCE apart, by their merge path, as sort does.
FUNCTION void merge_runs(place at, const launch_values *v, span piece) {
    const int64_t width = v->numbers[KEYS_DISTANCE], first = piece.begin / (2 * width) * (2 * width);
    const int64_t second = lesser(first + width, v->numbers[KEYS_COUNT]);
    const int64_t end = lesser(second + width, v->numbers[KEYS_COUNT]);
    const int64_t both = piece.begin + second; // The sum of the places in each run where the piece begins.
    int64_t a = both - end > first ? both - end : first;
    for (int64_t high = lesser(piece.begin, second); a < high;) {
        const int64_t middle = (a + high) / 2;
        if (is_less(key_in_order(at, v, both - 1 - middle), key_in_order(at, v, middle)))
            high = middle;
        else
            a = middle + 1;
    }
    int64_t b = both - a;
    for (int64_t next = piece.begin; next < piece.end; next++) {
        const bool takes_second =
            a == second || (b < end && is_less(key_in_order(at, v, b), key_in_order(at, v, a)));
        set_index(at, v, KEYS_TO, next, index_in(at, v, KEYS_ORDER, takes_second ? b++ : a++));
    }
}

/// Gives each i the number of major indices below i + KEYS_DISTANCE.
FUNCTION void count_below(place at, const launch_values *v, span mine) {
    span left = {0, v->numbers[KEYS_COUNT]};
    for (int64_t i = mine.begin; i < mine.end; i++) {
        left.begin = first_reaching(at, v, KEYS_MAJOR, KEYS_ORDER, left, i + v->numbers[KEYS_DISTANCE]);
        set_index(at, v, KEYS_TO, i, left.begin);
    }
}

/// Counts, or else lists, the ranks at which KEYS_WANTED says whether the key is the one KEYS_DISTANCE
/// earlier. The list ends with the number of keys.
FUNCTION void select_ranks(place at, const launch_values *v, int64_t chunk, span mine) {
    const bool lists = is_bound(v, KEYS_TO);
    int64_t found = lists ? found_before(at, KEYS_PLACES, chunk) : 0;
    for (int64_t rank = mine.begin; rank < mine.end; rank++) {
        const int64_t earlier = rank - v->numbers[KEYS_DISTANCE];
        const bool repeats =
            earlier >= 0 && !is_less(key_in_order(at, v, earlier), key_in_order(at, v, rank));
        if (repeats != (v->numbers[KEYS_WANTED] != 0))
            continue;
        if (lists)
            set_index(at, v, KEYS_TO, found, rank);
        found++;
    }
    if (!lists)
        (&AT(int64_t, at, KEYS_PLACES))[chunk] = found;
    else if (mine.end == v->numbers[KEYS_COUNT])
        set_index(at, v, KEYS_TO, found, mine.end);
}

FUNCTION void index_item(place at, const launch_values *v, int64_t i, int64_t j) {
    (void)j;
    const int stage = v->flags & SPARSE_STAGE;
    const span keys = chunk_of(v->numbers[KEYS_COUNT], i);
    if (stage == KEYS_RESET)
        set_index(at, v, KEYS_UNSORTED, 0, 0);
    else if (stage == KEYS_CHECK)
        check_neighbours(at, v, i);
    else if (stage == KEYS_RUNS && index_in(at, v, KEYS_UNSORTED, 0))
        sort_run(at, v, keys);
    else if (stage == KEYS_MERGE && index_in(at, v, KEYS_UNSORTED, 0))
        merge_runs(at, v, keys);
    else if (stage == KEYS_RANK)
        count_below(at, v, chunk_of(v->numbers[KEYS_WANTED], i));
    else if (stage == KEYS_SELECT)
        select_ranks(at, v, i, keys);
    else if (stage == KEYS_PICK)
        set_index(at, v, KEYS_TO, i,
                  index_in(at, v, KEYS_MAJOR, through(at, v, KEYS_ORDER, through(at, v, KEYS_PLACES, i))));
    else if (stage == KEYS_SUBTRACT)
        set_index(at, v, KEYS_TO, i, index_in(at, v, KEYS_MAJOR, i) - index_in(at, v, KEYS_MINOR, i));
}
