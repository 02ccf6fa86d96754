// softmax and its logarithm, in three passes over a block of lines: the largest, the exponentials and their
// sum, the results.
//
// NaN, +inf or a line of -inf makes some x - largest NaN, and so the sum and the whole line.
// @replaces softmax log_softmax: floating
#include "elementwise/log.h"
#include "neural/lines.h"
#include "prefetch.h"
#include "reduction/rules.h"

#include <math.h>

/// Terms that are added in sequence. Their sums are added with compensation, so no error grows with a line.
enum { RUN = 16 };
/// As in cpu_line_operation.
enum { GRAIN = 4 << 10 };

OPREG_INLINE const element *x_of(const cpu_lines *block, int64_t row) {
    return (const element *)(block->x + row * block->x_step);
}

OPREG_INLINE element *out_of(const cpu_lines *block, int64_t row) {
    return (element *)(block->out + row * block->out_step);
}

OPREG_INLINE bool takes_logs(const cpu_lines *block) {
    return *(const bool *)block->argument;
}

/// Where the exponentials wait for their sum: in the output, if that can hold them. The logarithm keeps none.
OPREG_INLINE number *terms_of(const cpu_lines *block, int64_t row) {
#ifdef CPU_FOR_HALF
    return (number *)block->scratch + row * block->length;
#else
    return out_of(block, row);
#endif
}

/// Kahan's summation. Afterwards `*carry` is what `*total` lacks; the next terms are added to it.
OPREG_INLINE void flush(vec *total, vec *carry) {
    vec sum = *total + *carry;
    *carry -= sum - *total;
    *total = sum;
}

/// What write_lanes needs of the lines' sums.
OPREG_INLINE vec from_totals(const cpu_lines *block, vec totals) {
    return takes_logs(block) ? vec_log(totals) : 1 / totals;
}

// Each of these three works on `lanes` elements from place `i` on: the constant LANES, or fewer.

OPREG_INLINE vec read_lanes(const element *x, int64_t i, int64_t lanes) {
    return lanes == LANES ? vec_read(x + i) : vec_read_part(x + i, lanes, vec_broadcast(-INFINITY));
}

OPREG_INLINE vec keep_terms(number *terms, const element *x, int64_t i, vec largest, int64_t lanes) {
    const vec term = vec_exp_bounded(read_lanes(x, i, lanes) - largest);
    if (terms && lanes == LANES)
        vec_store(terms + i, term);
    else if (terms)
        vec_store_part(terms + i, lanes, term);
    return term;
}

OPREG_INLINE void write_lanes(const cpu_lines *block, int64_t row, bool logs, int64_t i, vec largest,
                              vec of_total, int64_t lanes) {
    element *out = out_of(block, row);
    vec result;
    if (logs) {
        result = read_lanes(x_of(block, row), i, lanes) - largest - of_total;
    } else {
        const number *terms = terms_of(block, row) + i;
        result =
            (lanes == LANES ? vec_load(terms) : vec_load_part(terms, lanes, vec_broadcast(0))) * of_total;
    }
    if (lanes == LANES)
        vec_write(out + i, result);
    else
        vec_write_part(out + i, lanes, result);
}

OPREG_INLINE vec largest_of_row(const element *x, int64_t length) {
    vec largest = vec_broadcast(-INFINITY);
    for (; length >= 4 * LANES; length -= 4 * LANES, x += 4 * LANES)
        largest = vec_max(largest, vec_max(vec_max(vec_read(x), vec_read(x + LANES)),
                                           vec_max(vec_read(x + 2 * LANES), vec_read(x + 3 * LANES))));
    for (; length >= LANES; length -= LANES, x += LANES)
        largest = vec_max(largest, vec_read(x));
    return length > 0 ? vec_max(largest, read_lanes(x, 0, length)) : largest;
}

/// This pass has the arithmetic, so meanwhile it fetches the next block's input and output.
OPREG_INLINE vec sum_of_row(const cpu_lines *block, int64_t row, vec largest) {
    const element *x = x_of(block, row), *out = out_of(block, row);
    number *terms = takes_logs(block) ? NULL : terms_of(block, row);
    const int64_t length = block->length;
    vec total = vec_broadcast(0), carry = total;
    int64_t i = 0;
    while (i + LANES <= length) {
        if (i > 0)
            flush(&total, &carry);
        for (int64_t last = cpu_min(i + RUN * LANES, length) - LANES; i <= last; i += LANES) {
            prefetch(x + i, block->rows * block->x_step);
            prefetch(out + i, block->rows * block->out_step);
            carry += keep_terms(terms, x, i, largest, LANES);
        }
    }
    if (i < length)
        carry += keep_terms(terms, x, i, largest, length - i);
    return total + carry;
}

