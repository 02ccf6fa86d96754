// Multiplies the slices of a prepared matrix.
#include "slices.h"

/// A gathered slice of so few steps needs only one chain of additions.
enum { SHORT_STEPS = 8 };

/// For a complex matrix, `crossed` sums the products of real with imaginary parts.
typedef struct partial {
    vec straight, crossed;
} partial;

OPREG_INLINE void add_step(partial *sum, const number *values, vec x) {
    vec v = vec_load(values);
    sum->straight = vec_fma(v, x, sum->straight);
    if (PARTS == 2)
        sum->crossed = vec_fma(v, vec_swap_pairs(x), sum->crossed);
}

OPREG_INLINE vec read_x(const number *x, const int32_t *columns, int64_t step, bool diagonal) {
    if (diagonal)
        return vec_load(x + (int64_t)columns[step] * PARTS);
    vec v;
    OPREG_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = x[(int64_t)columns[step * SLICE_ROWS + lane / PARTS] * PARTS + lane % PARTS];
    return v;
}

OPREG_INLINE vec total_of(partial sum) {
    if (PARTS == 1)
        return sum.straight;
    vec_mask imaginary;
    OPREG_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        imaginary[lane] = -(lane % 2);
    return vec_select(imaginary, sum.crossed + vec_swap_pairs(sum.crossed),
                      sum.straight - vec_swap_pairs(sum.straight));
}

/// A NaN may come of padding that met an infinity or NaN in x. The plain kernel has no padding, so such rows
/// are left to it.
OPREG_INLINE bool has_nan(vec sum) {
    return vec_bits(vec_is_nan(sum)) != 0;
}

OPREG_INLINE void prefetch_values(const number *values) {
    prefetch(values, AHEAD_ENTRIES * PARTS * (int64_t)sizeof *values);
}

/// False if the rows are left to the plain kernel.
OPREG_INLINE bool sum_slice(const sliced *copy, const slice *part, const number *x, bool far, bool diagonal,
                            number *sums) {
    const number *values = copy->values + part->first_vector * LANES;
    const int32_t *columns = copy->columns + part->first_column;
    partial even = {{0}, {0}}, odd = even;
    int64_t step = 0;
    for (; step + 2 <= part->steps; step += 2) {
        for (int i = 0; far && i < 2; i++) {
            prefetch_values(values + (step + i) * LANES);
            if (!diagonal)
                prefetch(columns + (step + i) * SLICE_ROWS, AHEAD_ENTRIES * (int64_t)sizeof *columns);
        }
        add_step(&even, values + step * LANES, read_x(x, columns, step, diagonal));
        add_step(&odd, values + (step + 1) * LANES, read_x(x, columns, step + 1, diagonal));
    }
    if (step < part->steps)
        add_step(&even, values + step * LANES, read_x(x, columns, step, diagonal));
    vec sum = total_of((partial){even.straight + odd.straight, even.crossed + odd.crossed});
    vec_store(sums, sum);
    return !has_nan(sum);
}

/// As sum_slice.
OPREG_INLINE bool sum_band(const sliced *copy, const slice *part, const number *x, bool far, number *sums) {
    const number *values = copy->values + part->first_vector * LANES;
    const int32_t *columns = copy->columns + part->first_column;
    partial each[BAND_SLICES];
    OPREG_UNROLL
    for (int i = 0; i < BAND_SLICES; i++)
        each[i] = (partial){{0}, {0}};
    for (int64_t step = 0; step < part->steps; step++, values += BAND_SLICES * LANES) {
        OPREG_UNROLL
        for (int i = 0; i < BAND_SLICES; i++) {
            if (far)
                prefetch_values(values + i * LANES);
            add_step(&each[i], values + i * LANES, read_x(x + i * LANES, columns, step, true));
        }
    }
    vec all = {0};
    OPREG_UNROLL
    for (int i = 0; i < BAND_SLICES; i++) {
        vec sum = total_of(each[i]);
        vec_store(sums + i * LANES, sum);
        all += sum;
    }
    return !has_nan(all);
}

static inline bool is_short(const slice *part) {
    return part->kind == SLICE_GATHERED && part->steps <= SHORT_STEPS;
}

/// Sums the short slices from `part` on, up to `most`, without the cost of starting each. Returns how many
/// there were, and whether they are summed.
OPREG_INLINE int64_t sum_short_slices(const sliced *copy, const slice *part, int64_t most, const number *x,
                                      number *sums, bool *summed) {
    const number *values = copy->values + part->first_vector * LANES;
    const int32_t *columns = copy->columns + part->first_column;
    vec all = {0};
    int64_t count = 0;
    for (; count < most && is_short(&part[count]); count++, sums += LANES) {
        partial each = {{0}, {0}};
        for (int32_t left = part[count].steps; left > 0; left--, values += LANES, columns += SLICE_ROWS)
            add_step(&each, values, read_x(x, columns, 0, false));
        vec sum = total_of(each);
        vec_store(sums, sum);
        all += sum;
    }
    *summed = !has_nan(all);
    return count;
}

/// `far`, which asks for prefetching, is a constant in each use.
OPREG_INLINE void sum_rows(const sliced *copy, const csr *a, const number *x, bool far, int64_t first,
                           int64_t count, number *sums) {
    const sliced own = *copy;
    const slice *part = own.slices + first / SLICE_ROWS;
    int64_t done = 0; // Rows from here on wait for the plain kernel.
    for (int64_t i = 0, slices; i + SLICE_ROWS <= count; i += slices * SLICE_ROWS, part += slices) {
        bool summed = false;
        slices = 1;
        if (!far && is_short(part)) {
            slices = sum_short_slices(&own, part, (count - i) / SLICE_ROWS, x, sums + i * PARTS, &summed);
        } else if (part->kind == SLICE_BAND) {
            slices = BAND_SLICES;
            summed = sum_band(&own, part, x, far, sums + i * PARTS);
        } else if (part->kind == SLICE_DIAGONAL) {
            summed = sum_slice(&own, part, x, far, true, sums + i * PARTS);
        } else if (part->kind == SLICE_GATHERED) {
            summed = sum_slice(&own, part, x, far, false, sums + i * PARTS);
        }
        if (!summed)
            continue;
        if (done < i)
            CPU_NAME(cpu_csr_rows)(a, x, first + done, i - done, sums + done * PARTS);
        done = i + slices * SLICE_ROWS;
    }
    if (done < count)
        CPU_NAME(cpu_csr_rows)(a, x, first + done, count - done, sums + done * PARTS);
}

void CPU_NAME(cpu_slices_rows)(const sliced *copy, const csr *a, const number *x, int64_t first,
                               int64_t count, number *sums) {
    if (csr_is_cached(a))
        sum_rows(copy, a, x, false, first, count, sums);
    else
        sum_rows(copy, a, x, true, first, count, sums);
}

CPU_NO_KERNELS
