// Operations that choose elements by their indices.
#include "indices.h"
#include "table.h"
#include "view.h"
#include "wide.h"

static opreg_status take(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices, int32_t axis,
                         opreg_tensor *out) {
    const int64_t size = x->shape[axis], picks = opreg_tensor_count(indices);
    OPREG_TRY(reference_check_indices(ctx, "indices", indices, -size, size - 1));
    int64_t inner = 1;
    for (int32_t later = axis + 1; later < x->rank; later++)
        inner *= x->shape[later];
    for (int64_t i = 0, count = opreg_tensor_count(out); i < count; i++) {
        const int64_t index = (opreg_tensor_get(indices, i / inner % picks).integer + size) % size;
        reference_move(x, (i / inner / picks * size + index) * inner + i % inner, out, i);
    }
    return OPREG_OK;
}

static opreg_status take_along_axis(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices,
                                    int32_t axis, opreg_tensor *out) {
    const int64_t size = x->shape[axis];
    OPREG_TRY(reference_check_indices(ctx, "indices", indices, -size, size - 1));
    opreg_tensor whole = *out;
    whole.shape[axis] = size;
    const opreg_tensor source = reference_broadcast(x, &whole), stretched = reference_broadcast(indices, out);
    const reference_lines from = reference_lines_over(&source, 1U << axis),
                          to = reference_lines_over(out, 1U << axis),
                          picks = reference_lines_over(&stretched, 1U << axis);
    for (int64_t line = 0; line < to.count; line++) {
        for (int64_t place = 0; place < to.length; place++) {
            const int64_t index = (reference_line_get(&picks, line, place).integer + size) % size;
            reference_move(&from.view, line * size + index, &to.view, line * to.length + place);
        }
    }
    return OPREG_OK;
}

/// What the updates of one element add up to.
typedef struct tally {
    reference_sum sum;
    uint64_t wrapped;
    bool touched;
} tally;

static void tally_add(tally *t, opreg_scalar term) {
    reference_sum_add(&t->sum, reference_widen(term));
    t->wrapped += (uint64_t)term.integer;
    t->touched = true;
}

static opreg_status scatter_add(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices,
                                const opreg_tensor *updates, int32_t axis, opreg_tensor *out) {
    const int64_t size = x->shape[axis];
    OPREG_TRY(reference_check_indices(ctx, "indices", indices, 0, size - 1));
    tally *tallies = opreg_scratch(ctx, size, sizeof *tallies);
    if (!tallies)
        return OPREG_OUT_OF_MEMORY;
    for (int64_t i = 0, count = opreg_tensor_count(x); i < count; i++)
        reference_move(x, i, out, i);
    opreg_tensor used = *updates, reached = *out;
    for (int32_t each = 0; each < x->rank; each++) {
        used.shape[each] = indices->shape[each];
        reached.shape[each] = each == axis ? size : indices->shape[each];
    }
    const reference_lines picks = reference_lines_over(indices, 1U << axis),
                          terms = reference_lines_over(&used, 1U << axis),
                          sums = reference_lines_over(&reached, 1U << axis);
    for (int64_t line = 0; line < picks.count; line++) {
        memset(tallies, 0, (size_t)size * sizeof *tallies);
        for (int64_t place = 0; place < picks.length; place++)
            tally_add(&tallies[reference_line_get(&picks, line, place).integer],
                      reference_line_get(&terms, line, place));
        for (int64_t index = 0; index < size; index++) {
            tally *t = &tallies[index];
            if (!t->touched)
                continue;
            tally_add(t, reference_line_get(&sums, line, index));
            reference_line_set(&sums, line, index,
                               opreg_dtype_in(x->dtype, OPREG_DTYPES_INTEGER)
                                   ? opreg_scalar_int((int64_t)t->wrapped)
                                   : reference_narrow(x->dtype, reference_sum_total(&t->sum)));
        }
    }
    return OPREG_OK;
}

/// Keeps the elements whose column less their row is from `lowest` to `highest`.
static opreg_status keep_diagonals(const opreg_tensor *x, int64_t lowest, int64_t highest,
                                   const opreg_tensor *out) {
    const int64_t rows = x->shape[x->rank - 2], columns = x->shape[x->rank - 1];
    for (int64_t i = 0, count = opreg_tensor_count(x); i < count; i++) {
        const int64_t diagonal = i % columns - i / columns % rows;
        if (diagonal >= lowest && diagonal <= highest)
            reference_move(x, i, out, i);
        else
            opreg_tensor_set(out, i, opreg_scalar_int(0));
    }
    return OPREG_OK;
}

static opreg_status tril(opreg_context *ctx, const opreg_tensor *x, int64_t k, opreg_tensor *out) {
    (void)ctx;
    return keep_diagonals(x, INT64_MIN, k, out);
}

static opreg_status triu(opreg_context *ctx, const opreg_tensor *x, int64_t k, opreg_tensor *out) {
    (void)ctx;
    return keep_diagonals(x, k, INT64_MAX, out);
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(take, take),
    REFERENCE_KERNEL(take_along_axis, take_along_axis),
    REFERENCE_KERNEL(scatter_add, scatter_add),
    REFERENCE_KERNEL(tril, tril),
    REFERENCE_KERNEL(triu, triu),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
