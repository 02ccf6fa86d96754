// Kernels, and their shape rules, that make every kind of output.
#include "kernels.h"
#include "kinds_rules.h"

#include <opreg/kit/element.h>

#include <string.h>

opreg_status opreg_rule_singles(opreg_context *ctx, const opreg_tensor *x, opreg_tensor_list *singles) {
    return opreg_shape_list(ctx, x->shape[0], singles);
}

opreg_status opreg_rule_blocks(opreg_context *ctx, const opreg_tensor *x, opreg_sparse_list *blocks) {
    OPREG_TRY(opreg_shape_sparse_list(ctx, x->shape[0], blocks));
    for (int64_t i = 0; i < blocks->count; i++)
        blocks->items[i].shape[0] = blocks->items[i].shape[1] = 1;
    return OPREG_OK;
}

/// Makes `out`, which is CSR or COO, the diagonal matrix of the elements of `x` from `first` on.
static opreg_status make_diagonal(opreg_context *ctx, const opreg_tensor *x, int64_t first,
                                  opreg_sparse *out) {
    opreg_dtype index = out->parts[1].dtype;
    int64_t count = out->shape[0], third = strcmp(out->format, "csr") == 0 ? count + 1 : count;
    OPREG_TRY(opreg_allocate_output(ctx, x->dtype, 1, &count, &out->parts[0]));
    OPREG_TRY(opreg_allocate_output(ctx, index, 1, &count, &out->parts[1]));
    OPREG_TRY(opreg_allocate_output(ctx, index, 1, &third, &out->parts[2]));
    for (int64_t i = 0; i < count; i++) {
        opreg_tensor_set(&out->parts[0], i, opreg_tensor_get(x, first + i));
        opreg_tensor_set(&out->parts[1], i, opreg_scalar_int(i));
    }
    for (int64_t i = 0; i < third; i++)
        opreg_tensor_set(&out->parts[2], i, opreg_scalar_int(i));
    return OPREG_OK;
}

/// Fails on a NaN, after every output has its memory.
opreg_status make_outputs(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *index,
                          opreg_tensor *total, opreg_tensor *positives, opreg_tensor_list *singles,
                          opreg_sparse *diagonal, opreg_sparse_list *blocks) {
    (void)index;
    int64_t count = 0;
    double sum = 0;
    for (int64_t i = 0; i < x->shape[0]; i++)
        count += opreg_tensor_get(x, i).real > 0;
    OPREG_TRY(opreg_allocate_output(ctx, x->dtype, 1, &count, positives));
    OPREG_TRY(make_diagonal(ctx, x, 0, diagonal));
    for (int64_t i = 0, kept = 0; i < x->shape[0]; i++) {
        opreg_scalar element = opreg_tensor_get(x, i);
        sum += element.real;
        if (element.real > 0)
            opreg_tensor_set(positives, kept++, element);
        opreg_tensor_set(&singles->items[i], 0, element);
        OPREG_TRY(make_diagonal(ctx, x, i, &blocks->items[i]));
    }
    opreg_tensor_set(total, 0, opreg_scalar_real(sum));
    return isnan(sum) ? opreg_fail(ctx, OPREG_FAILED, "x holds a NaN") : OPREG_OK;
}

/// Writes all of `re` before it reads an imaginary part, so it needs outputs that are apart from its input.
opreg_status make_parts(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *re, opreg_tensor *im) {
    (void)ctx;
    for (int64_t part = 0; part < 2; part++)
        for (int64_t i = 0; i < opreg_tensor_count(x); i++)
            opreg_element_set(re->dtype, opreg_tensor_data(part ? im : re), i,
                              opreg_element_get(re->dtype, opreg_tensor_data(x), 2 * i + part));
    return OPREG_OK;
}
