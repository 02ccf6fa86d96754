// Each allocation and each callback of a registry's life fails in turn.
#include "life.h"
#include "support/allocations.h"

#include <dlfcn.h>

/// The C library keeps dlopen's last error, and a few blocks of its own, until it has no use for them.
static long settled_allocations(void) {
    (void)dlerror(), (void)dlerror();
    return live_allocations;
}

static void assert_survived(const char *fault, long nth, const outcome *result, const brittle_state *device,
                            long leaked) {
    ck_assert_msg(!result->other_step, "after %s %ld, in %s, %s failed too: %s", fault, nth, result->step,
                  result->other_step, result->second_message.text);
    ck_assert_msg(result->status != WRONG && result->again != WRONG, "%s %ld: %s gave a wrong result", fault,
                  nth, result->step);
    ck_assert_msg(device->objects == 0 && leaked == 0,
                  "%s %ld, in %s: %ld allocations and %ld of the device's objects leaked", fault, nth,
                  result->step, leaked, (long)device->objects);
}

START_TEST(each_allocation_fails_in_turn) {
#ifdef ALLOCATIONS_CAN_FAIL
    const brittle_state *device = prepare_life();
    long nth = 0, errors = 0;
    for (bool reached = true; reached;) {
        const long before = settled_allocations();
        failing_allocation = allocations + ++nth;
        const outcome result = live();
        reached = allocations >= failing_allocation;
        failing_allocation = 0;
        assert_survived("allocation", nth, &result, device, settled_allocations() - before);
        ck_assert_msg(!result.step || strcasestr(result.message.text, "memory"), "allocation %ld, in %s: %s",
                      nth, result.step, result.message.text);
        ck_assert_msg(result.again == OPREG_OK, "allocation %ld: %s failed again: %s", nth, result.step,
                      result.second_message.text);
        errors += result.step != NULL;
        forget_programs();
    }
    printf("Of %ld allocations, %ld gave an error, and the rest were done without.\n", nth - 1, errors);
    ck_assert_int_gt(errors, nth / 2);
#else
    puts("SKIPPED failing allocations: the sanitizer's allocator cannot be made to fail");
#endif
}

static const opreg_status failures[] = {OPREG_FAILED, OPREG_OUT_OF_MEMORY, OPREG_DEVICE_LOST};

START_TEST(each_callback_fails_in_turn) {
    static const char *const callbacks[] = {
        "enumerate", "open",   "allocate", "upload",  "download", "copy",    "peer", "create", "wait",
        "record",    "follow", "mark",     "between", "pin",      "compile", "save", "load",   "launch"};
    bool has_failed[OPREG_COUNT(callbacks)] = {0};
    brittle_state *device = prepare_life();
    device->status = failures[_i];
    for (long nth = 1;; nth++) {
        const long before = settled_allocations();
        device->failed = NULL;
        device->failing_call = device->calls + nth;
        const outcome result = live();
        const long leaked = settled_allocations() - before;
        if (!device->failed)
            break;
        assert_survived(device->failed, nth, &result, device, leaked);
        ck_assert_msg(!result.step || strstr(result.message.text, "brittle"), "%s %ld: %s", device->failed,
                      nth, result.message.text);
        // A device that is lost, or was not found, stays so. The steps on the CPU came after that, and
        // passed.
        const bool is_gone = device->status == OPREG_DEVICE_LOST || strcmp(device->failed, "enumerate") == 0;
        ck_assert_msg(result.again == OPREG_OK || is_gone, "%s %ld: it failed again: %s", device->failed, nth,
                      result.second_message.text);
        // The disk cache is optional, one device is enough to list, and a shortage may be tried again.
        const bool may_pass =
            strstr("save load enumerate", device->failed) || device->failing_call > calls_before_the_end ||
            (device->status == OPREG_OUT_OF_MEMORY && strstr("allocate pin", device->failed));
        ck_assert_msg(result.step || may_pass, "%s %ld failed, and nothing said so", device->failed, nth);
        for (int64_t i = 0; i < OPREG_COUNT(callbacks); i++)
            has_failed[i] |= strcmp(callbacks[i], device->failed) == 0;
        forget_programs();
    }
    for (int64_t i = 0; i < OPREG_COUNT(callbacks); i++)
        ck_assert_msg(has_failed[i], "%s was never called", callbacks[i]);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_allocation_fails_in_turn);
    tcase_add_loop_test(tests, each_callback_fails_in_turn, 0, OPREG_COUNT(failures));
}
