// The lines form: each line of x is folded a few times, and then mapped to a line of the output.
//
// In variant 0 a group takes a line. In variant 1 a work-item does, which suits short lines and columns.
// @provides lines
// @depends total packed group

/// What the kernel has found out about a line.
typedef struct line_state {
    number scale, pivot, offset, factor;
} line_state;

// The kernel's, with `combine` and `operand_bytes`. The ways from ADDING on are sums.
enum { MAXIMISING, ADDING };
FUNCTION number line_term(number x, line_state state, int way);
FUNCTION line_state line_study(LOCAL total *pool, place line, const launch_values *v);
FUNCTION number line_result(number x, line_state state, place at, const launch_values *v);

#if VARIANT == 0
#define TEAM BLOCK
#define TEAM_RANK LOCAL_ID
#else
#define TEAM 1
#define TEAM_RANK 0
#endif

FUNCTION total combine(total a, total b, int way) {
    return way != MAXIMISING ? a + b : b > a ? b : a;
}

FUNCTION number line_start(int way) {
    return way == MAXIMISING ? -INFINITY : 0;
}

FUNCTION place in_line(place line, const launch_values *v, int64_t i) {
    return locate(line, v, v->outer_axes, v->inner_axes, i);
}

FUNCTION number x_at(place at) {
    return to_number(AT(element, at, 1));
}

/// The total of the chains of a fold. A sum keeps what it has `lost`, after Kahan, while it is finite.
typedef struct tally {
    number all, lost;
} tally;

FUNCTION tally tally_chain(tally before, number chain, int way) {
    const number term = way == MAXIMISING ? chain : chain + before.lost, all = combine(before.all, term, way);
    const tally after = {all, isfinite(all) ? term - (all - before.all) : 0};
    return after;
}

#if BLOCK == 1
/// Folds `count` times LANES adjacent elements, at most CHAIN times, in a way that compilers make vectors of.
FUNCTION number fold_adjacent(place at, int64_t count, line_state state, int way) {
    number lanes[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = line_start(way);
    for (; count > 0; count--, at = along_packed(at, LANES))
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = combine(lanes[lane], line_term(x_at(along_packed(at, lane)), state, way), way);
    UNROLLED
    for (int width = LANES / 2; width > 0; width /= 2) {
        UNROLLED
        for (int lane = 0; lane < LANES / 2; lane++)
            if (lane < width)
                lanes[lane] = combine(lanes[lane], lanes[lane + width], way);
    }
    return lanes[0];
}

FUNCTION bool is_adjacent(const launch_values *v) {
    return v->inner_axes == 1 && is_packed(v, v->outer_axes, 0);
}
#endif

/// Combines the line's terms. The whole team calls it, and gets the result.
FUNCTION number fold_line(LOCAL total *pool, place line, const launch_values *v, line_state state, int way) {
    tally mine = {line_start(way), 0};
    int64_t i = TEAM_RANK;
#if BLOCK == 1
    while (is_adjacent(v) && i + LANES <= v->length) {
        const int64_t count = lesser((v->length - i) / LANES, CHAIN);
        mine = tally_chain(mine, fold_adjacent(along_packed(line, i), count, state, way), way);
        i += count * LANES;
    }
#endif
    while (i < v->length) {
        number chain = line_start(way);
        for (int link = 0; link < CHAIN / 2 && i < v->length; link++, i += TEAM)
            chain = combine(chain, line_term(x_at(in_line(line, v, i)), state, way), way);
        mine = tally_chain(mine, chain, way);
    }
#if VARIANT == 0
    return combine_group(pool, mine.all, way);
#else
    (void)pool;
    return mine.all;
#endif
}

FUNCTION void write_result(place at, const launch_values *v, line_state state) {
    AT(element, at, 0) = to_element(line_result(x_at(at), state, at, v));
}

FUNCTION void map_line(LOCAL total *pool, place line, const launch_values *v) {
    const line_state state = line_study(pool, line, v);
    int64_t done = 0;
#if BLOCK == 1
    done = is_adjacent(v) ? v->length : 0;
    INDEPENDENT
    for (int64_t i = 0; i < done; i++)
        write_result(along_packed(line, i), v, state);
#endif
    for (int64_t i = done + TEAM_RANK; i < v->length; i += TEAM)
        write_result(in_line(line, v, i), v, state);
}

ENTRY {
    SHARED total pool[TEAM];
    const launch_values *v = VALUES;
    const place origin = ORIGIN;
#if VARIANT == 0
    for (span lines = share_of(v->count, GROUP_ID, GROUP_COUNT); lines.begin < lines.end; lines.begin++)
        map_line(pool, locate(origin, v, 0, v->outer_axes, lines.begin), v);
#else
    for (int64_t line = ITEM_ID; line < v->count; line += ITEM_COUNT)
        map_line(pool, locate(origin, v, 0, v->outer_axes, line), v);
#endif
}
