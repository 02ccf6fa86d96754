// The lists that introspection gives.
#ifndef OPREG_REGISTRY_LIST_H
#define OPREG_REGISTRY_LIST_H

#include "registry/registry.h"

struct opreg_list {
    char *items;
    int64_t count, capacity;
    size_t item_size;
    bool holds_pointers; ///< Its items point to what the caller is given.
    bool lacks_memory;
};

/// A list that runs out of memory notes that, and opr_list_finish reports it. Start with `{.item_size =
/// ...}`.
void opr_list_add(opreg_list *list, const void *item);
/// Sorts the items from `first` on.
void opr_list_sort(opreg_list *list, int64_t first, int (*compare)(const void *, const void *));
/// Moves the list to the heap, for the caller.
opreg_status opr_list_finish(opreg_list *list, opreg_list **result);

opreg_kernel_info opr_kernel_info(const opr_snapshot *snapshot, const opr_choice *choice, opreg_dtype dtype);

#endif
