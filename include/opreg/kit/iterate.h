// Walks host tensors together, with broadcasting and any strides, in runs along one axis.
//
//     opreg_walk walk;
//     opreg_walk_init(&walk, 3, (const opreg_tensor *[]){out, x1, x2});
//     for (opreg_run run = opreg_walk_range(&walk, 0, walk.count); opreg_walk_next(&walk, &run);)
//         for (int64_t i = 0; i < run.length; i++)
//             *(float *)(run.data[0] + i * run.steps[0]) = ...
#ifndef OPREG_KIT_ITERATE_H
#define OPREG_KIT_ITERATE_H

#include <opreg/tensor.h>

#define OPREG_WALK_OPERANDS 8

/// The plan of a walk, with the fastest axis first. Threads may share it, each with a range of its own.
typedef struct opreg_walk {
    int32_t operands, rank;
    int64_t count;
    char *data[OPREG_WALK_OPERANDS];
    int64_t shape[OPREG_MAX_RANK];
    int64_t steps[OPREG_MAX_RANK][OPREG_WALK_OPERANDS]; ///< In bytes.
} opreg_walk;

typedef struct opreg_run {
    int64_t length;
    char *data[OPREG_WALK_OPERANDS];
    const int64_t *steps; ///< Bytes between the elements of each operand; the same in every run.
    int64_t position, end, index[OPREG_MAX_RANK];
} opreg_run;

/// The step in bytes of `tensor` along the axis that is `back` places before the last; 0 if it is broadcast.
static inline int64_t opreg_walk_step(const opreg_tensor *tensor, int32_t back) {
    int32_t axis = tensor->rank - 1 - back;
    return axis < 0 || tensor->shape[axis] == 1 ? 0 : tensor->strides[axis] * opreg_dtype_size(tensor->dtype);
}

/// Lists the axes longer than 1, counted from the last, by growing stride. Returns how many there are.
static inline int32_t opreg_walk_order(const opreg_tensor *tensor, int32_t *order) {
    int64_t sizes[OPREG_MAX_RANK];
    int32_t count = 0;
    for (int32_t back = 0; back < tensor->rank; back++) {
        if (tensor->shape[tensor->rank - 1 - back] == 1)
            continue;
        int64_t stride = tensor->strides[tensor->rank - 1 - back], size = stride < 0 ? -stride : stride;
        int32_t place = count++;
        for (; place > 0 && sizes[place - 1] > size; place--) {
            sizes[place] = sizes[place - 1];
            order[place] = order[place - 1];
        }
        sizes[place] = size;
        order[place] = back;
    }
    return count;
}

/// Plans a walk over the shape of `tensors[0]`, in the order of its memory. The others are broadcast to it.
/// Axes are merged where all the strides allow, so contiguous tensors make one run.
static inline void opreg_walk_init(opreg_walk *walk, int32_t operands, const opreg_tensor *const *tensors) {
    const opreg_tensor *first = tensors[0];
    int32_t order[OPREG_MAX_RANK], axes = opreg_walk_order(first, order);
    walk->operands = operands;
    walk->count = opreg_tensor_count(first);
    walk->rank = 0;
    walk->shape[0] = 1;
    for (int32_t i = 0; i < operands; i++) {
        walk->data[i] = (char *)opreg_tensor_data(tensors[i]);
        walk->steps[0][i] = opreg_dtype_size(tensors[i]->dtype);
    }
    for (int32_t next = 0; next < axes && walk->count > 0; next++) {
        int32_t last = walk->rank - 1;
        int64_t size = first->shape[first->rank - 1 - order[next]], *steps = walk->steps[walk->rank];
        bool merges = last >= 0;
        for (int32_t i = 0; i < operands; i++) {
            steps[i] = opreg_walk_step(tensors[i], order[next]);
            merges = merges && steps[i] == walk->steps[last][i] * walk->shape[last];
        }
        if (merges)
            walk->shape[last] *= size;
        else
            walk->shape[walk->rank++] = size;
    }
    if (walk->rank == 0)
        walk->rank = 1;
}

/// Starts on the elements from `begin` up to `end`, of the walk's `count`. Call opreg_walk_next first.
static inline opreg_run opreg_walk_range(const opreg_walk *walk, int64_t begin, int64_t end) {
    opreg_run run = {0, {walk->data[0]}, walk->steps[0], begin, end, {0}};
    for (int32_t i = 1; i < walk->operands; i++)
        run.data[i] = walk->data[i];
    for (int32_t axis = 0; axis < walk->rank && begin > 0; axis++) {
        run.index[axis] = begin % walk->shape[axis];
        begin /= walk->shape[axis];
        for (int32_t i = 0; i < walk->operands; i++)
            run.data[i] += run.index[axis] * walk->steps[axis][i];
    }
    return run;
}

/// Moves to the next run; false after the last.
static inline bool opreg_walk_next(const opreg_walk *walk, opreg_run *run) {
    run->position += run->length;
    if (run->position >= run->end)
        return false;
    for (int32_t axis = 0; axis < walk->rank && run->length > 0; axis++) {
        bool wraps = axis == 0 || run->index[axis] + 1 == walk->shape[axis];
        int64_t move = wraps ? -run->index[axis] : 1;
        run->index[axis] += move;
        for (int32_t i = 0; i < walk->operands; i++)
            run->data[i] += move * walk->steps[axis][i];
        if (!wraps)
            break;
    }
    int64_t in_row = walk->shape[0] - run->index[0], in_range = run->end - run->position;
    run->length = in_row < in_range ? in_row : in_range;
    return true;
}

#endif
