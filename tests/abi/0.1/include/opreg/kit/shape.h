// The stock shape rules of declarations, and help for writing others.
#ifndef OPREG_KIT_SHAPE_H
#define OPREG_KIT_SHAPE_H

#include <opreg/plugin.h>

#include <inttypes.h>
#include <math.h>

/// A shape as text, for messages: `opreg_shape_text(x).text` lasts to the end of the expression.
typedef struct opreg_shape_string {
    char text[OPREG_MAX_RANK * 22 + 3];
} opreg_shape_string;

static inline opreg_shape_string opreg_sizes_text(int32_t rank, const int64_t *shape) {
    opreg_shape_string string = {"["};
    size_t used = 1;
    for (int32_t axis = 0; axis < rank && axis < OPREG_MAX_RANK; axis++)
        used += (size_t)snprintf(string.text + used, sizeof string.text - used, "%s%" PRId64,
                                 axis ? ", " : "", shape[axis]);
    string.text[used] = ']';
    return string;
}

static inline opreg_shape_string opreg_shape_text(const opreg_tensor *tensor) {
    return opreg_sizes_text(tensor->rank, tensor->shape);
}

/// `like(x)`
static inline void opreg_shape_like(const opreg_tensor *x, opreg_tensor *out) {
    out->rank = x->rank;
    for (int32_t axis = 0; axis < x->rank; axis++)
        out->shape[axis] = x->shape[axis];
}

/// The size of the axis that is `back` from the end, the last being 1, as broadcasting sees it. `x` may be
/// NULL.
static inline int64_t opreg_size_from_end(const opreg_tensor *x, int32_t back) {
    return x && back <= x->rank ? x->shape[x->rank - back] : 1;
}

/// `broadcast(...)`: gives `out` the shape that `count` inputs broadcast to, without their last `spared`
/// axes. Any input may be NULL. An error has the `names` of the two that clash.
static inline opreg_status opreg_shape_broadcast(opreg_context *ctx, int32_t count, const char *const *names,
                                                 const opreg_tensor *const *inputs, int32_t spared,
                                                 opreg_tensor *out) {
    int32_t rank = spared;
    for (int32_t i = 0; i < count; i++)
        rank = inputs[i] && inputs[i]->rank > rank ? inputs[i]->rank : rank;
    for (int32_t back = spared + 1; back <= rank; back++) {
        int64_t size = 1;
        for (int32_t i = 0, first = 0; i < count; i++) {
            const int64_t own = opreg_size_from_end(inputs[i], back);
            if (own == 1 || own == size)
                continue;
            if (size != 1)
                return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                                  "%s has shape %s and %s has %s, which do not broadcast: axis -%d has sizes "
                                  "%" PRId64 " and %" PRId64,
                                  names[first], opreg_shape_text(inputs[first]).text, names[i],
                                  opreg_shape_text(inputs[i]).text, back, size, own);
            size = own;
            first = i;
        }
        out->shape[rank - back] = size;
    }
    out->rank = rank - spared;
    return OPREG_OK;
}

/// One bit for each of `axes`, which a `valid` clause has checked.
static inline uint32_t opreg_axes_mask(opreg_int64_list axes) {
    uint32_t mask = 0;
    for (int64_t i = 0; i < axes.count; i++)
        mask |= 1U << axes.items[i];
    return mask;
}

/// A view of `x` with one of its axes moved to the end. A negative `axis` counts from the end.
static inline opreg_tensor opreg_axis_last(const opreg_tensor *x, int32_t axis) {
    opreg_tensor view = *x;
    axis += axis < 0 ? x->rank : 0;
    for (int32_t place = axis; place < x->rank; place++) {
        int32_t from = place + 1 < x->rank ? place + 1 : axis;
        view.shape[place] = x->shape[from];
        view.strides[place] = x->strides[from];
    }
    return view;
}

