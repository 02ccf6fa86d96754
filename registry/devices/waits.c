// Waits for streams, and traces a late failure to the contexts and the buffers whose work it may have been.
//
// A stream's clock ticks at the start and at the end of each wait. A failure belongs to the ticks since the
// wait before, and a buffer's contents to the ticks in which their work was queued.
#include "registry/devices/device.h"

#include <stdlib.h>

void opr_stream_note_work(const opr_queue *queue, const char *operation) {
    if (!queue->instance->streaming)
        return;
    opr_stream *stream = &queue->instance->streams[queue->stream];
    const char *none = NULL;
    stream->last = operation;
    atomic_compare_exchange_strong(&stream->first, &none, operation);
    stream->queued++;
}

static void keep_failure(opr_instance *instance, opr_stream *stream, opr_failure failure) {
    failure.next = stream->failures;
    opr_failure *kept = failure.status == OPREG_DEVICE_LOST ? NULL : malloc(sizeof *kept);
    if (!kept) { // With no record of what it spoilt, nothing on the device can be trusted.
        opr_instance_lose(instance, failure.reason.text);
        return;
    }
    *kept = failure;
    stream->failures = kept;
}

static void wait_for(opr_instance *instance, opr_stream *stream) {
    const char *last = stream->last, *first = atomic_exchange(&stream->first, NULL);
    int64_t queued = atomic_exchange(&stream->queued, 0), began = stream->clock++;
    const bool is_unwatched = !stream->watches || stream->watches->users == 0;
    opreg_reason reason = {""};
    opreg_status status = instance->streaming->wait(instance->native, stream->native, &reason);
    opr_failure failure = {.status = status};
    const opreg_status stray = status == OPREG_DEVICE_LOST
                                   ? OPREG_OK
                                   : opr_watches_collect(instance, stream, is_unwatched, &failure.reason);
    failure.ticks = (opr_ticks){stream->settled + 1, stream->clock++};
    const char *why = *reason.text ? reason.text : opreg_status_name(status);
    if (status != OPREG_OK) {
        if (!first || !last)
            opreg_because(&failure.reason, status, "queued work failed: %s", why);
        else if (queued <= 1)
            opreg_because(&failure.reason, status, "%s failed after it was queued: %s", first, why);
        else
            opreg_because(&failure.reason, status,
                          "one of %" PRId64 " queued operations, from %s to %s, failed: %s", queued, first,
                          last, why);
        keep_failure(instance, stream, failure);
    } else if (stray != OPREG_OK) {
        failure.status = stray;
        keep_failure(instance, stream, failure);
    }
    stream->settled = began;
}

void opr_streams_drain(opr_instance *instance, uint64_t streams) {
    for (; instance->streaming && streams; streams &= streams - 1) {
        opr_stream *stream = &instance->streams[__builtin_ctzll(streams)];
        pthread_mutex_lock(&stream->waiting);
        if (stream->exists)
            wait_for(instance, stream);
        pthread_mutex_unlock(&stream->waiting);
    }
}

/// The earliest failure that may belong to these ticks, or NULL.
static const opr_failure *failure_in(const opr_stream *stream, opr_ticks ticks) {
    const opr_failure *found = NULL;
    for (const opr_failure *each = stream->failures; each && each->ticks.last >= ticks.first;
         each = each->next)
        found = each->ticks.first <= ticks.last ? each : found;
    return found;
}

void opr_queue_finish(opr_queue *queue) {
    opr_instance *instance = queue->instance;
    opr_stream *stream = &instance->streams[queue->stream];
    pthread_mutex_lock(&stream->waiting);
    wait_for(instance, stream);
    const opr_failure *failure = failure_in(stream, (opr_ticks){queue->since, INT64_MAX});
    queue->since = stream->clock;
    pthread_mutex_unlock(&stream->waiting);
    if (failure && queue->late == OPREG_OK)
        queue->late = opreg_because(&queue->late_reason, failure->status, "%s: %s", instance->name,
                                    failure->reason.text);
}

opreg_status opr_queue_wait(opr_queue *queue) {
    opr_instance *instance = queue->instance;
    if (instance) {
        OPREG_TRY(opr_instance_check(instance));
        if (instance->streaming)
            opr_queue_finish(queue);
        OPREG_TRY(opr_instance_check(instance));
    }
    opreg_status status = queue->late;
    queue->late = OPREG_OK;
    return status == OPREG_OK ? OPREG_OK : opr_fail(status, "%s", queue->late_reason.text);
}

void opr_buffer_begin_work(opr_buffer *buffer, bool builds_on_it) {
    if (!buffer->instance->streaming)
        return;
    const opr_stream *stream = &buffer->instance->streams[buffer->writer];
    if (!builds_on_it || buffer->work.last == 0)
        buffer->work.first = stream->clock;
    buffer->work.last = INT64_MAX;
}

void opr_buffer_end_work(opr_buffer *buffer) {
    if (buffer->work.last == INT64_MAX)
        buffer->work.last = buffer->instance->streams[buffer->writer].clock;
}

opreg_status opr_buffer_verify(opr_buffer *buffer, bool waits) {
    opr_instance *instance = buffer->instance;
    OPREG_TRY(opr_instance_check(instance));
    if (buffer->work.last == 0)
        return OPREG_OK;
    const opr_stream *stream = &instance->streams[buffer->writer];
    if (waits && stream->settled < buffer->work.last)
        opr_streams_drain(instance, UINT64_C(1) << buffer->writer);
    bool is_settled = waits || stream->settled >= buffer->work.last;
    OPREG_TRY(opr_instance_check(instance));
    const opr_failure *failure = failure_in(stream, buffer->work);
    if (failure)
        return opr_fail(failure->status, "its values are undefined: on %s, %s", instance->name,
                        failure->reason.text);
    if (is_settled)
        buffer->work = (opr_ticks){0};
    return OPREG_OK;
}
