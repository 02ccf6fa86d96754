// A call that is checked, resolved and planned once.
#ifndef OPREG_REGISTRY_PREPARED_H
#define OPREG_REGISTRY_PREPARED_H

#include "registry/calls/place.h"

enum { OPR_MOST_SPANS = 12 };

/// Where the bytes of a prepared call's tensor lie around its first element, which rebinding does not change.
typedef struct opr_span {
    const opreg_tensor *tensor;
    opr_extent reach;
    bool may_be_output;
} opr_span;

struct opreg_prepared {
    /// Its registry where the kernel can be entered as the arguments stand. Otherwise NULL.
    const opreg_registry *ready_for;
    opreg_status (*unpack)(opreg_context *ctx, const opreg_arg *args, opreg_function kernel);
    int64_t flat;
    int32_t plain_inputs; ///< As a snapshot's `direct_inputs`: a kernel of so many needs no unpacking.
    opr_target target;
    opr_kept kept;
    opr_instance *instance; ///< The device that it was prepared on, or NULL for the host.
    opr_constant *constants;
    bool rebound;        ///< A tensor has moved since `ready_for` was decided.
    bool was_ready;      ///< It was ready then, and no sparse tensor has moved since.
    bool constant_moved; ///< The kernel's `prepare` hook must run again.
    /// The one dense output, and then the inputs. None where the call is of another form.
    opr_span spans[OPR_MOST_SPANS];
    int32_t span_count;
    /// One bit for each output that the call owns, and that every run allocates anew.
    uint64_t remade;
    /// One bit for each output list whose items are on the heap, and not in `memory`.
    uint64_t heap_lists;
    /// Its inputs and `outputs` are descriptors of its own, which each hold a count of their storage.
    opr_call call;
    opr_scratch memory; ///< What those arguments point to.
};

/// Decides `ready_for`, and runs the `prepare` hook if that is due. `call` is an open copy of the prepared
/// one.
opreg_status opr_prepared_refresh(opreg_prepared *prepared, opr_call *call);
/// Releases an input or an output. It is left blank.
void opr_prepared_release(opreg_prepared *prepared, int32_t index);

#endif
