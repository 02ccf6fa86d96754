// Tests a backend's `copy`, and the extensions that copy: pinned memory and peers.
#include "rig.h"

#include <string.h>

enum { BLOCK_BYTES = 8192, LARGE_BYTES = (3 << 20) + 1234, MARGIN = 256 };

typedef struct piece {
    int64_t bytes, to, from;
} piece;

/// The plainest come first, so that a failure shows whether it is the size or one of the offsets.
static const piece pieces[] = {{256, 0, 0},  {256, 512, 0}, {256, 0, 512},      {1, 0, 0},
                               {3, 0, 0},    {63, 0, 0},    {257, 0, 0},        {4097, 0, 0},
                               {1, 1, 2},    {7, 3, 5},     {64, 1, 0},         {64, 0, 1},
                               {130, 61, 7}, {16, 8, 4},    {1021, 2047, 1023}, {4099, 13, 4091}};

static bool fits(const piece *p, int64_t bytes) {
    return p->to + p->bytes <= bytes && p->from + p->bytes <= bytes;
}

/// Host memory that is all RIG_GUARD, with more beyond its end.
static unsigned char *guarded(check_rig *rig, int64_t bytes) {
    unsigned char *memory = check_allocate(&rig->arena, bytes + 2 * (int64_t)MARGIN, 1);
    return (unsigned char *)memset(memory, RIG_GUARD, (size_t)bytes + 2 * (size_t)MARGIN) + MARGIN;
}

static bool download(check_rig *rig, const rig_block *block, piece p) {
    unsigned char *got = guarded(rig, block->bytes), *expected = guarded(rig, block->bytes);
    memcpy(expected + p.to, block->expected + p.from, (size_t)p.bytes);
    RIG_TRY(rig_copy(rig, rig->stream, OPREG_TO_HOST, (opreg_address){got, p.to},
                     (opreg_address){block->memory, p.from}, p.bytes));
    RIG_TRY(rig_compare(rig, "host memory", got, expected, block->bytes + MARGIN, p.to, p.bytes));
    return memcmp(got - MARGIN, expected - MARGIN, MARGIN) == 0 ||
           rig_fail(rig, FAULT_OVERRUN, "wrote before the start of the host memory");
}

/// The host memory is wiped at once, since the callback has done with it when it returns.
static bool upload(check_rig *rig, const rig_block *block, piece p) {
    unsigned char *source = rig_pattern(rig, block->bytes + MARGIN, 1);
    memcpy(block->expected + p.to, source + p.from, (size_t)p.bytes);
    RIG_TRY(rig_copy(rig, rig->stream, OPREG_TO_DEVICE, (opreg_address){block->memory, p.to},
                     (opreg_address){source, p.from}, p.bytes));
    memset(source, 0, (size_t)block->bytes);
    return rig_verify(rig, rig->stream, block, p.to, p.bytes);
}

static bool copy_within(check_rig *rig, const rig_block *to, const rig_block *from, piece p) {
    memcpy(to->expected + p.to, from->expected + p.from, (size_t)p.bytes);
    RIG_TRY(rig_copy(rig, rig->stream, OPREG_WITHIN_DEVICE, (opreg_address){to->memory, p.to},
                     (opreg_address){from->memory, p.from}, p.bytes));
    if (to == from)
        check_append(&rig->tested.finding.call, ", in one allocation");
    RIG_TRY(rig_verify(rig, rig->stream, to, p.to, p.bytes));
    return to == from || rig_verify(rig, rig->stream, from, 0, 0);
}

static bool round_trip(check_rig *rig, int64_t bytes) {
    rig_block block;
    RIG_TRY(rig_fill(rig, bytes, 0, &block));
    if (!download(rig, &block, (piece){bytes, 0, 0})) {
        if (rig->tested.finding.fault == FAULT_VALUE)
            check_append(&rig->tested.finding.call,
                         ", after the same OPREG_TO_DEVICE; either may be at fault");
        return false;
    }
    rig_free(rig, block.memory);
    return true;
}

