// The arguments of a call as tagged values, and ways to copy, list and describe the tensors in them.
#ifndef OPREG_CHECK_ARGS_H
#define OPREG_CHECK_ARGS_H

#include "base/arena.h"

#include <opreg/opreg.h>

/// One dense tensor among the arguments.
typedef struct check_slot {
    opreg_tensor *tensor;
    const opreg_param *param;
    int32_t value; ///< Its place in check_args.values.
    int32_t item;  ///< Its place in a list, or -1.
    int32_t part;  ///< Its place in a sparse tensor, or -1.
    bool indices;  ///< That part holds indices, not values.
} check_slot;

/// The inputs and attributes of a call, or its outputs.
typedef struct check_args {
    const opreg_param *const *params;
    int32_t count;
    opreg_value values[OPREG_MAX_PARAMS];
    check_slot *slots; ///< Set by check_args_clone. Blank tensors have none.
    int32_t slot_count;
} check_args;

/// A line for people, cut short where it is full.
typedef struct check_text {
    char text[1024];
} check_text;

/// opreg_dtype_size, but never 0, so safe to divide by.
static inline int64_t check_element_size(opreg_dtype dtype) {
    int64_t size = opreg_dtype_size(dtype);
    return size > 0 ? size : 1;
}

// args.c

/// Zeroed memory. Where there is none, says so and ends the process.
void *check_allocate(opr_arena *arena, int64_t count, size_t size);
/// Gives `tensor` contiguous host memory of its own.
void check_give_memory(opr_arena *arena, opreg_tensor *tensor);
size_t check_tensor_bytes(const opreg_tensor *tensor);
/// Copies between host tensors of any strides, without calling a kernel. `from` is broadcast.
void check_copy(const opreg_tensor *to, const opreg_tensor *from);

/// New descriptors of the same memory.
check_args check_args_clone(opr_arena *arena, const check_args *args);
/// New descriptors of contiguous copies on the host. Where a download fails, says so and ends the process.
check_args check_args_snapshot(opr_arena *arena, const check_args *args);
/// The sparse tensor that the slot is a part of.
opreg_sparse *check_slot_matrix(const check_args *args, const check_slot *slot);
/// Releases outputs that a call allocated, and leaves them blank.
void check_args_release(const check_args *outputs);

// describe.c

OPREG_PRINTF(2, 3) void check_append(check_text *text, const char *format, ...);
void check_append_element(check_text *text, opreg_scalar element);
/// Such as "xs[1]", and then, unless `position` is negative, the indices of that element in row-major order.
void check_append_place(check_text *text, const check_slot *slot, int64_t position);
/// Each argument that is given: dtypes, shapes, and what is unusual in their layout.
void check_append_args(check_text *text, const check_args *args);

#endif
