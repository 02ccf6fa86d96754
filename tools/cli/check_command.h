// What the files of `opreg check` share, and `opreg bench` with them.
#ifndef OPREG_CLI_CHECK_COMMAND_H
#define OPREG_CLI_CHECK_COMMAND_H

#include "cli.h"

#include "base/json.h"
#include "tools/check/verdict.h"

/// The kernels that a command line asks for.
typedef struct cli_selection {
    opreg_context *ctx;       ///< On the device.
    opreg_context *yardstick; ///< On the CPU.
    const char *device, *against;
    opreg_kernel_info *all; ///< Of every device.
    int64_t all_count;
    const opreg_kernel_info **kernels; ///< By operation, dtype and format.
    int64_t count;
    bool lost_plugin; ///< One that --plugin names did not load.
} cli_selection;

// check_survey.c

/// Looks for the selection's device, and sets `all`. Returns EXIT_DONE, or reports why not.
int cli_survey(cli_selection *selection, int64_t timeout);

// check_select.c

/// Starts the registry, and applies PATTERN, --device, --plugin, --provider, --dtype, --format and --against.
/// The yardstick's own kernels are left out unless `with_yardstick`. Returns EXIT_DONE with one kernel or
/// more, or reports why not. Either way, free the selection.
int cli_select(const cli_arguments *arguments, bool with_yardstick, int64_t timeout,
               cli_selection *selection);
void cli_selection_free(cli_selection *selection);
/// Whether the kernel has something to be compared with. If not, appends why.
bool cli_can_compare(const cli_selection *selection, const opreg_kernel_info *kernel, check_text *reason);
/// Rewrites one line of stderr, if that is a terminal. NULL clears it.
void cli_show_progress(const opreg_kernel_info *kernel, int64_t done, int64_t count);

// check_report.c

typedef enum cli_result { RESULT_PASSED, RESULT_FAILED, RESULT_UNCHECKED, RESULT_END } cli_result;

typedef struct cli_checked {
    const opreg_kernel_info *kernel;
    cli_result result;
    check_text reason; ///< Why it is unchecked.
    check_verdict verdict;
} cli_checked;

typedef struct cli_report {
    const cli_arguments *arguments;
    const cli_selection *selection;
    bool as_json;
    opr_json json;
    int64_t results[RESULT_END], cases, declined;
} cli_report;

void cli_report_begin(cli_report *report, uint64_t seed);
/// `checked` are all the kernels of one operation.
void cli_report_operation(cli_report *report, const cli_checked *checked, int64_t count);
/// Returns the exit status.
int cli_report_end(cli_report *report);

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
