// A sparse tensor of any built-in format as a list of its entries.
#ifndef OPREG_REFERENCE_ENTRIES_H
#define OPREG_REFERENCE_ENTRIES_H

#include "table.h"
#include "wide.h"

#include <opreg/kit/sparse.h>

#define REFERENCE_SPARSE(op, function, formats)                                                              \
    OPREG_KERNELS(op, "cpu", OPREG_DECLARED(op), function, .flags = OPREG_STRIDED, .format = (formats))

typedef struct reference_entry {
    int64_t row, column;
    reference_wide value;
} reference_entry;

/// In scratch space.
typedef struct reference_entries {
    reference_entry *items;
    int64_t count;
} reference_entries;

static inline reference_wide reference_wide_at(const opreg_tensor *x, int64_t position) {
    return reference_widen(opreg_tensor_get(x, position));
}

/// Every element that is stored and is no padding, zeros too, in the order of storage.
opreg_status reference_list_stored(opreg_context *ctx, const opreg_sparse *a, reference_entries *stored);

/// The entries of `a`, or of its transpose: sorted by row and then column, with repeats added.
opreg_status reference_list_canonical(opreg_context *ctx, const opreg_sparse *a, bool transposed,
                                      reference_entries *entries);

/// Multiplies `rows` rows of entries by the vector `x`. `sums` is room for a sum in each row.
void reference_multiply(opreg_dtype dtype, reference_entries a, const reference_wide *x, int64_t rows,
                        reference_sum *sums, reference_wide *product);

#endif
