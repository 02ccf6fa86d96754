// What `opreg tune` shares with `opreg bench`: both go by device, by key and by size.
#ifndef OPREG_CLI_BENCH_H
#define OPREG_CLI_BENCH_H

#include "check_command.h"

#include "tools/check/timing.h"

/// Whether the two compete for the same calls.
bool cli_same_key(const opreg_kernel_info *a, const opreg_kernel_info *b);
/// Whether the selection's kernel at `index` is the first of its key.
bool cli_starts_key(const cli_selection *selection, int64_t index);
/// Runs `work` on each usable device's share of the selection, until one fails, and names the other devices.
/// Returns EXIT_DONE unless `work` failed, and sets `lost_device` where one that was asked for is unusable.
int cli_for_devices(const cli_selection *selection, int (*work)(void *user, const cli_selection *share),
                    void *user, bool *lost_device);
/// Reads --size, or gives NULL. Returns EXIT_DONE, or reports the mistake.
int cli_flag_size(const cli_arguments *arguments, const char **size);

/// A crash from now on is that of the kernel which `provider` has for the case, or with NULL nobody's.
void cli_blame_crashes(const check_case *c, const char *provider);

#endif
