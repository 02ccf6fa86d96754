// A partitioned matrix as its kernels see it. <opreg/partitioned.h> has the layout.
#ifndef OPREG_MPI_MATRIX_H
#define OPREG_MPI_MATRIX_H

#include "group.h"
#include "stage.h"

#include <opreg/ops.h>
#include <opreg/partitioned.h>

/// Where each list begins in the part OPREG_PARTITIONED_LISTS. The off-rank block's columns are first.
typedef struct matrix_lists {
    int64_t starts, border, sent, end;
} matrix_lists;

static inline matrix_lists matrix_lists_of(const opreg_partition *plan, int64_t off_entries) {
    const int64_t border = off_entries + plan->own_rows + 1, sent = border + plan->border_rows;
    return (matrix_lists){off_entries, border, sent, sent + plan->sent};
}

/// The words of a plan before its ghosts.
static inline int64_t matrix_plan_words(int64_t neighbours) {
    return ((int64_t)sizeof(opreg_partition) + neighbours * (int64_t)sizeof(opreg_neighbour)) / 8;
}

/// Views of the parts, which hold no counts.
typedef struct matrix {
    const opreg_partition *plan; ///< On the host, with its neighbours, but perhaps without its ghosts.
    opreg_sparse local, off;
    opreg_tensor border, sent;
} matrix;

/// Checks that `a` is whole, and is this rank's of the context's group. `known` is its plan, or else NULL.
opreg_status matrix_open(opreg_context *ctx, const opreg_sparse *a, const opreg_partition *known, matrix *m);

/// MATRIX_KERNEL(op, the operations that it needs[, .field = value...]), for a function of the operation's
/// name.
#define MATRIX_KERNEL(op, ...)                                                                               \
    OPREG_KERNELS(op, OPREG_EVERY_DEVICE, OPREG_DECLARED(op), op, .format = OPREG_PARTITIONED,               \
                  .priority = OPREG_PRIORITY_COMPOSITE, .needs = __VA_ARGS__)

#endif