/// For concat, which `joins`, and split: copies between each piece and its place in `whole`.
static inline opreg_status
opreg_for_pieces(opreg_context *ctx, opreg_tensor whole, opreg_tensor_list pieces, int32_t axis, bool joins,
                 opreg_status (*copy)(opreg_context *ctx, const opreg_tensor *from, const opreg_tensor *to)) {
    for (const opreg_tensor *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        whole.shape[axis] = piece->shape[axis];
        OPREG_TRY(joins ? copy(ctx, piece, &whole) : copy(ctx, &whole, piece));
        whole.offset += whole.shape[axis] * whole.strides[axis] * opreg_dtype_size(whole.dtype);
    }
    return OPREG_OK;
}

/// `reduce(x, axis, keepdims)`
static inline void opreg_shape_reduce(const opreg_tensor *x, uint32_t axes, bool keepdims,
                                      opreg_tensor *out) {
    out->rank = 0;
    for (int32_t axis = 0; axis < x->rank; axis++) {
        bool reduced = (axes >> axis & 1) != 0;
        if (keepdims || !reduced)
            out->shape[out->rank++] = reduced ? 1 : x->shape[axis];
    }
}

/// Gives an output list `count` items of rank 0, whose shapes the rule then sets.
static inline opreg_status opreg_shape_list(opreg_context *ctx, int64_t count, opreg_tensor_list *list) {
    list->items = (opreg_tensor *)opreg_scratch(ctx, count, sizeof(opreg_tensor));
    if (!list->items)
        return OPREG_OUT_OF_MEMORY;
    for (list->count = 0; list->count < count; list->count++)
        list->items[list->count].rank = 0;
    return OPREG_OK;
}

/// Gives a sparse output list `count` items, whose shapes the rule then sets.
static inline opreg_status opreg_shape_sparse_list(opreg_context *ctx, int64_t count,
                                                   opreg_sparse_list *list) {
    list->items = (opreg_sparse *)opreg_scratch(ctx, count, sizeof(opreg_sparse));
    list->count = count;
    return list->items ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

// Declarations' expressions are worked out in double, and are NaN where they have no value.

/// `dim(x, axis)`
static inline double opreg_shape_dim(int32_t rank, const int64_t *shape, double axis) {
    if (!(axis >= -rank && axis < rank && axis == (int32_t)axis))
        return NAN;
    int64_t size = shape[(int32_t)axis + ((int32_t)axis < 0 ? rank : 0)];
    return size < 0 ? NAN : (double)size;
}

/// `size(x)` of an output, whose sizes may depend on the data.
static inline double opreg_shape_count(int32_t rank, const int64_t *shape) {
    double count = 1;
    for (int32_t axis = 0; axis < rank; axis++)
        count *= shape[axis] < 0 ? NAN : (double)shape[axis];
    return count;
}

/// Of an input that is declared dense or sparse: the tensor if it is dense, else NULL.
static inline const opreg_tensor *opreg_dense_of_sparse(const opreg_sparse *a) {
    return strcmp(a->format, "dense") == 0 ? &a->parts[0] : NULL;
}

/// The rank and the shape of such an input.
static inline int32_t opreg_sparse_rank(const opreg_sparse *a) {
    return opreg_dense_of_sparse(a) ? a->parts[0].rank : 2;
}

static inline const int64_t *opreg_sparse_shape(const opreg_sparse *a) {
    return opreg_dense_of_sparse(a) ? a->parts[0].shape : a->shape;
}

/// `stored(a)`
static inline double opreg_shape_stored(const opreg_sparse *a) {
    double count = (double)opreg_tensor_count(&a->parts[0]);
    if (strcmp(a->format, "hybrid") == 0)
        count += (double)opreg_tensor_count(&a->parts[OPREG_HYBRID_COO]);
    return count;
}

/// One size of a `[...]` shape, where `text` is the expression that gave `value`.
static inline opreg_status opreg_shape_size(opreg_context *ctx, double value, const char *text,
                                            int64_t *size) {
    const double exact_limit = 9007199254740992.0; // 2^53
    if (!(value >= 0 && value <= exact_limit && value == (double)(int64_t)value))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "the output size %s is %g here, and must be a whole number from 0 to 2^53", text,
                          value);
    *size = (int64_t)value;
    return OPREG_OK;
}

#endif
