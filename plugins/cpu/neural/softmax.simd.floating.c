// softmax, in three passes over a block of lines: the largest, the exponentials and their sum, the quotients.
//
// NaN, +inf or a line of -inf makes some x - largest NaN, and so the sum and the whole line.
// @replaces softmax: floating
#include "elementwise/exp.h"
#include "neural/lines.h"

#include <math.h>

/// Terms that are added in sequence. Their sums are added with compensation, so no error grows with a line.
enum { RUN = 16 };

/// Where the exponentials wait for their sum: in the output, if that can hold them.
OPREG_INLINE number *terms_of(const cpu_lines *block, int64_t row) {
#ifdef CPU_FOR_HALF
    return (number *)block->scratch + row * block->length;
#else
    return (number *)(block->out + row * block->out_step);
#endif
}

OPREG_INLINE const element *x_of(const cpu_lines *block, int64_t row) {
    return (const element *)(block->x + row * block->x_step);
}

/// Kahan's summation. Afterwards `*carry` is what `*total` lacks; the next terms are added to it.
OPREG_INLINE void flush(vec *total, vec *carry) {
    vec sum = *total + *carry;
    *carry -= sum - *total;
    *total = sum;
}

// Each of these three works on `lanes` elements from `x`: the constant LANES, or fewer.

OPREG_INLINE vec read_lanes(const element *x, int64_t lanes) {
    return lanes == LANES ? vec_read(x) : vec_read_part(x, lanes, vec_broadcast(-INFINITY));
}

OPREG_INLINE vec keep_terms(number *terms, const element *x, vec largest, int64_t lanes) {
    if (lanes == LANES) {
        vec term = vec_exp_bounded(vec_read(x) - largest);
        vec_store(terms, term);
        return term;
    }
    // The lanes beyond the end get exp(0), since underflow is slow on some processors, and are then cleared.
    vec_mask inside;
    for (int lane = 0; lane < LANES; lane++)
        inside[lane] = lane;
    inside = inside < (int32_t)lanes;
    vec zero = vec_broadcast(0),
        term = vec_exp_bounded(vec_select(inside, vec_read_part(x, lanes, zero) - largest, zero));
    vec_store_part(terms, lanes, term);
    return vec_select(inside, term, zero);
}

OPREG_INLINE void write_lanes(element *out, const number *terms, vec factor, int64_t lanes) {
    if (lanes == LANES)
        vec_write(out, vec_load(terms) * factor);
    else
        vec_write_part(out, lanes, vec_load_part(terms, lanes, vec_broadcast(0)) * factor);
}

OPREG_INLINE number largest_of_row(const element *x, int64_t length) {
    vec largest = vec_broadcast(-INFINITY);
    for (; length >= 4 * LANES; length -= 4 * LANES, x += 4 * LANES)
        largest = vec_max(largest, vec_max(vec_max(vec_read(x), vec_read(x + LANES)),
                                           vec_max(vec_read(x + 2 * LANES), vec_read(x + 3 * LANES))));
    for (; length >= LANES; length -= LANES, x += LANES)
        largest = vec_max(largest, vec_read(x));
    return vec_largest(length > 0 ? vec_max(largest, read_lanes(x, length)) : largest);
}

OPREG_INLINE number sum_of_row(number *terms, const element *x, int64_t length, vec largest) {
    vec total = vec_broadcast(0), carry = total;
    int64_t i = 0;
    while (i + LANES <= length) {
        for (int64_t last = cpu_min(i + RUN * LANES, length) - LANES; i <= last; i += LANES)
            carry += keep_terms(terms + i, x + i, largest, LANES);
        flush(&total, &carry);
    }
    if (i < length)
        carry += keep_terms(terms + i, x + i, largest, length - i);
    return vec_sum(total + carry);
}

