// The format "partitioned": one rank's rows of a matrix, and its local and global indices. See docs/mpi.md.
//
// A rank owns a range of rows and a range of columns, which is its share of a vector x. The other columns
// in which its rows have entries are its ghosts. Local columns count the own ones, and then the ghosts.
//
// Experimental: only the mpi plugin serves this format. A second one may call for another, beside this one.
#ifndef OPREG_PARTITIONED_H
#define OPREG_PARTITIONED_H

#include <opreg/tensor.h>

#define OPREG_PARTITIONED "partitioned"

/// Indices into opreg_sparse.parts. The first three are those of a csr matrix: the block in the own columns.
/// The off-rank block is a csr matrix over the ghosts. Values may be changed in place, and no other part.
enum {
    OPREG_PARTITIONED_OFF_VALUES = 3,
    /// int32: the off-rank block's columns and row starts, its rows that have entries, and the own columns
    /// that are sent, by neighbour.
    OPREG_PARTITIONED_LISTS = 4,
    /// int64: an opreg_partition, an opreg_neighbour for each neighbour, and the ghosts' global columns in
    /// rising order.
    OPREG_PARTITIONED_PLAN = 5,
};

typedef struct opreg_partition {
    int64_t stamp; ///< A hash of the whole matrix as it was made, the same on every rank.
    int64_t rank, ranks;
    int64_t global_rows, first_row, own_rows;
    int64_t global_columns, first_column, own_columns;
    int64_t neighbours, ghosts, sent;
    int64_t border_rows; ///< Those with entries in the off-rank block.
} opreg_partition;

/// A rank that needs `sent` elements of this rank's x, and owns `received` of its ghosts.
typedef struct opreg_neighbour {
    int64_t rank, sent, received;
} opreg_neighbour;

/// `plan` is the part OPREG_PARTITIONED_PLAN in host memory: lock one that is managed.
static inline const opreg_partition *opreg_partition_of(const opreg_tensor *plan) {
    return (const opreg_partition *)opreg_tensor_data(plan);
}

/// In rising order of rank.
static inline const opreg_neighbour *opreg_partition_neighbours(const opreg_partition *partition) {
    return (const opreg_neighbour *)(partition + 1);
}

static inline const int64_t *opreg_partition_ghosts(const opreg_partition *partition) {
    return (const int64_t *)(opreg_partition_neighbours(partition) + partition->neighbours);
}

/// The global number of a local column, or -1 if there is none such.
static inline int64_t opreg_global_column(const opreg_partition *partition, int64_t local) {
    if (local < 0 || local >= partition->own_columns + partition->ghosts)
        return -1;
    return local < partition->own_columns ? partition->first_column + local
                                          : opreg_partition_ghosts(partition)[local - partition->own_columns];
}

/// The local number of a global column, or -1 if it is neither owned nor a ghost.
static inline int64_t opreg_local_column(const opreg_partition *partition, int64_t global) {
    if (global >= partition->first_column && global - partition->first_column < partition->own_columns)
        return global - partition->first_column;
    const int64_t *ghosts = opreg_partition_ghosts(partition);
    int64_t low = 0;
    for (int64_t high = partition->ghosts; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (ghosts[middle] < global)
            low = middle + 1;
        else
            high = middle;
    }
    return low < partition->ghosts && ghosts[low] == global ? partition->own_columns + low : -1;
}

#endif
