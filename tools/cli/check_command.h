// What the files of `opreg check` share, and `opreg bench` with them.
#ifndef OPREG_CLI_CHECK_COMMAND_H
#define OPREG_CLI_CHECK_COMMAND_H

#include "cli.h"

#include "base/json.h"
#include "tools/check/verdict.h"

/// A type of device, and the one of that type that would be used.
typedef struct cli_device {
    const char *type, *name; ///< The name is as --device gives it, or else the type.
    int32_t index;
    opreg_backend_info backend; ///< Zeros for the CPU, and for a type that only kernels name.
    opreg_dtypes dtypes;
    check_text obstacle;  ///< Why it cannot be used, or "".
    bool is_own;          ///< A plugin of --plugin adds it.
    bool is_needed;       ///< It is asked for, and not merely reached by kernels that serve every device.
    int64_t first, count; ///< Its share of the selection's kernels.
} cli_device;

/// The kernels that a command line asks for.
typedef struct cli_selection {
    opreg_context *ctx;       ///< On the CPU, until a child process moves it.
    opreg_context *yardstick; ///< On the CPU.
    const char *device;       ///< The name of the first of `devices`.
    const char *against;
    opreg_kernel_info *all, *blocked; ///< Of every device: opreg_list_kernels and opreg_list_blocked_kernels.
    int64_t all_count, blocked_count;
    const opreg_kernel_info **kernels; ///< By device, operation, dtype and format.
    int64_t count;
    int64_t
        need_ranks; ///< Kernels that were asked for, and are left out since only several ranks can try them.
    cli_device *devices;
    int64_t device_count;
    const char **plugins; ///< The names of those that --plugin loaded, and then NULL. NULL without the flag.
    bool lost_plugin;     ///< One that --plugin names did not load.
    check_text errors;    ///< What cli_refuse reported.
    /// Where a backend's `enumerate` crashed or hung: which, and how.
    opreg_backend_info culprit;
    check_finding culprits_end;
    opr_arena arena;
} cli_selection;

// check_load.c

/// Ends the message of a plugin that crashed.
extern const char cli_leave_it_out[];
/// As cli_fail, and keeps the message for the reports.
OPREG_PRINTF(2, 3) int cli_refuse(cli_selection *selection, const char *format, ...);
/// Starts the registry, and sets the selection's contexts and plugins. Returns EXIT_DONE, or reports why not.
int cli_load(const cli_arguments *arguments, int64_t timeout, cli_selection *selection);
/// Whether --plugin loaded the plugin called `name`.
bool cli_is_on_trial(const cli_selection *selection, const char *name);

// check_survey.c

/// Sets `all` and `blocked`, and `devices` to every type, or only to `wanted` unless that is NULL. Returns
/// EXIT_DONE, or reports why not.
int cli_survey(cli_selection *selection, const char *wanted, int64_t timeout);

// check_select.c

/// Starts the registry, and applies PATTERN, --device, --plugin, --provider, --dtype, --format and --against.
/// --plugin without --device selects each device that it adds or has kernels for, usable or not. The
/// yardstick's own kernels are left out unless `with_yardstick`. Returns EXIT_DONE with one device or more,
/// or reports why not. Either way, free the selection.
int cli_select_devices(const cli_arguments *arguments, bool with_yardstick, int64_t timeout,
                       cli_selection *selection);
void cli_selection_free(cli_selection *selection);
/// Whether the two have one operation, dtype and format, on whatever devices.
bool cli_same_call(const opreg_kernel_info *a, const opreg_kernel_info *b);
/// Whether the kernel has something to be compared with. If not, appends why.
bool cli_can_compare(const cli_selection *selection, const opreg_kernel_info *kernel, check_text *reason);

// check_sample.c

/// What --sample asks for: `kernels` of every `stride`th operation of each provider. Zeros keep them all.
typedef struct cli_sample {
    int64_t kernels, stride;
} cli_sample;

/// Returns EXIT_DONE, or reports the misuse.
int cli_read_sample(const cli_arguments *arguments, cli_sample *sample);
/// Drops the other kernels. Each provider keeps one or more on each device.
void cli_take_sample(cli_selection *selection, cli_sample sample, uint64_t seed);

// check_progress.c. The bar is one line of stderr, and is drawn only if that is a terminal.

/// `what` is the work that begins. NULL clears the bar.
void cli_draw_progress(const char *what, int64_t done, int64_t count);
/// Likewise for a kernel.
void cli_show_progress(const opreg_kernel_info *kernel, int64_t done, int64_t count);
/// Where there is no bar, writes a line now and then.
void cli_log_progress(const char *device, int64_t done, int64_t count);

#endif
