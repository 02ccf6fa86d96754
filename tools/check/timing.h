// Times the kernels of several providers on one case, side by side.
#ifndef OPREG_CHECK_TIMING_H
#define OPREG_CHECK_TIMING_H

#include "trial.h"

// timing.c

/// The monotonic clock.
double check_nanoseconds(void);

enum { CHECK_TIMED_SIZES = 3 };
/// The sizes that are timed, smallest first.
extern const check_group check_timing_groups[CHECK_TIMED_SIZES];

typedef struct check_timing {
    const char *provider;
    opreg_context *ctx; ///< Pinned to the provider. On the device of the race's first, or on the CPU.
    check_outcome outcome;
    check_finding finding;
    double nanoseconds; ///< For one call, in the fastest round. Only a kernel that passed is timed.
} check_timing;

typedef struct check_race {
    check_timing *timings;
    int32_t count;
    double seconds; ///< For all the turns together.
    /// If set, is told whose turn comes next, so that a crash can be blamed.
    void (*announce)(void *user, int32_t index);
    void *user;
} check_race;

/// Lets the kernels whose outcome is OUTCOME_PASSED take turns. One that fails a call gets OUTCOME_FAILED.
void check_run_race(const check_case *c, const check_expected *expected, const check_race *race);
/// Compares each kernel's result with `expected`, and then runs the race.
void check_time(const check_case *c, const check_expected *expected, const check_race *race);

/// What one call does.
typedef struct check_work {
    double bytes; ///< Of its inputs and outputs.
    double flops; ///< NaN where the declaration does not say.
} check_work;

/// Whether the context's device has the memory for the case's tensors.
bool check_has_room(const opreg_context *ctx, const check_case *c, const check_expected *expected);
check_work check_count_work(opreg_context *ctx, const check_case *c, const check_expected *expected);

// timing_ratios.c

/// A time, or a ratio of times, for each size. NaN where there is none.
typedef struct check_times {
    double of[CHECK_TIMED_SIZES];
} check_times;

check_times check_no_times(void);
/// `times`, with its gaps filled from `otherwise`.
check_times check_times_or(check_times times, check_times otherwise);
check_times check_times_least(check_times a, check_times b);
check_times check_ratios(check_times times, check_times base);
/// The geometric mean of those that there are.
double check_mean(check_times ratios);

// The next three take ratios to a default's times. Whatever loses badly at a size ranks below all that do
// not.

bool check_ranks_above(check_times a, check_times b);
/// Likewise, by a margin.
bool check_improves(check_times a, check_times b);
/// Whether they are lower by that margin, and lose badly at no size.
bool check_beats_default(check_times ratios);
/// Likewise for times, where the margin grows by the difference between two timings of the default.
bool check_wins(check_times times, check_times first, check_times second);

#endif
