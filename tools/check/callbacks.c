// Lists the tests of a backend's callbacks and runs one, and has those that need no memory.
#include "rig.h"

#include <string.h>

/// As many of one type as a registry takes.
enum { MOST_DEVICES = 256 };

static bool judge_properties(check_rig *rig, const opreg_device_properties *p) {
    const struct {
        const char *name;
        int64_t value;
    } counts[] = {{"alignment", p->alignment},       {"largest_allocation", p->largest_allocation},
                  {"memory_bytes", p->memory_bytes}, {"processors", p->processors},
                  {"usual_block", p->usual_block},   {"largest_block", p->largest_block}};
    for (int64_t i = 0; i < OPREG_COUNT(counts); i++)
        if (counts[i].value < 1)
            return rig_fail(rig, FAULT_VALUE,
                            "gave %s = %" PRId64 ", which must be positive; the properties come filled with "
                            "defaults, so set only those that differ",
                            counts[i].name, counts[i].value);
    if (p->alignment & (p->alignment - 1))
        return rig_fail(rig, FAULT_VALUE, "gave alignment = %d, which is no power of two", p->alignment);
    if (!(p->dtypes & OPREG_DTYPES_ALL))
        return rig_fail(rig, FAULT_VALUE, "gave no dtypes; they are a set, made with OPREG_DTYPE_BIT");
    if (p->usual_block > p->largest_block)
        return rig_fail(rig, FAULT_VALUE, "gave usual_block = %d, which is more than largest_block = %d",
                        p->usual_block, p->largest_block);
    return true;
}

static bool test_enumerate(check_rig *rig) {
    for (int32_t index = 0; index <= MOST_DEVICES; index++) {
        opreg_device_properties properties;
        opreg_status status = rig_describe(rig, index, &properties);
        if (status == OPREG_NOT_FOUND && index > rig->index)
            return true;
        RIG_TRY(rig_expect_ok(rig, status));
        RIG_TRY(judge_properties(rig, &properties));
    }
    return rig_fail(rig, FAULT_VALUE, "describes more than %d devices; past the last, return OPREG_NOT_FOUND",
                    MOST_DEVICES);
}

/// A callback that an extension's table must have.
typedef struct duty {
    const char *name;
    size_t offset;
} duty;