/// Each pass covers all the rows, so that one row's arithmetic hides the wait for another's.
static void softmax_along(const cpu_lines *lines) {
    const cpu_lines block = *lines;
    const int64_t rows = block.rows, length = block.length, whole = length / LANES * LANES;
    number found[CPU_LINES_ALONG];
    for (int64_t row = 0; row < rows; row++)
        found[row] = largest_of_row(x_of(&block, row), length);
    for (int64_t row = 0; row < rows; row++)
        found[row] =
            1 / sum_of_row(terms_of(&block, row), x_of(&block, row), length, vec_broadcast(found[row]));
    for (int64_t row = 0; row < rows; row++) {
        element *out = (element *)(block.out + row * block.out_step);
        const number *terms = terms_of(&block, row);
        vec factor = vec_broadcast(found[row]);
        for (int64_t i = 0; i < whole; i += LANES)
            write_lanes(out + i, terms + i, factor, LANES);
        if (whole < length)
            write_lanes(out + whole, terms + whole, factor, length - whole);
    }
}

static void softmax_across(const cpu_lines *lines) {
    const cpu_lines block = *lines;
    const int64_t whole = block.length / LANES, rest = block.length % LANES, count = whole + (rest > 0);
    vec largest[CPU_LINES_ACROSS / LANES], totals[CPU_LINES_ACROSS / LANES],
        carries[CPU_LINES_ACROSS / LANES];
    for (int64_t i = 0; i < count; i++) {
        largest[i] = vec_broadcast(-INFINITY);
        totals[i] = carries[i] = vec_broadcast(0);
    }
    for (int64_t row = 0; row < block.rows; row++) {
        const element *x = x_of(&block, row);
        for (int64_t i = 0; i < whole; i++)
            largest[i] = vec_max(largest[i], vec_read(x + i * LANES));
        if (rest > 0)
            largest[whole] = vec_max(largest[whole], read_lanes(x + whole * LANES, rest));
    }
    for (int64_t row = 0; row < block.rows; row++) {
        const element *x = x_of(&block, row);
        number *terms = terms_of(&block, row);
        for (int64_t i = 0; i < whole; i++)
            carries[i] += keep_terms(terms + i * LANES, x + i * LANES, largest[i], LANES);
        if (rest > 0)
            carries[whole] += keep_terms(terms + whole * LANES, x + whole * LANES, largest[whole], rest);
        if (row % RUN == RUN - 1)
            for (int64_t i = 0; i < count; i++)
                flush(&totals[i], &carries[i]);
    }
    for (int64_t i = 0; i < count; i++)
        totals[i] = 1 / (totals[i] + carries[i]);
    for (int64_t row = block.rows - 1; row >= 0; row--) { // The last rows are the likeliest to be cached.
        element *out = (element *)(block.out + row * block.out_step);
        const number *terms = terms_of(&block, row);
        for (int64_t i = 0; i < whole; i++)
            write_lanes(out + i * LANES, terms + i * LANES, totals[i], LANES);
        if (rest > 0)
            write_lanes(out + whole * LANES, terms + whole * LANES, totals[whole], rest);
    }
}

/// The input's dtype chooses the kernel, and the output's the arithmetic: each variant serves the others.
#define SOFTMAX_IN(dtype) CPU_JOIN(cpu_softmax_##dtype, CPU_TIER)
typedef opreg_status softmax_in(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_tensor *out);
softmax_in SOFTMAX_IN(float16), SOFTMAX_IN(bfloat16), SOFTMAX_IN(float32), SOFTMAX_IN(float64);

opreg_status CPU_NAME(cpu_softmax)(opreg_context *ctx, const opreg_tensor *x, int32_t axis,
                                   opreg_tensor *out) {
    const cpu_line_operation operation = {softmax_along, softmax_across,
                                          sizeof(element) == 2 ? sizeof(number) : 0, 4 << 10, NULL};
    return cpu_map_lines(ctx, &operation, x, axis, out);
}

static opreg_status softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                            opreg_tensor *out) {
    (void)dtype; // Given or not, it is the output's.
    switch (out->dtype) {
    case OPREG_FLOAT16:
        return SOFTMAX_IN(float16)(ctx, x, axis, out);
    case OPREG_BFLOAT16:
        return SOFTMAX_IN(bfloat16)(ctx, x, axis, out);
    case OPREG_FLOAT32:
        return SOFTMAX_IN(float32)(ctx, x, axis, out);
    default:
        return SOFTMAX_IN(float64)(ctx, x, axis, out);
    }
}

CPU_KERNELS(CPU_KERNEL(softmax, CPU_DTYPES, softmax, .flags = OPREG_STRIDED))
