// sort, argsort and top_k, by the C library's qsort.
#include "order.h"
#include "table.h"
#include "view.h"

#include <stdlib.h>

typedef struct entry {
    opreg_scalar value;
    int64_t index;
} entry;

static int then_by_index(int order, const entry *a, const entry *b) {
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static int rising(const void *a, const void *b) {
    return then_by_index(reference_compare(((const entry *)a)->value, ((const entry *)b)->value), a, b);
}

static int falling(const void *a, const void *b) {
    return then_by_index(reference_compare(((const entry *)b)->value, ((const entry *)a)->value), a, b);
}

/// Each output, of which one may be NULL, gets as many of a line's first entries as it has room for.
static opreg_status arrange(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool descending,
                            const opreg_tensor *values, const opreg_tensor *indices) {
    const reference_lines from = reference_lines_over(x, 1U << axis),
                          to_values = reference_lines_over(values ? values : indices, 1U << axis),
                          to_indices = reference_lines_over(indices ? indices : values, 1U << axis);
    if (opreg_tensor_count(&to_values.view) == 0)
        return OPREG_OK;
    entry *entries = opreg_scratch(ctx, from.length, sizeof *entries);
    if (!entries)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t line = 0; line < from.count; line++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        for (int64_t i = 0; i < from.length; i++)
            entries[i] = (entry){reference_line_get(&from, line, i), i};
        qsort(entries, (size_t)from.length, sizeof *entries, descending ? falling : rising);
        for (int64_t i = 0; values && i < to_values.length; i++)
            reference_line_set(&to_values, line, i, entries[i].value);
        for (int64_t i = 0; indices && i < to_indices.length; i++)
            reference_line_set(&to_indices, line, i, opreg_scalar_int(entries[i].index));
    }
    return OPREG_OK;
}

static opreg_status sort(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool descending,
                         opreg_tensor *out) {
    return arrange(ctx, x, axis, descending, out, NULL);
}

static opreg_status argsort(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool descending,
                            opreg_tensor *out) {
    return arrange(ctx, x, axis, descending, NULL, out);
}

static opreg_status top_k(opreg_context *ctx, const opreg_tensor *x, int64_t k, int32_t axis, bool largest,
                          opreg_tensor *values, opreg_tensor *indices) {
    (void)k; // It is the outputs' length.
    return arrange(ctx, x, axis, largest, values, indices);
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(sort, sort),
    REFERENCE_KERNEL(argsort, argsort),
    REFERENCE_KERNEL(top_k, top_k),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
