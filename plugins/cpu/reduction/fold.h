// Makes the functions of a cpu_reducer from a function of two vectors. The totals are `number`s.
#ifndef CPU_REDUCTION_FOLD_H
#define CPU_REDUCTION_FOLD_H

#include "reduction/reduce.h"
#include "reduction/rules.h"

enum {
    /// Vectors that are combined in pairs before they join a running total.
    FOLD_TREE = 8,
    /// Trees that are added in sequence, before their total joins that of the row.
    FOLD_RUN = 8,
    /// For cpu_reducer: no running total then takes more than 16 terms.
    FOLD_LONGEST_ROW = 16 * FOLD_RUN * FOLD_TREE * LANES / ITEM_PARTS,
    /// Shorter rows are folded LANES at a time, since collapsing each would take longer than reading it.
    FOLD_SHORT_ROW = FOLD_TREE * LANES,
    /// A block of this size is read down its columns, with the totals in registers.
    FOLD_SMALL_BYTES = 16 << 10,
    /// Rows that are read side by side, in a block of this size: one stream does not keep memory busy.
    FOLD_STREAMS = 4,
    /// That holds for narrow vectors. With AVX-512 on a Zen 4, four streams take twice as long as one.
    FOLD_HAS_STREAMS = OPREG_VECTOR_BYTES < 64,
    FOLD_LARGE_BYTES = 512 << 10,
};

/// Combines `count` vectors, a power of two, that are `step` bytes apart and have `lanes` lanes.
OPREG_INLINE vec fold_tree(const fold_rule *rule, const char *data, int64_t step, int count, int64_t lanes) {
    vec terms[2 * FOLD_TREE - 1];
    OPREG_UNROLL
    for (int i = 0; i < count; i++) {
        const element *from = (const element *)(data + i * step);
        terms[i] = lanes == LANES ? vec_read(from) : vec_read_part(from, lanes, vec_broadcast(0));
    }
    OPREG_UNROLL
    for (int i = 0; i < count - 1; i++) // Each result goes to the back of the queue.
        terms[count + i] = rule->combine(terms[2 * i], terms[2 * i + 1]);
    return terms[2 * count - 2];
}

/// Combines up to FOLD_RUN whole trees. `far` is that of cpu_terms.
OPREG_INLINE vec fold_run(const fold_rule *rule, const element *row, int64_t count, bool far) {
    const element *end = row + count;
    vec run = vec_broadcast(rule->identity);
#if defined(__AVX512DQ__) && OPREG_VECTOR_BYTES == 64 && !defined(CPU_FOR_HALF)
    // A Zen 4 reads memory a seventh faster in half vectors, and at most 256 bytes in each turn of a loop.
    if (far) {
        vec waiting = run;
#pragma GCC unroll 1
        for (; row < end; row += 4 * LANES) {
            vec terms[4];
            OPREG_UNROLL
            for (int i = 0; i < 4; i++) {
                const float *from = (const float *)(row + i * LANES);
                terms[i] = (vec)_mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(from)),
                                                   _mm256_loadu_ps(from + 8), 1);
                __asm__ volatile("" : "+v"(terms[i]) : : "memory"); // Keeps the loads in order.
            }
            const vec next = rule->combine(
                waiting, rule->combine(rule->combine(terms[0], terms[1]), rule->combine(terms[2], terms[3])));
            waiting = run;
            run = next;
        }
        return rule->combine(run, waiting);
    }
#endif
    (void)far;
#pragma GCC unroll 1 // Compilers would put the loads of several trees out of order, which is slower.
    for (; row < end; row += FOLD_TREE * LANES)
        run = rule->combine(run, fold_tree(rule, (const char *)row, LANES * sizeof *row, FOLD_TREE, LANES));
    return run;
}

/// Combines `count` elements into one vector.
OPREG_INLINE vec fold_row(const fold_rule *rule, const element *row, int64_t count, bool far) {
    const int64_t tree = FOLD_TREE * LANES, step = LANES * sizeof *row;
    vec identity = vec_broadcast(rule->identity), total = identity, other = identity;
    while (count >= tree) {
        const int64_t length = cpu_min(count / tree, FOLD_RUN) * tree;
        total = rule->combine(total, fold_run(rule, row, length, far));
        count -= length, row += length;
    }
    for (; count >= 4 * LANES; count -= 4 * LANES, row += 4 * LANES)
        other = rule->combine(other, fold_tree(rule, (const char *)row, step, 4, LANES));
    for (; count >= LANES; count -= LANES, row += LANES)
        other = rule->combine(other, vec_read(row));
    if (count > 0)
        other = rule->combine(other, vec_read_part(row, count, identity));
    return rule->combine(total, other);
}

/// The totals of LANES rows of real elements, one in each lane.
OPREG_INLINE vec fold_square(const fold_rule *rule, const char *data, int64_t row_step, int64_t length) {
    const int64_t rest = length % LANES, whole = length - rest;
    vec totals[LANES];
    OPREG_UNROLL
    for (int row = 0; row < LANES; row++)
        totals[row] = vec_read_part((const element *)(data + row * row_step) + whole, rest,
                                    vec_broadcast(rule->identity));
    for (int64_t i = 0; i < whole; i += LANES) {
        OPREG_UNROLL
        for (int row = 0; row < LANES; row++)
            totals[row] = rule->combine(totals[row], vec_read((const element *)(data + row * row_step) + i));
    }
    return collapse_square(rule, totals);
}

