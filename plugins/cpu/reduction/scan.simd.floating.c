// Running sums. Each is a `settled` sum and a `recent` one, which takes a few terms and is then moved over,
// all but its rounding error. So the error does not grow with the length of a line.
// @replaces cumulative_sum: floating
#include "neural/lines.h"
#include "reduction/lanes.h"
#include "reduction/rules.h"

/// The vectors that are added to `recent` in sequence.
enum { SCAN_RUN = 8 };

typedef struct running_sum {
    vec settled, recent;
} running_sum;

OPREG_INLINE running_sum settle(running_sum sum) {
    const vec error = sum_error(sum.settled, sum.recent);
    return (running_sum){sum.settled + sum.recent, vec_select(vec_is_nan(error), vec_broadcast(0), error)};
}

/// The running sums of a line's next LANES terms. Every lane of `sum` is the same.
OPREG_INLINE vec scan_lanes(running_sum *sum, vec terms) {
    const vec_mask lane = lane_indices();
    OPREG_UNROLL
    for (int round = 0; round < __builtin_ctz(LANES);
         round++) { // Sklansky's: upper halves add the lower's sum.
        const int half = 1 << round;
        terms += vec_select((vec_mask)((lane & half) != 0),
                            lanes_from(terms, (lane & -2 * half) + (half - 1)), vec_broadcast(0));
    }
    const vec sums = sum->settled + (sum->recent + terms);
    sum->recent += lanes_from(terms, lane | (LANES - 1));
    return sums;
}

static void scan_along(const cpu_lines *block) {
    for (int64_t row = 0; row < block->rows; row++) {
        const element *x = (const element *)(block->x + row * block->x_step);
        element *out = (element *)(block->out + row * block->out_step);
        running_sum sum = {{0}, {0}};
        int64_t left = block->length;
        for (; left >= LANES; sum = settle(sum)) {
#pragma GCC unroll 1
            for (int i = 0; i < SCAN_RUN && left >= LANES; i++, left -= LANES, x += LANES, out += LANES)
                vec_write(out, scan_lanes(&sum, vec_read(x)));
        }
        if (left > 0)
            vec_write_part(out, left, scan_lanes(&sum, vec_read_part(x, left, vec_broadcast(0))));
    }
}

static void scan_across(const cpu_lines *block) {
    const int64_t whole = block->length / LANES, rest = block->length % LANES, rows = block->rows;
    running_sum sums[CPU_LINES_ACROSS / LANES + 1];
    memset(sums, 0, (size_t)(whole + 1) * sizeof *sums);
    for (int64_t row = 0; row < rows; row++) {
        const element *x = (const element *)(block->x + row * block->x_step);
        element *out = (element *)(block->out + row * block->out_step);
        running_sum *sum = sums;
        for (; sum < sums + whole; sum++, x += LANES, out += LANES) {
            sum->recent += vec_read(x);
            vec_write(out, sum->settled + sum->recent);
        }
        if (rest > 0) {
            sum->recent += vec_read_part(x, rest, vec_broadcast(0));
            vec_write_part(out, rest, sum->settled + sum->recent);
        }
        for (int64_t i = 0; row % SCAN_RUN == SCAN_RUN - 1 && i <= whole; i++)
            sums[i] = settle(sums[i]);
    }
}

static opreg_status cumulative_sum(opreg_context *ctx, const opreg_tensor *x, int32_t axis,
                                   opreg_tensor *out) {
    static const cpu_line_operation scan = {scan_along, scan_across, .grain = CPU_LINES_CHEAP_GRAIN};
    return cpu_map_lines(ctx, &scan, x, axis, out);
}

CPU_KERNELS(CPU_KERNEL(cumulative_sum, CPU_DTYPES, cumulative_sum, .flags = OPREG_STRIDED))
