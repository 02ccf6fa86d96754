// Starts the global registry, trying each plugin in a child process first, so that a crash is a named
// failure.
#ifndef OPREG_CLI_PROBE_H
#define OPREG_CLI_PROBE_H

#include "cli.h"

/// `paths` are as in opreg_options, or NULL.
opreg_status probe_start_registry(const char *const *paths, opreg_registry **registry);

/// Runs `task` in a child process. Returns NULL if it returned true, and otherwise what became of it, in a
/// text that lasts until the next probe.
const char *probe_run(bool (*task)(void *argument), void *argument);

#endif
