// Tests a backend's callbacks by calling them directly, each test in a child process.
#ifndef OPREG_CHECK_CALLBACKS_H
#define OPREG_CHECK_CALLBACKS_H

#include "verdict.h"

typedef struct check_rig check_rig;

typedef struct check_test {
    const char *name;
    const char *extension; ///< The one that it tests, or NULL.
    bool is_basic;         ///< Where it fails, so would most later tests and kernels.
    bool (*run)(check_rig *rig);
} check_test;

/// In the order that they are run, and then one with no name. The first is that of `enumerate`.
extern const check_test check_tests[];

typedef enum check_test_result { TEST_PASSED, TEST_FAILED, TEST_SKIPPED, TEST_NOT_OFFERED } check_test_result;

typedef struct check_tested {
    const check_test *test;
    check_test_result result;
    const char *callback;  ///< The one that failed.
    check_finding finding; ///< For a test that was skipped, `detail` says why.
    double seconds;        ///< For the caller to set.
} check_tested;

/// Tests the device numbered `index`, which is `plan->device`. `ctx` is on the CPU, and no device may have
/// been enumerated in this process.
void check_callbacks(const check_plan *plan, opreg_context *ctx, const opreg_backend *backend, int32_t index,
                     const check_test *test, check_tested *tested);

#endif
