// A stack of host memory that is kept between calls, so that a warm call allocates nothing.
#ifndef OPREG_REGISTRY_SCRATCH_H
#define OPREG_REGISTRY_SCRATCH_H

#include "registry/error.h"

typedef struct opr_block {
    struct opr_block *next;
    size_t begin, end; ///< Its positions in the stack, which run on from block to block.
} opr_block;

/// All zeros is an empty stack. Setting `top` back frees what was taken since.
typedef struct opr_scratch {
    size_t top;
    opr_block *blocks;
} opr_scratch;

/// Uninitialised, and aligned to OPREG_ALIGNMENT. On NULL the error is set.
void *opr_scratch_take(opr_scratch *scratch, int64_t count, int64_t size);
void *opr_scratch_copy(opr_scratch *scratch, const void *items, int64_t count, int64_t size);
void opr_scratch_free(opr_scratch *scratch);

#endif
