// Moves a stage's buffers to a device and back, whole.
#include "mirror.h"

typedef struct check_mirror {
    const void *bytes;
    opreg_tensor twin;
    struct check_mirror *next;
} check_mirror;

static check_mirror *find(const check_mirrors *mirrors, const void *bytes) {
    check_mirror *mirror = mirrors->first;
    while (mirror && mirror->bytes != bytes)
        mirror = mirror->next;
    return mirror;
}

static opreg_status push(check_mirrors *mirrors, check_buffer buffer) {
    check_mirror *mirror = find(mirrors, buffer.bytes);
    if (!mirror) {
        mirror = check_allocate(mirrors->arena, 1, sizeof *mirror);
        OPREG_TRY(
            opreg_tensor_create_managed(OPREG_UINT8, 1, (int64_t[]){(int64_t)buffer.size}, &mirror->twin));
        mirror->bytes = buffer.bytes;
        mirror->next = mirrors->first;
        mirrors->first = mirror;
    }
    opreg_tensor view;
    OPREG_TRY(opreg_tensor_lock(mirrors->ctx, &mirror->twin, OPREG_HOST, OPREG_WRITE, &view));
    memcpy(view.memory, buffer.bytes, buffer.size);
    opreg_tensor_unlock(&view);
    return OPREG_OK;
}

static opreg_status pull(check_mirrors *mirrors, check_buffer buffer) {
    const opreg_tensor *twin = &find(mirrors, buffer.bytes)->twin;
    opreg_tensor view;
    // This makes the device's copy the only valid one.
    OPREG_TRY(opreg_tensor_lock(mirrors->ctx, twin, mirrors->ctx->device, OPREG_READ_WRITE, &view));
    opreg_tensor_unlock(&view);
    OPREG_TRY(opreg_tensor_lock(mirrors->ctx, twin, OPREG_HOST, OPREG_READ, &view));
    memcpy(buffer.bytes, view.memory, buffer.size);
    opreg_tensor_unlock(&view);
    return OPREG_OK;
}

static opreg_status for_buffers(check_mirrors *mirrors, const check_stage *stage,
                                opreg_status (*move)(check_mirrors *mirrors, check_buffer buffer)) {
    int32_t count =
        mirrors->ctx->device == OPREG_HOST ? 0 : stage->inputs.slot_count + stage->outputs.slot_count;
    for (int32_t i = 0; i < count; i++)
        if (stage->buffers[i].bytes)
            OPREG_TRY(move(mirrors, stage->buffers[i]));
    return OPREG_OK;
}

opreg_status check_mirrors_push(check_mirrors *mirrors, const check_stage *stage) {
    return for_buffers(mirrors, stage, push);
}

opreg_status check_mirrors_pull(check_mirrors *mirrors, const check_stage *stage) {
    OPREG_TRY(opreg_context_wait(mirrors->ctx));
    return for_buffers(mirrors, stage, pull);
}

check_args check_mirrors_view(const check_mirrors *mirrors, const check_args *args) {
    if (!mirrors->first || args->slot_count == 0)
        return *args;
    check_args views = check_args_clone(mirrors->arena, args);
    for (int32_t i = 0; i < views.slot_count; i++) {
        opreg_tensor *tensor = views.slots[i].tensor;
        tensor->storage = find(mirrors, tensor->memory)->twin.storage;
        tensor->device = OPREG_MANAGED;
        tensor->memory = NULL;
    }
    return views;
}

void check_mirrors_free(check_mirrors *mirrors) {
    for (; mirrors->first; mirrors->first = mirrors->first->next)
        opreg_tensor_release(&mirrors->first->twin);
}
