// The reduction forms: full, by rows and by columns. The type `total` comes first.
//
// A job folds one part of the terms of one output. Where there are several parts, their totals are the terms
// of another launch.
// @provides reduce
// @depends packed group

// The kernel's. `position` counts the terms of an output, and totals are joined in any order.
FUNCTION total fold_start(void);
FUNCTION total fold_term(place at, const launch_values *v, int64_t position);
FUNCTION total fold_join(total a, total b);
FUNCTION void fold_store(place at, const launch_values *v, total all);

FUNCTION total combine(total a, total b, int way) {
    (void)way;
    return fold_join(a, b);
}

FUNCTION total fold_span(place line, const launch_values *v, span terms, int64_t stride) {
    total high = fold_start();
    while (terms.begin < terms.end) {
        total middle = fold_start();
        for (int j = 0; j < CHAIN && terms.begin < terms.end; j++) {
            total low = fold_start();
            for (int i = 0; i < CHAIN && terms.begin < terms.end; i++, terms.begin += stride) {
                const place at = locate(line, v, v->outer_axes, v->inner_axes, terms.begin);
                low = fold_join(low,
                                v->flags & READS_TOTALS ? AT(total, at, 1) : fold_term(at, v, terms.begin));
            }
            middle = fold_join(middle, low);
        }
        high = fold_join(high, middle);
    }
    return high;
}

FUNCTION void store_part(place line, const launch_values *v, int64_t part, total all) {
    line.in[0] += part * v->part_step;
    if (v->flags & WRITES_TOTALS)
        AT(total, line, 0) = all;
    else
        fold_store(line, v, all);
}

#if BLOCK == 1
/// Folds LANES adjacent elements side by side, at `count` places that are `stride` terms apart. With a
/// stride of 1 the lanes are outputs, and otherwise terms of one.
FUNCTION void fold_lanes(place line, const launch_values *v, int64_t next, int64_t count, int64_t stride,
                         total *high) {
    place at = along(line, v, v->outer_axes, next);
    total middle[LANES], low[LANES];
    for (int lane = 0; lane < LANES; lane++)
        high[lane] = fold_start();
    while (count > 0) {
        for (int lane = 0; lane < LANES; lane++)
            middle[lane] = fold_start();
        for (int j = 0; j < CHAIN && count > 0; j++) {
            for (int lane = 0; lane < LANES; lane++)
                low[lane] = fold_start();
            for (int i = 0; i < CHAIN && count > 0; i++, count--, next += stride) {
                for (int lane = 0; lane < LANES; lane++)
                    low[lane] = fold_join(
                        low[lane], fold_term(along_packed(at, lane), v, next + (stride > 1 ? lane : 0)));
                at = along(at, v, v->outer_axes, stride);
            }
            for (int lane = 0; lane < LANES; lane++)
                middle[lane] = fold_join(middle[lane], low[lane]);
        }
        for (int lane = 0; lane < LANES; lane++)
            high[lane] = fold_join(high[lane], middle[lane]);
    }
}

/// Does the job, or with it the next ones up to `end`. Returns how many it did.
FUNCTION int64_t do_jobs(place origin, const launch_values *v, int64_t job, int64_t end) {
    const int64_t output = job % v->count, part = job / v->count;
    const place line = locate(origin, v, 0, v->outer_axes, output);
    span terms = share_of(v->length, part, v->parts);
    const bool is_plain = v->inner_axes == 1 && !(v->flags & READS_TOTALS);
    const bool across = is_plain && is_packed(v, 0, 1) && job + LANES <= end &&
                        output % v->axes[0].size + LANES <= v->axes[0].size;
    const int64_t stride = across ? 1 : LANES, count = (terms.end - terms.begin) / stride;
    total lanes[LANES];
    lanes[0] = fold_start();
    if (across || (is_plain && count > 0 && is_packed(v, v->outer_axes, 1))) {
        fold_lanes(line, v, terms.begin, count, stride, lanes);
        terms.begin += count * stride;
        for (int width = LANES / 2; width > 0 && !across; width /= 2)
            for (int lane = 0; lane < width; lane++)
                lanes[lane] = fold_join(lanes[lane], lanes[lane + width]);
    }
    lanes[0] = fold_join(lanes[0], fold_span(line, v, terms, 1));
    const int done = across ? LANES : 1;
    for (int lane = 0; lane < done; lane++)
        store_part(along(line, v, 0, lane), v, part, lanes[lane]);
    return done;
}

ENTRY {
    const launch_values *v = VALUES;
    const place origin = ORIGIN;
    for (span jobs = share_of(v->count * v->parts, GROUP_ID, GROUP_COUNT); jobs.begin < jobs.end;)
        jobs.begin += do_jobs(origin, v, jobs.begin, jobs.end);
}
#else
/// By rows a job has a group, and by columns one item, so that adjacent items read adjacent elements.
ENTRY {
    SHARED total pool[BLOCK];
    const launch_values *v = VALUES;
    const place origin = ORIGIN;
    const int64_t jobs = v->count * v->parts;
    const bool by_rows = v->flags & BY_ROWS;
    for (int64_t job = GROUP_ID; by_rows && job < jobs; job += GROUP_COUNT) {
        const place line = locate(origin, v, 0, v->outer_axes, job % v->count);
        span terms = share_of(v->length, job / v->count, v->parts);
        terms.begin += LOCAL_ID;
        const total all = combine_group(pool, fold_span(line, v, terms, BLOCK), 0);
        if (LOCAL_ID == 0)
            store_part(line, v, job / v->count, all);
    }
    for (int64_t job = ITEM_ID; !by_rows && job < jobs; job += ITEM_COUNT) {
        const place line = locate(origin, v, 0, v->outer_axes, job % v->count);
        store_part(line, v, job / v->count,
                   fold_span(line, v, share_of(v->length, job / v->count, v->parts), 1));
    }
}
#endif