#define DUTY(type, field)                                                                                    \
    { #field, offsetof(type, field) }

static const struct extension {
    const char *name;
    size_t size;
    duty duties[7]; ///< Up to one with no name.
} extensions[] = {
    {OPREG_STREAMS,
     sizeof(opreg_streams),
     {DUTY(opreg_streams, create), DUTY(opreg_streams, destroy), DUTY(opreg_streams, wait),
      DUTY(opreg_streams, record), DUTY(opreg_streams, follow), DUTY(opreg_streams, forget)}},
    {OPREG_COMPILER, sizeof(opreg_compiler), {DUTY(opreg_compiler, compile), DUTY(opreg_compiler, launch)}},
    {OPREG_PINNING, sizeof(opreg_pinning), {DUTY(opreg_pinning, allocate), DUTY(opreg_pinning, free)}},
    {OPREG_TIMING,
     sizeof(opreg_timing),
     {DUTY(opreg_timing, mark), DUTY(opreg_timing, between), DUTY(opreg_timing, forget)}},
    {OPREG_PEERS, sizeof(opreg_peers), {DUTY(opreg_peers, copy)}},
};

static bool judge_table(check_rig *rig, const struct extension *extension, const char *table) {
    uint32_t size;
    memcpy(&size, table, sizeof size);
    if (size < extension->size)
        return rig_fail(rig, FAULT_VALUE, "gave a table whose struct_size is %u, and not %zu", size,
                        extension->size);
    for (const duty *each = extension->duties; each->name; each++) {
        opreg_function callback;
        memcpy(&callback, table + each->offset, sizeof callback);
        if (!callback)
            return rig_fail(rig, FAULT_VALUE, "gave a table without `%s`", each->name);
    }
    return true;
}

static bool test_extensions(check_rig *rig) {
    if (rig_extension(rig, "no such extension", 1))
        return rig_fail(rig, FAULT_VALUE,
                        "gave a table for a name that it cannot know; opreg_find_offer gives NULL");
    for (const struct extension *each = extensions; each < extensions + OPREG_COUNT(extensions); each++) {
        const void *table = rig_extension(rig, each->name, 1);
        if (!table)
            continue;
        RIG_TRY(judge_table(rig, each, table));
    }
    return true;
}

/// A later release that asks for a later version would otherwise read past the end of the table.
static bool test_versions(check_rig *rig) {
    for (const struct extension *each = extensions; each < extensions + OPREG_COUNT(extensions); each++)
        if (rig_extension(rig, each->name, INT32_MAX))
            return rig_fail(rig, FAULT_VALUE,
                            "gave a table for a version that it cannot have; opreg_find_offer gives NULL");
    return true;
}

static bool test_open(check_rig *rig) {
    return rig_open(rig) && rig_close(rig);
}

// Each relies only on those before it, so that the first to fail names the right callback.
const check_test check_tests[] = {
    {"enumerate", NULL, true, test_enumerate},
    {"extensions", NULL, true, test_extensions},
    {"versions", NULL, false, test_versions},
    {"open", NULL, true, test_open},
    {"allocate", NULL, true, rig_test_allocate},
    {"alignment", NULL, false, rig_test_alignment},
    {"round-trip", NULL, true, rig_test_round_trip},
    {"copy-to-host", NULL, true, rig_test_to_host},
    {"copy-to-device", NULL, true, rig_test_to_device},
    {"distinct", NULL, true, rig_test_distinct},
    {"copy-within", NULL, true, rig_test_within},
    {"copy-large", NULL, true, rig_test_large_copy},
    {"free", NULL, false, rig_test_free},
    {"too-large", NULL, false, rig_test_too_large},
    {"reopen", NULL, false, rig_test_reopen},
    {"threads", NULL, false, rig_test_threads},
    {"streams", OPREG_STREAMS, true, rig_test_streams},
    {"events", OPREG_STREAMS, false, rig_test_events},
    {"launch", OPREG_COMPILER, true, rig_test_launch},
    {"compile-error", OPREG_COMPILER, false, rig_test_compile_error},
    {"binaries", OPREG_COMPILER, false, rig_test_binaries},
    {"pinning", OPREG_PINNING, false, rig_test_pinning},
    {"peers", OPREG_PEERS, false, rig_test_peers},
    {"timing", OPREG_TIMING, false, rig_test_timing},
    {0},
};

/// Enumerates as a registry would have, since that is when a backend starts its driver.
static bool set_up(check_rig *rig) {
    const char *extension = rig->tested.test->extension;
    if (extension && !(rig->table = rig_extension(rig, extension, 1))) {
        rig->tested.result = TEST_NOT_OFFERED;
        return false;
    }
    for (int32_t index = 0; index <= rig->index; index++)
        RIG_TRY(rig_expect_ok(rig, rig_describe(rig, index, &rig->properties)));
    rig->streams = rig_extension(rig, OPREG_STREAMS, OPREG_STREAMS_VERSION);
    return true;
}

static void run_test(void *shared) {
    check_rig *rig = shared;
    // After a failure the heap may be damaged.
    if ((set_up(rig) && rig->tested.test->run(rig)) || rig->plan->in_process)
        opr_arena_free(&rig->arena);
}

void check_callbacks(const check_plan *plan, opreg_context *ctx, const opreg_backend *backend, int32_t index,
                     const check_test *test, check_tested *tested) {
    *tested = (check_tested){.test = test, .result = TEST_FAILED, .callback = "enumerate"};
    check_rig *rig = check_share(sizeof *rig);
    if (!rig) {
        tested->finding.fault = FAULT_ERROR;
        check_append(&tested->finding.detail, "could not be tested: out of memory");
        return;
    }
    *rig = (check_rig){.plan = plan,
                       .ctx = ctx,
                       .backend = backend,
                       .index = index,
                       .tested = {test, TEST_PASSED, .callback = "enumerate"}};
    check_text ending = {""};
    check_fault fault = FAULT_NONE;
    if (plan->in_process)
        run_test(rig);
    else
        fault = check_isolate(run_test, rig, plan->timeout, &ending);
    if (fault != FAULT_NONE && rig->tested.result != TEST_FAILED)
        rig_fail(rig, fault, "%s", ending.text);
    *tested = rig->tested;
    check_unshare(rig, sizeof *rig);
}
