// Copies arguments and their tensors.
#include "args.h"

#include <opreg/kit/iterate.h>

#include <string.h>
#include <unistd.h>

void *check_allocate(opr_arena *arena, int64_t count, size_t size) {
    void *memory = opr_arena_array(arena, count > 0 ? (size_t)count : 1, size);
    if (memory)
        return memory;
    fputs("opreg: out of memory\n", stderr);
    _exit(1);
}

size_t check_tensor_bytes(const opreg_tensor *tensor) {
    return (size_t)(opreg_tensor_count(tensor) * opreg_dtype_size(tensor->dtype));
}

void check_give_memory(opr_arena *arena, opreg_tensor *tensor) {
    tensor->device = OPREG_HOST;
    tensor->storage = NULL;
    void *memory = check_allocate(arena, (int64_t)check_tensor_bytes(tensor), 1);
    *tensor = opreg_tensor_wrap(memory, tensor->dtype, tensor->rank, tensor->shape);
}

static inline void copy_run(const opreg_run *run, size_t size) {
    char *to = run->data[0];
    const char *from = run->data[1];
    int64_t to_step = run->steps[0], from_step = run->steps[1], length = run->length;
    for (int64_t i = 0; i < length; i++)
        memmove(to + i * to_step, from + i * from_step, size);
}

void check_copy(const opreg_tensor *to, const opreg_tensor *from) {
    if (opreg_tensor_count(to) == 0)
        return;
    int64_t size = opreg_dtype_size(to->dtype);
    opreg_walk walk;
    opreg_walk_init(&walk, 2, (const opreg_tensor *[]){to, from});
    for (opreg_run run = opreg_walk_range(&walk, 0, walk.count); opreg_walk_next(&walk, &run);) {
        if (!run.data[0] || !run.data[1])
            return;
        // With a constant size, the compiler makes each move one instruction.
        if (run.steps[0] == size && run.steps[1] == size)
            memmove(run.data[0], run.data[1], (size_t)(run.length * size));
        else if (size == 1)
            copy_run(&run, 1);
        else if (size == 2)
            copy_run(&run, 2);
        else if (size == 4)
            copy_run(&run, 4);
        else if (size == 8)
            copy_run(&run, 8);
        else
            copy_run(&run, (size_t)size);
    }
}

static void *duplicate(opr_arena *arena, const void *items, int64_t count, size_t size) {
    return items ? memcpy(check_allocate(arena, count, size), items, (size_t)count * size) : NULL;
}

/// The most slots that `value` can have.
static int64_t count_slots(const opreg_value *value) {
    if (value->tag == OPREG_TAG_TENSOR_LIST)
        return ((const opreg_tensor_list *)value->as.pointer)->count;
    if (value->tag == OPREG_TAG_SPARSE_LIST)
        return ((const opreg_sparse_list *)value->as.pointer)->count * OPREG_MAX_PARTS;
    return value->tag == OPREG_TAG_SPARSE ? OPREG_MAX_PARTS : value->tag == OPREG_TAG_TENSOR;
}

static void add_slot(check_args *args, check_slot slot) {
    if (!slot.tensor || slot.tensor->dtype == OPREG_NO_DTYPE)
        return;
    slot.param = args->params[slot.value];
    args->slots[args->slot_count++] = slot;
}

static void add_parts(check_args *args, opreg_sparse *sparse, int32_t value, int32_t item) {
    bool hybrid = sparse->format && strcmp(sparse->format, "hybrid") == 0;
    for (int32_t part = 0; part < OPREG_MAX_PARTS; part++) {
        bool indices = part > 0 && !(hybrid && part == OPREG_HYBRID_COO);
        add_slot(args, (check_slot){&sparse->parts[part], NULL, value, item, part, indices});
    }
}

static void clone_value(opr_arena *arena, check_args *args, int32_t index) {
    opreg_value *value = &args->values[index];
    if (value->tag == OPREG_TAG_TENSOR) {
        opreg_tensor *tensor = duplicate(arena, value->as.pointer, 1, sizeof *tensor);
        add_slot(args, (check_slot){tensor, NULL, index, -1, -1, false});
        value->as.pointer = tensor;
    } else if (value->tag == OPREG_TAG_SPARSE) {
        opreg_sparse *sparse = duplicate(arena, value->as.pointer, 1, sizeof *sparse);
        add_parts(args, sparse, index, -1);
        value->as.pointer = sparse;
    } else if (value->tag == OPREG_TAG_TENSOR_LIST) {
        opreg_tensor_list *list = duplicate(arena, value->as.pointer, 1, sizeof *list);
        list->items = duplicate(arena, list->items, list->count, sizeof *list->items);
        for (int32_t item = 0; list->items && item < list->count; item++)
            add_slot(args, (check_slot){&list->items[item], NULL, index, item, -1, false});
        value->as.pointer = list;
    } else if (value->tag == OPREG_TAG_SPARSE_LIST) {
        opreg_sparse_list *list = duplicate(arena, value->as.pointer, 1, sizeof *list);
        list->items = duplicate(arena, list->items, list->count, sizeof *list->items);
        for (int32_t item = 0; list->items && item < list->count; item++)
            add_parts(args, &list->items[item], index, item);
        value->as.pointer = list;
    }
}

check_args check_args_clone(opr_arena *arena, const check_args *args) {
    check_args clone = *args;
    int64_t most = 0;
    for (int32_t i = 0; i < args->count; i++)
        most += count_slots(&args->values[i]);
    clone.slots = check_allocate(arena, most, sizeof *clone.slots);
    clone.slot_count = 0;
    for (int32_t i = 0; i < args->count; i++)
        clone_value(arena, &clone, i);
    return clone;
}

check_args check_args_snapshot(opr_arena *arena, const check_args *args) {
    check_args snapshot = check_args_clone(arena, args);
    for (int32_t i = 0; i < snapshot.slot_count; i++) {
        opreg_tensor original = *snapshot.slots[i].tensor, locked = {0};
        if (original.device == OPREG_MANAGED &&
            opreg_tensor_lock(NULL, &original, OPREG_HOST, OPREG_READ, &locked) != OPREG_OK) {
            fprintf(stderr, "opreg: %s\n", opreg_last_error());
            _exit(1);
        }
        check_give_memory(arena, snapshot.slots[i].tensor);
        check_copy(snapshot.slots[i].tensor, original.device == OPREG_MANAGED ? &locked : &original);
        opreg_tensor_unlock(&locked);
    }
    return snapshot;
}

opreg_sparse *check_slot_matrix(const check_args *args, const check_slot *slot) {
    void *argument = (void *)args->values[slot->value].as.pointer;
    return slot->item < 0 ? argument : &((opreg_sparse_list *)argument)->items[slot->item];
}

void check_args_release(const check_args *outputs) {
    for (int32_t i = 0; i < outputs->count; i++) {
        void *output = (void *)outputs->values[i].as.pointer;
        if (outputs->values[i].tag == OPREG_TAG_TENSOR)
            opreg_tensor_release(output);
        else if (outputs->values[i].tag == OPREG_TAG_SPARSE)
            opreg_sparse_release(output);
        else if (outputs->values[i].tag == OPREG_TAG_TENSOR_LIST)
            opreg_tensor_list_release(output);
        else
            opreg_sparse_list_release(output);
    }
}
