// Copies bytes to, from and within a device, and counts and traces that.
#include "registry/devices/device.h"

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
    if (queue->trace)
        opr_trace_add(queue->trace, (opr_event){.category = "transfer",
                                                .name = names[direction],
                                                .device = instance->backend.name,
                                                .bytes = bytes,
                                                .status = status,
                                                .start = start});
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
