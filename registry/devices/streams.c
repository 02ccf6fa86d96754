// Hands out a device's streams, orders their work on shared buffers, and collects late failures.
#include "registry/devices/device.h"

#include <stdlib.h>
#include <string.h>

static uint64_t bit_of(int32_t stream) {
    return UINT64_C(1) << stream;
}

/// An idle stream, else a free place, else the least shared. One that keeps a failure would pass it on.
static int32_t choose_stream(const opr_instance *instance, bool lent) {
    int32_t vacant = -1, least = -1;
    for (int32_t i = OPR_DOWNLOAD_STREAM + 1; i < OPR_MOST_STREAMS; i++) {
        const opr_stream *each = &instance->streams[i];
        if (!each->exists && each->late == OPREG_OK && vacant < 0)
            vacant = i;
        if (lent || !each->exists || each->lent)
            continue;
        if (each->contexts == 0 && each->late == OPREG_OK)
            return i;
        if (least < 0 || each->contexts < instance->streams[least].contexts)
            least = i;
    }
    return vacant >= 0 ? vacant : least;
}

static opreg_status take(opr_instance *instance, void *lent, int32_t *number) {
    *number = choose_stream(instance, lent != NULL);
    if (*number < 0)
        return opr_fail(OPREG_BUSY, "%s has %d streams already", instance->name, OPR_MOST_STREAMS - 1);
    opr_stream *stream = &instance->streams[*number];
    if (!stream->exists) {
        opreg_reason reason = {""};
        stream->native = lent;
        opreg_status status =
            lent ? OPREG_OK : instance->streaming->create(instance->native, &stream->native, &reason);
        if (status != OPREG_OK)
            return opr_instance_fail(instance, status, "making a stream", &reason);
        stream->exists = true;
        stream->lent = lent != NULL;
    }
    stream->contexts++;
    return OPREG_OK;
}

opreg_status opr_stream_take(opr_instance *instance, void *lent, int32_t *stream) {
    OPREG_TRY(opr_instance_check(instance));
    *stream = OPR_DOWNLOAD_STREAM;
    if (!instance->streaming)
        return lent ? opr_fail(OPREG_UNSUPPORTED, "the device %s has no streams", instance->name) : OPREG_OK;
    pthread_mutex_lock(&instance->lock);
    opreg_status status = take(instance, lent, stream);
    pthread_mutex_unlock(&instance->lock);
    return status;
}

/// Waits for the stream. On failure `text` says what failed, and what had been queued.
static opreg_status finish(opr_instance *instance, opr_stream *stream, opreg_reason *text) {
    const char *last = stream->last, *first = atomic_exchange(&stream->first, NULL);
    int64_t queued = atomic_exchange(&stream->queued, 0);
    opreg_reason reason = {""};
    opreg_status status = instance->streaming->wait(instance->native, stream->native, &reason);
    if (status == OPREG_OK)
        return OPREG_OK;
    const char *why = *reason.text ? reason.text : opreg_status_name(status);
    if (!first || !last)
        opreg_because(text, status, "queued work failed: %s", why);
    else if (queued <= 1)
        opreg_because(text, status, "%s failed after it was queued: %s", first, why);
    else
        opreg_because(text, status, "one of %" PRId64 " queued operations, from %s to %s, failed: %s", queued,
                      first, last, why);
    if (status == OPREG_DEVICE_LOST)
        opr_instance_lose(instance, text->text);
    return status;
}

static void keep_failure(opr_stream *stream, opreg_status status, const opreg_reason *text) {
    if (status == OPREG_OK || stream->late != OPREG_OK)
        return;
    stream->late = status;
    stream->late_text = strdup(text->text);
}

void opr_streams_drain(opr_instance *instance, uint64_t streams) {
    for (; instance->streaming && streams; streams &= streams - 1) {
        opr_stream *stream = &instance->streams[__builtin_ctzll(streams)];
        opreg_reason text;
        if (stream->exists)
            keep_failure(stream, finish(instance, stream, &text), &text);
    }
}

void opr_stream_give_back(opr_instance *instance, int32_t number) {
    if (!instance->streaming || opr_instance_is_inherited(instance))
        return;
    opr_stream *stream = &instance->streams[number];
    pthread_mutex_lock(&instance->lock);
    opr_streams_drain(instance, bit_of(number));
    stream->contexts--;
    if (stream->lent)
        stream->exists = stream->lent = false;
    pthread_mutex_unlock(&instance->lock);
}

opreg_status opr_stream_wait(opr_instance *instance, int32_t number) {
    OPREG_TRY(opr_instance_check(instance));
    if (!instance->streaming)
        return OPREG_OK;
    opr_stream *stream = &instance->streams[number];
    pthread_mutex_lock(&instance->lock);
    if (stream->lent) { // The lock keeps it from being taken back.
        opr_streams_drain(instance, bit_of(number));
    } else if (stream->exists) {
        opreg_reason text;
        pthread_mutex_unlock(&instance->lock);
        opreg_status found = finish(instance, stream, &text);
        pthread_mutex_lock(&instance->lock);
        keep_failure(stream, found, &text);
    }
    opreg_status status = stream->late;
    if (status != OPREG_OK)
        opr_error_set("%s: %s", instance->name, stream->late_text ? stream->late_text : "queued work failed");
    free(stream->late_text);
    stream->late_text = NULL;
    stream->late = OPREG_OK;
    pthread_mutex_unlock(&instance->lock);
    OPREG_TRY(opr_instance_check(instance));
    return status;
}

void opr_stream_note_work(const opr_queue *queue, const char *operation) {
    if (!queue->instance->streaming)
        return;
    opr_stream *stream = &queue->instance->streams[queue->stream];
    const char *none = NULL;
    stream->last = operation;
    atomic_compare_exchange_strong(&stream->first, &none, operation);
    stream->queued++;
}

static opreg_status follow(opr_instance *instance, const opr_stream *stream, const opr_stream *leader) {
    if (!leader->exists) // It was lent, and was waited for when it was taken back.
        return OPREG_OK;
    const opreg_streams *streaming = instance->streaming;
    opreg_reason reason = {""};
    void *event;
    opreg_status status = streaming->record(instance->native, leader->native, &event, &reason);
    if (status == OPREG_OK) {
        status = streaming->follow(instance->native, stream->native, event, &reason);
        streaming->forget(instance->native, event);
    }
    return status == OPREG_OK ? OPREG_OK
                              : opr_instance_fail(instance, status, "ordering two streams", &reason);
}

opreg_status opr_buffer_use(const opr_queue *queue, opr_buffer *buffer, bool writes) {
    opr_instance *instance = buffer->instance;
    if (!instance->streaming)
        return OPREG_OK;
    const opr_stream *stream = &instance->streams[queue->stream];
    uint64_t ours = bit_of(queue->stream);
    opreg_status status = OPREG_OK;
    pthread_mutex_lock(&instance->lock);
    // A reader follows the writer once. A stream that had this number before was waited for, and so was the
    // writer.
    bool has_followed = buffer->users & ours;
    uint64_t leaders = writes                               ? buffer->users
                       : has_followed || buffer->writer < 0 ? 0
                                                            : bit_of(buffer->writer);
    for (leaders &= ~ours; leaders && status == OPREG_OK; leaders &= leaders - 1)
        status = follow(instance, stream, &instance->streams[__builtin_ctzll(leaders)]);
    if (status == OPREG_OK) {
        buffer->users = writes ? ours : buffer->users | ours;
        buffer->writer = writes ? queue->stream : buffer->writer;
    }
    pthread_mutex_unlock(&instance->lock);
    return status;
}
