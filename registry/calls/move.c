// Temporary tensors on a device, and copies between it and the host.
#include "registry/calls/place.h"

#include <opreg/kit/iterate.h>

/// A strided tensor is uploaded with its gaps if that takes no more than this many times its bytes.
enum { MOST_SPREAD = 4 };
/// Within a device, runs of adjacent elements are copied one by one if they are this long, or this few.
enum { LONG_RUN_BYTES = 4096, FEW_RUNS = 64 };

typedef struct opr_loan {
    opr_buffer *buffer;
    struct opr_loan *next;
} opr_loan;

opreg_status opr_placement_borrow(opr_placement *placement, int64_t bytes, void **memory) {
    opr_context *ctx = placement->call->ctx;
    opr_loan *loan = opr_scratch_take(&ctx->scratch, 1, sizeof *loan);
    if (!loan)
        return OPREG_OUT_OF_MEMORY;
    OPREG_TRY(opr_buffer_take(&ctx->queue, bytes, &loan->buffer));
    loan->next = placement->loans;
    placement->loans = loan;
    *memory = loan->buffer->memory;
    return OPREG_OK;
}

void opr_placement_repay(opr_placement *placement) {
    for (; placement->loans; placement->loans = placement->loans->next)
        opr_buffer_give_back(placement->loans->buffer);
}

static int64_t packed_bytes(const opreg_tensor *tensor) {
    return opreg_tensor_count(tensor) * opreg_dtype_size(tensor->dtype);
}

opreg_status opr_call_make_scratch(const opr_call *call, opreg_tensor *tensor) {
    opr_context *ctx = call->ctx;
    uint32_t flags = tensor->flags;
    void *memory = NULL;
    if (call->device != OPREG_HOST)
        OPREG_TRY(opr_placement_borrow(ctx->placement, packed_bytes(tensor), &memory));
    else if (!(memory = opr_scratch_take(&ctx->scratch, opreg_tensor_count(tensor),
                                         opreg_dtype_size(tensor->dtype))))
        return OPREG_OUT_OF_MEMORY;
    *tensor = opreg_tensor_wrap(memory, tensor->dtype, tensor->rank, tensor->shape);
    tensor->device = call->device;
    tensor->flags = flags;
    return OPREG_OK;
}

/// The bytes from a tensor's lowest element to its highest.
typedef struct stretch {
    opreg_address start;
    int64_t lead, bytes; ///< `lead` of them lie before the first element.
} stretch;

static stretch stretch_of(const opreg_tensor *tensor) {
    opr_extent reach = opr_tensor_reach(tensor);
    int64_t lead = (int64_t)(0 - reach.begin);
    return (stretch){{tensor->memory, tensor->offset - lead}, lead, (int64_t)(reach.end - reach.begin)};
}

/// Describes a device's tensor in the host's scratch, with its strides, and with `fetches` its bytes too.
static opreg_status mirror(opr_context *ctx, const opreg_tensor *tensor, bool fetches, opreg_tensor *image) {
    stretch there = stretch_of(tensor);
    *image = *tensor;
    image->device = OPREG_HOST;
    image->offset = there.lead;
    image->memory = opr_scratch_take(&ctx->scratch, there.bytes, 1);
    if (!image->memory)
        return OPREG_OUT_OF_MEMORY;
    return fetches
               ? opr_transfer(&ctx->queue, OPREG_TO_HOST, stretch_of(image).start, there.start, there.bytes)
               : OPREG_OK;
}

/// A backend copies ranges of bytes alone, so scattered elements are rearranged on the host.
static opreg_status copy_through_host(opr_context *ctx, const opreg_tensor *from, const opreg_tensor *to) {
    opreg_tensor source = *from, target = *to;
    if (from->device != OPREG_HOST)
        OPREG_TRY(mirror(ctx, from, true, &source));
    if (to->device != OPREG_HOST)
        OPREG_TRY(mirror(ctx, to, stretch_of(to).bytes > packed_bytes(to), &target));
    opr_tensor_copy(&source, &target);
    if (to->device == OPREG_HOST)
        return OPREG_OK;
    return opr_transfer(&ctx->queue, OPREG_TO_DEVICE, stretch_of(to).start, stretch_of(&target).start,
                        stretch_of(to).bytes);
}

/// Whether it copied the tensors, which are both on the device, and then with what status.
static bool copy_runs(opr_context *ctx, const opreg_tensor *from, const opreg_tensor *to,
                      opreg_status *status) {
    // The walk gives addresses, and none is read, so any memory serves to count from.
    static char origin;
    opreg_tensor target = *to, source = *from;
    target.memory = source.memory = &origin;
    opreg_walk walk;
    opreg_walk_init(&walk, 2, (const opreg_tensor *[]){&target, &source});
    int64_t size = opreg_dtype_size(to->dtype);
    bool adjacent = walk.steps[0][0] == size && walk.steps[0][1] == size;
    int64_t length = adjacent ? walk.shape[0] : 1;
    if (length * size < LONG_RUN_BYTES && walk.count > FEW_RUNS * length)
        return false;
    *status = OPREG_OK;
    for (opreg_run run = opreg_walk_range(&walk, 0, walk.count); opreg_walk_next(&walk, &run);) {
        for (int64_t i = 0; i < run.length && *status == OPREG_OK; i += length) {
            opreg_address places[] = {{to->memory, i * run.steps[0]}, {from->memory, i * run.steps[1]}};
            for (int side = 0; side < 2; side++)
                places[side].offset += (int64_t)((uintptr_t)run.data[side] - (uintptr_t)&origin);
            *status = opr_transfer(&ctx->queue, OPREG_WITHIN_DEVICE, places[0], places[1], length * size);
        }
    }
    return true;
}

opreg_status opr_copy(opr_context *ctx, const opreg_tensor *from, const opreg_tensor *to) {
    if (from->device == OPREG_HOST && to->device == OPREG_HOST) {
        opr_tensor_copy(from, to);
        return OPREG_OK;
    }
    if (opreg_tensor_count(to) == 0)
        return OPREG_OK;
    if (opreg_tensor_is_contiguous(from) && opreg_tensor_is_contiguous(to)) {
        opreg_direction direction = from->device == OPREG_HOST ? OPREG_TO_DEVICE
                                    : to->device == OPREG_HOST ? OPREG_TO_HOST
                                                               : OPREG_WITHIN_DEVICE;
        return opr_transfer(&ctx->queue, direction, stretch_of(to).start, stretch_of(from).start,
                            packed_bytes(to));
    }
    opreg_status status;
    if (from->device == to->device && copy_runs(ctx, from, to, &status))
        return status;
    size_t top = ctx->scratch.top;
    status = copy_through_host(ctx, from, to);
    ctx->scratch.top = top;
    return status;
}

opreg_status opr_call_move_input(const opr_call *call, opreg_tensor *tensor) {
    opreg_tensor original = *tensor;
    stretch here = stretch_of(tensor);
    if (call->device == OPREG_HOST || !(call->target.kernel->row.flags & OPREG_STRIDED) ||
        here.bytes / MOST_SPREAD > packed_bytes(tensor)) {
        OPREG_TRY(opr_call_make_scratch(call, tensor));
        return opr_copy(call->ctx, &original, tensor);
    }
    OPREG_TRY(opr_placement_borrow(call->ctx->placement, here.bytes, &tensor->memory));
    tensor->device = call->device;
    tensor->offset = here.lead;
    tensor->storage = NULL;
    return opr_transfer(&call->ctx->queue, OPREG_TO_DEVICE, stretch_of(tensor).start, here.start, here.bytes);
}
