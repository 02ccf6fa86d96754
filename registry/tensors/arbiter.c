// Locks managed storage, and moves its bytes only where they are stale.
#include "registry/tensors/arbiter.h"

#include "base/memory.h"

#include <stdlib.h>

static void free_managed(void *owner) {
    opr_managed *managed = owner;
    pthread_mutex_lock(&managed->copying); // An eviction may be looking at it.
    for (opr_buffer *each = managed->copies, *next; each; each = next) {
        next = each->next_copy;
        opr_buffer_give_back(each);
    }
    pthread_mutex_unlock(&managed->copying);
    pthread_mutex_destroy(&managed->copying);
    if (opr_tensor_is_blank(&managed->borrowed))
        free(managed->host);
    opreg_tensor_release(&managed->borrowed);
    free(managed);
}

opr_managed *opr_managed_of(const opreg_tensor *tensor) {
    return tensor->storage && tensor->storage->release == free_managed ? tensor->storage->owner : NULL;
}

opreg_status opr_managed_create(opreg_tensor *tensor) {
    int64_t bytes;
    OPREG_TRY(opr_tensor_check_shape(tensor, &bytes));
    opreg_storage *storage = malloc(sizeof *storage);
    opr_managed *managed = calloc(1, sizeof *managed);
    if (!storage || !managed) {
        free(storage);
        free(managed);
        return opr_no_memory();
    }
    managed->bytes = bytes;
    pthread_mutex_init(&managed->copying, NULL);
    *storage = (opreg_storage){.count = 1, .release = free_managed, .owner = managed};
    *tensor = opreg_tensor_wrap(NULL, tensor->dtype, tensor->rank, tensor->shape);
    tensor->device = OPREG_MANAGED;
    tensor->storage = storage;
    return OPREG_OK;
}

bool opr_managed_is_covered(const opr_managed *managed, const opreg_tensor *tensor) {
    return opreg_tensor_is_contiguous(tensor) &&
           opreg_tensor_count(tensor) * opreg_dtype_size(tensor->dtype) == managed->bytes;
}

opreg_status opr_arbiter_lock(opr_managed *managed, bool writes) {
    int32_t seen = writes ? 0 : managed->lock;
    while (seen >= 0 && (seen == 0 || !writes))
        if (atomic_compare_exchange_weak(&managed->lock, &seen, writes ? -1 : seen + 1))
            return OPREG_OK;
    return opr_fail(OPREG_BUSY, "it is locked for %s", seen < 0 ? "writing" : "reading");
}

void opr_arbiter_unlock(opr_managed *managed) {
    int32_t seen = managed->lock;
    if (seen < 0) {
        pthread_mutex_lock(&managed->copying);
        for (opr_buffer *each = managed->copies; each; each = each->next_copy)
            opr_buffer_end_work(each);
        pthread_mutex_unlock(&managed->copying);
    }
    while (seen != 0 && !atomic_compare_exchange_weak(&managed->lock, &seen, seen < 0 ? 0 : seen - 1))
        continue;
}

static bool is_reachable(const opr_buffer *copy) {
    return copy && !copy->instance->is_lost && !opr_instance_is_inherited(copy->instance);
}

/// A valid copy on a device, other than `except`. One that can still be read is preferred.
static opr_buffer *valid_copy(const opr_managed *managed, const opr_buffer *except) {
    opr_buffer *found = NULL;
    for (opr_buffer *each = managed->copies; each; each = each->next_copy)
        if (each->valid && each != except && (!found || is_reachable(each)))
            found = each;
    return found;
}

static opreg_status bring_to_host(opr_managed *managed, opr_queue *queue, bool reads) {
    if (!managed->host && !(managed->host = opr_allocate_aligned((size_t)managed->bytes + 1)))
        return opr_fail(OPREG_OUT_OF_MEMORY, "out of memory: a copy on the host takes %" PRId64 " bytes",
                        managed->bytes);
    opr_buffer *source = valid_copy(managed, NULL);
    if (!reads || managed->host_is_valid || !source)
        return OPREG_OK;
    OPREG_TRY(opr_download(queue, source, managed->host, managed->bytes));
    managed->host_is_valid = true;
    return OPREG_OK;
}

/// Fills the queue's stale copy from a valid one.
static opreg_status fetch(opr_managed *managed, opr_queue *queue, opr_buffer *buffer) {
    opr_buffer *peer = managed->host_is_valid ? NULL : valid_copy(managed, NULL);
    opreg_status status = peer ? opr_copy_from_peer(queue, buffer, peer, managed->bytes) : OPREG_UNSUPPORTED;
    if (status != OPREG_UNSUPPORTED)
        return status;
    OPREG_TRY(bring_to_host(managed, queue, true));
    return opr_transfer(queue, OPREG_TO_DEVICE, (opreg_address){buffer->memory, 0},
                        (opreg_address){managed->host, 0}, managed->bytes);
}

