// Sums a term over the entries of each row, once for each column of the result. A work-item takes one sum,
// and a whole group those of long rows.
// @kernel spmv launch_spmv float32 float64 complex
// @kernel spmm launch_spmm float32 float64 complex
// @kernel diagonal launch_diagonal float32 float64 complex
// @kernel row_wise_absolute_sum launch_row_wise_absolute_sum float32 float64 complex
// @format csr coo ell hybrid banded
// @only devices
// @programs floating complex: 0
// @provides sparse_sums
// @depends total group axes scalar_at sparse_indices times scaled add_compensated distance_to

/// A row is long if it has this many entries for each item of a group. With many columns in the result, no
/// row is: the items that take them share its work already.
enum { LONG_SHARE = 4, MANY_COLUMNS = 8 };

/// One sum. `at` is at its row and column.
typedef struct task {
    place at;
    int64_t row;
    span entries;
} task;

FUNCTION task task_of(place origin, const launch_values *v, int64_t number) {
    const int64_t row = v->length == 1 ? number : number / v->length, width = v->numbers[SUMS_WIDTH];
    task t = {
        along(along(origin, v, ROW_AXIS, row), v, COLUMN_AXIS, number - row * v->length), row, {0, width}};
    if (v->numbers[SUMS_LAYOUT] == LAYOUT_SEGMENTS) {
        t.entries.begin = index_in(origin, v, SUMS_STARTS, row);
        t.entries.end = index_in(origin, v, SUMS_STARTS, row + 1);
    } else if (v->numbers[SUMS_LAYOUT] == LAYOUT_ELL) {
        t.entries.begin = row * width;
        t.entries.end = row * width + width;
    }
    return t;
}

FUNCTION int64_t position_of(place at, const launch_values *v, int64_t entry) {
    return v->numbers[SUMS_ORDER] ? index_in(at, v, SUMS_STARTS, v->numbers[SUMS_ORDER] + entry) : entry;
}

FUNCTION number value_at(place at, const launch_values *v, int64_t position) {
    return to_number(AT(element, along(at, v, ENTRY_AXIS, position), SUMS_VALUES));
}

/// The row's entries are in the order of their columns, and the first of each column takes the others too.
FUNCTION number modulus_of_repeats(task t, const launch_values *v, int64_t entry, int64_t index) {
    number sum = zero(), excess = zero();
    if (entry > t.entries.begin && index_in(t.at, v, SUMS_COLUMNS, position_of(t.at, v, entry - 1)) == index)
        return sum;
    for (; entry < t.entries.end && index_in(t.at, v, SUMS_COLUMNS, position_of(t.at, v, entry)) == index;
         entry++)
        sum = add_compensated(sum, value_at(t.at, v, position_of(t.at, v, entry)), &excess);
#if IS_COMPLEX
    return complex_of(distance_to(sum.re, sum.im), 0);
#else
    return fabs(sum);
#endif
}

FUNCTION number term_of(task t, const launch_values *v, int stage, int64_t entry) {
    const int64_t position = position_of(t.at, v, entry);
    if (stage == SUMS_OF_VALUES)
        return value_at(t.at, v, position);
    const int64_t index = index_in(t.at, v, SUMS_COLUMNS, position);
    const uint64_t column =
        (uint64_t)index + (uint64_t)(v->numbers[SUMS_LAYOUT] == LAYOUT_BANDED ? t.row : 0);
    if (column >= (uint64_t)v->axes[ENTRY_AXIS].size) // Padding, or a slot outside the matrix.
        return zero();
    if (stage == SUMS_OF_PRODUCTS)
        return times(value_at(t.at, v, position),
                     to_number(AT(element, along(t.at, v, ENTRY_AXIS, (int64_t)column), SUMS_X)));
    if (stage == SUMS_OF_MODULI)
        return modulus_of_repeats(t, v, entry, index);
    return (int64_t)column == t.row ? value_at(t.at, v, position) : zero();
}

