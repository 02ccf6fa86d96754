// Views: other descriptors of the same memory.
#include "registry/tensors/tensor.h"

#include <opreg/kit/shape.h>

static opreg_status start_view(const char *verb, const opreg_tensor *tensor, const opreg_tensor *view) {
    if (!tensor || !view)
        return opr_fail(OPREG_INVALID_ARGUMENT, "cannot %s: the %s is NULL", verb,
                        tensor ? "view" : "tensor");
    opreg_status status = opr_tensor_check(tensor, false);
    return status == OPREG_OK ? OPREG_OK : opr_blame(status, "cannot %s the tensor: ", verb);
}

static opreg_status finish_view(const opreg_tensor *tensor, const opreg_tensor *made, opreg_tensor *view) {
    if (view != tensor)
        opreg_tensor_retain(made);
    *view = *made;
    return OPREG_OK;
}

static opreg_status take_shape(const char *verb, int32_t rank, const int64_t *shape, opreg_tensor *made) {
    if (rank < 0 || rank > OPREG_MAX_RANK)
        return opr_fail(OPREG_INVALID_ARGUMENT, "cannot %s to rank %d: a rank is from 0 to %d", verb, rank,
                        OPREG_MAX_RANK);
    if (rank > 0 && !shape)
        return opr_fail(OPREG_INVALID_ARGUMENT, "cannot %s: the shape is NULL", verb);
    made->rank = rank;
    for (int32_t axis = 0; axis < rank; axis++)
        made->shape[axis] = shape[axis];
    return OPREG_OK;
}

/// Works out the size that is -1, if there is one, and checks that the shape holds `count` elements.
static opreg_status complete_shape(opreg_tensor *made, int64_t count) {
    int32_t open = 0;
    while (open < made->rank && made->shape[open] != -1)
        open++;
    if (open < made->rank)
        made->shape[open] = 1;
    for (int32_t axis = 0; axis < made->rank; axis++)
        if (made->shape[axis] < 0)
            return opr_fail(OPREG_INVALID_ARGUMENT, "only one size may be -1, and no other negative");
    int64_t bytes;
    OPREG_TRY(opr_tensor_check_shape(made, &bytes));
    int64_t known = opreg_tensor_count(made);
    if (open < made->rank && known == 0)
        return opr_fail(OPREG_INVALID_ARGUMENT, "beside a size of 0, -1 could be any size");
    if (open < made->rank)
        made->shape[open] = count / known;
    if (opreg_tensor_count(made) != count)
        return opr_fail(OPREG_INVALID_ARGUMENT, "that shape does not hold %" PRId64 " elements", count);
    return OPREG_OK;
}

/// From the last axis back, takes each new size out of a stretch of old axes that one stride walks.
static bool find_strides(const opreg_tensor *old, opreg_tensor *made) {
    int32_t next = old->rank - 1;
    int64_t left = 1, stride = 1;
    for (int32_t axis = made->rank - 1; axis >= 0; axis--) {
        for (; left % made->shape[axis] != 0; next--) {
            if (old->shape[next] == 1)
                continue;
            if (left == 1)
                stride = old->strides[next];
            else if (old->strides[next] != stride * left)
                return false;
            left *= old->shape[next];
        }
        made->strides[axis] = stride;
        stride *= made->shape[axis];
        left /= made->shape[axis];
    }
    return true;
}

opreg_status opreg_tensor_reshape(const opreg_tensor *tensor, int32_t rank, const int64_t *shape,
                                  opreg_tensor *view) {
    OPREG_TRY(start_view("reshape", tensor, view));
    opreg_tensor made = *tensor;
    OPREG_TRY(take_shape("reshape", rank, shape, &made));
    opreg_status status = complete_shape(&made, opreg_tensor_count(tensor));
    if (status == OPREG_OK && opreg_tensor_is_contiguous(tensor))
        opreg_tensor_pack_strides(&made);
    else if (status == OPREG_OK && !find_strides(tensor, &made))
        status = opr_fail(OPREG_INVALID_ARGUMENT, "the strides %s allow no such view; copy the tensor first",
                          opreg_sizes_text(tensor->rank, tensor->strides).text);
    if (status != OPREG_OK)
        return opr_blame(status, "cannot reshape %s to %s: ", opreg_shape_text(tensor).text,
                         opreg_sizes_text(rank, shape).text);
    return finish_view(tensor, &made, view);
}

