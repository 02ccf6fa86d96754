// The blocks behind a scratch stack.
#include "registry/calls/scratch.h"

#include "base/memory.h"
#include "registry/tensors/tensor.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_BLOCK = 2048 };
/// A new block has as much spare room as the stack had room, so that growing calls add few, up to this much.
static const size_t most_spare = (size_t)64 << 20;

static void free_blocks(opr_block **link) {
    while (*link) {
        opr_block *block = *link;
        *link = block->next;
        free(block);
    }
}

static void *claim(opr_scratch *scratch, opr_block *block, size_t position, size_t bytes) {
    scratch->top = position + bytes;
    return (char *)block + OPREG_ALIGNMENT + (position - block->begin);
}

/// The blocks above the top are all too small, so one that holds as much as all of them takes their place.
OPR_COLD static void *grow(opr_scratch *scratch, size_t bytes) {
    size_t begin = 0, end = 0;
    opr_block **link = &scratch->blocks;
    for (; *link && (*link)->begin < scratch->top; link = &(*link)->next)
        begin = (*link)->end;
    for (const opr_block *block = scratch->blocks; block; block = block->next)
        end = block->end;
    free_blocks(link);
    size_t room = bytes + (end < most_spare ? end : most_spare);
    room = room > end - begin ? room : end - begin;
    room = room > LEAST_BLOCK ? room : LEAST_BLOCK;
    opr_block *block = *link = opr_allocate_aligned(OPREG_ALIGNMENT + room);
    if (!block) {
        opr_error_set("out of memory for %zu bytes of scratch space", bytes);
        return NULL;
    }
    *block = (opr_block){NULL, begin, begin + room};
    return claim(scratch, block, begin, bytes);
}

void *opr_scratch_take(opr_scratch *scratch, int64_t count, int64_t size) {
    int64_t wanted;
    if (count < 0 || size < 0 || __builtin_mul_overflow(count, size, &wanted) || wanted > INT64_MAX / 4) {
        opr_error_set("out of memory for %" PRId64 " items of %" PRId64 " bytes", count, size);
        return NULL;
    }
    size_t bytes = ((size_t)(wanted ? wanted : 1) + OPREG_ALIGNMENT - 1) / OPREG_ALIGNMENT * OPREG_ALIGNMENT;
    for (opr_block *block = scratch->blocks; block; block = block->next) {
        size_t position = scratch->top > block->begin ? scratch->top : block->begin;
        if (position + bytes <= block->end)
            return claim(scratch, block, position, bytes);
    }
    return grow(scratch, bytes);
}

void *opr_scratch_copy(opr_scratch *scratch, const void *items, int64_t count, int64_t size) {
    void *copy = opr_scratch_take(scratch, count, size);
    if (copy && count > 0)
        memcpy(copy, items, (size_t)(count * size));
    return copy;
}

void opr_scratch_free(opr_scratch *scratch) {
    free_blocks(&scratch->blocks);
    scratch->top = 0;
}
