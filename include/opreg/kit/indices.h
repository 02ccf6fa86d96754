// Keeps a kernel from following an index that is out of range, on the host and on a device.
#ifndef OPREG_KIT_INDICES_H
#define OPREG_KIT_INDICES_H

#include <opreg/kit/iterate.h>
#include <opreg/plugin.h>

#include <inttypes.h>

/// The int32 or int64 at an address on the host.
static inline int64_t opreg_index_at(opreg_dtype dtype, const void *address) {
    return dtype == OPREG_INT32 ? *(const int32_t *)address : *(const int64_t *)address;
}

/// Says that `argument` holds `index`, which is not from `least` to `most`.
static inline opreg_status opreg_refuse_index(opreg_context *ctx, const char *argument, int64_t index,
                                              int64_t least, int64_t most) {
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                      "%s has the index %" PRId64 ", and takes only %" PRId64 " to %" PRId64, argument, index,
                      least, most);
}

/// Has no early exit and no comparison, so that it is vectorised on any processor.
static inline bool opreg_indices_are_within(opreg_dtype dtype, const char *first, int64_t step, int64_t count,
                                            int64_t least, int64_t most) {
    uint64_t signs = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t index = (uint64_t)opreg_index_at(dtype, first + i * step);
        signs |= (index - (uint64_t)least) | ((uint64_t)most - index);
    }
    return signs >> 63 == 0;
}

/// Fails unless each of `indices`, which are on the host, is from `least` to `most`.
static inline opreg_status opreg_check_indices(opreg_context *ctx, const char *argument,
                                               const opreg_tensor *indices, int64_t least, int64_t most) {
    opreg_tensor distinct = *indices;
    for (int32_t axis = 0; axis < distinct.rank; axis++)
        if (distinct.strides[axis] == 0 && distinct.shape[axis] > 1)
            distinct.shape[axis] = 1;
    const opreg_tensor *tensors[] = {&distinct};
    opreg_walk walk;
    opreg_walk_init(&walk, 1, tensors);
    const int64_t step = walk.steps[0][0];
    for (opreg_run run = opreg_walk_range(&walk, 0, walk.count); opreg_walk_next(&walk, &run);) {
        const bool within =
            step != opreg_dtype_size(indices->dtype)
                ? opreg_indices_are_within(indices->dtype, run.data[0], step, run.length, least, most)
            : indices->dtype == OPREG_INT64
                ? opreg_indices_are_within(OPREG_INT64, run.data[0], sizeof(int64_t), run.length, least, most)
                : opreg_indices_are_within(OPREG_INT32, run.data[0], sizeof(int32_t), run.length, least,
                                           most);
        for (int64_t i = 0; !within && i < run.length; i++) {
            const int64_t index = opreg_index_at(indices->dtype, run.data[0] + i * step);
            if (index < least || index > most)
                return opreg_refuse_index(ctx, argument, index, least, most);
        }
    }
    return OPREG_OK;
}

/// For a kernel on a device: gives the address of an int64 there. Work that meets an index which is not from
/// `least` to `most` stores it at that address, with no atomic, and does not follow it. The next wait then
/// fails, and names the operation, `argument` and that index. Without streams, the call itself fails.
///
/// The range must hold 0. `argument` lasts as long as the plugin. Nothing waits, save for the first call on a
/// stream and for every 128th range since the last wait.
static inline opreg_status opreg_watch_indices(opreg_context *ctx, const char *argument, int64_t least,
                                               int64_t most, opreg_address *stray) {
    return ctx->host->watch_indices(ctx, argument, least, most, stray);
}

#endif
