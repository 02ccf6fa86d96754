// What a test of callbacks works with: an open device, and calls that note who is to blame if they fail.
//
// The functions that return bool give false once the test is over: it has failed, or is skipped. A test then
// returns at once and frees nothing, since a device that has failed may do worse.
#ifndef OPREG_CHECK_RIG_H
#define OPREG_CHECK_RIG_H

#include "callbacks.h"
#include "isolate.h"

#include <inttypes.h>

#define RIG_TRY(step)                                                                                        \
    do {                                                                                                     \
        if (!(step))                                                                                         \
            return false;                                                                                    \
    } while (0)

struct check_rig {
    check_pulse pulse;
    const check_plan *plan;
    opreg_context *ctx;
    const opreg_backend *backend;
    int32_t index;
    check_tested tested;
    opreg_reason reason; ///< For the callback that is running.

    opreg_device_properties properties;
    const void *table;            ///< Of the test's extension.
    const opreg_streams *streams; ///< NULL for a device without them.
    void *device, *stream;
    opr_arena arena;
};

/// Device memory, and what the host holds it should contain.
typedef struct rig_block {
    void *memory;
    int64_t bytes;
    unsigned char *expected;
} rig_block;

// rig.c

/// Comes before each callback, and describes its arguments.
OPREG_PRINTF(3, 4) void rig_enter(check_rig *rig, const char *callback, const char *format, ...);
/// Fails unless the callback that was entered last returned OPREG_OK.
bool rig_expect_ok(check_rig *rig, opreg_status status);
/// Lays a fault at the door of the callback that was entered last.
OPREG_PRINTF(3, 4) bool rig_fail(check_rig *rig, check_fault fault, const char *format, ...);
OPREG_PRINTF(2, 3) bool rig_skip(check_rig *rig, const char *format, ...);

const void *rig_extension(check_rig *rig, const char *name, int32_t version);
/// Calls `enumerate` with the defaults that opreg gives it.
opreg_status rig_describe(check_rig *rig, int32_t index, opreg_device_properties *properties);
/// Opens the device, with a stream if it has them.
bool rig_open(check_rig *rig);
bool rig_close(check_rig *rig);
bool rig_create_stream(check_rig *rig, void **stream);
/// Waits for the stream first.
bool rig_destroy_stream(check_rig *rig, void *stream);
bool rig_wait(check_rig *rig, void *stream);

/// `wanted`, or less where the device could not hold `count` blocks of that size with room to spare.
int64_t rig_room(const check_rig *rig, int64_t wanted, int64_t count);
bool rig_allocate(check_rig *rig, int64_t bytes, void **memory);
void rig_free(check_rig *rig, void *memory);
bool rig_copy(check_rig *rig, void *stream, opreg_direction direction, opreg_address to, opreg_address from,
              int64_t bytes);

/// Bytes that depend on `seed` and on their position, and are never 0 or RIG_GUARD.
unsigned char *rig_pattern(check_rig *rig, int64_t bytes, uint64_t seed);
enum { RIG_GUARD = 0xff };
/// Allocates a block, and fills it with a pattern.
bool rig_fill(check_rig *rig, int64_t bytes, uint64_t seed, rig_block *block);
/// Reads a whole block back, leaving the blame where it was, and fails unless it is as expected. The callback
/// that is blamed was to write the `count` bytes from `first`.
bool rig_verify(check_rig *rig, void *stream, const rig_block *block, int64_t first, int64_t count);
/// Likewise for `bytes` of host memory, which are `what`.
bool rig_compare(check_rig *rig, const char *what, const unsigned char *got, const unsigned char *expected,
                 int64_t bytes, int64_t first, int64_t count);

// The tests: callbacks_memory.c, callbacks_copy.c, callbacks_queues.c and callbacks_compiler.c

bool rig_test_allocate(check_rig *rig), rig_test_alignment(check_rig *rig), rig_test_distinct(check_rig *rig),
    rig_test_free(check_rig *rig), rig_test_too_large(check_rig *rig), rig_test_threads(check_rig *rig);
bool rig_test_round_trip(check_rig *rig), rig_test_to_host(check_rig *rig),
    rig_test_to_device(check_rig *rig), rig_test_within(check_rig *rig), rig_test_large_copy(check_rig *rig),
    rig_test_reopen(check_rig *rig), rig_test_pinning(check_rig *rig), rig_test_peers(check_rig *rig);
bool rig_test_streams(check_rig *rig), rig_test_events(check_rig *rig), rig_test_timing(check_rig *rig);
bool rig_test_launch(check_rig *rig), rig_test_compile_error(check_rig *rig),
    rig_test_binaries(check_rig *rig);

#endif
