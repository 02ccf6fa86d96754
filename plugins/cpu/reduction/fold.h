// Makes the functions of a cpu_reducer from a function of two vectors. The totals are `number`s.
#ifndef CPU_REDUCTION_FOLD_H
#define CPU_REDUCTION_FOLD_H

#include "reduction/reduce.h"
#include "vec.h"

enum {
    /// Vectors that are combined in pairs before they join a running total.
    FOLD_TREE = 8,
    /// For cpu_reducer: no running total then takes more than 16 terms.
    FOLD_LONGEST_ROW = 2 * 16 * FOLD_TREE * LANES / ITEM_PARTS,
};

typedef struct fold_rule {
    vec (*combine)(vec a, vec b);
    /// Combines the lanes into one item.
    void (*collapse)(vec v, number *total);
    number identity;
} fold_rule;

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

/// Combines `count` elements into one vector.
OPREG_INLINE vec fold_row(const fold_rule *rule, const element *row, int64_t count) {
    const int64_t tree = FOLD_TREE * LANES, step = LANES * sizeof *row;
    vec identity = vec_broadcast(rule->identity), total = identity, other = identity;
    for (; count >= 2 * tree; count -= 2 * tree, row += 2 * tree) {
        total = rule->combine(total, fold_tree(rule, (const char *)row, step, FOLD_TREE, LANES));
        other = rule->combine(other, fold_tree(rule, (const char *)(row + tree), step, FOLD_TREE, LANES));
    }
    total = rule->combine(total, other);
    other = identity;
    for (; count >= 4 * LANES; count -= 4 * LANES, row += 4 * LANES)
        other = rule->combine(other, fold_tree(rule, (const char *)row, step, 4, LANES));
    for (; count >= LANES; count -= LANES, row += LANES)
        other = rule->combine(other, vec_read(row));
    if (count > 0)
        other = rule->combine(other, vec_read_part(row, count, identity));
    return rule->combine(total, other);
}

OPREG_INLINE void fold_along(const fold_rule *rule, number *totals, const char *data, int64_t row_step,
                             int64_t rows, int64_t length) {
    for (int64_t row = 0; row < rows; row++)
        rule->collapse(fold_row(rule, (const element *)(data + row * row_step), length * ITEM_PARTS),
                       totals + row * ITEM_PARTS);
}

/// Adds `rows` rows to the totals, which have room for whole vectors.
OPREG_INLINE void fold_rows(const fold_rule *rule, number *totals, const char *data, int64_t row_step,
                            int rows, int64_t count) {
    for (; count >= LANES; count -= LANES, totals += LANES, data += LANES * sizeof(element))
        vec_store(totals, rule->combine(vec_load(totals), fold_tree(rule, data, row_step, rows, LANES)));
    if (count > 0)
        vec_store(totals, rule->combine(vec_load(totals), fold_tree(rule, data, row_step, rows, count)));
}

OPREG_INLINE void fold_across(const fold_rule *rule, number *totals, const char *data, int64_t row_step,
                              int64_t rows, int64_t length) {
    int64_t count = length * ITEM_PARTS, row = 0;
    for (int64_t i = 0; i < count; i += LANES)
        vec_store(totals + i, vec_broadcast(rule->identity));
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
static void fold_finish(void *totals, int64_t count) {
    for (int64_t i = 0; i < count; i += LANES)
        vec_write((element *)totals + i,
                  vec_load_part((number *)totals + i, cpu_min(LANES, count - i), vec_broadcast(0)));
}
#else
#define fold_finish NULL
#endif

#endif
