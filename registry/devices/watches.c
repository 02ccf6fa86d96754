// Lets queued work report an index out of range, which the stream's next wait then finds.
//
// Each watch has one int64 of the device's. No range lacks 0, so that means that all is well, and one plain
// store reports a fault. Calls with the same watch share it.
#include "registry/devices/device.h"

#include <stdlib.h>

static opreg_status copy_slots(opr_instance *instance, const opr_stream *stream, opreg_direction direction,
                               int64_t *host, int32_t first, int32_t count, opreg_reason *reason) {
    const opreg_address here = {host, 0}, there = {stream->watches->memory, first * (int64_t)sizeof *host};
    const bool up = direction == OPREG_TO_DEVICE;
    return instance->backend.copy(instance->native, stream->native, direction, up ? there : here,
                                  up ? here : there, count * (int64_t)sizeof *host, reason);
}

void opr_watches_free(opr_instance *instance, opr_stream *stream) {
    if (stream->watches && stream->watches->memory)
        instance->backend.free(instance->native, stream->watches->memory);
    free(stream->watches);
    stream->watches = NULL;
}

static opreg_status make_watches(opr_instance *instance, opr_stream *stream) {
    int64_t zeros[OPR_MOST_WATCHES] = {0};
    opreg_reason reason = {""};
    void *memory;
    if (!(stream->watches = calloc(1, sizeof *stream->watches)))
        return opr_no_memory();
    opreg_status status = instance->backend.allocate(instance->native, sizeof zeros, &memory, &reason);
    if (status == OPREG_OK) {
        stream->watches->memory = memory;
        status = copy_slots(instance, stream, OPREG_TO_DEVICE, zeros, 0, OPR_MOST_WATCHES, &reason);
    }
    if (status == OPREG_OK)
        return OPREG_OK;
    opr_watches_free(instance, stream);
    return opr_instance_fail(instance, status == OPREG_OUT_OF_MEMORY ? OPREG_OUT_OF_DEVICE_MEMORY : status,
                             "making room to report indices", &reason);
}

/// Returns -1 where all the slots are taken.
static int32_t take_slot(opr_watches *watches, const opr_watch *watch) {
    int32_t slot = 0;
    while (slot < watches->count && memcmp(&watches->items[slot], watch, sizeof *watch) != 0)
        slot++;
    if (slot == OPR_MOST_WATCHES)
        return -1;
    watches->items[slot] = *watch;
    watches->count += slot == watches->count;
    watches->users++;
    return slot;
}

opreg_status opr_stream_watch(const opr_queue *queue, const opr_watch *watch, opreg_address *stray) {
    opr_instance *instance = queue->instance;
    opr_stream *stream = &instance->streams[queue->stream];
    for (int tries = 0; tries < 2; tries++) {
        if (tries > 0) // A wait frees the slots.
            opr_streams_drain(instance, UINT64_C(1) << queue->stream);
        pthread_mutex_lock(&stream->waiting);
        const opreg_status status = stream->watches ? OPREG_OK : make_watches(instance, stream);
        const int32_t slot = status == OPREG_OK ? take_slot(stream->watches, watch) : -1;
        if (slot >= 0)
            *stray = (opreg_address){stream->watches->memory, slot * (int64_t)sizeof(int64_t)};
        pthread_mutex_unlock(&stream->waiting);
        if (slot >= 0 || status != OPREG_OK)
            return status;
    }
    return opr_fail(OPREG_BUSY, "a stream of %s is checking %d kinds of indices already", instance->name,
                    OPR_MOST_WATCHES);
}

void opr_stream_unwatch(const opr_queue *queue, int32_t count) {
    queue->instance->streams[queue->stream].watches->users -= count;
}

opreg_status opr_watch_refuse(const opr_watch *watch, int64_t index, opreg_reason *reason) {
    return opreg_because(reason, OPREG_INVALID_ARGUMENT,
                         "%s has the index %" PRId64 ", and takes only %" PRId64 " to %" PRId64,
                         watch->argument, index, watch->least, watch->most);
}

opreg_status opr_watches_collect(opr_instance *instance, opr_stream *stream, bool forgets,
                                 opreg_reason *reason) {
    opr_watches *watches = stream->watches;
    if (!watches || watches->count == 0)
        return OPREG_OK;
    int64_t strays[OPR_MOST_WATCHES];
    opreg_reason why = {""};
    opreg_status status = copy_slots(instance, stream, OPREG_TO_HOST, strays, 0, watches->count, &why);
    int32_t first = -1;
    for (int32_t slot = 0; status == OPREG_OK && slot < watches->count; slot++) {
        if (strays[slot] == 0)
            continue;
        first = first < 0 ? slot : first;
        status = copy_slots(instance, stream, OPREG_TO_DEVICE, &(int64_t){0}, slot, 1, &why);
    }
    if (status != OPREG_OK)
        return opreg_because(reason, status, "looking for indices out of range failed: %s", why.text);
    if (forgets)
        watches->count = 0;
    if (first < 0)
        return OPREG_OK;
    return opreg_because(reason, opr_watch_refuse(&watches->items[first], strays[first], &why),
                         "%s failed after it was queued: %s", watches->items[first].op, why.text);
}
