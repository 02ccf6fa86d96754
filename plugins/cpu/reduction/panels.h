// Makes a reducer of a statistic that reads its terms several times, such as a variance.
//
// A panel is a few vectors that stay in the cache: a piece of one row, or of LANES columns. The statistic
// measures it, and gives a state of a few vectors, in which each lane stands for one line.
#ifndef CPU_REDUCTION_PANELS_H
#define CPU_REDUCTION_PANELS_H

#include "reduction/lanes.h"
#include "reduction/reduce.h"
#include "reduction/rules.h"

#include <float.h>

enum {
    /// Vectors that are combined in pairs, and how many of those trees are added in sequence.
    PANEL_TREE = 4,
    PANEL_RUN = 8,
    PANEL_LONGEST_ROW = PANEL_RUN * PANEL_RUN * PANEL_TREE * LANES,
    PANEL_MOST_FIELDS = 5,
};

#ifdef CPU_FOR_DOUBLE
#define NUMBER_LEAST DBL_MIN
#define NUMBER_LARGEST DBL_MAX
enum { NUMBER_DIGITS = DBL_MANT_DIG, NUMBER_BIAS = DBL_MAX_EXP - 1 };
#else
#define NUMBER_LEAST FLT_MIN
#define NUMBER_LARGEST FLT_MAX
enum { NUMBER_DIGITS = FLT_MANT_DIG, NUMBER_BIAS = FLT_MAX_EXP - 1 };
#endif

typedef struct panel {
    vec head;          ///< The first term of each line.
    vec tail;          ///< After the whole vectors of a row.
    vec_mask has_tail; ///< Its lanes that hold terms.
    const char *data;
    int64_t step, vectors;
    int64_t terms, first; ///< The length of a line here, and where it begins.
    bool along;
} panel;

/// What is folded for the terms `x`, which are at `index` in their lines.
typedef vec panel_term(vec x, vec index, const vec *with);

typedef struct statistic {
    int fields;
    void (*measure)(const cpu_reducer *self, const panel *lines, vec *state);
    void (*merge)(const cpu_reducer *self, vec *state, const vec *other);
    /// Stores the results of the first `count` lanes. It has room for all.
    void (*finish)(const cpu_reducer *self, const vec *state, int count, void *results);
    int64_t result_size;
} statistic;

typedef struct panel_reducer {
    cpu_reducer base;
    const statistic *of;
} panel_reducer;

OPREG_INLINE vec lane_numbers(void) {
    return __builtin_convertvector(lane_indices(), vec);
}

/// The power of two at or below the size of `x`: 0 for a subnormal, and infinity for what is not finite.
OPREG_INLINE vec power_below(vec x) {
    return (vec)((vec_word)x & (vec_word)vec_broadcast(INFINITY));
}

/// The inverse of a power of two, where both are normal.
OPREG_INLINE vec inverse_of_unit(vec unit) {
    return (vec)(2 * (vec_word)vec_broadcast(1) - (vec_word)unit);
}

/// Folds the terms of each line. The result of a row is in every lane.
OPREG_INLINE vec panel_fold(const panel *lines, const fold_rule *rule, panel_term *term, const vec *with) {
    const vec identity = vec_broadcast(rule->identity),
              stride = vec_broadcast(lines->along ? (number)(int)LANES : 1);
    const char *data = lines->data;
    const int64_t step = lines->step;
    int64_t left = lines->vectors;
    vec total = identity, rest = identity, index = lines->along ? lane_numbers() : vec_broadcast(0);
    while (left >= PANEL_TREE) {
        vec run = identity;
#pragma GCC unroll 1
        for (int i = 0; i < PANEL_RUN && left >= PANEL_TREE; i++, left -= PANEL_TREE) {
            vec leaves[PANEL_TREE];
            OPREG_UNROLL
            for (int leaf = 0; leaf < PANEL_TREE; leaf++, data += step)
                leaves[leaf] = term(vec_load((const number *)data), index + stride * (number)leaf, with);
            run = rule->combine(
                run, rule->combine(rule->combine(leaves[0], leaves[1]), rule->combine(leaves[2], leaves[3])));
            index += stride * (number)PANEL_TREE;
        }
        total = rule->combine(total, run);
    }
#pragma GCC unroll 1
    for (; left > 0; left--, data += step, index += stride)
        rest = rule->combine(rest, term(vec_load((const number *)data), index, with));
    total = rule->combine(total, rest);
    if (!lines->along)
        return total;
    if (lines->terms % LANES)
        total = rule->combine(total, vec_select(lines->has_tail, term(lines->tail, index, with), identity));
    number all;
    rule->collapse(total, &all);
    return vec_broadcast(all);
}

