// Layers that rest on products of matrices: linear and attention.
#include "dot.h"
#include "table.h"

#include <math.h>

static reference_lines rows_of(const opreg_tensor *x) {
    return reference_lines_over(x, 1U << (x->rank - 1));
}

static void read_rows(const reference_lines *lines, int64_t first, int64_t count, opreg_scalar *elements) {
    for (int64_t i = 0; i < count; i++)
        reference_read_line(lines, first + i, elements + i * lines->length);
}

static opreg_status linear(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *weight,
                           const opreg_tensor *bias, opreg_tensor *out) {
    const reference_lines inputs = rows_of(x), weights = rows_of(weight);
    const int64_t n = weights.count, k = weights.length;
    opreg_scalar *row = opreg_scratch(ctx, k, sizeof *row), *matrix = opreg_scratch(ctx, n * k, sizeof *row);
    if (!row || !matrix)
        return OPREG_OUT_OF_MEMORY;
    read_rows(&weights, 0, n, matrix);
    for (int64_t i = 0; i < inputs.count; i++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        reference_read_line(&inputs, i, row);
        for (int64_t j = 0; j < n; j++) {
            reference_wide sum = reference_dot(out->dtype, row, matrix + j * k, k);
            sum.real += bias ? opreg_tensor_get(bias, j).real : 0;
            opreg_tensor_set(out, i * n + j, reference_narrow(out->dtype, sum));
        }
    }
    return OPREG_OK;
}

/// The rows of `x`, seen as one matrix of `rows` by `columns` for each matrix of `out`.
static reference_lines batched_rows(const opreg_tensor *x, const opreg_tensor *out, int64_t rows,
                                    int64_t columns) {
    opreg_tensor like = *out;
    like.shape[like.rank - 2] = rows;
    like.shape[like.rank - 1] = columns;
    const opreg_tensor batched = reference_broadcast(x, &like);
    return rows_of(&batched);
}

/// One query, and the keys and values that it meets, decoded.
typedef struct head {
    opreg_dtype dtype;
    int64_t length, depth, width; ///< The number of keys, and the elements of a key and of a value.
    opreg_scalar *query, *keys, *values;
    opreg_scalar *mask; ///< NULL, or the query's row of it.
    long double *weights;
} head;

/// The score of a key that a bool mask hides is -inf, whatever the key holds.
static long double score(const head *h, int64_t key, double scale) {
    const bool adds = h->mask && h->mask[key].dtype != OPREG_BOOL;
    if (h->mask && !adds && h->mask[key].integer == 0)
        return -INFINITY;
    const long double dot = reference_dot(h->dtype, h->query, h->keys + key * h->depth, h->depth).real;
    // With no features the default scale is infinite, and the scores are 0 all the same.
    return (h->depth > 0 ? dot * scale : 0) + (adds ? h->mask[key].real : 0);
}

/// Sets the weights of the first `visible` keys: the softmax of their scores, or zeros if all are -inf.
static void weigh(const head *h, int64_t visible, double scale) {
    long double largest = -INFINITY;
    for (int64_t j = 0; j < visible; j++) {
        h->weights[j] = score(h, j, scale);
        largest = h->weights[j] > largest ? h->weights[j] : largest;
    }
    reference_sum sum = {0};
    for (int64_t j = 0; j < visible; j++) {
        h->weights[j] = h->weights[j] == -INFINITY ? 0 : expl(h->weights[j] - largest);
        reference_sum_add(&sum, (reference_wide){h->weights[j], 0});
    }
    const long double total = reference_sum_total(&sum).real;
    for (int64_t j = 0; j < visible && total != 0; j++)
        h->weights[j] /= total;
}

/// A value whose weight is 0 is not read.
static opreg_scalar weighted_mean(const head *h, int64_t visible, int64_t column) {
    reference_sum sum = {0};
    for (int64_t j = 0; j < visible; j++)
        if (h->weights[j] != 0)
            reference_sum_add(&sum,
                              (reference_wide){h->weights[j] * h->values[j * h->width + column].real, 0});
    return reference_narrow(h->dtype, reference_sum_total(&sum));
}

static opreg_status attention(opreg_context *ctx, const opreg_tensor *query, const opreg_tensor *key,
                              const opreg_tensor *value, const opreg_tensor *mask, double scale, bool causal,
                              opreg_tensor *out) {
    const int64_t count = out->shape[out->rank - 2], size = sizeof(opreg_scalar);
    head h = {.dtype = out->dtype,
              .length = key->shape[key->rank - 2],
              .depth = key->shape[key->rank - 1],
              .width = out->shape[out->rank - 1]};
    h.query = opreg_scratch(ctx, h.depth, size);
    h.keys = opreg_scratch(ctx, h.length * h.depth, size);
    h.values = opreg_scratch(ctx, h.length * h.width, size);
    h.mask = mask ? opreg_scratch(ctx, h.length, size) : NULL;
    h.weights = opreg_scratch(ctx, h.length, sizeof *h.weights);
    if (!h.query || !h.keys || !h.values || (mask && !h.mask) || !h.weights)
        return OPREG_OUT_OF_MEMORY;
    const reference_lines queries = batched_rows(query, out, count, h.depth),
                          keys = batched_rows(key, out, h.length, h.depth),
                          values = batched_rows(value, out, h.length, h.width),
                          masks = mask ? batched_rows(mask, out, count, h.length) : (reference_lines){0};
    for (int64_t row = 0; row < queries.count; row++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        const int64_t place = row % count, visible = causal && place < h.length ? place + 1 : h.length;
        if (place == 0) {
            read_rows(&keys, row / count * h.length, h.length, h.keys);
            read_rows(&values, row / count * h.length, h.length, h.values);
        }
        reference_read_line(&queries, row, h.query);
        if (mask)
            reference_read_line(&masks, row, h.mask);
        weigh(&h, visible, scale);
        for (int64_t column = 0; column < h.width; column++)
            opreg_tensor_set(out, row * h.width + column, weighted_mean(&h, visible, column));
    }
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    REFERENCE_KERNEL(linear, linear),
    REFERENCE_KERNEL(attention, attention),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
