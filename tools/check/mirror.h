// Managed twins of a stage's buffers, so that a device's kernel meets the case's strides, offsets and guards.
#ifndef OPREG_CHECK_MIRROR_H
#define OPREG_CHECK_MIRROR_H

#include "trial.h"

/// For a context on the CPU there are no twins, and these functions change nothing.
typedef struct check_mirrors {
    opreg_context *ctx;
    opr_arena *arena;
    struct check_mirror *first;
} check_mirrors;

/// Copies the stage's buffers to their twins.
opreg_status check_mirrors_push(check_mirrors *mirrors, const check_stage *stage);
/// Waits for the device, and copies what it holds back to the stage: inputs too, which a kernel may have
/// damaged.
opreg_status check_mirrors_pull(check_mirrors *mirrors, const check_stage *stage);
/// The arguments of a stage that was pushed, as views of the twins.
check_args check_mirrors_view(const check_mirrors *mirrors, const check_args *args);
void check_mirrors_free(check_mirrors *mirrors);

#endif
