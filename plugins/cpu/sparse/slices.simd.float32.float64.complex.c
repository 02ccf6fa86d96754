// Multiplies the slices of a prepared matrix.
#include "slices.h"

#ifdef CPU_FOR_DOUBLE
#define NUMBER_BYTES 8
#else
#define NUMBER_BYTES 4
#endif

/// Where a walk through a window's steps is. `narrow`, and `far`, which asks for prefetching, are constants.
typedef struct cursor {
    const number *values, *x;
    const char *columns;
    bool narrow, far;
} cursor;

OPREG_INLINE int64_t column_bytes(const cursor *at) {
    return at->narrow ? sizeof(uint16_t) : sizeof(int32_t);
}

OPREG_INLINE int64_t column_at(const cursor *at, int place) {
    const void *columns = at->columns;
    return at->narrow ? ((const uint16_t *)columns)[place] : ((const int32_t *)columns)[place];
}

/// The same, but a load brings two columns: loads are what a gathered step is short of.
OPREG_INLINE int64_t paired_column_at(const cursor *at, int place) {
    const bool is_high = place % 2 == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    if (at->narrow) {
        uint32_t pair;
        memcpy(&pair, at->columns + place / 2 * sizeof pair, sizeof pair);
        return is_high ? pair >> 16 : (uint16_t)pair;
    }
    uint64_t pair;
    memcpy(&pair, at->columns + place / 2 * sizeof pair, sizeof pair);
    return (int64_t)(is_high ? pair >> 32 : (uint32_t)pair);
}

/// An initialiser compiles to a tree of loads and shuffles, where setting lane after lane would make a chain.
OPREG_INLINE vec gather(const cursor *at) {
    number v[16] = {0};
    OPREG_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = at->x[paired_column_at(at, lane / PARTS) * PARTS + lane % PARTS];
#if OPREG_VECTOR_BYTES == 16 * NUMBER_BYTES
    return (vec){v[0], v[1], v[2],  v[3],  v[4],  v[5],  v[6],  v[7],
                 v[8], v[9], v[10], v[11], v[12], v[13], v[14], v[15]};
#elif OPREG_VECTOR_BYTES == 8 * NUMBER_BYTES
    return (vec){v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]};
#elif OPREG_VECTOR_BYTES == 4 * NUMBER_BYTES
    return (vec){v[0], v[1], v[2], v[3]};
#else
    return (vec){v[0], v[1]};
#endif
}

OPREG_INLINE vec next_values(cursor *at) {
    if (at->far)
        prefetch(at->values, AHEAD_ENTRIES * ITEM_BYTES);
    at->values += LANES;
    return vec_load(at->values - LANES);
}

/// Columns that are far apart miss the second-level cache, which can wait for more lines at once than the
/// first. Near a window's end this fetches rubbish.
OPREG_INLINE void prefetch_x(const cursor *at) {
    OPREG_UNROLL
    for (int lane = 0; lane < SLICE_ROWS; lane++)
        prefetch_far(at->x, paired_column_at(at, AHEAD_COLUMNS + lane) * ITEM_BYTES);
}

/// A step takes longer than an addition, so one chain of them is enough.
OPREG_INLINE vec sum_gathered(cursor *at, int steps) {
    partial sum = {{0}, {0}};
    for (; steps > 0; steps--, at->columns += SLICE_ROWS * column_bytes(at)) {
        if (at->far)
            prefetch(at->columns, AHEAD_ENTRIES * column_bytes(at));
        if (!at->narrow)
            prefetch_x(at);
        add_product(&sum, next_values(at), gather(at));
    }
    return total_of(sum);
}

/// `vectors` is a constant in each use.
OPREG_INLINE void sum_diagonals(cursor *at, int steps, int vectors, number *sums) {
    partial each[TALL_VECTORS] = {{{0}, {0}}};
    for (; steps > 0; steps--, at->columns += column_bytes(at)) {
        OPREG_UNROLL
        for (int i = 0; i < vectors; i++)
            add_product(&each[i], next_values(at), vec_load(at->x + column_at(at, 0) * PARTS + i * LANES));
    }
    OPREG_UNROLL
    for (int i = 0; i < vectors; i++)
        vec_store(sums + i * LANES, total_of(each[i]));
}

/// The first lane comes last, over those that are unused.
OPREG_INLINE void scatter(vec sum, const uint16_t *rows, number *sums) {
    OPREG_UNROLL
    for (int lane = LANES - 1; lane >= 0; lane--)
        sums[rows[lane / PARTS] * PARTS + lane % PARTS] = sum[lane];
}

OPREG_INLINE void sum_lanes(vec sum, number *to) {
    const vec zero = {0};
    to[0] = vec_sum(PARTS == 1 ? sum : by_part(sum, zero));
    if (PARTS == 2)
        to[1] = vec_sum(by_part(zero, sum));
}

OPREG_INLINE void sum_window(const sliced *copy, const csr *a, const number *x, const window *part,
                             bool narrow, bool far, number *sums) {
    cursor at = {copy->values + part->vectors * LANES, x + (int64_t)part->base * PARTS,
                 copy->columns + part->column_bytes, narrow, far};
    __asm__("" : "+r"(at.x)); // GCC would add the base to each column.
    for (const slice *one = copy->slices + part->slices, *end = copy->slices + part[1].slices; one < end;
         one++) {
        number *first = sums + one->rows[0] * PARTS;
        if (one->kind == SLICE_SORTED)
            scatter(sum_gathered(&at, one->steps), one->rows, sums);
        else if (one->kind == SLICE_GATHERED)
            vec_store(first, sum_gathered(&at, one->steps));
        else if (one->kind == SLICE_DIAGONAL)
            sum_diagonals(&at, one->steps, 1, first);
        else if (one->kind == SLICE_TALL)
            sum_diagonals(&at, one->steps, TALL_VECTORS, first);
        else if (one->kind == SLICE_ACROSS)
            sum_lanes(sum_gathered(&at, one->steps), first);
        else
            CPU_NAME(cpu_csr_rows)(a, x, part->rows + one->rows[0], 1, first);
    }
}

void CPU_NAME(cpu_slices_rows)(const sliced *copy, const csr *a, const number *x, const window *part,
                               number *sums) {
    const bool far = !csr_is_cached(a);
    if (part->narrow && far)
        sum_window(copy, a, x, part, true, true, sums);
    else if (part->narrow)
        sum_window(copy, a, x, part, true, false, sums);
    else
        sum_window(copy, a, x, part, false, true, sums);
}

CPU_NO_KERNELS
