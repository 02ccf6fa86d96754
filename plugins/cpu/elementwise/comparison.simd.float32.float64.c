// Comparisons of real tensors.
// @replaces equal not_equal less less_equal greater greater_equal: floating
#include "element.h"
#include "elementwise/rows.h"

typedef enum relation { EQUAL, NOT_EQUAL, LESS, LESS_EQUAL } relation;

static inline void compare(uint8_t *out, const number *a, const number *b, int64_t count, relation asked) {
    CPU_INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        out[i] = asked == EQUAL       ? a[i] == b[i]
                 : asked == NOT_EQUAL ? a[i] != b[i]
                 : asked == LESS      ? a[i] < b[i]
                                      : a[i] <= b[i];
}

static void equal_row(void *out, const void *const *x, int64_t count, bool stream) {
    (void)stream;
    compare(out, x[0], x[1], count, EQUAL);
}

static void not_equal_row(void *out, const void *const *x, int64_t count, bool stream) {
    (void)stream;
    compare(out, x[0], x[1], count, NOT_EQUAL);
}

static void less_row(void *out, const void *const *x, int64_t count, bool stream) {
    (void)stream;
    compare(out, x[0], x[1], count, LESS);
}

static void less_equal_row(void *out, const void *const *x, int64_t count, bool stream) {
    (void)stream;
    compare(out, x[0], x[1], count, LESS_EQUAL);
}

static opreg_status run(opreg_context *ctx, cpu_row *row, const opreg_tensor *a, const opreg_tensor *b,
                        opreg_tensor *out) {
    cpu_map_rows(ctx, ctx->flat, &(cpu_row_job){row, 2, 1, false, {out, a, b}});
    return OPREG_OK;
}

static opreg_status equal(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                          opreg_tensor *out) {
    return run(ctx, equal_row, x1, x2, out);
}

static opreg_status not_equal(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                              opreg_tensor *out) {
    return run(ctx, not_equal_row, x1, x2, out);
}

static opreg_status less(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                         opreg_tensor *out) {
    return run(ctx, less_row, x1, x2, out);
}

static opreg_status less_equal(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                               opreg_tensor *out) {
    return run(ctx, less_equal_row, x1, x2, out);
}

static opreg_status greater(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                            opreg_tensor *out) {
    return run(ctx, less_row, x2, x1, out);
}

static opreg_status greater_equal(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                  opreg_tensor *out) {
    return run(ctx, less_equal_row, x2, x1, out);
}

CPU_KERNELS(CPU_KERNEL(equal, CPU_ROW_DTYPES, equal, .flags = OPREG_STRIDED),
            CPU_KERNEL(not_equal, CPU_ROW_DTYPES, not_equal, .flags = OPREG_STRIDED),
            CPU_KERNEL(less, CPU_ROW_DTYPES, less, .flags = OPREG_STRIDED),
            CPU_KERNEL(less_equal, CPU_ROW_DTYPES, less_equal, .flags = OPREG_STRIDED),
            CPU_KERNEL(greater, CPU_ROW_DTYPES, greater, .flags = OPREG_STRIDED),
            CPU_KERNEL(greater_equal, CPU_ROW_DTYPES, greater_equal, .flags = OPREG_STRIDED))
