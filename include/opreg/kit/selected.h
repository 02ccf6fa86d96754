// Helps a kernel make selected rows, and find those that have one id.
#ifndef OPREG_KIT_SELECTED_H
#define OPREG_KIT_SELECTED_H

#include <opreg/kit/indices.h>

/// Allocates the output of embedding_grad, and describes its parts in the shapes of `grad` and `ids`. It is
/// marked OPREG_VALIDATED, so the kernel must write no id that is out of range.
static inline opreg_status opreg_selected_allocate(opreg_context *ctx, const opreg_tensor *ids,
                                                   const opreg_tensor *grad, opreg_sparse *out,
                                                   opreg_tensor views[2]) {
    const int64_t shape[] = {opreg_tensor_count(ids), out->shape[1]};
    OPREG_TRY(opreg_allocate_output(ctx, grad->dtype, 2, shape, &out->parts[OPREG_ROWS_VALUES]));
    OPREG_TRY(opreg_allocate_output(ctx, OPREG_INT64, 1, shape, &out->parts[OPREG_ROWS_IDS]));
    for (int part = 0; part < 2; part++) {
        const opreg_tensor *like = part == OPREG_ROWS_IDS ? ids : grad;
        views[part] = out->parts[part];
        views[part].rank = like->rank;
        memcpy(views[part].shape, like->shape, sizeof like->shape);
        opreg_tensor_pack_strides(&views[part]);
    }
    out->flags |= OPREG_VALIDATED;
    return OPREG_OK;
}

typedef struct opreg_selected_row {
    int64_t id, position;
} opreg_selected_row;

/// Lists `count` ids on the host, which are below `height` and not negative, in order of id and then of
/// position. The list is in scratch space; on NULL, return OPREG_OUT_OF_MEMORY. A radix sort takes linear
/// time whatever the ids are.
static inline opreg_selected_row *opreg_selected_sort(opreg_context *ctx, opreg_dtype dtype, const void *ids,
                                                      int64_t count, int64_t height) {
    enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
    opreg_selected_row *rows = (opreg_selected_row *)opreg_scratch(ctx, count, 2 * sizeof *rows);
    if (!rows)
        return NULL;
    opreg_selected_row *spare = rows + count;
    for (int64_t i = 0; i < count; i++) {
        rows[i].id = opreg_index_at(dtype, (const char *)ids + i * opreg_dtype_size(dtype));
        rows[i].position = i;
    }
    for (int shift = 0; count > 1 && shift < 64 && (height - 1) >> shift; shift += DIGIT_BITS) {
        int64_t starts[DIGITS + 1] = {0};
        for (int64_t i = 0; i < count; i++)
            starts[(rows[i].id >> shift & (DIGITS - 1)) + 1]++;
        for (int digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (int64_t i = 0; i < count; i++)
            spare[starts[rows[i].id >> shift & (DIGITS - 1)]++] = rows[i];
        opreg_selected_row *const sorted = spare;
        spare = rows;
        rows = sorted;
    }
    return rows;
}

/// In such a list, where the rows that have the id of `rows[first]` end.
static inline int64_t opreg_selected_end(const opreg_selected_row *rows, int64_t count, int64_t first) {
    int64_t end = first + 1;
    while (end < count && rows[end].id == rows[first].id)
        end++;
    return end;
}

#endif
