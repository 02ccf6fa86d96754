// Launches the tiled attention.
#include "gpu.h"
#include "kernels/arguments.h"

#include <opreg/kit/iterate.h>
#include <opreg/kit/product.h>
#include <opreg/ops.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>

/// A score's terms are added in sequence, which is accurate enough for this many.
enum { DEEPEST = 256 };
/// The kernel counts sizes, strides and strips in 32 bits, which saves registers.
enum { MOST = INT32_MAX / 2 };

/// Plans a walk over the leading axes. Its first axis is the kernel's heads, and its second the batches.
static void walk_matrices(const opreg_tensor *const *tensors, opreg_walk *walk) {
    opreg_tensor leading[ATTENTION_OPERANDS];
    const opreg_tensor *walked[ATTENTION_OPERANDS];
    for (int i = 0; i < ATTENTION_OPERANDS; i++) {
        leading[i] = *tensors[i];
        leading[i].rank = leading[i].rank > 2 ? leading[i].rank - 2 : 0;
        walked[i] = &leading[i];
    }
    opreg_walk_init(walk, ATTENTION_OPERANDS, walked);
}

static bool has_quads(const attention_operand *operand, int64_t size) {
    const uintptr_t places =
        (uintptr_t)operand->data | (uintptr_t)(operand->head | operand->batch | operand->row * size);
    return operand->column == 1 && (places & (uintptr_t)(QUAD * size - 1)) == 0;
}

static opreg_status attention(opreg_context *ctx, const opreg_tensor *query, const opreg_tensor *key,
                              const opreg_tensor *value, const opreg_tensor *mask, double scale, bool causal,
                              opreg_tensor *out) {
    const opreg_tensor *const tensors[] = {out, query, key, value, mask ? mask : out};
    gpu_sizes sizes;
    OPREG_TRY(gpu_choose_sizes(ctx, &sizes));
    sizes.block = sizes.block < ATTENTION_BLOCK ? sizes.block : ATTENTION_BLOCK;
    opreg_walk walk;
    walk_matrices(tensors, &walk);
    attention_arguments a = {.queries = (int)out->shape[out->rank - 2],
                             .keys = (int)key->shape[key->rank - 2],
                             .depth = (int)key->shape[key->rank - 1],
                             .width = (int)out->shape[out->rank - 1],
                             .heads = (int)walk.shape[0],
                             .matrices = (int)(walk.shape[0] * (walk.rank > 1 ? walk.shape[1] : 1)),
                             .mask_kind = !mask                       ? NO_MASK
                                          : mask->dtype == OPREG_BOOL ? BOOL_MASK
                                          : mask->dtype == out->dtype ? ADDED_MASK
                                                                      : WIDE_MASK,
                             .causal = causal,
                             .scale = (float)scale};
    a.strips = (int)opreg_groups_for(a.queries, sizes.block / ATTENTION_TEAM * QUAD);
    for (int64_t done = 0; done < walk.count; done += a.matrices) {
        const opreg_run first = opreg_walk_range(&walk, done, walk.count);
        for (int i = 0; i < ATTENTION_OPERANDS; i++)
            a.operands[i] = (attention_operand){
                first.data[i], a.heads > 1 ? walk.steps[0][i] : 0, walk.rank > 1 ? walk.steps[1][i] : 0,
                (int)opreg_product_stride(tensors[i], 1), (int)opreg_product_stride(tensors[i], 0)};
        a.has_quads = true;
        for (int i = ATTENTION_QUERY; i <= ATTENTION_VALUE; i++)
            a.has_quads = a.has_quads && has_quads(&a.operands[i], opreg_dtype_size(out->dtype));
        OPREG_TRY(gpu_run(ctx, GPU_ATTENTION, out->dtype, sizes, a.matrices * a.strips, &a));
    }
    return OPREG_OK;
}

static bool has_short_strides(const opreg_tensor *x) {
    return !x || (llabs(opreg_product_stride(x, 0)) < MOST && llabs(opreg_product_stride(x, 1)) < MOST);
}

static opreg_status fits_tiles(opreg_context *ctx, const opreg_tensor *query, const opreg_tensor *key,
                               const opreg_tensor *value, const opreg_tensor *mask, double scale, bool causal,
                               opreg_tensor *out) {
    (void)causal;
    const int64_t keys = key->shape[key->rank - 2], depth = key->shape[key->rank - 1],
                  width = out->shape[out->rank - 1];
    const bool fits = keys > 0 && keys < MOST && depth > 0 && depth <= DEEPEST && width > 0 &&
                      width <= ATTENTION_PANELS * ATTENTION_TILE && opreg_tensor_count(out) / width < MOST;
    return gpu_accept(ctx, fits && fabs(scale) <= FLT_MAX && has_short_strides(query) &&
                               has_short_strides(key) && has_short_strides(value) &&
                               has_short_strides(mask) && has_short_strides(out));
}

opreg_status gpu_add_attention(const opreg_host *host, opreg_plugin *plugin, const char *device) {
    const opreg_kernel kernels[] = {
        OPREG_KERNELS(attention, device, OPREG_DTYPE_RANGE(OPREG_FLOAT16, OPREG_FLOAT32), attention,
                      .flags = OPREG_STRIDED, .accepts = OPREG_HOOK(attention, fits_tiles))};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