/// Each pass covers all the rows, so that one row's arithmetic hides the wait for another's.
static void softmax_along(const cpu_lines *lines) {
    const cpu_lines block = *lines;
    const bool logs = takes_logs(lines);
    const int64_t rows = block.rows, length = block.length, whole = length / LANES * LANES;
    vec lanes[CPU_LINES_ALONG];
    number largest[CPU_LINES_ALONG], of_totals[CPU_LINES_ALONG];
    for (int64_t row = 0; row < rows; row++)
        lanes[row] = largest_of_row(x_of(&block, row), length);
    for (int64_t row = 0; row < rows; row += LANES)
        vec_store(largest + row, collapse_rows(&bound_rule, lanes + row, rows - row));
    for (int64_t row = 0; row < rows; row++)
        lanes[row] = sum_of_row(&block, row, vec_broadcast(largest[row]));
    for (int64_t row = 0; row < rows; row += LANES)
        vec_store(of_totals + row, from_totals(&block, collapse_rows(&sum_rule, lanes + row, rows - row)));
    for (int64_t row = 0; row < rows; row++) {
        const vec peak = vec_broadcast(largest[row]), of_total = vec_broadcast(of_totals[row]);
        for (int64_t i = 0; i < whole; i += LANES)
            write_lanes(&block, row, logs, i, peak, of_total, LANES);
        if (whole < length)
            write_lanes(&block, row, logs, whole, peak, of_total, length - whole);
    }
}

static void softmax_across(const cpu_lines *lines) {
    const cpu_lines block = *lines;
    const bool logs = takes_logs(lines);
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
            largest[whole] = vec_max(largest[whole], read_lanes(x, whole * LANES, rest));
    }
    for (int64_t row = 0; row < block.rows; row++) {
        const element *x = x_of(&block, row);
        number *terms = logs ? NULL : terms_of(&block, row);
        for (int64_t i = 0; i < whole; i++)
            carries[i] += keep_terms(terms, x, i * LANES, largest[i], LANES);
        if (rest > 0)
            carries[whole] += keep_terms(terms, x, whole * LANES, largest[whole], rest);
        if (row % RUN == RUN - 1)
            for (int64_t i = 0; i < count; i++)
                flush(&totals[i], &carries[i]);
    }
    for (int64_t i = 0; i < count; i++)
        totals[i] = from_totals(&block, totals[i] + carries[i]);
    for (int64_t row = block.rows - 1; row >= 0; row--) { // The last rows are the likeliest to be cached.
        for (int64_t i = 0; i < whole; i++)
            write_lanes(&block, row, logs, i * LANES, largest[i], totals[i], LANES);
        if (rest > 0)
            write_lanes(&block, row, logs, whole * LANES, largest[whole], totals[whole], rest);
    }
}

/// The input's dtype chooses the kernel, and the output's the arithmetic: each variant serves the others.
#define SOFTMAX_IN(dtype) CPU_JOIN(cpu_softmax_##dtype, CPU_TIER)
typedef opreg_status softmax_in(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool logs,
                                opreg_tensor *out);
softmax_in SOFTMAX_IN(float16), SOFTMAX_IN(bfloat16), SOFTMAX_IN(float32), SOFTMAX_IN(float64);

opreg_status CPU_NAME(cpu_softmax)(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool logs,
                                   opreg_tensor *out) {
    const cpu_line_operation operation = {softmax_along, softmax_across,
                                          sizeof(element) == 2 && !logs ? sizeof(number) : 0, GRAIN, &logs};
    return cpu_map_lines(ctx, &operation, x, axis, out);
}

static softmax_in *variant_for(const opreg_tensor *out) {
    return out->dtype == OPREG_FLOAT16    ? SOFTMAX_IN(float16)
           : out->dtype == OPREG_BFLOAT16 ? SOFTMAX_IN(bfloat16)
           : out->dtype == OPREG_FLOAT32  ? SOFTMAX_IN(float32)
                                          : SOFTMAX_IN(float64);
}

static opreg_status softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                            opreg_tensor *out) {
    (void)dtype; // Given or not, it is the output's.
    return variant_for(out)(ctx, x, axis, false, out);
}

static opreg_status log_softmax(opreg_context *ctx, const opreg_tensor *x, int32_t axis, opreg_dtype dtype,
                                opreg_tensor *out) {
    (void)dtype;
    return variant_for(out)(ctx, x, axis, true, out);
}

CPU_KERNELS(CPU_KERNEL(softmax, CPU_DTYPES, softmax, .flags = OPREG_STRIDED),
            CPU_KERNEL(log_softmax, CPU_DTYPES, log_softmax, .flags = OPREG_STRIDED))
