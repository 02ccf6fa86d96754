// Launches the operations on tables of rows.
#include "kernels/host/indexed.h"

#include <opreg/kit/selected.h>

opreg_status launch_embedding(opreg_context *ctx, const opreg_tensor *table, const opreg_tensor *ids,
                              opreg_tensor *out) {
    const opreg_gather gather = opreg_gather_of_embedding(table, ids);
    return launch_gather(ctx, &gather, out);
}

opreg_status launch_embedding_grad(opreg_context *ctx, const opreg_tensor *ids, const opreg_tensor *grad,
                                   int64_t height, opreg_sparse *out) {
    opreg_tensor parts[2];
    OPREG_TRY(opreg_selected_allocate(ctx, ids, grad, out, parts));
    if (opreg_tensor_count(ids) == 0)
        return OPREG_OK;
    launch_job job;
    OPREG_TRY(launch_begin(ctx, OPREG_INT64, &job));
    OPREG_TRY(launch_watch(&job, "ids", ids, 0, height - 1));
    OPREG_TRY(launch_map(&job, 2, (const opreg_tensor *[]){&parts[OPREG_ROWS_IDS], ids}));
    return launch_copy(ctx, grad, &parts[OPREG_ROWS_VALUES]);
}

opreg_status launch_sgd(opreg_context *ctx, const opreg_tensor *param, const opreg_sparse *grad,
                        opreg_scalar rate, opreg_tensor *out) {
    return launch_scaled_sum(ctx, param, &grad->parts[0], opreg_scalar_real(-rate.real), out);
}

opreg_status launch_sgd_rows(opreg_context *ctx, const opreg_tensor *param, const opreg_sparse *grad,
                             opreg_scalar rate, opreg_tensor *out) {
    launch_job job;
    OPREG_TRY(launch_copy(ctx, param, out));
    OPREG_TRY(launch_begin(ctx, param->dtype, &job));
    launch_set_scalar(&job, 0, rate);
    opreg_tensor ids = grad->parts[OPREG_ROWS_IDS];
    ids.rank = 2;
    ids.shape[1] = param->shape[1];
    ids.strides[1] = 0;
    return launch_scatter(&job, "grad", &ids, &grad->parts[OPREG_ROWS_VALUES], 0, out);
}
