// Hands out a device's streams, and orders their work on shared buffers.
#include "registry/devices/device.h"

static uint64_t bit_of(int32_t stream) {
    return UINT64_C(1) << stream;
}

/// An idle stream or a free place, whichever suits better, and otherwise the least shared of opreg's own.
static int32_t choose_stream(const opr_instance *instance, bool lent) {
    int32_t vacant = -1, least = -1;
    for (int32_t i = OPR_MOST_STREAMS - 1; i > OPR_DOWNLOAD_STREAM; i--) {
        const opr_stream *each = &instance->streams[i];
        if (!each->exists)
            vacant = i;
        else if (!each->lent && (least < 0 || each->contexts <= instance->streams[least].contexts))
            least = i;
    }
    bool is_idle = least >= 0 && instance->streams[least].contexts == 0;
    if (lent)
        return vacant >= 0 || !is_idle ? vacant : least;
    return is_idle || vacant < 0 ? least : vacant;
}

static opreg_status fill_place(opr_instance *instance, opr_stream *stream, void *lent) {
    if (stream->exists)
        instance->streaming->destroy(instance->native, stream->native);
    opreg_reason reason = {""};
    stream->native = lent;
    opreg_status status =
        lent ? OPREG_OK : instance->streaming->create(instance->native, &stream->native, &reason);
    stream->exists = status == OPREG_OK;
    stream->lent = lent != NULL;
    return stream->exists ? OPREG_OK : opr_instance_fail(instance, status, "making a stream", &reason);
}

static opreg_status take(opr_instance *instance, void *lent, int32_t *number) {
    *number = choose_stream(instance, lent != NULL);
    if (*number < 0)
        return opr_fail(OPREG_BUSY, "all %d streams of %s are in use", OPR_MOST_STREAMS - 1, instance->name);
    opr_stream *stream = &instance->streams[*number];
    opreg_status status = OPREG_OK;
    if (lent || !stream->exists) {
        pthread_mutex_lock(&stream->waiting);
        status = fill_place(instance, stream, lent);
        pthread_mutex_unlock(&stream->waiting);
    }
    stream->contexts += status == OPREG_OK;
    return status;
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

void opr_stream_give_back(opr_queue *queue) {
    opr_instance *instance = queue->instance;
    if (!instance->streaming || opr_instance_is_inherited(instance))
        return;
    opr_queue_finish(queue);
    opr_stream *stream = &instance->streams[queue->stream];
    pthread_mutex_lock(&instance->lock);
    stream->contexts--;
    if (stream->lent) {
        pthread_mutex_lock(&stream->waiting);
        stream->exists = stream->lent = false;
        pthread_mutex_unlock(&stream->waiting);
    }
    pthread_mutex_unlock(&instance->lock);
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
    if (status == OPREG_OK)
        buffer->users = writes ? ours : buffer->users | ours;
    if (status == OPREG_OK && writes)
        buffer->writer = queue->stream;
    pthread_mutex_unlock(&instance->lock);
    return status;
}
