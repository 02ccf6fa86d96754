// Tests the extensions that concern queued work: streams, their events, and timing.
#include "rig.h"

#include <math.h>
#include <string.h>
#include <time.h>

/// Work that is long enough to be still running when the next call is made.
enum { BLOCK_BYTES = 1 << 20, BLOCKS = 4 };

static bool fill_blocks(check_rig *rig, rig_block *blocks) {
    for (int i = 0; i < BLOCKS; i++)
        RIG_TRY(rig_fill(rig, rig_room(rig, BLOCK_BYTES, BLOCKS), i == 0, &blocks[i]));
    return rig_wait(rig, rig->stream);
}

/// Queues copies that pass the contents of `blocks[first]` on, block by block, as far as `blocks[last]`.
static bool relay(check_rig *rig, void *stream, rig_block *blocks, int first, int last) {
    for (int i = first; i < last; i++) {
        blocks[i + 1].expected = blocks[i].expected;
        RIG_TRY(rig_copy(rig, stream, OPREG_WITHIN_DEVICE, (opreg_address){blocks[i + 1].memory, 0},
                         (opreg_address){blocks[i].memory, 0}, blocks[i].bytes));
    }
    return true;
}

static bool finish(check_rig *rig, const rig_block *blocks) {
    RIG_TRY(rig_wait(rig, rig->stream));
    for (int i = 0; i < BLOCKS; i++)
        rig_free(rig, blocks[i].memory);
    return rig_close(rig);
}

/// Where the block is not as expected, the callback that was entered last has the fault that `complaint`
/// names.
static bool expect_arrival(check_rig *rig, void *stream, const rig_block *block, const char *complaint) {
    return rig_verify(rig, stream, block, 0, block->bytes) ||
           (rig->tested.finding.fault == FAULT_VALUE && rig_fail(rig, FAULT_VALUE, "%s", complaint));
}

bool rig_test_streams(check_rig *rig) {
    rig_block blocks[BLOCKS];
    void *other;
    RIG_TRY(rig_open(rig) && rig_create_stream(rig, &other) && fill_blocks(rig, blocks));
    RIG_TRY(relay(rig, rig->stream, blocks, 0, BLOCKS - 1) && rig_wait(rig, rig->stream));
    RIG_TRY(expect_arrival(
        rig, other, &blocks[BLOCKS - 1],
        "returned before the queued copies had ended in order: another stream then read old bytes"));
    return rig_destroy_stream(rig, other) && finish(rig, blocks);
}

bool rig_test_events(check_rig *rig) {
    const opreg_streams *streams = rig->streams;
    rig_block blocks[BLOCKS];
    void *follower, *event = NULL;
    RIG_TRY(rig_open(rig) && rig_create_stream(rig, &follower) && fill_blocks(rig, blocks));
    RIG_TRY(relay(rig, rig->stream, blocks, 0, BLOCKS - 2));
    rig_enter(rig, "streams.record", "a stream with queued copies");
    RIG_TRY(rig_expect_ok(rig, streams->record(rig->device, rig->stream, &event, &rig->reason)));
    rig_enter(rig, "streams.follow", "an event of another stream");
    RIG_TRY(rig_expect_ok(rig, streams->follow(rig->device, follower, event, &rig->reason)));
    rig_enter(rig, "streams.forget", "an event that a stream follows, and that may not have happened yet");
    streams->forget(rig->device, event);
    RIG_TRY(relay(rig, follower, blocks, BLOCKS - 2, BLOCKS - 1) && rig_wait(rig, follower));
    rig_enter(rig, "streams.follow", "an event of another stream, which was then forgotten");
    RIG_TRY(expect_arrival(rig, follower, &blocks[BLOCKS - 1],
                           "did not hold the stream back: its next copy read bytes from before the event"));
    return rig_destroy_stream(rig, follower) && finish(rig, blocks);
}

static bool read_interval(check_rig *rig, void *first, void *last, double *nanoseconds) {
    const opreg_timing *timing = rig->table;
    *nanoseconds = NAN;
    rig_enter(rig, "timing.between", "two marks with a copy between them");
    RIG_TRY(rig_expect_ok(rig, timing->between(rig->device, first, last, nanoseconds, &rig->reason)));
    return (isfinite(*nanoseconds) && *nanoseconds > 0) ||
           rig_fail(rig, FAULT_VALUE, "gave %g ns, and not a positive time", *nanoseconds);
}

/// The device's clock is not compared with the host's, since a simulator keeps its own time.
bool rig_test_timing(check_rig *rig) {
    enum { MARKS = 3, PAUSE_NANOSECONDS = 2000000 }; // The pause lets a coarse clock tick.
    const double slack = 0.05;
    const opreg_timing *timing = rig->table;
    rig_block blocks[BLOCKS];
    void *marks[MARKS] = {0};
    RIG_TRY(rig_open(rig) && fill_blocks(rig, blocks));
    for (int i = 0; i < MARKS; i++) {
        rig_enter(rig, "timing.mark", "a stream of device %d", rig->index);
        RIG_TRY(rig_expect_ok(rig, timing->mark(rig->device, rig->stream, &marks[i], &rig->reason)));
        RIG_TRY(relay(rig, rig->stream, blocks, i, i + 1) && rig_wait(rig, rig->stream));
        nanosleep(&(struct timespec){0, PAUSE_NANOSECONDS}, NULL);
    }
    double early, late, whole;
    RIG_TRY(read_interval(rig, marks[0], marks[1], &early) && read_interval(rig, marks[1], marks[2], &late) &&
            read_interval(rig, marks[0], marks[2], &whole));
    if (fabs(early + late - whole) > slack * whole)
        return rig_fail(rig, FAULT_VALUE, "gave %g ns and %g ns for two intervals, but %g ns for both", early,
                        late, whole);
    for (int i = 0; i < MARKS; i++) {
        rig_enter(rig, "timing.forget", "a mark that was read");
        timing->forget(rig->device, marks[i]);
    }
    return finish(rig, blocks);
}