bool rig_test_round_trip(check_rig *rig) {
    return rig_open(rig) && round_trip(rig, rig_room(rig, BLOCK_BYTES, 2)) && rig_close(rig);
}

static bool copy_each_piece(check_rig *rig, bool (*copy)(check_rig *rig, const rig_block *block, piece p)) {
    const int64_t bytes = rig_room(rig, BLOCK_BYTES, 2);
    RIG_TRY(rig_open(rig));
    for (const piece *p = pieces; p < pieces + OPREG_COUNT(pieces); p++) {
        if (!fits(p, bytes))
            continue;
        rig_block block;
        RIG_TRY(rig_fill(rig, bytes, 0, &block));
        RIG_TRY(copy(rig, &block, *p));
        rig_free(rig, block.memory);
    }
    return rig_close(rig);
}

bool rig_test_to_host(check_rig *rig) {
    return copy_each_piece(rig, download);
}

bool rig_test_to_device(check_rig *rig) {
    return copy_each_piece(rig, upload);
}

static bool copy_from_another(check_rig *rig, const rig_block *block, piece p) {
    rig_block source;
    RIG_TRY(rig_fill(rig, block->bytes, 1, &source));
    RIG_TRY(copy_within(rig, block, &source, p));
    RIG_TRY(rig_wait(rig, rig->stream));
    rig_free(rig, source.memory);
    if (p.to + p.bytes <= p.from || p.from + p.bytes <= p.to)
        RIG_TRY(copy_within(rig, block, block, (piece){p.bytes, p.from, p.to}));
    return rig_wait(rig, rig->stream);
}

bool rig_test_within(check_rig *rig) {
    return copy_each_piece(rig, copy_from_another);
}

/// More than a staging buffer or a 16-bit count is likely to hold.
bool rig_test_large_copy(check_rig *rig) {
    const int64_t bytes = rig_room(rig, LARGE_BYTES, 2);
    const piece p = {bytes - bytes / 8, bytes / 16, bytes / 32};
    rig_block block;
    RIG_TRY(rig_open(rig));
    RIG_TRY(round_trip(rig, bytes));
    RIG_TRY(rig_fill(rig, bytes, 0, &block));
    RIG_TRY(download(rig, &block, p) && copy_from_another(rig, &block, p));
    rig_free(rig, block.memory);
    RIG_TRY(rig_fill(rig, bytes, 0, &block));
    RIG_TRY(upload(rig, &block, p));
    rig_free(rig, block.memory);
    return rig_close(rig);
}

bool rig_test_reopen(check_rig *rig) {
    enum { OPENINGS = 3 };
    for (int opening = 0; opening < OPENINGS; opening++) {
        if (rig_test_round_trip(rig))
            continue;
        if (opening > 0)
            check_append(&rig->tested.finding.call, "; after the device was closed, and to be used again");
        return false;
    }
    return true;
}

