// Calls a backend on behalf of the tests of its callbacks, and keeps note of which call is running.
#include "rig.h"

#include "random.h"

#include <string.h>

OPREG_PRINTF(2, 0) static void rewrite(check_text *text, const char *format, va_list values) {
    vsnprintf(text->text, sizeof text->text, format, values);
}

void rig_enter(check_rig *rig, const char *callback, const char *format, ...) {
    va_list values;
    va_start(values, format);
    rewrite(&rig->tested.finding.call, format, values);
    va_end(values);
    rig->tested.callback = callback;
    rig->reason.text[0] = '\0';
    rig->pulse.beats++;
}

bool rig_fail(check_rig *rig, check_fault fault, const char *format, ...) {
    va_list values;
    va_start(values, format);
    rewrite(&rig->tested.finding.detail, format, values);
    va_end(values);
    rig->tested.finding.fault = fault;
    rig->tested.result = TEST_FAILED;
    return false;
}

bool rig_skip(check_rig *rig, const char *format, ...) {
    va_list values;
    va_start(values, format);
    rewrite(&rig->tested.finding.detail, format, values);
    va_end(values);
    rig->tested.result = TEST_SKIPPED;
    return false;
}

bool rig_expect_ok(check_rig *rig, opreg_status status) {
    return status == OPREG_OK ||
           rig_fail(rig, FAULT_ERROR, "returned '%s'%s%.*s", opreg_status_name(status),
                    *rig->reason.text ? ": " : "", (int)sizeof rig->reason.text, rig->reason.text);
}

const void *rig_extension(check_rig *rig, const char *name, int32_t version) {
    rig_enter(rig, "extension", "\"%s\", version %d", name, version);
    return rig->backend->extension ? rig->backend->extension(rig->backend->user, name, version) : NULL;
}

opreg_status rig_describe(check_rig *rig, int32_t index, opreg_device_properties *properties) {
    *properties = opreg_default_properties();
    rig_enter(rig, "enumerate", "device %d", index);
    return rig->backend->enumerate(rig->backend->user, index, properties, &rig->reason);
}

bool rig_open(check_rig *rig) {
    rig_enter(rig, "open", "device %d", rig->index);
    RIG_TRY(
        rig_expect_ok(rig, rig->backend->open(rig->backend->user, rig->index, &rig->device, &rig->reason)));
    return rig_create_stream(rig, &rig->stream);
}

bool rig_close(check_rig *rig) {
    RIG_TRY(rig_destroy_stream(rig, rig->stream));
    rig_enter(rig, "close", "device %d", rig->index);
    rig->backend->close(rig->device);
    rig->device = rig->stream = NULL;
    return true;
}

bool rig_create_stream(check_rig *rig, void **stream) {
    *stream = NULL;
    if (!rig->streams)
        return true;
    rig_enter(rig, "streams.create", "device %d", rig->index);
    return rig_expect_ok(rig, rig->streams->create(rig->device, stream, &rig->reason));
}

bool rig_destroy_stream(check_rig *rig, void *stream) {
    if (!rig->streams)
        return true;
    RIG_TRY(rig_wait(rig, stream));
    rig_enter(rig, "streams.destroy", "a stream that was waited for");
    rig->streams->destroy(rig->device, stream);
    return true;
}

bool rig_wait(check_rig *rig, void *stream) {
    if (!rig->streams)
        return true;
    rig_enter(rig, "streams.wait", "a stream of device %d", rig->index);
    return rig_expect_ok(rig, rig->streams->wait(rig->device, stream, &rig->reason));
}

int64_t rig_room(const check_rig *rig, int64_t wanted, int64_t count) {
    int64_t most = rig->properties.memory_bytes / (2 * count);
    most = most < rig->properties.largest_allocation ? most : rig->properties.largest_allocation;
    return wanted < most ? wanted : most > 0 ? most : 1;
}

