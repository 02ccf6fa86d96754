// Gives the product of each row of a CSR matrix and a vector to `take_row`, once, however uneven the rows
// are.
//
// A path through the matrix has a step for each entry, and one for the end of each row. Every group takes an
// equal share of it (Merrill and Garland, "Merge-based parallel sparse matrix-vector multiplication", 2016).
// Where a share ends within a row, the groups leave pieces, which a second launch adds in a fixed order.
//
// The whole group calls `merge_rows`, with a `merge_room` that is SHARED, to do its part of the plan's stage.
// @provides merge_path
// @depends entry merge_plan sparse_index add_compensated plus times

/// The kernel's: where the rows go. Each work-item has its own.
typedef struct row_sink row_sink;
FUNCTION void take_row(row_sink *sink, int64_t row, number product);

/// What a group has of the rows that it shares with others.
typedef struct merge_piece {
    number head, tail;   ///< Of the row that it ends but did not begin, and of the one that it does not end.
    int64_t row;         ///< That of the head, or -1.
    int64_t first_group; ///< Where that row began.
} merge_piece;

typedef struct merge_job {
    merge_plan plan;
    const GLOBAL number *values;
    const GLOBAL sparse_index *columns, *starts;
    const GLOBAL char *x;
    int64_t x_step;
    GLOBAL merge_piece *pieces;
} merge_job;

/// A place on the path, and the compensated sum of its row so far.
typedef struct merge_place {
    int64_t row, entry;
    number sum, excess;
} merge_place;

FUNCTION number product_at(const merge_job *job, int64_t entry) {
    return times(job->values[entry], *(const GLOBAL number *)(job->x + job->columns[entry] * job->x_step));
}

/// The steps that come before the row.
FUNCTION int64_t steps_to(const merge_job *job, int64_t row) {
    return row + job->starts[row];
}

/// `first_step` is the row's.
FUNCTION void leave_head(const merge_job *job, int64_t group, int64_t row, int64_t first_step, number head) {
    job->pieces[group].head = head;
    job->pieces[group].row = row;
    job->pieces[group].first_group = first_step / job->plan.share;
}

#if BLOCK == 1
/// No plain sum has more terms.
enum { MERGE_STRETCH = 32 };

typedef struct merge_room {
    char unused;
} merge_room;

