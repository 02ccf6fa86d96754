// What a run of `opreg check` finds, and the reports that are made of it.
#ifndef OPREG_CLI_CHECK_OUTCOME_H
#define OPREG_CLI_CHECK_OUTCOME_H

#include "check_command.h"

typedef enum cli_result { RESULT_PASSED, RESULT_FAILED, RESULT_UNCHECKED, RESULT_END } cli_result;

static inline const char *cli_result_name(cli_result result) {
    return (const char *[]){"passed", "failed", "unchecked"}[result];
}

typedef struct cli_checked {
    const opreg_kernel_info *kernel;
    cli_result result;
    check_text reason; ///< Why it is unchecked.
    check_verdict verdict;
} cli_checked;

/// The part of a run that is on one device.
typedef struct cli_visit {
    const cli_device *device;
    cli_result result;    ///< Unchecked where the device cannot be used and is not needed.
    check_text reason;    ///< Why its kernels were skipped, or "".
    cli_checked *checked; ///< One for each of its kernels, unless they were skipped.
    int64_t checked_count;
} cli_visit;

typedef struct cli_outcome {
    const cli_arguments *arguments;
    const cli_selection *selection;
    uint64_t seed;
    cli_visit *visits;
    int64_t visit_count;
    int64_t results[RESULT_END], skipped; ///< Kernels.
    int64_t cases, declined;
    bool ok;
} cli_outcome;

// check_repeat.c

/// Writes a shell command that repeats a failure.
void cli_write_repeat(FILE *stream, const cli_outcome *outcome, const cli_visit *visit,
                      const opreg_kernel_info *kernel, const check_failure *failure);

// check_report.c: text, which is printed as the run goes.

void cli_print_device(const cli_outcome *outcome, const cli_visit *visit);
/// `checked` are all the kernels of one operation.
void cli_print_operation(const cli_outcome *outcome, const cli_visit *visit, const cli_checked *checked,
                         int64_t count);
void cli_print_summary(const cli_outcome *outcome);

// check_json.c

void cli_write_json(FILE *stream, const cli_outcome *outcome);

// check_jobs.c

typedef struct cli_jobs {
    int64_t count; ///< Of kernels.
    void (*check)(const void *user, int64_t index, cli_checked *checked);
    const void *user;
    cli_checked *checked;   ///< One for each kernel.
    _Atomic int64_t *marks; ///< Whether each is done, and then the next that a worker is to take.
    int news;
} cli_jobs;

/// The first three fields are set. One worker is this process itself. Returns EXIT_DONE, or reports why not.
int cli_jobs_start(cli_jobs *jobs, int64_t workers);
/// Returns when `checked[index]` is complete.
void cli_jobs_await(cli_jobs *jobs, int64_t index);
void cli_jobs_end(cli_jobs *jobs);

#endif
