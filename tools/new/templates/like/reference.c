// What NEW_OP computes, as plainly as can be.
#include "reference.h"

#include NEW_HEADER

/// YOURS: loop over the elements with <opreg/kit/element.h>, or call more operations. Those that this calls
/// run their own reference kernels.
opreg_status NEW_NAME_reference(opreg_context *ctx, NEW_PARAMETERS) {
    return opreg_ops_NEW_C_OP(ctx, NEW_ARGUMENTS);
}