/// The totals of FOLD_STREAMS rows, each summed in the order of fold_row.
OPREG_INLINE void fold_streams(const fold_rule *rule, number *totals, const char *data, int64_t row_step,
                               int64_t count) {
    const int64_t tree = FOLD_TREE * LANES, step = LANES * sizeof(element);
    vec identity = vec_broadcast(rule->identity), sums[FOLD_STREAMS], runs[FOLD_STREAMS];
    for (int row = 0; row < FOLD_STREAMS; row++)
        sums[row] = identity;
    while (count >= tree) {
        for (int row = 0; row < FOLD_STREAMS; row++)
            runs[row] = identity;
#pragma GCC unroll 1
        for (int i = 0; i < FOLD_RUN && count >= tree; i++, count -= tree, data += FOLD_TREE * step) {
            OPREG_UNROLL
            for (int row = 0; row < FOLD_STREAMS; row++)
                runs[row] =
                    rule->combine(runs[row], fold_tree(rule, data + row * row_step, step, FOLD_TREE, LANES));
        }
        for (int row = 0; row < FOLD_STREAMS; row++)
            sums[row] = rule->combine(sums[row], runs[row]);
    }
    for (int row = 0; row < FOLD_STREAMS; row++)
        rule->collapse(
            rule->combine(sums[row], fold_row(rule, (const element *)(data + row * row_step), count, false)),
            totals + row * ITEM_PARTS);
}

OPREG_INLINE void fold_along(const fold_rule *rule, number *totals, const cpu_terms *block) {
    const char *data = block->data;
    const int64_t row_step = block->row_step, rows = block->rows, length = block->length;
    if (ITEM_PARTS == 1 && rows >= LANES && length < FOLD_SHORT_ROW) {
        for (int64_t row = 0; row < rows; row += LANES) {
            int64_t top = cpu_min(row, rows - LANES); // The last square overlaps the one before.
            vec_store(totals + top, fold_square(rule, data + top * row_step, row_step, length));
        }
        return;
    }
    int64_t row = 0;
    if (FOLD_HAS_STREAMS && length >= FOLD_SHORT_ROW && rows * length * ITEM_BYTES >= FOLD_LARGE_BYTES)
        for (; row + FOLD_STREAMS <= rows; row += FOLD_STREAMS)
            fold_streams(rule, totals + row * ITEM_PARTS, data + row * row_step, row_step,
                         length * ITEM_PARTS);
    for (; row < rows; row++)
        rule->collapse(
            fold_row(rule, (const element *)(data + row * row_step), length * ITEM_PARTS, block->far),
            totals + row * ITEM_PARTS);
}

/// Adds `rows` rows to the totals.
OPREG_INLINE void fold_rows(const fold_rule *rule, number *totals, const char *data, int64_t row_step,
                            int rows, int64_t count) {
    for (; count >= LANES; count -= LANES, totals += LANES, data += LANES * sizeof(element))
        vec_store(totals, rule->combine(vec_load(totals), fold_tree(rule, data, row_step, rows, LANES)));
    if (count > 0)
        vec_store_part(totals, count,
                       rule->combine(vec_load_part(totals, count, vec_broadcast(0)),
                                     fold_tree(rule, data, row_step, rows, count)));
}

/// The totals of `lanes` columns.
OPREG_INLINE vec fold_columns(const fold_rule *rule, const char *data, int64_t row_step, int64_t rows,
                              int64_t lanes) {
    vec total = vec_broadcast(rule->identity);
    for (; rows >= FOLD_TREE; rows -= FOLD_TREE, data += FOLD_TREE * row_step)
        total = rule->combine(total, fold_tree(rule, data, row_step, FOLD_TREE, lanes));
    for (; rows > 0; rows--, data += row_step)
        total = rule->combine(total, fold_tree(rule, data, row_step, 1, lanes));
    return total;
}

OPREG_INLINE void fold_across(const fold_rule *rule, number *totals, const cpu_terms *block) {
    const char *data = block->data;
    const int64_t row_step = block->row_step, rows = block->rows, length = block->length;
    int64_t count = length * ITEM_PARTS, row = 0;
    if (rows * length * ITEM_BYTES <= FOLD_SMALL_BYTES) {
        for (; count >= LANES; count -= LANES, totals += LANES, data += LANES * sizeof(element))
            vec_store(totals, fold_columns(rule, data, row_step, rows, LANES));
        if (count > 0)
            vec_store_part(totals, count, fold_columns(rule, data, row_step, rows, count));
        return;
    }
    for (int64_t i = 0; i < count; i++)
        totals[i] = rule->identity;
    for (; row + FOLD_TREE <= rows; row += FOLD_TREE)
        fold_rows(rule, totals, data + row * row_step, row_step, FOLD_TREE, count);
    for (; row + 2 <= rows; row += 2)
        fold_rows(rule, totals, data + row * row_step, row_step, 2, count);
    if (row < rows)
        fold_rows(rule, totals, data + row * row_step, row_step, 1, count);
}

OPREG_INLINE void fold_merge(const fold_rule *rule, number *totals, const number *others, int64_t count) {
    vec fill = vec_broadcast(0);
    for (count *= ITEM_PARTS; count >= LANES; count -= LANES, totals += LANES, others += LANES)
        vec_store(totals, rule->combine(vec_load(totals), vec_load(others)));
    if (count > 0)
        vec_store(totals,
                  rule->combine(vec_load_part(totals, count, fill), vec_load_part(others, count, fill)));
}

#ifdef CPU_FOR_HALF
static void fold_finish(const cpu_reducer *self, void *totals, int64_t count) {
    (void)self;
    for (int64_t i = 0; i < count; i += LANES)
        vec_write((element *)totals + i,
                  vec_load_part((number *)totals + i, cpu_min(LANES, count - i), vec_broadcast(0)));
}
#else
#define fold_finish NULL
#endif

#endif