bool rig_allocate(check_rig *rig, int64_t bytes, void **memory) {
    *memory = NULL;
    rig_enter(rig, "allocate", "%" PRId64 " byte%s", bytes, bytes == 1 ? "" : "s");
    RIG_TRY(rig_expect_ok(rig, rig->backend->allocate(rig->device, bytes, memory, &rig->reason)));
    return *memory || rig_fail(rig, FAULT_VALUE, "succeeded and gave NULL, which is no handle");
}

void rig_free(check_rig *rig, void *memory) {
    rig_enter(rig, "free", "the handle %p", memory);
    rig->backend->free(rig->device, memory);
}

bool rig_copy(check_rig *rig, void *stream, opreg_direction direction, opreg_address to, opreg_address from,
              int64_t bytes) {
    const char *way = direction == OPREG_TO_DEVICE ? "OPREG_TO_DEVICE"
                      : direction == OPREG_TO_HOST ? "OPREG_TO_HOST"
                                                   : "OPREG_WITHIN_DEVICE";
    rig_enter(rig, "copy", "%s, %" PRId64 " byte%s, to.offset = %" PRId64 ", from.offset = %" PRId64, way,
              bytes, bytes == 1 ? "" : "s", to.offset, from.offset);
    return rig_expect_ok(rig,
                         rig->backend->copy(rig->device, stream, direction, to, from, bytes, &rig->reason));
}

unsigned char *rig_pattern(check_rig *rig, int64_t bytes, uint64_t seed) {
    // Odd and even seeds share no value, so a byte that is copied from one to the other always shows.
    enum { HALF = 127 };
    unsigned char *pattern = check_allocate(&rig->arena, bytes, 1);
    check_random random = {seed};
    random.state = check_bits(&random);
    for (int64_t i = 0; i < bytes; i++)
        pattern[i] = (unsigned char)(1 + seed % 2 * HALF + check_bits(&random) % HALF);
    return pattern;
}

bool rig_fill(check_rig *rig, int64_t bytes, uint64_t seed, rig_block *block) {
    *block = (rig_block){.bytes = bytes, .expected = rig_pattern(rig, bytes, seed)};
    RIG_TRY(rig_allocate(rig, bytes, &block->memory));
    return rig_copy(rig, rig->stream, OPREG_TO_DEVICE, (opreg_address){block->memory, 0},
                    (opreg_address){block->expected, 0}, bytes);
}

bool rig_compare(check_rig *rig, const char *what, const unsigned char *got, const unsigned char *expected,
                 int64_t bytes, int64_t first, int64_t count) {
    int64_t wrong[2] = {0, 0}, earliest[2] = {0, 0};
    for (int64_t i = 0; i < bytes; i++) {
        bool is_outside = i < first || i >= first + count;
        if (got[i] != expected[i] && wrong[is_outside]++ == 0)
            earliest[is_outside] = i;
    }
    check_text seen = {""};
    if (wrong[0] > 0)
        check_append(&seen,
                     "left %" PRId64 " of %" PRId64 " bytes wrong in %s: at offset %" PRId64
                     " is 0x%02x, expected 0x%02x",
                     wrong[0], count, what, earliest[0], got[earliest[0]], expected[earliest[0]]);
    if (wrong[1] > 0)
        check_append(&seen,
                     "%schanged %" PRId64 " byte%s of %s that it was not to write, from offset %" PRId64,
                     wrong[0] > 0 ? "; and " : "", wrong[1], wrong[1] == 1 ? "" : "s", what, earliest[1]);
    return !*seen.text || rig_fail(rig, wrong[0] > 0 ? FAULT_VALUE : FAULT_OVERRUN, "%s", seen.text);
}

bool rig_verify(check_rig *rig, void *stream, const rig_block *block, int64_t first, int64_t count) {
    const check_tested blamed = rig->tested;
    unsigned char *got = check_allocate(&rig->arena, block->bytes, 1);
    RIG_TRY(rig_copy(rig, stream, OPREG_TO_HOST, (opreg_address){got, 0}, (opreg_address){block->memory, 0},
                     block->bytes));
    rig->tested = blamed;
    return rig_compare(rig, "device memory", got, block->expected, block->bytes, first, count);
}
