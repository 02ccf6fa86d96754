// linear and attention from matmul. They outrank the portable kernels, so that a tuned matmul is used.
#include "composite.h"

#include <float.h>
#include <math.h>

enum { OVER_PORTABLE = OPREG_PRIORITY_PORTABLE + 1 };

static opreg_status linear(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                           const opreg_tensor *bias, opreg_tensor *out) {
    const opreg_tensor columns = composite_transpose(weight, 0, 1);
    OPREG_TRY(opreg_ops_matmul(ctx, x, &columns, out));
    return bias ? opreg_ops_add(ctx, out, bias, out) : OPREG_OK;
}

/// A product that is rounded before a bias cancels it would keep few digits.
static opreg_status linear_of_halves(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                                     const opreg_tensor *bias, opreg_tensor *out) {
    if (!bias)
        return linear(ctx, x, weight, NULL, out);
    enum { INPUTS = 3 };
    const opreg_tensor *wide[INPUTS] = {x, weight, bias};
    opreg_tensor temporaries[INPUTS + 1] = {0}, *result = &temporaries[INPUTS];
    opreg_status status = composite_widen(ctx, wide, INPUTS, temporaries);
    if (status == OPREG_OK)
        status = opreg_ops_linear(ctx, wide[0], wide[1], wide[2], result);
    return composite_narrow(ctx, status, result, out, temporaries, INPUTS + 1);
}

enum {
    /// This many scores may always be held at once, and otherwise as many as the tensors have elements.
    LEAST_SCORES = 1 << 20,
    /// With fewer queries than this, products would be slow, so the batch is cut first.
    FEW_QUERIES = 64,
};

enum { OUT, QUERY, KEY, VALUE, MASK, CAUSAL, OPERANDS };

/// Some queries of some matrices. Each view has the rank of the output, or is blank.
typedef struct piece {
    opreg_tensor views[OPERANDS];
    int64_t first_query;
} piece;

static bool has(const piece *part, int operand) {
    return part->views[operand].dtype != OPREG_NO_DTYPE;
}

/// Narrows an operand along an axis, unless it is broadcast there.
static void narrow(piece *part, int operand, int32_t axis, int64_t start, int64_t count) {
    if (has(part, operand) && part->views[operand].shape[axis] > 1)
        part->views[operand] = composite_slice(part->views[operand], axis, start, count, 1);
}

static opreg_status score(opreg_context *ctx, const piece *part, double scale, opreg_tensor *scores) {
    const opreg_tensor *views = part->views, *hidden = COMPOSITE_CONSTANT(views[OUT].dtype, -INFINITY);
    const opreg_tensor columns = composite_transpose(&views[KEY], views[KEY].rank - 2, views[KEY].rank - 1);
    OPREG_TRY(opreg_ops_matmul(ctx, &views[QUERY], &columns, scores));
    if (columns.shape[columns.rank - 2] > 0) // Otherwise the default scale is infinite.
        OPREG_TRY(opreg_ops_multiply(ctx, scores, COMPOSITE_CONSTANT(scores->dtype, scale), scores));
    for (int mask = MASK; mask <= CAUSAL; mask++)
        if (has(part, mask))
            OPREG_TRY(views[mask].dtype == OPREG_BOOL
                          ? opreg_ops_where(ctx, &views[mask], scores, hidden, scores)
                          : opreg_ops_add(ctx, scores, &views[mask], scores));
    return OPREG_OK;
}

enum { SCORES, LARGEST, TOTAL, MEANS, IS_HIDDEN, TEMPORARIES };

static opreg_status attend(opreg_context *ctx, piece *part, double scale, opreg_tensor *temporaries) {
    opreg_tensor *out = &part->views[OUT], *scores = &temporaries[SCORES], *largest = &temporaries[LARGEST];
    opreg_tensor *total = &temporaries[TOTAL], *means = &temporaries[MEANS];
    const opreg_int64_list last = {(int64_t[]){-1}, 1};
    const opreg_tensor *zero = COMPOSITE_CONSTANT(out->dtype, 0);
    const opreg_tensor *lowest =
        COMPOSITE_CONSTANT(out->dtype, out->dtype == OPREG_FLOAT64 ? -DBL_MAX : -FLT_MAX);
    OPREG_TRY(score(ctx, part, scale, scores));
    OPREG_TRY(opreg_ops_max(ctx, scores, &last, true, largest));
    OPREG_TRY(opreg_ops_maximum(ctx, largest, lowest, largest)); // So a row of -inf has weights of 0.
    OPREG_TRY(opreg_ops_subtract(ctx, scores, largest, scores));
    OPREG_TRY(opreg_ops_exp(ctx, scores, scores));
    OPREG_TRY(opreg_ops_sum(ctx, scores, &last, true, total));
    OPREG_TRY(opreg_ops_matmul(ctx, scores, &part->views[VALUE], means));
    OPREG_TRY(opreg_ops_divide(ctx, means, total, means));
    OPREG_TRY(opreg_ops_equal(ctx, total, zero, &temporaries[IS_HIDDEN]));
    return opreg_ops_where(ctx, &temporaries[IS_HIDDEN], zero, means, out);
}

static void drop_hidden_keys(piece *part) {
    const int32_t rows = part->views[OUT].rank - 2;
    const int64_t visible = part->first_query + part->views[OUT].shape[rows];
    if (!has(part, CAUSAL) || visible >= part->views[KEY].shape[rows])
        return;
    for (int operand = KEY; operand <= CAUSAL; operand++)
        narrow(part, operand, operand <= VALUE ? rows : rows + 1, 0, visible);
}

