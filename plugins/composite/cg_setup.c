// What conjugate gradients needs before it iterates: a way to read sums, and the preconditioner.
#include "cg.h"

#include <opreg/communicator.h>

#include <inttypes.h>
#include <math.h>

opreg_status cg_download(const cg_run *run, int32_t count, double *numbers) {
    double room[CG_MOST_NUMBERS];
    const opreg_tensor there = composite_slice(run->numbers, 0, 0, count, 1),
                       here = opreg_tensor_wrap(room, there.dtype, 1, there.shape);
    OPREG_TRY(opreg_copy(run->ctx, &there, &here));
    for (int32_t i = 0; i < count; i++)
        numbers[i] = opreg_element_get(here.dtype, room, i).real;
    return OPREG_OK;
}

opreg_status cg_share(const cg_run *run, int32_t count, double *numbers) {
    return run->communicator ? run->communicator->sum(run->ctx, OPREG_OK, numbers, count) : OPREG_OK;
}

opreg_status cg_norm(const cg_run *run, const opreg_tensor *parts, double *norm) {
    opreg_tensor number = cg_number(run, 0);
    OPREG_TRY(opreg_ops_vector_norm(run->ctx, parts, NULL, false, 2, &number));
    OPREG_TRY(cg_download(run, 1, norm));
    return run->communicator ? opreg_join_norms(run->ctx, norm) : OPREG_OK;
}

/// Names the first row whose element of `diagonal` is at fault.
static opreg_status refuse_diagonal(const cg_run *run, const opreg_tensor *diagonal) {
    opreg_context *ctx = run->ctx;
    const opreg_tensor here =
        opreg_tensor_wrap(opreg_scratch(ctx, diagonal->shape[0], opreg_dtype_size(diagonal->dtype)),
                          diagonal->dtype, 1, diagonal->shape);
    if (!here.memory)
        return OPREG_OUT_OF_MEMORY;
    OPREG_TRY(opreg_copy(ctx, diagonal, &here));
    int64_t row = 0;
    double element = opreg_element_get(here.dtype, here.memory, 0).real;
    while (element > 0 && isfinite(element) && row + 1 < here.shape[0])
        element = opreg_element_get(here.dtype, here.memory, ++row).real;
    return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                      "a is not positive definite: its diagonal has %g in %s %" PRId64 ", counting from 0",
                      element, run->communicator ? "this rank's row" : "row", row);
}

/// Gives the real parts of the diagonal, in the memory of `q`, and the largest of them.
static opreg_status check_diagonal(const cg_run *run, opreg_tensor *real, double *largest) {
    enum { LEAST, LARGEST, ENDS };
    opreg_tensor diagonal = composite_whole(&run->q, run->a.parts[0].dtype), least = cg_number(run, LEAST),
                 most = cg_number(run, LARGEST);
    OPREG_TRY(opreg_ops_diagonal(run->ctx, &run->a, &diagonal));
    *real = composite_slice(run->q, 0, 0, diagonal.shape[0], diagonal.dtype == run->q.dtype ? 1 : 2);
    if (diagonal.shape[0] == 0)
        return OPREG_OK;
    double ends[ENDS];
    OPREG_TRY(opreg_ops_min(run->ctx, real, NULL, false, &least));
    OPREG_TRY(opreg_ops_max(run->ctx, real, NULL, false, &most));
    OPREG_TRY(cg_download(run, ENDS, ends));
    *largest = ends[LARGEST];
    return ends[LEAST] > 0 && isfinite(ends[LARGEST]) ? OPREG_OK : refuse_diagonal(run, &diagonal);
}

/// Both parts of a complex element get its row's weight.
static opreg_status invert(const cg_run *run, const opreg_tensor *divisors) {
    const int64_t shape[] = {divisors->shape[0], run->weights.dtype == run->a.parts[0].dtype ? 1 : 2};
    const opreg_tensor column = composite_unit_axis(*divisors, 1);
    opreg_tensor table = composite_unit_axis(run->weights, 1), spread = column;
    memcpy(table.shape, shape, sizeof shape);
    opreg_tensor_pack_strides(&table);
    spread.shape[1] = shape[1];
    spread.strides[1] = 0;
    return opreg_ops_divide(run->ctx, COMPOSITE_CONSTANT(table.dtype, 1), &spread, &table);
}

static opreg_status find_weights(cg_run *run, const char *preconditioner, double *largest) {
    opreg_tensor divisors;
    OPREG_TRY(check_diagonal(run, &divisors, largest));
    if (strcmp(preconditioner, "none") == 0)
        return OPREG_OK;
    OPREG_TRY(composite_scratch(run->ctx, run->q.dtype, 1, run->q.shape, &run->weights));
    if (strcmp(preconditioner, "l1") == 0) {
        divisors = composite_slice(run->q, 0, 0, run->a.shape[0], 1);
        OPREG_TRY(opreg_ops_row_wise_absolute_sum(run->ctx, &run->a, &divisors));
    }
    return invert(run, &divisors);
}

/// With a diagonal of about d, the dot products are r r, and r r d without a preconditioner or r r / d with
/// one. A residual of about the fourth root of d, or of 1 / d, leaves them equally far from 1.
opreg_status cg_precondition(cg_run *run, const char *preconditioner) {
    double largest = 0;
    OPREG_TRY(find_weights(run, preconditioner, &largest));
    const bool counts = largest > 0;
    double exponents[] = {counts ? ilogb(largest) : 0, counts};
    OPREG_TRY(cg_share(run, 2, exponents));
    const int exponent = (int)(exponents[0] / fmax(exponents[1], 1));
    run->balance = (run->weights.dtype ? exponent : -exponent) / 4;
    return OPREG_OK;
}
