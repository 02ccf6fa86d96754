// Multiplies the slices of a prepared matrix.
#include "slices.h"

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

OPREG_INLINE vec sum_slice(const sliced *copy, const slice *part, const number *x, bool far, bool diagonal) {
    const number *values = copy->values + part->first_step * LANES;
    const int32_t *columns = copy->columns + part->first_column;
    partial even = {{0}, {0}}, odd = even;
    int64_t step = 0;
    for (; step + 2 <= part->steps; step += 2) {
        for (int i = 0; far && i < 2; i++) {
            prefetch(values + (step + i) * LANES, AHEAD_ENTRIES * PARTS * (int64_t)sizeof *values);
            if (!diagonal)
                prefetch(columns + (step + i) * SLICE_ROWS, AHEAD_ENTRIES * (int64_t)sizeof *columns);
        }
        add_step(&even, values + step * LANES, read_x(x, columns, step, diagonal));
        add_step(&odd, values + (step + 1) * LANES, read_x(x, columns, step + 1, diagonal));
    }
    if (step < part->steps)
        add_step(&even, values + step * LANES, read_x(x, columns, step, diagonal));
    vec straight = even.straight + odd.straight;
    if (PARTS == 1)
        return straight;
    vec crossed = even.crossed + odd.crossed;
    vec_mask imaginary;
    OPREG_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        imaginary[lane] = -(lane % 2);
    return vec_select(imaginary, crossed + vec_swap_pairs(crossed), straight - vec_swap_pairs(straight));
}

void CPU_NAME(cpu_slices_rows)(const sliced *copy, const csr *a, const number *x, int64_t first,
                               int64_t count, number *sums) {
    const sliced own = *copy;
    const slice *part = own.slices + first / SLICE_ROWS;
    bool far = !csr_is_cached(a);
    int64_t done = 0; // Rows from here on wait for the plain kernel.
    for (int64_t i = 0; i + SLICE_ROWS <= count; i += SLICE_ROWS, part++) {
        if (part->kind == SLICE_PLAIN)
            continue;
        vec sum = part->kind == SLICE_DIAGONAL ? sum_slice(&own, part, x, far, true)
                                               : sum_slice(&own, part, x, far, false);
        // A NaN may come of padding that met an infinity or NaN in x. The plain kernel has no padding.
        if (vec_bits(vec_is_nan(sum)) != 0)
            continue;
        vec_store(sums + i * PARTS, sum);
        if (done < i)
            CPU_NAME(cpu_csr_rows)(a, x, first + done, i - done, sums + done * PARTS);
        done = i + SLICE_ROWS;
    }
    if (done < count)
        CPU_NAME(cpu_csr_rows)(a, x, first + done, count - done, sums + done * PARTS);
}

CPU_NO_KERNELS
