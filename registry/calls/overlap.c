// Finds outputs whose elements share memory, for which no result would be right.
#include "registry/calls/call.h"

#include <opreg/kit/iterate.h>

#include <stdlib.h>

typedef struct region {
    uintptr_t space;
    opr_extent extent;
    const opreg_tensor *tensor;
    int32_t index;
} region;

/// Whether each stride steps over all that the smaller ones reach. That holds for every view of a contiguous
/// tensor but a broadcast one.
static bool is_nested(const opreg_tensor *tensor) {
    int32_t order[OPREG_MAX_RANK], axes = opreg_walk_order(tensor, order);
    int64_t reach = 1;
    for (int32_t i = 0; i < axes; i++) {
        int32_t axis = tensor->rank - 1 - order[i];
        int64_t stride = llabs(tensor->strides[axis]);
        if (stride < reach)
            return false;
        reach += stride * (tensor->shape[axis] - 1);
    }
    return true;
}

/// Sets the bits of the tensor's memory in a map with one for each `grain` bytes. False if one was set
/// already.
static bool mark(uint8_t *map, uintptr_t origin, uintptr_t grain, const opreg_tensor *tensor) {
    uintptr_t width = (uintptr_t)opreg_dtype_size(tensor->dtype) / grain;
    // The walk gives addresses, and none is read, so any memory serves to count from.
    opreg_tensor moved = *tensor;
    moved.memory = map;
    moved.offset = 0;
    origin += (uintptr_t)map - opr_tensor_address(tensor);
    opreg_walk walk;
    opreg_walk_init(&walk, 1, (const opreg_tensor *[]){&moved});
    for (opreg_run run = opreg_walk_range(&walk, 0, walk.count); opreg_walk_next(&walk, &run);) {
        for (int64_t i = 0; i < run.length; i++) {
            uintptr_t first = ((uintptr_t)(run.data[0] + i * run.steps[0]) - origin) / grain;
            for (uintptr_t bit = first; bit < first + width; bit++) {
                if (map[bit / 8] >> (bit % 8) & 1)
                    return false;
                map[bit / 8] |= (uint8_t)(1U << (bit % 8));
            }
        }
    }
    return true;
}

/// Regions that lie among each other, such as columns of one matrix, are told apart element by element.
static opreg_status check_cluster(const opr_call *call, const region *regions, int64_t count, uintptr_t end) {
    if (count == 1 && is_nested(regions->tensor))
        return OPREG_OK;
    uintptr_t origin = regions->extent.begin, alignments = 0;
    for (int64_t i = 0; i < count; i++)
        alignments |= opr_dtype_alignment(regions[i].tensor->dtype);
    uintptr_t grain = (uintptr_t)1 << __builtin_ctzll(alignments); // The least of them.
    size_t bytes = (end - origin) / grain / 8 + 1;
    uint8_t *map = opr_scratch_take(&call->ctx->scratch, (int64_t)bytes, 1);
    if (!map)
        return opr_blame_argument(OPREG_OUT_OF_MEMORY, call, regions->index, -1);
    memset(map, 0, bytes);
    for (int64_t i = 0; i < count; i++) {
        if (!mark(map, origin, grain, regions[i].tensor)) {
            if (count > 1)
                OPREG_TRY(check_cluster(call, &regions[i], 1, regions[i].extent.end));
            opr_error_set("%s", count == 1 ? "some of its elements share memory, as in a broadcast view"
                                           : "it shares memory with another output");
            return opr_blame_argument(OPREG_INVALID_ARGUMENT, call, regions[i].index, -1);
        }
    }
    return OPREG_OK;
}

static bool comes_after(const region *a, const region *b) {
    return a->space != b->space ? a->space > b->space : a->extent.begin > b->extent.begin;
}

/// Shell's sort, since qsort may allocate.
static void sort_by_address(region *regions, int64_t count) {
    for (int64_t gap = count; gap > 1;) {
        gap = gap / 3 + 1;
        for (int64_t next = gap; next < count; next++) {
            region moved = regions[next];
            int64_t place = next;
            for (; place >= gap && comes_after(&regions[place - gap], &moved); place -= gap)
                regions[place] = regions[place - gap];
            regions[place] = moved;
        }
    }
}

static int64_t gather_regions(const opr_call *call, region *regions) {
    int64_t count = 0;
    for (int32_t index = call->first_output; index < call->count; index++) {
        opr_items items = opr_call_items(call, index);
        for (int64_t i = 0; i < opr_part_count(items); i++) {
            const opreg_tensor *tensor = opr_part(items, i);
            if (!opr_tensor_is_blank(tensor) && opreg_tensor_count(tensor) > 0)
                regions[count++] =
                    (region){opr_tensor_space(call->ctx, tensor), opr_tensor_extent(tensor), tensor, index};
        }
    }
    sort_by_address(regions, count);
    return count;
}

opreg_status opr_call_check_apart(const opr_call *call) {
    int32_t first = call->first_output;
    if (call->count == first + 1 && opr_param(call, first)->kind == OPREG_KIND_TENSOR &&
        opreg_tensor_is_contiguous(call->args[first].pointer))
        return OPREG_OK;
    int64_t most = 0;
    for (int32_t index = first; index < call->count; index++)
        most += opr_part_count(opr_call_items(call, index));
    region *regions = opr_scratch_take(&call->ctx->scratch, most, sizeof *regions);
    if (!regions)
        return opr_blame_argument(OPREG_OUT_OF_MEMORY, call, first, -1);
    for (int64_t count = gather_regions(call, regions), begin = 0, end = 0; begin < count; begin = end) {
        uintptr_t reach = regions[begin].extent.end;
        for (end = begin + 1;
             end < count && regions[end].space == regions[begin].space && regions[end].extent.begin < reach;
             end++)
            reach = regions[end].extent.end > reach ? regions[end].extent.end : reach;
        OPREG_TRY(check_cluster(call, regions + begin, end - begin, reach));
    }
    return OPREG_OK;
}
