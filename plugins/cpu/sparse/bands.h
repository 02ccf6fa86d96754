// A matrix that is stored by diagonals: the caller's banded one, or a copy of a constant one in another
// format.
#ifndef CPU_SPARSE_BANDS_H
#define CPU_SPARSE_BANDS_H

#include "items.h"

/// The element (i, i + offset) is item `place + i` of the values.
typedef struct band {
    int64_t offset, place;
} band;

typedef struct banded {
    int64_t rows, width, count;
    const band *bands;
    const number *values;
} banded;

/// Lists the bands of a banded tensor, by offset if they are few.
void CPU_NAME(cpu_bands_list)(const opreg_sparse *a, band *bands);

/// Points each of the `bands` of `a` that mirrors another at that one's values, so that half of a symmetric
/// matrix is never read.
void CPU_NAME(cpu_bands_share_mirrors)(const opreg_context *ctx, const banded *a, band *bands);

/// A copy in one allocation, released with free. NULL unless the entries nearly fill a few diagonals.
banded *CPU_NAME(cpu_bands_create)(const opreg_context *ctx, const csr *a);

/// As cpu_csr_rows, for at most MOST_BLOCK rows.
void CPU_NAME(cpu_bands_rows)(const banded *a, const number *x, int64_t first, int64_t count, number *sums);

/// Finds the diagonals that `count` rows have entries on, and returns how many. It gives up, with -1, at more
/// than `most`. An offset comes several times where entries repeat or are not sorted.
int64_t CPU_NAME(cpu_diagonals_find)(const csr *a, int64_t first, int64_t count, int64_t most,
                                     int64_t *offsets);

/// Copies those rows, with zeros where they have no entry. Each diagonal is `step` items after the one
/// before.
void CPU_NAME(cpu_diagonals_copy)(const csr *a, int64_t first, int64_t count, const int64_t *offsets,
                                  int64_t diagonals, number *values, int64_t step);

#endif
