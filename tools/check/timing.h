// Times the kernels of several providers on one case, side by side.
#ifndef OPREG_CHECK_TIMING_H
#define OPREG_CHECK_TIMING_H

#include "trial.h"

/// The sizes that are timed, up to one with no name.
extern const check_group check_timing_groups[];

typedef struct check_timing {
    const char *provider;
    opreg_context *ctx; ///< Pinned to the provider.
    check_outcome outcome;
    check_finding finding;
    double nanoseconds; ///< For one call, in the fastest round. Only a kernel that passed is timed.
} check_timing;

/// Compares each kernel's result with `expected`, and then lets them take turns for about `seconds` in all.
/// Returns the bytes of a call's inputs and outputs.
int64_t check_time(const check_case *c, const check_expected *expected, double seconds, check_timing *timings,
                   int32_t count);

#endif