static int32_t axis_to_halve(const opreg_tensor *out) {
    const int32_t rows = out->rank - 2;
    for (int32_t axis = 0; axis < rows && out->shape[rows] <= FEW_QUERIES; axis++)
        if (out->shape[axis] > 1)
            return axis;
    return rows;
}

/// Halves the piece until its scores fit in `room`, as those of one query do.
static opreg_status attend_in_pieces(opreg_context *ctx, piece *part, double scale, double room) {
    drop_hidden_keys(part);
    const opreg_tensor *out = &part->views[OUT];
    const int32_t rows = out->rank - 2, axis = axis_to_halve(out);
    const int64_t queries = opreg_tensor_count(out) / out->shape[rows + 1], size = out->shape[axis];
    if ((double)queries * (double)part->views[KEY].shape[rows] <= room) {
        opreg_tensor temporaries[TEMPORARIES] = {0};
        return composite_finish(ctx, attend(ctx, part, scale, temporaries), temporaries, TEMPORARIES);
    }
    for (int64_t start = 0, count = size / 2; start < size; start += count, count = size - count) {
        piece half = *part;
        half.first_query += axis == rows ? start : 0;
        for (int operand = 0; operand < OPERANDS; operand++)
            if (axis < rows || (operand != KEY && operand != VALUE))
                narrow(&half, operand, axis, start, count);
        OPREG_TRY(attend_in_pieces(ctx, &half, scale, room));
    }
    return OPREG_OK;
}

/// The causal mask is constant along its diagonals, so it is a view of one run of trues and then falses.
static opreg_status make_causal_mask(opreg_context *ctx, int64_t queries, int64_t keys, opreg_tensor *mask) {
    const int64_t length = queries + keys - 1;
    char *flags = opreg_scratch(ctx, length, 1);
    if (!flags)
        return OPREG_OUT_OF_MEMORY;
    memset(flags, true, (size_t)queries);
    memset(flags + queries, false, (size_t)keys - 1);
    const opreg_tensor run = opreg_tensor_wrap(flags, OPREG_BOOL, 1, &length);
    OPREG_TRY(composite_scratch(ctx, OPREG_BOOL, 1, &length, mask));
    OPREG_TRY(opreg_copy(ctx, &run, mask));
    *mask = composite_unit_axis(composite_slice(*mask, 0, queries - 1, keys, 1), 0);
    mask->shape[0] = queries;
    mask->strides[0] = -1;
    return OPREG_OK;
}

static opreg_status attention(opreg_context *ctx, const opreg_tensor *query, const opreg_tensor *key,
                              const opreg_tensor *value, const opreg_tensor *mask, double scale, bool causal,
                              opreg_tensor *out) {
    const int32_t rows = out->rank - 2;
    const int64_t keys = key->shape[key->rank - 2];
    piece whole = {.views = {*out, *query, *key, *value, mask ? *mask : (opreg_tensor){0}}};
    double elements = 0;
    for (int operand = 0; operand <= VALUE; operand++)
        elements += (double)opreg_tensor_count(&whole.views[operand]);
    if (causal && keys > 1)
        OPREG_TRY(make_causal_mask(ctx, out->shape[rows], keys, &whole.views[CAUSAL]));
    for (int operand = 0; operand < OPERANDS; operand++)
        while (has(&whole, operand) && whole.views[operand].rank < out->rank)
            whole.views[operand] = composite_unit_axis(whole.views[operand], 0);
    // The scores get the whole batch, which the mask may have.
    opreg_tensor *queries = &whole.views[QUERY];
    for (int32_t axis = 0; axis < rows; axis++)
        if (queries->shape[axis] == 1) {
            queries->shape[axis] = out->shape[axis];
            queries->strides[axis] = 0;
        }
    if (keys > 0)
        return attend_in_pieces(ctx, &whole, scale, fmax(elements, LEAST_SCORES));
    queries->shape[rows + 1] = 0; // A product with no terms gives the zeros.
    return opreg_ops_matmul(ctx, queries, value, out);
}

static opreg_status attention_of_halves(opreg_context *ctx, const opreg_tensor *query,
                                        const opreg_tensor *key, const opreg_tensor *value,
                                        const opreg_tensor *mask, double scale, bool causal,
                                        opreg_tensor *out) {
    enum { INPUTS = 4 };
    const opreg_tensor *wide[INPUTS] = {query, key, value, mask};
    opreg_tensor temporaries[INPUTS + 1] = {0}, *result = &temporaries[INPUTS];
    opreg_status status = composite_widen(ctx, wide, INPUTS, temporaries);
    if (status == OPREG_OK)
        status = opreg_ops_attention(ctx, wide[0], wide[1], wide[2], wide[3], &scale, causal, result);
    return composite_narrow(ctx, status, result, out, temporaries, INPUTS + 1);
}

COMPOSITE_KERNELS(COMPOSITE(linear, OPREG_DECLARED(linear) & ~HALF_DTYPES, linear, "matmul add",
                            .priority = OVER_PORTABLE),
                  COMPOSITE(linear, HALF_DTYPES, linear_of_halves,
                            "matmul astype astype:float32 linear:float32", .priority = OVER_PORTABLE),
                  COMPOSITE(attention, OPREG_DECLARED(attention) & ~HALF_DTYPES, attention,
                            "matmul multiply add where max maximum subtract exp sum divide equal",
                            .priority = OVER_PORTABLE),
                  COMPOSITE(attention, HALF_DTYPES, attention_of_halves,
                            "astype astype:float32 attention:float32", .priority = OVER_PORTABLE))
