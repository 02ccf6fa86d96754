// The host's side of a merge path: its plan, and the launches of spmv on a device.
#ifndef KERNELS_HOST_MERGE_H
#define KERNELS_HOST_MERGE_H

#include <opreg/kit/element.h>
#include <opreg/kit/iterate.h>
#include <opreg/program.h>

#include "kernels/sparse/merge_plan.h"

/// Where a work-item takes a range: the steps that pay for one more, and those beside which a second launch
/// costs nothing.
enum { MERGE_RANGE_GRAIN = 1 << 14, MERGE_RANGE_CUTS = 1 << 21 };

/// The plan has at least one group, and needs a second launch if its stage is MERGE_CUT_ROWS.
static inline merge_plan merge_plan_for(const opreg_sparse *a, int64_t block, int64_t grid) {
    const opreg_tensor *values = &a->parts[OPREG_CSR_VALUES];
    const int64_t steps = a->shape[0] + opreg_tensor_count(values),
                  tile = MERGE_TILE(opreg_dtype_in(values->dtype, OPREG_DTYPES_COMPLEX)),
                  most = grid < tile ? grid : tile;
    const int64_t wanted = block == 1
                               ? steps / MERGE_RANGE_GRAIN
                               : opreg_groups_for(steps, block * MERGE_FAN < tile ? block * MERGE_FAN : tile);
    if (wanted <= 1 || most == 1)
        return (merge_plan){a->shape[0], steps, 1, steps, MERGE_WHOLE_ROWS};
    const int64_t share = opreg_groups_for(steps, wanted < most ? wanted : most);
    return (merge_plan){a->shape[0], steps, opreg_groups_for(steps, share), share, MERGE_CUT_ROWS};
}

/// The arguments of kernels/sparse/merge_spmv.h, and what chooses its program.
typedef struct merge_spmv_call {
    void *buffers[MERGE_BUFFERS];
    merge_spmv_values values;
    opreg_dtype dtype, index_dtype;
    int64_t block;
} merge_spmv_call;

/// The device's: queues the program in that many groups.
typedef opreg_status merge_spmv_launcher(opreg_context *ctx, merge_spmv_call *call, int64_t groups);

static inline opreg_status merge_spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                                      const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta,
                                      const opreg_tensor *out, int64_t block, int64_t grid,
                                      merge_spmv_launcher *launch) {
    const bool reads_y = y && (beta.real != 0 || beta.imag != 0);
    const opreg_tensor *parts = a->parts,
                       *tensors[MERGE_PIECES] = {
                           out, &parts[OPREG_CSR_VALUES], &parts[OPREG_CSR_COLUMNS], &parts[OPREG_CSR_STARTS],
                           x,   reads_y ? y : out};
    merge_spmv_call call = {.values = {.plan = merge_plan_for(a, block, grid),
                                       .out_step = opreg_walk_step(out, 0),
                                       .x_step = opreg_walk_step(x, 0),
                                       .y_step = opreg_walk_step(tensors[MERGE_Y], 0),
                                       .reads_y = reads_y},
                            .dtype = out->dtype,
                            .index_dtype = parts[OPREG_CSR_COLUMNS].dtype,
                            .block = block};
    for (int i = 0; i < MERGE_PIECES; i++) {
        call.buffers[i] = tensors[i]->memory;
        call.values.offsets[i] = tensors[i]->offset;
    }
    _Alignas(double) char scalars[2][sizeof call.values.alpha] = {{0}};
    opreg_element_set(call.dtype, scalars[0], 0, alpha);
    opreg_element_set(call.dtype, scalars[1], 0, beta);
    memcpy(call.values.alpha, scalars[0], sizeof scalars[0]);
    memcpy(call.values.beta, scalars[1], sizeof scalars[1]);

    merge_plan *plan = &call.values.plan;
    if (block == 1 && plan->steps < MERGE_RANGE_CUTS)
        plan->stage = MERGE_WHOLE_ROWS;
    if (plan->stage == MERGE_WHOLE_ROWS)
        return launch(ctx, &call, plan->groups);
    OPREG_TRY(opreg_device_scratch(ctx, plan->groups * MERGE_PIECE_BYTES, &call.buffers[MERGE_PIECES]));
    OPREG_TRY(launch(ctx, &call, plan->groups));
    plan->stage = MERGE_JOIN_ROWS;
    return launch(ctx, &call, 1);
}

#endif
