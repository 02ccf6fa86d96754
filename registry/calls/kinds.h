// Reaches into the arguments of a call, whatever their kind.
#ifndef OPREG_REGISTRY_KINDS_H
#define OPREG_REGISTRY_KINDS_H

#include "registry/calls/scratch.h"
#include "registry/tensors/tensor.h"

#include <opreg/kit/half.h>

/// The layout that every list shares.
typedef struct __attribute__((may_alias)) opr_any_list {
    void *items;
    int64_t count;
} opr_any_list;

static inline bool opr_kind_is_list(opreg_kind kind) {
    return kind == OPREG_KIND_TENSOR_LIST || kind == OPREG_KIND_SPARSE_LIST || kind >= OPREG_KIND_INT_ARRAY;
}

static inline bool opr_kind_is_number(opreg_kind kind) {
    return kind >= OPREG_KIND_BOOL && kind <= OPREG_KIND_FLOAT64;
}

/// The kind of a list's items; any other kind is its own.
static inline opreg_kind opr_item_kind(opreg_kind kind) {
    static const uint8_t of_lists[] = {OPREG_KIND_INT64, OPREG_KIND_BOOL,    OPREG_KIND_INT32,
                                       OPREG_KIND_INT64, OPREG_KIND_FLOAT32, OPREG_KIND_FLOAT64,
                                       OPREG_KIND_STRING};
    if (kind >= OPREG_KIND_INT_ARRAY)
        return of_lists[kind - OPREG_KIND_INT_ARRAY];
    return kind == OPREG_KIND_TENSOR_LIST || kind == OPREG_KIND_SPARSE_LIST ? kind - OPREG_KIND_TENSOR_LIST
                                                                            : kind;
}

/// The bytes of one of that kind, or of one item of a list.
static inline int64_t opr_item_size(opreg_kind kind) {
    static const uint16_t sizes[OPREG_KIND_END] = {
        [OPREG_KIND_TENSOR] = sizeof(opreg_tensor), [OPREG_KIND_SPARSE] = sizeof(opreg_sparse),
        [OPREG_KIND_BOOL] = sizeof(bool),           [OPREG_KIND_INT32] = sizeof(int32_t),
        [OPREG_KIND_INT64] = sizeof(int64_t),       [OPREG_KIND_FLOAT16] = sizeof(opreg_float16),
        [OPREG_KIND_FLOAT32] = sizeof(float),       [OPREG_KIND_FLOAT64] = sizeof(double),
        [OPREG_KIND_SCALAR] = sizeof(opreg_scalar), [OPREG_KIND_STRING] = sizeof(char *)};
    return sizes[opr_item_kind(kind)];
}

/// The tag of an input or an output.
static inline opreg_tag opr_tensor_tag(opreg_kind kind) {
    return kind - OPREG_KIND_TENSOR + OPREG_TAG_TENSOR;
}

/// The value of a number of `kind`, as near as a double holds it.
static inline double opr_number_at(opreg_kind kind, const void *at) {
    opreg_arg number = {0};
    // clang-format off
    switch (kind) {
    case OPREG_KIND_BOOL:    memcpy(&number, at, sizeof number.boolean); return number.boolean;
    case OPREG_KIND_INT32:   memcpy(&number, at, sizeof number.int32);   return number.int32;
    case OPREG_KIND_INT64:   memcpy(&number, at, sizeof number.int64);   return (double)number.int64;
    case OPREG_KIND_FLOAT16: memcpy(&number, at, sizeof number.float16); return opreg_float16_to_float(number.float16);
    case OPREG_KIND_FLOAT32: memcpy(&number, at, sizeof number.float32); return number.float32;
    default:                 memcpy(&number, at, sizeof number.float64); return number.float64;
    }
    // clang-format on
}

/// The dense or sparse tensors of one input or output.
typedef struct opr_items {
    void *first;
    int64_t count;
    bool sparse;
} opr_items;

/// `argument` may be NULL, for none.
static inline opr_items opr_items_of(opreg_kind kind, const void *argument) {
    if (!argument || kind <= OPREG_KIND_SPARSE)
        return (opr_items){(void *)argument, argument != NULL, kind == OPREG_KIND_SPARSE};
    const opr_any_list *list = argument;
    return (opr_items){list->items, list->items ? list->count : 0, kind == OPREG_KIND_SPARSE_LIST};
}

static inline void *opr_item(opr_items items, int64_t index) {
    return (char *)items.first +
           index * (int64_t)(items.sparse ? sizeof(opreg_sparse) : sizeof(opreg_tensor));
}

/// The item itself, or a sparse item's values.
static inline opreg_tensor *opr_item_values(opr_items items, int64_t index) {
    return items.sparse ? ((opreg_sparse *)opr_item(items, index))->parts : opr_item(items, index);
}

/// How many dense descriptors the items have. Those of a sparse tensor's unused parts are blank.
static inline int64_t opr_part_count(opr_items items) {
    return items.sparse ? items.count * OPREG_MAX_PARTS : items.count;
}

static inline opreg_tensor *opr_part(opr_items items, int64_t index) {
    return items.sparse ? opr_item_values(items, index / OPREG_MAX_PARTS) + index % OPREG_MAX_PARTS
                        : (opreg_tensor *)items.first + index;
}

/// Points `slot`, which is not NULL, to a copy of its item, or of its list and the items.
static inline opreg_status opr_clone(opr_scratch *scratch, opreg_kind kind, opreg_arg *slot) {
    bool is_list = opr_kind_is_list(kind);
    void *copy = opr_scratch_copy(scratch, slot->pointer, 1,
                                  is_list ? (int64_t)sizeof(opr_any_list) : opr_item_size(kind));
    if (!copy)
        return OPREG_OUT_OF_MEMORY;
    opr_any_list *list = copy;
    if (is_list && list->items &&
        !(list->items = opr_scratch_copy(scratch, list->items, list->count, opr_item_size(kind))))
        return OPREG_OUT_OF_MEMORY;
    slot->pointer = copy;
    return OPREG_OK;
}

#endif
