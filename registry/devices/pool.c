// Allocates a device's memory, and keeps what is given back for later calls.
#include "registry/devices/device.h"
#include "registry/tensors/arbiter.h"

#include <stdlib.h>

/// Sizes are rounded up to one of eight for each power of two, so that near ones share buffers.
static int64_t rounded(int64_t bytes, int64_t largest) {
    enum { LEAST_STEP = 256 };
    int64_t eighth = (INT64_C(1) << (63 - __builtin_clzll((uint64_t)bytes | 1))) / 8;
    int64_t step = eighth > LEAST_STEP ? eighth : LEAST_STEP, more = bytes > 0 ? -bytes & (step - 1) : step;
    return more > largest - bytes ? largest : bytes + more;
}

static void push(opr_buffer **list, opr_buffer *buffer) {
    buffer->previous = NULL;
    buffer->next = *list;
    if (*list)
        (*list)->previous = buffer;
    *list = buffer;
}

static void unlink_from(opr_buffer **list, opr_buffer *buffer) {
    if (buffer->next)
        buffer->next->previous = buffer->previous;
    if (*list == buffer)
        *list = buffer->next;
    else
        buffer->previous->next = buffer->next;
}

static void free_buffer(opr_instance *instance, opr_buffer *buffer) {
    opr_streams_drain(instance, buffer->users);
    instance->backend.free(instance->native, buffer->memory);
    free(buffer);
}

/// Keeps the latest buffers that fit in `most_bytes`.
static void trim(opr_instance *instance, int64_t most_bytes) {
    int64_t kept = 0;
    for (opr_buffer *each = instance->cached, *next; each && instance->cached_bytes > most_bytes;
         each = next) {
        next = each->next;
        if (each->bytes <= most_bytes - kept) {
            kept += each->bytes;
            continue;
        }
        unlink_from(&instance->cached, each);
        instance->cached_bytes -= each->bytes;
        free_buffer(instance, each);
    }
}

void opr_pool_trim(opr_instance *instance) {
    if (opr_instance_is_inherited(instance))
        return;
    pthread_mutex_lock(&instance->lock);
    trim(instance, 0);
    pthread_mutex_unlock(&instance->lock);
}

/// Waits for all work, and frees the cache and the copies that storage can do without.
static void make_room(opr_queue *queue) {
    opr_instance *instance = queue->instance;
    opr_streams_drain(instance, UINT64_MAX);
    trim(instance, 0);
    for (opr_buffer *each = instance->in_use, *next; each; each = next) {
        next = each->next;
        if (!each->owner || !opr_arbiter_evict(each))
            continue;
        unlink_from(&instance->in_use, each);
        free_buffer(instance, each);
        instance->count--; // The queue has another.
        queue->counts.evictions++;
    }
}

/// One that only this stream has used is best, since it needs no ordering.
static opr_buffer *reuse(const opr_queue *queue, int64_t bytes) {
    opr_instance *instance = queue->instance;
    opr_buffer *found = NULL;
    for (opr_buffer *each = instance->cached; each; each = each->next) {
        if (each->bytes != bytes)
            continue;
        found = each;
        if ((each->users & ~(UINT64_C(1) << queue->stream)) == 0)
            break;
    }
    if (found) {
        unlink_from(&instance->cached, found);
        instance->cached_bytes -= bytes;
    }
    return found;
}

static opreg_status allocate(opr_queue *queue, int64_t bytes, opr_buffer **buffer) {
    opr_instance *instance = queue->instance;
    opreg_reason reason = {""};
    opr_buffer made = {.instance = instance, .bytes = bytes, .writer = -1};
    opreg_status status = instance->backend.allocate(instance->native, bytes, &made.memory, &reason);
    if (status == OPREG_OUT_OF_MEMORY) {
        make_room(queue);
        status = instance->backend.allocate(instance->native, bytes, &made.memory, &reason);
    }
    if (status == OPREG_OUT_OF_MEMORY)
        return opr_fail(OPREG_OUT_OF_DEVICE_MEMORY,
                        "the device %s has no room for %" PRId64 " more bytes%s%s", instance->name, bytes,
                        *reason.text ? ": " : "", reason.text);
    if (status != OPREG_OK)
        return opr_instance_fail(instance, status, "allocating", &reason);
    *buffer = malloc(sizeof **buffer);
    if (!*buffer) {
        instance->backend.free(instance->native, made.memory);
        return opr_no_memory();
    }
    **buffer = made;
    queue->counts.allocations++;
    return OPREG_OK;
}

opreg_status opr_buffer_take(opr_queue *queue, int64_t bytes, opr_buffer **buffer) {
    opr_instance *instance = queue->instance;
    int64_t largest = instance->properties.largest_allocation;
    OPREG_TRY(opr_instance_check(instance));
    if (bytes > largest)
        return opr_fail(OPREG_OUT_OF_DEVICE_MEMORY,
                        "the device %s allocates up to %" PRId64 " bytes at once, and not %" PRId64,
                        instance->name, largest, bytes);
    pthread_mutex_lock(&instance->lock);
    opr_buffer *taken = reuse(queue, rounded(bytes, largest));
    opreg_status status = taken ? OPREG_OK : allocate(queue, rounded(bytes, largest), &taken);
    if (taken)
        push(&instance->in_use, taken);
    pthread_mutex_unlock(&instance->lock);
    if (!taken)
        return status;
    instance->count++;
    status = opr_buffer_use(queue, taken, true);
    if (status == OPREG_OK)
        *buffer = taken;
    else
        opr_buffer_give_back(taken);
    return status;
}

void opr_buffer_set_owner(opr_buffer *buffer, struct opr_managed *owner) {
    pthread_mutex_lock(&buffer->instance->lock);
    buffer->owner = owner;
    pthread_mutex_unlock(&buffer->instance->lock);
}

void opr_buffer_give_back(opr_buffer *buffer) {
    opr_instance *instance = buffer->instance;
    if (opr_instance_is_inherited(instance))
        return;
    pthread_mutex_lock(&instance->lock);
    buffer->owner = NULL;
    unlink_from(&instance->in_use, buffer);
    push(&instance->cached, buffer);
    instance->cached_bytes += buffer->bytes;
    trim(instance, instance->most_cached_bytes);
    pthread_mutex_unlock(&instance->lock);
    opr_instance_release(instance);
}
