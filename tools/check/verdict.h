// Runs all the cases of one kernel, in child processes.
#ifndef OPREG_CHECK_VERDICT_H
#define OPREG_CHECK_VERDICT_H

#include "trial.h"

/// A kernel gets no more cases after this many failures.
enum { CHECK_MOST_FAILURES = 3 };

typedef struct check_plan {
    const char *yardstick; ///< The provider to compare with.
    const char *device;    ///< NULL for the one that the context is on.
    const char *cases;     ///< A glob for their names, or NULL for all.
    check_effort effort;
    uint64_t seed;
    int64_t timeout; ///< Seconds for one case.
    bool verbose;    ///< Print each case to stderr.
    bool in_process; ///< Fork no child, so that a debugger sees the kernel.
} check_plan;

typedef struct check_failure {
    char name[32]; ///< Of the case.
    check_finding finding;
} check_failure;

typedef struct check_verdict {
    int32_t passed, failed, declined, refused; ///< Cases.
    int32_t worked;                            ///< Passed cases whose outputs had elements.
    int32_t lost;                              ///< Refused cases on which the yardstick broke down.
    double worst;                              ///< As in check_finding.
    check_text refusal;                        ///< Why it last broke down, or else gave no result.
    check_text absence;                        ///< Why the provider is unavailable, or "".
    check_failure failures[CHECK_MOST_FAILURES];
} check_verdict;

/// Whether the glob matches the name of any case that an operation could have.
bool check_names_a_case(const char *glob);

/// `ctx` is on the kernel's device, and `yardstick` on the CPU. No kernel may have run in this process, since
/// threads do not survive a fork.
OPREG_MUST_USE opreg_status check_kernel(const check_plan *plan, opreg_context *ctx, opreg_context *yardstick,
                                         const opreg_kernel_info *kernel, check_verdict *verdict);

#endif
