// Describes take, take_along_axis and embedding in one way: out = *(first + index * step), for each element.
#ifndef OPREG_KIT_GATHER_H
#define OPREG_KIT_GATHER_H

#include <opreg/kit/indices.h>

typedef struct opreg_gather {
    opreg_tensor first, indices; ///< Views that broadcast to the output. `first` has what the index 0 takes.
    int64_t step;                ///< In bytes.
    int64_t least, most;         ///< The indices that are allowed. A negative one is counted from most + 1.
    const char *argument;        ///< Their name, for an error.
} opreg_gather;

static inline opreg_gather opreg_gather_of_take_along_axis(const opreg_tensor *x, const opreg_tensor *indices,
                                                           int32_t axis) {
    const int64_t size = x->shape[axis], step = opreg_walk_step(x, x->rank - 1 - axis);
    opreg_gather gather = {*x, *indices, step, -size, size - 1, "indices"};
    gather.first.shape[axis] = 1;
    return gather;
}

static inline opreg_gather opreg_gather_of_take(const opreg_tensor *x, const opreg_tensor *indices,
                                                int32_t axis) {
    opreg_gather gather = opreg_gather_of_take_along_axis(x, indices, axis);
    opreg_tensor *first = &gather.first;
    for (first->rank = axis; first->rank < axis + indices->rank; first->rank++)
        first->shape[first->rank] = 1;
    for (int32_t later = axis + 1; later < x->rank; later++) {
        first->shape[first->rank] = x->shape[later];
        first->strides[first->rank++] = x->strides[later];
        gather.indices.shape[gather.indices.rank++] = 1;
    }
    return gather;
}

static inline opreg_gather opreg_gather_of_embedding(const opreg_tensor *table, const opreg_tensor *ids) {
    opreg_gather gather = opreg_gather_of_take(table, ids, 0);
    gather.least = 0;
    gather.argument = "ids";
    return gather;
}

#endif
