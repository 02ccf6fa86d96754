// The entries of one row of a matrix, in any format.
#ifndef CPU_SPARSE_ENTRIES_H
#define CPU_SPARSE_ENTRIES_H

#include "matrix.h"

/// Some entries of a row. One whose column is outside the matrix is unused.
typedef struct entries {
    const csr *list; ///< What `begin` and `end` count in. Where it is NULL, they count bands.
    int64_t row, begin, end;
} entries;

enum { MOST_STRETCHES = 3 };

/// Returns how many `stretches` the row has.
OPREG_INLINE int row_stretches(const matrix *a, int64_t row, entries stretches[MOST_STRETCHES]) {
    int count = 0;
    if (a->list.starts != NULL)
        stretches[count++] = (entries){&a->list, row, csr_start(&a->list, row), csr_start(&a->list, row + 1)};
    if (a->table.slots > 0)
        stretches[count++] = (entries){&a->table, row, row * a->table.slots, (row + 1) * a->table.slots};
    if (a->bands.count > 0)
        stretches[count++] = (entries){NULL, row, 0, a->bands.count};
    return count;
}

OPREG_INLINE int64_t entry_column(const matrix *a, entries of, int64_t i) {
    return of.list ? csr_column(of.list, i) : of.row + a->bands.bands[i].offset;
}

OPREG_INLINE bool is_inside(const matrix *a, int64_t column) {
    return (uint64_t)column < (uint64_t)a->list.width;
}

OPREG_INLINE const number *entry_value(const matrix *a, entries of, int64_t i) {
    return of.list ? of.list->values + i * PARTS
                   : a->bands.values + (a->bands.bands[i].place + of.row) * PARTS;
}

#endif
