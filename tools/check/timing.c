// Times kernels in interleaved rounds, so that a change in the machine's speed affects them all alike.
#include "timing.h"

#include "mirror.h"

#include <math.h>
#include <time.h>

enum { FEWEST_ROUNDS = 2, USUAL_ROUNDS = 12 };
/// Bytes that cover the guards which a stage puts around a contiguous tensor.
enum { GUARD_ALLOWANCE = 1024 };

const check_group check_timing_groups[CHECK_TIMED_SIZES] = {
    {"small", {1, 1, 1}, SIZES_EVEN, 1 << 6, VALUES_ORDINARY, 0, 0, 0},
    {"medium", {1, 1, 1}, SIZES_EVEN, 1 << 14, VALUES_ORDINARY, 0, 0, 0},
    {"large", {1, 1, 1}, SIZES_EVEN, 1 << 20, VALUES_ORDINARY, 0, 0, 0},
};

double check_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/// So that the calls do not each check the matrices again.
static opreg_status validate_matrices(const check_args *inputs) {
    for (int32_t i = 0; i < inputs->slot_count; i++)
        if (inputs->slots[i].part == 0)
            OPREG_TRY(opreg_sparse_validate(check_slot_matrix(inputs, &inputs->slots[i])));
    return OPREG_OK;
}

static opreg_status call_often(opreg_context *ctx, const check_stage *stage, int64_t calls) {
    const check_args *inputs = &stage->inputs, *outputs = &stage->outputs;
    for (; calls > 0; calls--) {
        OPREG_TRY(opreg_op_call(ctx, stage->c->key.op, inputs->values, inputs->count, outputs->values,
                                outputs->count));
        if (outputs->slot_count == 0)
            check_args_release(outputs);
    }
    return opreg_context_wait(ctx);
}

/// Calls in growing batches for about `nanoseconds`, and at least once.
static opreg_status take_turn(check_timing *timing, const check_stage *stage, double nanoseconds) {
    OPREG_TRY(validate_matrices(&stage->inputs));
    double start = check_nanoseconds(), spent = 0;
    int64_t calls = 0;
    do {
        int64_t batch = 1 + calls / 2;
        OPREG_TRY(call_often(timing->ctx, stage, batch));
        calls += batch;
        spent = check_nanoseconds() - start;
    } while (spent < nanoseconds);
    timing->nanoseconds = fmin(timing->nanoseconds, spent / (double)calls);
    return OPREG_OK;
}

static int64_t count_bytes(const check_args *args) {
    int64_t bytes = 0;
    for (int32_t i = 0; i < args->slot_count; i++)
        bytes += (int64_t)check_tensor_bytes(args->slots[i].tensor);
    return bytes;
}

bool check_has_room(const opreg_context *ctx, const check_case *c, const check_expected *expected) {
    const opreg_device_properties *properties = opreg_context_properties(ctx);
    const check_args *sides[] = {&c->inputs, &expected->outputs};
    int64_t total = 0;
    for (int64_t side = 0; properties && side < OPREG_COUNT(sides); side++) {
        for (int32_t i = 0; i < sides[side]->slot_count; i++) {
            int64_t bytes = (int64_t)check_tensor_bytes(sides[side]->slots[i].tensor) + GUARD_ALLOWANCE;
            total += bytes;
            if (bytes > properties->largest_allocation || total > properties->memory_bytes)
                return false;
        }
    }
    return true;
}

check_work check_count_work(opreg_context *ctx, const check_case *c, const check_expected *expected) {
    check_work work = {.bytes = (double)(count_bytes(&c->inputs) + count_bytes(&expected->outputs))};
    work.flops = check_count_flops(ctx, c);
    return work;
}

static void fail(check_timing *timing) {
    timing->outcome = OUTCOME_FAILED;
    timing->finding.fault = FAULT_ERROR;
    check_append(&timing->finding.detail, "%s", opreg_last_error());
}

/// `resident` is the stage as a device sees it.
static void take_turns(const check_race *race, double share, const check_stage *stage,
                       const check_stage *resident) {
    double *spent = check_allocate(stage->c->arena, race->count, sizeof *spent);
    for (int32_t round = 0; round < USUAL_ROUNDS; round++) {
        for (int32_t turn = 0; turn < race->count; turn++) {
            // Every other round runs backwards, so that no kernel always inherits the caches of the same one.
            int32_t index = round % 2 ? race->count - 1 - turn : turn;
            check_timing *timing = &race->timings[index];
            if (timing->outcome != OUTCOME_PASSED || (round >= FEWEST_ROUNDS && spent[index] > share))
                continue;
            if (race->announce)
                race->announce(race->user, index);
            double start = check_nanoseconds();
            if (take_turn(timing, timing->ctx->device == OPREG_HOST ? stage : resident,
                          share / USUAL_ROUNDS) != OPREG_OK)
                fail(timing);
            spent[index] += check_nanoseconds() - start;
        }
    }
}

void check_run_race(const check_case *c, const check_expected *expected, const check_race *race) {
    int32_t passed = 0;
    for (check_timing *timing = race->timings; timing < race->timings + race->count; timing++) {
        timing->nanoseconds = INFINITY;
        passed += timing->outcome == OUTCOME_PASSED;
    }
    if (passed == 0)
        return;
    check_stage stage;
    check_stage_create(c, c->call & CALL_ALLOCATING ? &c->outputs : &expected->outputs, &stage);
    check_stage_load(&stage, 0, false);
    check_mirrors mirrors = {race->timings->ctx, c->arena, NULL};
    check_stage resident = stage;
    if (check_mirrors_push(&mirrors, &stage) == OPREG_OK) {
        resident.inputs = check_mirrors_view(&mirrors, &stage.inputs);
        resident.outputs = check_mirrors_view(&mirrors, &stage.outputs);
    }
    take_turns(race, race->seconds * 1e9 / passed, &stage, &resident);
    check_mirrors_free(&mirrors);
    check_stage_destroy(&stage);
}

void check_time(const check_case *c, const check_expected *expected, const check_race *race) {
    for (check_timing *timing = race->timings; timing < race->timings + race->count; timing++) {
        timing->finding = (check_finding){0};
        if (race->announce)
            race->announce(race->user, (int32_t)(timing - race->timings));
        timing->outcome = check_try(timing->ctx, c, expected, &timing->finding);
    }
    check_run_race(c, expected, race);
}
