// Recent calls, which a context remembers so that a call like one of them need not be checked again.
//
// Checking, inferring and resolving depend only on the snapshot, the device, the attributes, and the tensors'
// dtypes, flags, shapes and strides. Where all those match a call that passed, only addresses are left to
// check.
#ifndef OPREG_REGISTRY_RECENT_H
#define OPREG_REGISTRY_RECENT_H

#include "registry/calls/call.h"

/// A call with more than these is not remembered.
enum { OPR_RECENT_PARAMS = 24, OPR_RECENT_WORDS = 100 };

typedef struct opr_recent {
    const opr_snapshot *snapshot; ///< NULL while the place is empty.
    opr_target target;
    opreg_status (*unpack)(opreg_context *ctx, const opreg_arg *args, opreg_function kernel);
    int64_t flat;
    opreg_device device;
    uint32_t misses; ///< The calls that this place did not know, since one that it did.
    uint8_t count, first_output;
    uint32_t passed; ///< One bit for each slot that goes to the kernel as the caller gives it.
    /// The parameters in the order that they are compared, which has the outputs first.
    struct opr_recent_step {
        uint8_t index, form;
    } steps[OPR_RECENT_PARAMS];
    opreg_arg args[OPR_RECENT_PARAMS]; ///< The kernel's.
    /// What was seen of the arguments, and after it the attributes that the registry made for the kernel.
    uint64_t words[OPR_RECENT_WORDS];
} opr_recent;

/// The remembered call that a typed caller's `args` match, with its `args` ready for the kernel; or NULL. No
/// kernel of the context may be running, since that could be using them.
const opr_recent *opr_recall(opr_context *ctx, const opr_snapshot *snapshot, const opreg_arg *args);

/// Likewise for a context on a device, and dense tensors that are managed or there already.
const opr_recent *opr_recall_on_device(opr_context *ctx, const opr_snapshot *snapshot, const opreg_arg *args);

/// Remembers an outermost call that has just succeeded, where nothing was allocated or staged for it. `args`
/// are the slots that it began with.
void opr_remember(const opr_call *call, const opreg_arg *args);

#endif