/// The last row that begins at or before the step.
FUNCTION int64_t row_of_step(const merge_job *job, int64_t step) {
    int64_t low = 0;
    for (int64_t high = job->plan.rows; low < high;) {
        const int64_t middle = high - (high - low) / 2;
        if (steps_to(job, middle) <= step)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

FUNCTION number sum_stretch(const merge_job *job, int64_t from, int64_t to) {
    number sum = zero();
    for (; from < to; from++)
        sum = plus(sum, product_at(job, from));
    return sum;
}

FUNCTION number sum_entries(const merge_job *job, int64_t from, int64_t to) {
    if (to - from <= MERGE_STRETCH)
        return sum_stretch(job, from, to);
    number sum = zero(), excess = zero();
    for (; from < to; from += MERGE_STRETCH)
        sum = add_compensated(sum, sum_stretch(job, from, lesser(from + MERGE_STRETCH, to)), &excess);
    return sum;
}

FUNCTION void follow_share(const merge_job *job, int64_t group, row_sink *sink) {
    const int64_t begin = group * job->plan.share, end = lesser(begin + job->plan.share, job->plan.steps);
    const int64_t last = row_of_step(job, end);
    int64_t row = row_of_step(job, begin);
    if (job->plan.stage == MERGE_CUT_ROWS) {
        const int64_t first_step = steps_to(job, row);
        job->pieces[group].row = -1;
        job->pieces[group].tail = sum_entries(job, row == last ? begin - row : job->starts[last], end - last);
        if (row < last && first_step < begin) {
            leave_head(job, group, row, first_step, sum_entries(job, begin - row, job->starts[row + 1]));
            row++;
        }
    }
    for (int64_t from = job->starts[row], to; row < last; row++, from = to) {
        to = job->starts[row + 1];
        take_row(sink, row, sum_entries(job, from, to));
    }
}

FUNCTION void join_pieces(const merge_job *job, row_sink *sink) {
    for (int64_t group = 0; group < job->plan.groups; group++) {
        const GLOBAL merge_piece *piece = &job->pieces[group];
        if (piece->row < 0)
            continue;
        number sum = piece->head, excess = zero();
        for (int64_t earlier = piece->first_group; earlier < group; earlier++)
            sum = add_compensated(sum, job->pieces[earlier].tail, &excess);
        take_row(sink, piece->row, sum);
    }
}

FUNCTION void merge_rows(LOCAL merge_room *room, const merge_job *job, int64_t group, row_sink *sink) {
    (void)room;
    if (job->plan.stage == MERGE_JOIN_ROWS)
        join_pieces(job, sink);
    else
        follow_share(job, group, sink);
}
#else
// A program that is compiled ahead of time learns its block at the launch.
#ifndef MERGE_ITEMS
#define MERGE_ITEMS BLOCK
#endif

enum {
    TILE = MERGE_TILE(IS_COMPLEX),
    TILE_FANS = TILE / MERGE_FAN,
    TILE_TOPS = TILE_FANS / MERGE_FAN,
    /// The products that a work-item has in flight.
    TILE_LOADS = IS_COMPLEX ? 4 : MERGE_FAN,
};

/// A group's shared memory.
typedef struct merge_room {
    /// A tile of terms, then the sums of each MERGE_FAN of those, and then the sums of those likewise.
    number levels[TILE + TILE_FANS + TILE_TOPS];
    merge_place next;
} merge_room;

/// The whole group looks for the last row that begins at or before the step. In each round, an item tries
/// one.
FUNCTION merge_place place_of_step(LOCAL merge_room *room, const merge_job *job, int64_t step) {
    int64_t low = 0, high = lesser(job->plan.rows, step);
    do {
        const int64_t gap = (high - low) / MERGE_ITEMS + 1, mine = low + LOCAL_ID * gap;
        if (mine <= high && steps_to(job, mine) <= step &&
            (mine + gap > high || steps_to(job, mine + gap) > step))
            room->next.row = mine;
        BARRIER();
        low = room->next.row;
        high = lesser(high, low + gap - 1);
        BARRIER();
    } while (low < high);
    const merge_place found = {low, step - low, zero(), zero()};
    return found;
}

FUNCTION number sum_plainly(const LOCAL number *terms, int from, int to) {
    number sum = zero();
    for (; from < to; from++)
        sum = plus(sum, terms[from]);
    return sum;
}

FUNCTION void sum_fans(const LOCAL number *terms, int count, LOCAL number *sums) {
    for (int fan = (int)LOCAL_ID; fan < count / MERGE_FAN; fan += MERGE_ITEMS)
        sums[fan] = sum_plainly(terms + fan * MERGE_FAN, 0, MERGE_FAN);
}

/// The whole group calls this, once each item has stored its part of the `count` terms.
FUNCTION void build_levels(LOCAL number *levels, int count) {
    BARRIER();
    sum_fans(levels, count, levels + TILE);
    BARRIER();
    sum_fans(levels + TILE, count / MERGE_FAN, levels + TILE + TILE_FANS);
    BARRIER();
}

/// A short range is added as it is. A long one takes only its ragged ends from each level.
FUNCTION number sum_terms(const LOCAL number *level, int from, int to) {
    number ends = zero();
    for (int size = TILE; to - from > TILE_TOPS; size /= MERGE_FAN) {
        const int above = (from + MERGE_FAN - 1) / MERGE_FAN, below = to / MERGE_FAN;
        ends = plus(ends, plus(sum_plainly(level, from, above * MERGE_FAN),
                               sum_plainly(level, below * MERGE_FAN, to)));
        level += size;
        from = above;
        to = below;
    }
    return plus(ends, sum_plainly(level, from, to));
}

/// Adjacent items read adjacent entries. Those past the end repeat the last, so that no load waits on a
/// branch.
FUNCTION void load_products(LOCAL number *terms, const merge_job *job, int64_t entry, int count) {
    for (int first = (int)LOCAL_ID; first < count; first += TILE_LOADS * MERGE_ITEMS) {
        number products[TILE_LOADS];
        UNROLLED
        for (int i = 0; i < TILE_LOADS; i++) {
            const int at = first + i * MERGE_ITEMS;
            products[i] = product_at(job, entry + (at < count ? at : count - 1));
        }
        UNROLLED
        for (int i = 0; i < TILE_LOADS; i++)
            if (first + i * MERGE_ITEMS < count)
                terms[first + i * MERGE_ITEMS] = products[i];
    }
}

/// A tile goes on from `at` for TILE entries or a row for each item, and no further than the step `end`.
typedef struct merge_tile {
    merge_place at;
    int64_t last_row, end;
    int count;
} merge_tile;

/// Each item takes a row, and the one that has the last which is reached says where the next tile starts.
FUNCTION void end_rows(LOCAL merge_room *room, const merge_job *job, int64_t group, const merge_tile *tile,
                       row_sink *sink) {
    const int64_t row = tile->at.row + LOCAL_ID, first = tile->at.entry;
    if (row >= tile->last_row)
        return;
    const int64_t from = job->starts[row], to = job->starts[row + 1],
                  stop = lesser(to, lesser(first + tile->count, tile->end - row));
    if (from > stop)
        return;
    const number sum = sum_terms(room->levels, LOCAL_ID == 0 ? 0 : (int)(from - first), (int)(stop - first));
    merge_place next = {row, stop, sum, zero()};
    if (LOCAL_ID == 0) {
        next.excess = tile->at.excess;
        next.sum = add_compensated(tile->at.sum, sum, &next.excess);
    }
    if (stop == to && row + to < tile->end) {
        if (row + from < group * job->plan.share)
            leave_head(job, group, row, row + from, next.sum);
        else
            take_row(sink, row, next.sum);
        next.row++;
        next.sum = next.excess = zero();
    }
    if (next.row == row || next.row == tile->last_row)
        room->next = next;
}

FUNCTION void load_tails(LOCAL number *terms, const merge_job *job) {
    for (int group = (int)LOCAL_ID; group < job->plan.groups; group += MERGE_ITEMS)
        terms[group] = job->pieces[group].tail;
}

FUNCTION void end_cut_rows(const LOCAL number *tails, const merge_job *job, row_sink *sink) {
    for (int group = (int)LOCAL_ID; group < job->plan.groups; group += MERGE_ITEMS) {
        const GLOBAL merge_piece *piece = &job->pieces[group];
        if (piece->row >= 0)
            take_row(sink, piece->row, plus(sum_terms(tails, (int)piece->first_group, group), piece->head));
    }
}

// PoCL 3.1 gives a group its own SHARED memory only in the kernel's body. Were this function static, clang
// would move the address of that into those that it calls, and they would read other memory.
#ifdef __OPENCL_VERSION__
#define MERGE_FUNCTION __attribute__((always_inline))
#else
#define MERGE_FUNCTION FUNCTION
#endif

/// The second launch has one tile, of the tails, so a row that every group has a piece of is no slower than
/// another. Both launches go through the same barriers: PoCL 3.1 crashes on branches that each have some.
MERGE_FUNCTION void merge_rows(LOCAL merge_room *room, const merge_job *job, int64_t group, row_sink *sink) {
    const bool joins = job->plan.stage == MERGE_JOIN_ROWS;
    const bool leaves_piece = job->plan.stage == MERGE_CUT_ROWS && LOCAL_ID == 0;
    const int64_t begin = group * job->plan.share;
    merge_tile tile = {place_of_step(room, job, begin), 0,
                       joins ? 0 : lesser(begin + job->plan.share, job->plan.steps), (int)job->plan.groups};
    if (leaves_piece)
        job->pieces[group].row = -1;
    do {
        if (joins) {
            load_tails(room->levels, job);
        } else {
            tile.last_row = lesser(tile.at.row + MERGE_ITEMS, job->plan.rows);
            const int64_t stop = lesser(job->starts[tile.last_row], tile.end - tile.at.row);
            tile.count = (int)lesser(stop - tile.at.entry, TILE);
            load_products(room->levels, job, tile.at.entry, tile.count);
        }
        build_levels(room->levels, tile.count);
        if (joins)
            end_cut_rows(room->levels, job, sink);
        else
            end_rows(room, job, group, &tile, sink);
        BARRIER();
        if (tile.end > 0)
            tile.at = room->next;
    } while (tile.at.row + tile.at.entry < tile.end);
    if (leaves_piece)
        job->pieces[group].tail = tile.at.sum;
}
#endif
