// take and embedding, from copies of rows.
#include "rows.h"

#include <opreg/kit/indices.h>

/// A copy on a device takes about as long as this many bytes take to reach the host.
enum { COPY_BYTES = 4096 };
/// Rows stay on the device if they are this long, or this few.
enum { LONG_ROW_BYTES = 64, FEW_ROWS = 64 };

opreg_status composite_host_vector(opreg_context *ctx, opreg_dtype dtype, int64_t count,
                                   opreg_tensor *vector) {
    *vector = opreg_tensor_wrap(opreg_scratch(ctx, count, opreg_dtype_size(dtype)), dtype, 1, &count);
    return vector->memory ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

static opreg_status fetch(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *fetched) {
    const opreg_tensor all = composite_stretch(*x, 0, opreg_tensor_count(x));
    OPREG_TRY(composite_host_vector(ctx, x->dtype, all.shape[0], fetched));
    return opreg_copy(ctx, &all, fetched);
}

opreg_status composite_fetch_indices(opreg_context *ctx, const char *argument, const opreg_tensor *indices,
                                     int64_t least, int64_t most, opreg_tensor *fetched) {
    opreg_tensor given;
    OPREG_TRY(fetch(ctx, indices, &given));
    OPREG_TRY(opreg_check_indices(ctx, argument, &given, least, most));
    OPREG_TRY(composite_host_vector(ctx, OPREG_INT64, given.shape[0], fetched));
    for (int64_t i = 0; i < given.shape[0]; i++) {
        const int64_t index =
            opreg_index_at(given.dtype, (char *)given.memory + i * opreg_dtype_size(given.dtype));
        ((int64_t *)fetched->memory)[i] = index < 0 ? index + most + 1 : index;
    }
    return OPREG_OK;
}

static int64_t row_at(composite_rows_of rows, int64_t i) {
    return rows.chosen ? rows.chosen[i] : i;
}

static opreg_status copy_range(opreg_context *ctx, const opreg_tensor *from, int64_t source,
                               const opreg_tensor *to, int64_t target, int64_t count) {
    const int64_t size = opreg_dtype_size(to->dtype);
    if (from->device == OPREG_HOST && to->device == OPREG_HOST) {
        memcpy((char *)opreg_tensor_data(to) + target * size, (char *)opreg_tensor_data(from) + source * size,
               (size_t)(count * size));
        return OPREG_OK;
    }
    const opreg_tensor read = composite_stretch(*from, source, count),
                       written = composite_stretch(*to, target, count);
    return opreg_copy(ctx, &read, &written);
}

/// Rows that follow each other on both sides take one copy.
opreg_status composite_copy_rows(opreg_context *ctx, composite_rows_of from, composite_rows_of to,
                                 int64_t count, int64_t width) {
    const int64_t matrices = opreg_tensor_count(to.tensor) / (to.height * width);
    for (int64_t matrix = 0; matrix < matrices; matrix++) {
        for (int64_t i = 0, run; i < count; i += run) {
            const int64_t source = row_at(from, i), target = row_at(to, i);
            run = 1;
            while (i + run < count && row_at(from, i + run) == source + run &&
                   row_at(to, i + run) == target + run)
                run++;
            OPREG_TRY(copy_range(ctx, from.tensor, (matrix * from.height + source) * width, to.tensor,
                                 (matrix * to.height + target) * width, run * width));
        }
    }
    return OPREG_OK;
}

static opreg_status take_rows(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *chosen,
                              int32_t axis, const opreg_tensor *out) {
    const int64_t size = opreg_dtype_size(x->dtype), count = chosen->shape[0];
    int64_t width = 1;
    for (int32_t later = axis + 1; later < x->rank; later++)
        width *= x->shape[later];
    const int64_t elements = opreg_tensor_count(out), rows = elements / width;
    composite_rows_of from = {x, x->shape[axis], chosen->memory}, to = {out, count, NULL};
    if (ctx->device == OPREG_HOST || width * size >= LONG_ROW_BYTES || rows <= FEW_ROWS ||
        rows <= opreg_tensor_count(x) * size / COPY_BYTES)
        return composite_copy_rows(ctx, from, to, count, width);
    opreg_tensor source, target;
    OPREG_TRY(fetch(ctx, x, &source));
    OPREG_TRY(composite_host_vector(ctx, x->dtype, elements, &target));
    from.tensor = &source;
    to.tensor = &target;
    OPREG_TRY(composite_copy_rows(ctx, from, to, count, width));
    return copy_range(ctx, &target, 0, out, 0, elements);
}

static opreg_status take(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices, int32_t axis,
                         opreg_tensor *out) {
    opreg_tensor chosen;
    OPREG_TRY(composite_fetch_indices(ctx, "indices", indices, -x->shape[axis], x->shape[axis] - 1, &chosen));
    return take_rows(ctx, x, &chosen, axis, out);
}

static opreg_status embedding(opreg_context *ctx, const opreg_tensor *table, const opreg_tensor *ids,
                              opreg_tensor *out) {
    opreg_tensor chosen;
    OPREG_TRY(composite_fetch_indices(ctx, "ids", ids, 0, table->shape[0] - 1, &chosen));
    return take_rows(ctx, table, &chosen, 0, out);
}

COMPOSITE_KERNELS(COMPOSITE_OF_COPIES(take, take), COMPOSITE_OF_COPIES(embedding, embedding))