/// Short chains are joined by a compensated sum, so the error does not grow with the number of terms.
FUNCTION number sum_terms(task t, const launch_values *v, int stage, int64_t first, int64_t stride) {
    number sum = zero(), excess = zero();
    for (int64_t next = t.entries.begin + first; next < t.entries.end;) {
        number chain = zero();
        for (const int64_t end = lesser(next + CHAIN * stride, t.entries.end); next < end; next += stride)
            chain = plus(chain, term_of(t, v, stage, next));
        sum = add_compensated(sum, chain, &excess);
    }
    return sum;
}

FUNCTION void store_sum(place at, const launch_values *v, int stage, number sum) {
    if (v->numbers[SUMS_LAYOUT] == LAYOUT_ELL && is_bound(v, SUMS_CARRIED))
        sum = plus(sum, to_number(AT(element, at, SUMS_CARRIED)));
    if (stage == SUMS_OF_PRODUCTS)
        sum = scaled(scalar_at(v, SUMS_ALPHA), sum);
    if (is_bound(v, SUMS_Y))
        sum = plus(sum, scaled(scalar_at(v, SUMS_BETA), to_number(AT(element, at, SUMS_Y))));
#if IS_COMPLEX
    if (stage == SUMS_OF_MODULI) {
        AT(real, at, SUMS_OUT) = sum.re;
        return;
    }
#endif
    AT(element, at, SUMS_OUT) = to_element(sum);
}

FUNCTION total combine(total a, total b, int way) {
    (void)way;
    return plus(a, b);
}

#if BLOCK == 1
FUNCTION void take_share(place origin, const launch_values *v, int stage, span mine) {
    for (; mine.begin < mine.end; mine.begin++) {
        const task t = task_of(origin, v, mine.begin);
        store_sum(t.at, v, stage, sum_terms(t, v, stage, 0, 1));
    }
}

ENTRY {
    const launch_values *v = VALUES;
    const place origin = ORIGIN;
    const span mine = share_of(v->count * v->length, GROUP_ID, GROUP_COUNT);
    if ((v->flags & SPARSE_STAGE) == SUMS_OF_PRODUCTS) // They get loops of their own.
        take_share(origin, v, SUMS_OF_PRODUCTS, mine);
    else
        take_share(origin, v, v->flags & SPARSE_STAGE, mine);
}
#else
FUNCTION bool is_long(task t, const launch_values *v) {
    return t.entries.end - t.entries.begin >= LONG_SHARE * BLOCK && v->length < MANY_COLUMNS;
}

/// Every item of the group calls this.
FUNCTION void share_long_rows(LOCAL total *pool, place origin, const launch_values *v, int stage, span tile) {
    for (; tile.begin < tile.end; tile.begin++) {
        const task t = task_of(origin, v, tile.begin);
        if (!is_long(t, v))
            continue;
        const number sum = combine_group(pool, sum_terms(t, v, stage, LOCAL_ID, BLOCK), 0);
        if (LOCAL_ID == 0)
            store_sum(t.at, v, stage, sum);
    }
}

ENTRY {
    SHARED total pool[BLOCK];
    SHARED int64_t marked; // The last tile that had a long row.
    const launch_values *v = VALUES;
    const place origin = ORIGIN;
    const int stage = v->flags & SPARSE_STAGE;
    if (LOCAL_ID == 0)
        marked = -1;
    for (int64_t first = GROUP_ID * BLOCK; first < v->count * v->length; first += ITEM_COUNT) {
        const span tile = {first, lesser(first + BLOCK, v->count * v->length)};
        BARRIER();
        if (first + LOCAL_ID < tile.end) {
            const task t = task_of(origin, v, first + LOCAL_ID);
            if (is_long(t, v))
                marked = first;
            else
                store_sum(t.at, v, stage, sum_terms(t, v, stage, 0, 1));
        }
        BARRIER();
        if (marked == first)
            share_long_rows(pool, origin, v, stage, tile);
    }
}
#endif
