// Times kernels in interleaved rounds, so that a change in the machine's speed affects them all alike.
#include "timing.h"

#include "mirror.h"

#include <math.h>
#include <time.h>

enum { FEWEST_ROUNDS = 2, USUAL_ROUNDS = 12 };

const check_group check_timing_groups[] = {
    {"small", {1, 1, 1}, SIZES_EVEN, 1 << 6, VALUES_ORDINARY, 0, 0, 0},
    {"medium", {1, 1, 1}, SIZES_EVEN, 1 << 14, VALUES_ORDINARY, 0, 0, 0},
    {"large", {1, 1, 1}, SIZES_EVEN, 1 << 20, VALUES_ORDINARY, 0, 0, 0},
    {NULL, {0, 0, 0}, SIZES_EVEN, 0, VALUES_ORDINARY, 0, 0, 0},
};

static double nanoseconds_now(void) {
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
    double start = nanoseconds_now(), spent = 0;
    int64_t calls = 0;
    do {
        int64_t batch = 1 + calls / 2;
        OPREG_TRY(call_often(timing->ctx, stage, batch));
        calls += batch;
        spent = nanoseconds_now() - start;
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

int64_t check_time(const check_case *c, const check_expected *expected, double seconds, check_timing *timings,
                   int32_t count) {
    int32_t passed = 0;
    for (check_timing *timing = timings; timing < timings + count; timing++) {
        timing->finding = (check_finding){0};
        timing->nanoseconds = INFINITY;
        timing->outcome = check_try(timing->ctx, c, expected, &timing->finding);
        passed += timing->outcome == OUTCOME_PASSED;
    }
    if (passed == 0)
        return 0;
    check_stage stage;
    check_stage_create(c, c->call & CALL_ALLOCATING ? &c->outputs : &expected->outputs, &stage);
    check_stage_load(&stage, 0, false);
    check_mirrors mirrors = {timings->ctx, c->arena, NULL};
    check_stage resident = stage;
    if (check_mirrors_push(&mirrors, &stage) == OPREG_OK) {
        resident.inputs = check_mirrors_view(&mirrors, &stage.inputs);
        resident.outputs = check_mirrors_view(&mirrors, &stage.outputs);
    }
    double share = seconds * 1e9 / passed, *spent = check_allocate(c->arena, count, sizeof *spent);
    for (int32_t round = 0; round < USUAL_ROUNDS; round++) {
        for (int32_t i = 0; i < count; i++) {
            if (timings[i].outcome != OUTCOME_PASSED || (round >= FEWEST_ROUNDS && spent[i] > share))
                continue;
            double start = nanoseconds_now();
            if (take_turn(&timings[i], &resident, share / USUAL_ROUNDS) != OPREG_OK) {
                timings[i].outcome = OUTCOME_FAILED;
                timings[i].finding.fault = FAULT_ERROR;
                check_append(&timings[i].finding.detail, "%s", opreg_last_error());
            }
            spent[i] += nanoseconds_now() - start;
        }
    }
    check_mirrors_free(&mirrors);
    check_stage_destroy(&stage);
    return count_bytes(&c->inputs) + count_bytes(&expected->outputs);
}