static opreg_status count_axis(const char *verb, const opreg_tensor *tensor, int32_t *axis) {
    if (*axis < -tensor->rank || *axis >= tensor->rank)
        return opr_fail(OPREG_INVALID_ARGUMENT, "cannot %s %s: it has no axis %d", verb,
                        opreg_shape_text(tensor).text, *axis);
    *axis += *axis < 0 ? tensor->rank : 0;
    return OPREG_OK;
}

opreg_status opreg_tensor_permute(const opreg_tensor *tensor, const int32_t *axes, opreg_tensor *view) {
    OPREG_TRY(start_view("permute", tensor, view));
    if (tensor->rank > 0)
        OPR_REQUIRE(axes);
    opreg_tensor made = *tensor;
    uint32_t seen = 0;
    for (int32_t i = 0; i < made.rank; i++) {
        int32_t axis = axes[i];
        OPREG_TRY(count_axis("permute", tensor, &axis));
        if (seen >> axis & 1)
            return opr_fail(OPREG_INVALID_ARGUMENT, "cannot permute %s: axis %d is named twice",
                            opreg_shape_text(tensor).text, axis);
        seen |= 1U << axis;
        made.shape[i] = tensor->shape[axis];
        made.strides[i] = tensor->strides[axis];
    }
    return finish_view(tensor, &made, view);
}

static int64_t clamp_position(int64_t position, int64_t size, int64_t step) {
    int64_t least = step < 0 ? -1 : 0, most = least + size;
    position += position < 0 ? size : 0;
    if (position < least)
        return least;
    return position > most ? most : position;
}

opreg_status opreg_tensor_slice(const opreg_tensor *tensor, int32_t axis, int64_t start, int64_t stop,
                                int64_t step, opreg_tensor *view) {
    OPREG_TRY(start_view("slice", tensor, view));
    OPREG_TRY(count_axis("slice", tensor, &axis));
    if (step == 0)
        return opr_fail(OPREG_INVALID_ARGUMENT, "cannot slice with a step of 0");
    opreg_tensor made = *tensor;
    start = clamp_position(start, tensor->shape[axis], step);
    stop = clamp_position(stop, tensor->shape[axis], step);
    bool empty = step > 0 ? stop <= start : stop >= start;
    made.shape[axis] = empty ? 0 : (stop - start - (step > 0 ? 1 : -1)) / step + 1;
    if (opreg_tensor_count(&made) > 0)
        made.offset += start * tensor->strides[axis] * opreg_dtype_size(tensor->dtype);
    if (made.shape[axis] > 1)
        made.strides[axis] *= step;
    return finish_view(tensor, &made, view);
}

opreg_status opreg_tensor_broadcast(const opreg_tensor *tensor, int32_t rank, const int64_t *shape,
                                    opreg_tensor *view) {
    OPREG_TRY(start_view("broadcast", tensor, view));
    opreg_tensor made = *tensor;
    OPREG_TRY(take_shape("broadcast", rank, shape, &made));
    int64_t bytes;
    opreg_status status = opr_tensor_check_shape(&made, &bytes);
    if (status == OPREG_OK && rank < tensor->rank)
        status = opr_fail(OPREG_INVALID_ARGUMENT, "that has fewer axes");
    for (int32_t axis = 0; status == OPREG_OK && axis < rank; axis++) {
        int32_t old = axis - (rank - tensor->rank);
        bool kept = old >= 0 && tensor->shape[old] == shape[axis];
        if (!kept && old >= 0 && tensor->shape[old] != 1)
            status = opr_fail(OPREG_INVALID_ARGUMENT, "only a size of 1 can change, and axis %d has %" PRId64,
                              old, tensor->shape[old]);
        made.strides[axis] = kept ? tensor->strides[old] : 0;
    }
    if (status != OPREG_OK)
        return opr_blame(status, "cannot broadcast %s to %s: ", opreg_shape_text(tensor).text,
                         opreg_sizes_text(rank, shape).text);
    return finish_view(tensor, &made, view);
}
