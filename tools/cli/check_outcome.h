// What a run of `opreg check` finds, and the reports that are made of it.
#ifndef OPREG_CLI_CHECK_OUTCOME_H
#define OPREG_CLI_CHECK_OUTCOME_H

#include "check_command.h"

#include "tools/check/callbacks.h"
#include "tools/check/coverage.h"

typedef enum cli_result { RESULT_PASSED, RESULT_FAILED, RESULT_UNCHECKED, RESULT_END } cli_result;

static inline const char *cli_result_name(cli_result result) {
    return (const char *[]){"passed", "failed", "unchecked"}[result];
}

typedef struct cli_checked {
    const opreg_kernel_info *kernel;
    cli_result result;
    check_text reason; ///< Why it is unchecked.
    check_verdict verdict;
    double seconds;
} cli_checked;

/// The part of a run that is on one device.
typedef struct cli_visit {
    const cli_device *device;
    cli_result result;    ///< Unchecked where the device cannot be used and is not needed.
    check_text reason;    ///< Why its kernels were skipped, or "".
    cli_checked *checked; ///< One for each of its kernels, unless they were skipped.
    int64_t checked_count, skipped;
    check_tested *tested; ///< The tests of its callbacks, less those of extensions that it does not offer.
    int64_t tested_count;
    check_coverage coverage; ///< Zeros where it cannot be used.
} cli_visit;

typedef struct cli_outcome {
    const cli_arguments *arguments;
    const cli_selection *selection;
    uint64_t seed;
    cli_visit *visits;
    int64_t visit_count;
    int64_t results[RESULT_END], skipped; ///< Kernels.
    int64_t cases, declined;
    int64_t tests[TEST_NOT_OFFERED]; ///< By result.
    bool ok;
} cli_outcome;

// check_repeat.c

/// These write a shell command that repeats a failure.
void cli_write_repeat(FILE *stream, const cli_outcome *outcome, const cli_visit *visit,
                      const opreg_kernel_info *kernel, const check_failure *failure);
void cli_write_test_repeat(FILE *stream, const cli_outcome *outcome, const cli_visit *visit,
                           const check_test *test);

// check_report.c: text, which is printed as the run goes.

/// Why the test failed or was skipped.
check_text cli_describe_test(const check_tested *tested);
void cli_write_test_failure(FILE *stream, const cli_outcome *outcome, const cli_visit *visit,
                            const check_tested *tested);
/// Why the kernel failed or is unchecked.
void cli_write_troubles(FILE *stream, const cli_outcome *outcome, const cli_visit *visit,
                        const cli_checked *checked);
void cli_print_device(const cli_outcome *outcome, const cli_visit *visit);
/// Prints the tests of the callbacks, and why kernels are skipped.
void cli_print_tests(const cli_outcome *outcome, const cli_visit *visit);
/// `checked` are all the kernels of one operation.
void cli_print_operation(const cli_outcome *outcome, const cli_visit *visit, const cli_checked *checked,
                         int64_t count);
void cli_print_summary(const cli_outcome *outcome);

// check_coverage.c

/// Sets the visit's coverage. Returns EXIT_DONE, or reports why not.
int cli_cover(cli_selection *selection, cli_visit *visit);
void cli_print_coverage(const cli_outcome *outcome, const cli_visit *visit);

// check_json.c and check_junit.c

void cli_write_json(FILE *stream, const cli_outcome *outcome);
void cli_write_junit(FILE *stream, const cli_outcome *outcome);

// check_run.c

/// What the command line asks for, besides the selection.
typedef struct cli_order {
    check_plan plan;
    const char *tests; ///< A glob for the tests of callbacks to run in place of all else, or NULL.
    cli_sample sample;
    int64_t workers;
    bool prints;
} cli_order;

/// Whether it is unchecked because a wrapper's library is missing, and that provider was not asked for.
bool cli_may_be_absent(const cli_outcome *outcome, const cli_checked *checked);
/// Checks each device of the selection, and fills the outcome. Returns the exit status.
int cli_check_devices(const cli_order *order, cli_selection *selection, cli_outcome *outcome);
/// Adds to the outcome the `enumerate` that crashed or hung while the selection was made, if one did.
void cli_blame_culprit(cli_selection *selection, cli_outcome *outcome);

// check_jobs.c

typedef struct cli_jobs {
    int64_t count; ///< Of kernels.
    void (*check)(const void *user, int64_t index, cli_checked *checked);
    const void *user;
    cli_checked *checked;   ///< One for each kernel.
    _Atomic int64_t *marks; ///< Whether each is done, and then the next that a worker is to take.
    int news;
} cli_jobs;

/// The first three fields are set. One worker is this process itself. On false, errno says why.
bool cli_jobs_start(cli_jobs *jobs, int64_t workers);
/// Returns when `checked[index]` is complete.
void cli_jobs_await(cli_jobs *jobs, int64_t index);
void cli_jobs_end(cli_jobs *jobs);

#endif