bool rig_test_pinning(check_rig *rig) {
    const opreg_pinning *pinning = rig->table;
    const int64_t bytes = rig_room(rig, BLOCK_BYTES + 1, 2);
    void *host[2] = {0}, *handles[2] = {0};
    RIG_TRY(rig_open(rig));
    for (int i = 0; i < 2; i++) {
        rig_enter(rig, "pinning.allocate", "%" PRId64 " bytes", bytes);
        RIG_TRY(
            rig_expect_ok(rig, pinning->allocate(rig->device, bytes, &host[i], &handles[i], &rig->reason)));
        if (!host[i] || (uintptr_t)host[i] % OPREG_ALIGNMENT != 0)
            return rig_fail(rig, FAULT_VALUE, "gave the address %p, which is not memory aligned to %d bytes",
                            host[i], OPREG_ALIGNMENT);
        memset(host[i], RIG_GUARD, (size_t)bytes);
    }
    rig_block block;
    RIG_TRY(rig_fill(rig, bytes, 0, &block));
    const opreg_address device = {block.memory, 0};
    block.expected = rig_pattern(rig, bytes, 1);
    memcpy(host[0], block.expected, (size_t)bytes);
    // A driver may return from a copy of pinned memory before it has ended, which the callback must not.
    RIG_TRY(rig_copy(rig, rig->stream, OPREG_TO_DEVICE, device, (opreg_address){host[0], 0}, bytes));
    check_append(&rig->tested.finding.call, ", from pinned memory that is changed as soon as it returns");
    memset(host[0], 0, (size_t)bytes);
    RIG_TRY(rig_verify(rig, rig->stream, &block, 0, bytes));
    RIG_TRY(rig_copy(rig, rig->stream, OPREG_TO_HOST, (opreg_address){host[1], 0}, device, bytes));
    RIG_TRY(rig_compare(rig, "pinned memory", host[1], block.expected, bytes, 0, bytes));
    rig_free(rig, block.memory);
    for (int i = 0; i < 2; i++) {
        rig_enter(rig, "pinning.free", "%" PRId64 " bytes", bytes);
        pinning->free(rig->device, host[i], handles[i]);
    }
    return rig_close(rig);
}

/// Where the rig is, among two devices.
typedef struct seat {
    int32_t index;
    void *device, *stream;
} seat;

static void change_seats(check_rig *rig, seat *other) {
    const seat left = {rig->index, rig->device, rig->stream};
    rig->index = other->index;
    rig->device = other->device;
    rig->stream = other->stream;
    *other = left;
}

static bool copy_from_peer(check_rig *rig, const seat *peer, const rig_block *from, piece p, bool *reaches) {
    const opreg_peers *peers = rig->table;
    rig_block to;
    void *reader;
    RIG_TRY(rig_fill(rig, from->bytes, 0, &to) && rig_create_stream(rig, &reader));
    memcpy(to.expected + p.to, from->expected + p.from, (size_t)p.bytes);
    rig_enter(rig, "peers.copy",
              "from device %d to %d, %" PRId64 " bytes, to.offset = %" PRId64 ", from.offset = %" PRId64,
              peer->index, rig->index, p.bytes, p.to, p.from);
    opreg_status status =
        peers->copy(rig->device, rig->stream, (opreg_address){to.memory, p.to}, peer->device,
                    (opreg_address){from->memory, p.from}, p.bytes, &rig->reason);
    *reaches = status != OPREG_UNSUPPORTED;
    // Another stream reads it, since the copy is to have ended.
    RIG_TRY(!*reaches || (rig_expect_ok(rig, status) && rig_verify(rig, reader, &to, p.to, p.bytes)));
    rig_free(rig, to.memory);
    return rig_destroy_stream(rig, reader);
}

bool rig_test_peers(check_rig *rig) {
    seat other = {.index = rig->index == 0 ? 1 : 0};
    opreg_device_properties theirs;
    if (rig_describe(rig, other.index, &theirs) != OPREG_OK)
        return rig_skip(rig, "there is no second device");
    int64_t bytes = rig_room(rig, BLOCK_BYTES, 2);
    bytes = bytes < theirs.largest_allocation ? bytes : theirs.largest_allocation;
    rig_block source;
    change_seats(rig, &other);
    RIG_TRY(rig_open(rig) && rig_fill(rig, bytes, 1, &source) && rig_wait(rig, rig->stream));
    change_seats(rig, &other);
    RIG_TRY(rig_open(rig));
    bool reaches = true;
    for (const piece *p = pieces; reaches && p < pieces + OPREG_COUNT(pieces); p++)
        RIG_TRY(!fits(p, bytes) || copy_from_peer(rig, &other, &source, *p, &reaches));
    RIG_TRY(rig_close(rig));
    change_seats(rig, &other);
    rig_free(rig, source.memory);
    RIG_TRY(rig_close(rig));
    return reaches || rig_skip(rig, "the devices %d and %d cannot reach each other", rig->index, other.index);
}
