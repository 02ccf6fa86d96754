// Counted memory behind tensors.
#include "registry/tensors/tensor.h"

#include "base/memory.h"

#include <opreg/kit/shape.h>

#include <stdlib.h>
#include <string.h>

_Static_assert(OPR_ALIGNMENT % OPREG_ALIGNMENT == 0, "blocks are aligned as tensors must be");
_Static_assert(sizeof(opreg_storage) <= OPREG_ALIGNMENT, "the elements start one alignment into the block");

opreg_status opr_tensor_allocate(opreg_tensor *tensor) {
    int64_t bytes;
    OPREG_TRY(opr_tensor_check_shape(tensor, &bytes));
    // Up to this size, glibc's malloc has a cache for each thread, and its posix_memalign has none.
    enum { SMALL = 896 };
#ifdef __SANITIZE_ADDRESS__ // It would miss a write into the slack.
    const bool is_small = false;
#else
    const bool is_small = bytes <= SMALL;
#endif
    opreg_storage *storage = is_small ? malloc(sizeof *storage + OPREG_ALIGNMENT + (size_t)bytes)
                                      : opr_allocate_aligned((size_t)bytes + OPREG_ALIGNMENT);
    if (!storage)
        return opr_fail(OPREG_OUT_OF_MEMORY, "out of memory: %s%s takes %" PRId64 " bytes",
                        opreg_dtype_name(tensor->dtype), opreg_shape_text(tensor).text, bytes);
    *storage = (opreg_storage){.count = 1, .bytes = bytes};
    tensor->device = OPREG_HOST;
    tensor->flags = 0;
    tensor->memory = (char *)(storage + 1) + (0 - (uintptr_t)(storage + 1)) % OPREG_ALIGNMENT;
    tensor->offset = 0;
    tensor->storage = storage;
    opreg_tensor_pack_strides(tensor);
    return OPREG_OK;
}

opreg_status opreg_tensor_create(opreg_dtype dtype, int32_t rank, const int64_t *shape,
                                 opreg_tensor *tensor) {
    OPR_REQUIRE(tensor);
    if (rank > 0 && !shape) {
        *tensor = (opreg_tensor){0};
        return opr_fail(OPREG_INVALID_ARGUMENT, "cannot create the tensor: its shape is NULL");
    }
    opreg_tensor made = opreg_tensor_wrap(NULL, dtype, rank, shape);
    opreg_status status = opr_tensor_allocate(&made);
    *tensor = status == OPREG_OK ? made : (opreg_tensor){0};
    return status == OPREG_OK ? OPREG_OK : opr_blame(status, "cannot create the tensor: ");
}

opreg_status opreg_tensor_adopt(opreg_tensor *tensor, void (*release)(void *owner), void *owner) {
    OPR_REQUIRE(tensor);
    if (tensor->storage)
        return opr_fail(OPREG_INVALID_ARGUMENT, "cannot adopt the tensor: it has counted storage already");
    opreg_status status = opr_tensor_check(tensor, true);
    if (status != OPREG_OK)
        return opr_blame(status, "cannot adopt the tensor: ");
    tensor->storage = malloc(sizeof *tensor->storage);
    if (!tensor->storage)
        return opr_no_memory();
    *tensor->storage = (opreg_storage){.count = 1, .release = release, .owner = owner};
    return OPREG_OK;
}

void opreg_tensor_retain(const opreg_tensor *tensor) {
    if (tensor && tensor->storage)
        atomic_fetch_add_explicit(&tensor->storage->count, 1, memory_order_relaxed);
}

void opreg_tensor_release(opreg_tensor *tensor) {
    if (!tensor)
        return;
    opreg_storage *storage = tensor->storage;
    memset(tensor, 0, sizeof *tensor);
    if (!storage || atomic_fetch_sub_explicit(&storage->count, 1, memory_order_acq_rel) != 1)
        return;
    if (storage->release)
        storage->release(storage->owner);
    free(storage);
}

void opreg_sparse_release(opreg_sparse *sparse) {
    if (!sparse)
        return;
    for (int part = 0; part < OPREG_MAX_PARTS; part++)
        opreg_tensor_release(&sparse->parts[part]);
    memset(sparse, 0, sizeof *sparse);
}

void opreg_tensor_list_release(opreg_tensor_list *list) {
    if (!list)
        return;
    for (int64_t i = 0; list->items && i < list->count; i++)
        opreg_tensor_release(&list->items[i]);
    free(list->items);
    *list = (opreg_tensor_list){0};
}

void opreg_sparse_list_release(opreg_sparse_list *list) {
    if (!list)
        return;
    for (int64_t i = 0; list->items && i < list->count; i++)
        opreg_sparse_release(&list->items[i]);
    free(list->items);
    *list = (opreg_sparse_list){0};
}