/// The totals are the states of one group of LANES lines after another.
static void panels_along(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    const statistic *of = ((const panel_reducer *)self)->of;
    const int64_t vectors = block->length / LANES, rest = block->length % LANES;
    panel row = {.has_tail = (vec_mask)(lane_numbers() < (number)rest),
                 .step = sizeof(vec),
                 .vectors = vectors,
                 .terms = block->length,
                 .first = block->first,
                 .along = true};
    for (int64_t i = 0; i < block->rows; i++) {
        row.data = block->data + i * block->row_step;
        row.head = vec_broadcast(block->length > 0 ? *(const number *)row.data : 0);
        row.tail = vec_load_part((const number *)row.data + vectors * LANES, rest, row.head);
        vec state[PANEL_MOST_FIELDS], *group = (vec *)totals + i / LANES * of->fields;
        of->measure(self, &row, i % LANES == 0 ? group : state);
        for (int field = 0; field < of->fields && i % LANES != 0; field++)
            memcpy((number *)&group[field] + i % LANES, &state[field], sizeof(number));
    }
}

static void panels_across(const cpu_reducer *self, void *totals, const cpu_terms *block) {
    const statistic *of = ((const panel_reducer *)self)->of;
    panel columns = {
        .step = block->row_step, .vectors = block->rows, .terms = block->rows, .first = block->first};
    vec *state = totals, padded[CPU_ACROSS_ROWS];
    for (int64_t i = 0; i < block->length; i += LANES, state += of->fields) {
        columns.data = block->data + i * (int64_t)sizeof(number);
        if (block->length - i < LANES) {
            for (int64_t row = 0; row < block->rows; row++)
                padded[row] = vec_load_part((const number *)(columns.data + row * block->row_step),
                                            block->length - i, vec_broadcast(1));
            columns.data = (const char *)padded;
            columns.step = sizeof(vec);
        }
        columns.head = vec_load((const number *)columns.data);
        of->measure(self, &columns, state);
    }
}

static void panels_merge(const cpu_reducer *self, void *totals, const void *others, int64_t count) {
    const statistic *of = ((const panel_reducer *)self)->of;
    for (int64_t group = 0; group * LANES < count; group++)
        of->merge(self, (vec *)totals + group * of->fields, (const vec *)others + group * of->fields);
}

static void panels_finish(const cpu_reducer *self, void *totals, int64_t count) {
    const statistic *of = ((const panel_reducer *)self)->of;
    for (int64_t i = 0; i < count; i += LANES) {
        vec state[PANEL_MOST_FIELDS]; // The results overwrite it.
        memcpy(state, (const vec *)totals + i / LANES * of->fields, (size_t)of->fields * sizeof *state);
        of->finish(self, state, (int)cpu_min(LANES, count - i), (char *)totals + i * of->result_size);
    }
}

/// `settings` has the flag, the parameter, and whether the statistic is ordered.
static opreg_status reduce_in_panels(opreg_context *ctx, const statistic *of, cpu_reducer settings,
                                     const opreg_tensor *x, uint32_t axes, bool keepdims, opreg_tensor *out) {
    const panel_reducer reducer = {{panels_along, panels_across, panels_merge, panels_finish,
                                    of->fields * (int64_t)sizeof(number), PANEL_LONGEST_ROW, settings.ordered,
                                    true, settings.flag, settings.parameter},
                                   of};
    return cpu_reduce(ctx, &reducer.base, x, axes, keepdims, out);
}

#endif
