// Brings a call's tensors to where its kernel runs, and takes its results back.
#ifndef OPREG_REGISTRY_PLACE_H
#define OPREG_REGISTRY_PLACE_H

#include "registry/calls/call.h"

/// A managed twin of a prepared call's constant host tensor, so that it is uploaded once.
typedef struct opr_constant {
    opreg_tensor host, managed;
    struct opr_constant *next;
} opr_constant;

void opr_constants_free(opr_constant **constants);

/// What a call holds while its kernel runs. The lists are in the context's scratch.
typedef struct opr_placement {
    opr_call *call;
    struct opr_hold *holds;       ///< Managed storage that is locked.
    struct opr_loan *loans;       ///< Device memory for this call alone.
    struct opr_trip *returns;     ///< Outputs that are written on the other side of the bus.
    struct opr_lookout *lookouts; ///< Watches of indices on a device that has no streams.
    int32_t watches;              ///< How many it has on one that does.
    bool entered;                 ///< The kernel may have written.
} opr_placement;

// place.c

/// Whether the kernel runs on the host, with every tensor there already.
bool opr_call_is_at_home(const opr_call *call);
/// Makes `placement` the context's, and gives the kernel's slots tensors on its device. `opr_call_unplace`
/// follows even after a failure.
opreg_status opr_call_place(opr_call *call, opr_placement *placement, bool with_outputs);
/// Where `status` is OPREG_OK, brings results back. Then lets go of all that is held. Returns the status.
opreg_status opr_call_unplace(opr_placement *placement, opreg_status status);
/// Gives memory to a blank output of known size: managed if the call was made on a device.
opreg_status opr_call_allocate_tensor(const opr_call *call, opreg_tensor *plan);

// move.c

/// Memory of the context's device, until the call ends.
opreg_status opr_placement_borrow(opr_placement *placement, int64_t bytes, void **memory);
void opr_placement_repay(opr_placement *placement);
/// Makes `tensor` a contiguous one of its dtype and shape where the kernel runs, until the call ends.
opreg_status opr_call_make_scratch(const opr_call *call, opreg_tensor *tensor);
/// Copies between tensors of any strides that do not overlap, each on the host or on the context's device.
opreg_status opr_copy(opr_context *ctx, const opreg_tensor *from, const opreg_tensor *to);
/// Makes `tensor` a copy of itself where the kernel runs, with its strides where that is cheap.
opreg_status opr_call_move_input(const opr_call *call, opreg_tensor *tensor);

// indices.c

/// As the host's `watch_indices`.
opreg_status opr_placement_watch(opr_placement *placement, opr_watch watch, opreg_address *stray);
/// Follows the kernel, which gave `status`. Fails if its work has ended, and met a stray index.
opreg_status opr_placement_unwatch(opr_placement *placement, opreg_status status);

#endif
