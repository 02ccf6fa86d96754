// Runs untrusted work in a child process, so that a crash or a hang can be reported.
#ifndef OPREG_CHECK_ISOLATE_H
#define OPREG_CHECK_ISOLATE_H

#include "trial.h"

/// The start of a struct from check_share.
typedef struct check_pulse {
    volatile uint32_t beats; ///< The child adds to this whenever it makes progress.
    volatile bool finished;
} check_pulse;

/// Zeroed memory that a child and its parent both see; NULL, with errno, if there is none.
void *check_share(size_t size);
void check_unshare(void *shared, size_t size);

/// Runs `work(shared)` in a child, whose stdout goes to stderr. Unless that returns, gives FAULT_CRASH, or
/// FAULT_HANG after `seconds` without a beat, and appends what happened to `detail`.
check_fault check_isolate(void (*work)(void *shared), void *shared, int64_t seconds, check_text *detail);

#endif
