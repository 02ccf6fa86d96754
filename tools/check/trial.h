// Runs one case on one kernel, and judges what comes back.
#ifndef OPREG_CHECK_TRIAL_H
#define OPREG_CHECK_TRIAL_H

#include "case.h"

typedef enum check_fault {
    FAULT_NONE,
    FAULT_VALUE,
    FAULT_SHAPE,
    FAULT_UNWRITTEN,
    FAULT_OVERRUN,
    FAULT_INPUT,
    FAULT_UNSTABLE,
    FAULT_ERROR,
    FAULT_ACCEPTED,
    FAULT_MODE,
    FAULT_CRASH,
    FAULT_HANG,
} check_fault;

typedef struct check_finding {
    check_fault fault;
    check_text call;     ///< The arguments, set before the kernel starts.
    check_text detail;   ///< What was wrong.
    double worst;        ///< The largest error that was allowed, as a share of its allowance.
    bool is_unavailable; ///< The provider declined for that cause, and `detail` says why.
} check_finding;

/// What the yardstick made of a case.
typedef struct check_expected {
    opreg_status status;
    check_text refusal; ///< Its message, where it failed.
    check_args outputs;
    check_args scales; ///< Its outputs for absolute values; no values unless the operation accumulates.
    double products;   ///< The real multiplications of a sum of products, in all; or 0.
} check_expected;

typedef enum check_outcome {
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_DECLINED,
    OUTCOME_REFUSED, ///< The yardstick gave no result, so nothing was compared.
} check_outcome;

// trial.c

/// Its name in reports.
const char *check_fault_name(check_fault fault);
/// `yardstick` is a context that is pinned to the provider to compare with.
void check_expect(opreg_context *yardstick, const check_case *c, check_expected *expected);
/// `ctx` is pinned to the provider on trial. Sets its threads and pool to the case's.
check_outcome check_try(opreg_context *ctx, const check_case *c, const check_expected *expected,
                        check_finding *finding);

// stage.c: the one place where tensors get to a kernel and back.

/// The memory of one tensor, with guard bytes around and between its elements.
typedef struct check_buffer {
    unsigned char *bytes;
    size_t size;
    bool fenced;
} check_buffer;

/// The arguments as a kernel gets them.
typedef struct check_stage {
    const check_case *c;
    check_args inputs, outputs; ///< Blank outputs have no slots.
    check_buffer *buffers;      ///< For each slot of the inputs, and then of the outputs.
} check_stage;

/// `outputs` are blank, or have the shapes to give memory to.
void check_stage_create(const check_case *c, const check_args *outputs, check_stage *stage);
/// As `stage`, with new memory for every dense tensor that is no constant and no item of a list.
void check_stage_move(const check_stage *stage, check_stage *moved);
void check_stage_destroy(const check_stage *stage);
/// Sets every byte to `fill`, and then the inputs' elements. A `decoy` has other values, save for constants.
void check_stage_load(const check_stage *stage, unsigned char fill, bool decoy);
/// Copies `outputs`, which are the stage's or the call's own, to `results`. Returns false, with the finding,
/// where the kernel wrote to anything else. The stage must be loaded again afterwards.
bool check_stage_read(const check_stage *stage, unsigned char fill, const check_args *outputs,
                      check_args *results, check_finding *finding);

// compare.c. These return false where they set the finding.

bool check_compare_shapes(const check_args *got, const check_expected *expected, check_finding *finding);
/// The shapes must agree.
bool check_compare_values(const check_case *c, const check_args *got, const check_expected *expected,
                          check_finding *finding);
/// The row-major position of the first element whose bits differ in two contiguous tensors of one shape, or
/// -1.
int64_t check_first_difference(const opreg_tensor *a, const opreg_tensor *b);

/// By the declaration, or NaN where that gives no count.
double check_count_flops(opreg_context *ctx, const check_case *c);

#endif
