// Copies bytes to, from and within a device, and counts and traces that.
#include "registry/devices/device.h"

static void trace(const opr_queue *queue, const opr_instance *instance, const char *name, int64_t bytes,
                  opreg_status status, int64_t start) {
    if (queue->trace)
        opr_trace_add(queue->trace, (opr_event){.category = "transfer",
                                                .name = name,
                                                .device = instance->backend.name,
                                                .bytes = bytes,
                                                .status = status,
                                                .start = start});
}

static opreg_status copy(opr_queue *queue, opr_instance *instance, int32_t stream, opreg_direction direction,
                         opreg_address to, opreg_address from, int64_t bytes) {
    static const char names[][12] = {
        [OPREG_TO_DEVICE] = "upload", [OPREG_TO_HOST] = "download", [OPREG_WITHIN_DEVICE] = "device copy"};
    OPREG_TRY(opr_instance_check(instance));
    if (bytes == 0)
        return OPREG_OK;
    opreg_reason reason = {""};
    int64_t start = queue->trace ? opr_trace_clock() : 0;
    opreg_status status = instance->backend.copy(instance->native, instance->streams[stream].native,
                                                 direction, to, from, bytes, &reason);
    trace(queue, instance, names[direction], bytes, status, start);
    if (status != OPREG_OK)
        return opr_instance_fail(instance, status,
                                 direction == OPREG_TO_DEVICE ? "an upload"
                                 : direction == OPREG_TO_HOST ? "a download"
                                                              : "a copy",
                                 &reason);
    if (direction == OPREG_TO_DEVICE) {
        queue->counts.uploads++;
        queue->counts.uploaded_bytes += bytes;
    } else if (direction == OPREG_TO_HOST) {
        queue->counts.downloads++;
        queue->counts.downloaded_bytes += bytes;
    }
    return OPREG_OK;
}

opreg_status opr_transfer(opr_queue *queue, opreg_direction direction, opreg_address to, opreg_address from,
                          int64_t bytes) {
    if (direction == OPREG_TO_HOST)
        OPREG_TRY(opr_queue_wait(queue));
    return copy(queue, queue->instance, queue->stream, direction, to, from, bytes);
}

opreg_status opr_download(opr_queue *queue, opr_buffer *buffer, void *to, int64_t bytes) {
    OPREG_TRY(opr_buffer_verify(buffer, true));
    return copy(queue, buffer->instance, OPR_DOWNLOAD_STREAM, OPREG_TO_HOST, (opreg_address){to, 0},
                (opreg_address){buffer->memory, 0}, bytes);
}

opreg_status opr_copy_from_peer(opr_queue *queue, opr_buffer *to, opr_buffer *from, int64_t bytes) {
    opr_instance *instance = queue->instance;
    const opreg_backend *ours = &instance->backend, *theirs = &from->instance->backend;
    const opreg_peers *peers = opr_extension(ours, OPREG_PEERS, OPREG_PEERS_VERSION);
    if (!peers || ours->open != theirs->open || ours->user != theirs->user || bytes == 0)
        return OPREG_UNSUPPORTED;
    OPREG_TRY(opr_buffer_verify(from, true));
    opreg_reason reason = {""};
    int64_t start = queue->trace ? opr_trace_clock() : 0;
    opreg_status status =
        peers->copy(instance->native, instance->streams[queue->stream].native, (opreg_address){to->memory, 0},
                    from->instance->native, (opreg_address){from->memory, 0}, bytes, &reason);
    if (status == OPREG_UNSUPPORTED)
        return status;
    trace(queue, instance, "peer copy", bytes, status, start);
    if (status != OPREG_OK)
        return opr_instance_fail(instance, status, "a copy from another device", &reason);
    queue->counts.peer_copies++;
    return OPREG_OK;
}