static opreg_status bring_to_device(opr_managed *managed, opr_queue *queue, opreg_access access,
                                    opr_buffer **result) {
    OPREG_TRY(opr_instance_check(queue->instance));
    opr_buffer *buffer = managed->copies;
    while (buffer && buffer->instance != queue->instance)
        buffer = buffer->next_copy;
    if (!buffer) {
        OPREG_TRY(opr_buffer_take(queue, managed->bytes, &buffer));
        buffer->valid = false;
        buffer->work = (opr_ticks){0};
        buffer->next_copy = managed->copies;
        managed->copies = buffer;
        opr_buffer_set_owner(buffer, managed);
    }
    *result = buffer;
    bool fetches =
        (access & OPREG_READ) && !buffer->valid && (managed->host_is_valid || valid_copy(managed, NULL));
    // Another stream's work is waited for, since a device would pass on no failure with an event.
    bool builds_on_it = (access & OPREG_READ) && buffer->valid;
    if (builds_on_it)
        OPREG_TRY(opr_buffer_verify(buffer, buffer->writer != queue->stream));
    OPREG_TRY(opr_buffer_use(queue, buffer, fetches || (access & OPREG_WRITE)));
    if (fetches) {
        OPREG_TRY(fetch(managed, queue, buffer));
        buffer->valid = true;
        buffer->work = (opr_ticks){0};
    }
    if (access & OPREG_WRITE)
        opr_buffer_begin_work(buffer, builds_on_it);
    return OPREG_OK;
}

opreg_status opr_arbiter_bring(opr_managed *managed, opr_queue *queue, bool on_host, opreg_access access,
                               opr_buffer **buffer) {
    *buffer = NULL;
    pthread_mutex_lock(&managed->copying);
    opreg_status status = on_host ? bring_to_host(managed, queue, access & OPREG_READ)
                                  : bring_to_device(managed, queue, access, buffer);
    pthread_mutex_unlock(&managed->copying);
    return status;
}

void opr_arbiter_wrote(opr_managed *managed, opr_buffer *buffer, bool succeeded) {
    pthread_mutex_lock(&managed->copying);
    bool *valid = buffer ? &buffer->valid : &managed->host_is_valid;
    bool has_other = (buffer && managed->host_is_valid) || is_reachable(valid_copy(managed, buffer));
    if (succeeded) {
        managed->host_is_valid = false;
        for (opr_buffer *each = managed->copies; each; each = each->next_copy)
            each->valid = false;
    }
    *valid = succeeded || (*valid && !has_other);
    pthread_mutex_unlock(&managed->copying);
}

bool opr_arbiter_evict(opr_buffer *buffer) {
    opr_managed *managed = buffer->owner;
    if (pthread_mutex_trylock(&managed->copying) != 0)
        return false;
    // Whoever locks it next waits for the mutex before looking for a copy.
    bool evicts = managed->lock == 0 &&
                  (!buffer->valid || managed->host_is_valid || is_reachable(valid_copy(managed, buffer)));
    for (opr_buffer **link = &managed->copies; evicts && *link; link = &(*link)->next_copy) {
        if (*link == buffer) {
            *link = buffer->next_copy;
            break;
        }
    }
    pthread_mutex_unlock(&managed->copying);
    return evicts;
}

opreg_status opr_managed_view(const opreg_tensor *tensor, opr_queue *queue, bool on_host, opreg_access access,
                              opreg_tensor *view) {
    opr_managed *managed = opr_managed_of(tensor);
    bool writes = access & OPREG_WRITE;
    if (writes && !opr_managed_is_covered(managed, tensor))
        access = OPREG_READ_WRITE;
    OPREG_TRY(opr_arbiter_lock(managed, writes));
    opr_buffer *buffer;
    opreg_status status = opr_arbiter_bring(managed, queue, on_host, access, &buffer);
    if (status != OPREG_OK) {
        opr_arbiter_unlock(managed);
        return status;
    }
    if (writes)
        opr_arbiter_wrote(managed, buffer, true);
    *view = *tensor;
    view->device = buffer ? buffer->instance->id : OPREG_HOST;
    view->memory = buffer ? buffer->memory : managed->host;
    view->flags |= writes ? 0 : OPREG_READ_ONLY;
    return OPREG_OK;
}
