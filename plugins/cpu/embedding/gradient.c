// embedding_grad, which copies its inputs.
// @replaces embedding_grad: floating
#include "movement/whole.h"

#include <opreg/kit/selected.h>

static opreg_status embedding_grad(opreg_context *ctx, const opreg_tensor *ids, const opreg_tensor *grad,
                                   int64_t height, opreg_sparse *out) {
    opreg_tensor parts[2];
    OPREG_TRY(opreg_check_indices(ctx, "ids", ids, 0, height - 1));
    OPREG_TRY(opreg_selected_allocate(ctx, ids, grad, out, parts));
    opreg_walk walk;
    opreg_walk_init(&walk, 2, (const opreg_tensor *[]){&parts[OPREG_ROWS_IDS], ids});
    for (opreg_run run = opreg_walk_range(&walk, 0, walk.count); opreg_walk_next(&walk, &run);)
        for (int64_t i = 0; i < run.length; i++)
            ((int64_t *)(void *)run.data[0])[i] = opreg_index_at(ids->dtype, run.data[1] + i * run.steps[1]);
    cpu_copy_whole(ctx, grad, &parts[OPREG_ROWS_VALUES]);
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(embedding_grad, OPREG_DECLARED(embedding_grad), embedding_grad,
                       .flags = OPREG_STRIDED))
