// sort, argsort and top_k, by merging runs that double in each round.
#include "job.h"

extern const char webgpu_merge_text[];

opreg_status webgpu_sort(opreg_context *ctx, webgpu_job *job) {
    const int64_t length = job->parts = job->axes[job->outer].size;
    OPREG_TRY(webgpu_scratch(ctx, job, 0, WEBGPU_STATE, length));
    OPREG_TRY(webgpu_run(ctx, job));
    webgpu_job merge = {.dtype = OPREG_UINT32,
                        .texts = {webgpu_merge_text},
                        .outer = job->outer,
                        .rank = job->rank,
                        .parts = length};
    for (int32_t axis = 0; axis < job->rank; axis++)
        merge.axes[axis].size = job->axes[axis].size;
    webgpu_borrow(&merge, 0, job, 0);
    OPREG_TRY(webgpu_scratch(ctx, &merge, 1, WEBGPU_STATE, length));
    for (int64_t run = 1; run < length; run *= 2) {
        const webgpu_operand sorted = merge.operands[0];
        merge.operands[0] = merge.operands[1];
        merge.operands[1] = sorted;
        merge.words[0] = (uint32_t)run;
        OPREG_TRY(webgpu_run(ctx, &merge));
    }
    job->operands[0] = merge.operands[0];
    return OPREG_OK;
}

/// Either output may be NULL, and may be shorter than `x` along the axis.
static opreg_status take_first(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool descending,
                               const opreg_tensor *values, const opreg_tensor *indices) {
    static const char *const results[] = {
        WEBGPU_EACH("put0(q[0], unranked(get1(p[1] + i32(part)), job.words[0].x != 0u));"),
        WEBGPU_EACH("put0(q[0], vec2u(get1(p[1] + i32(part)).z, 0u));")};
    webgpu_job keys = webgpu_job_of(x->dtype, x, 1U << axis, 2, (const opreg_tensor *[]){NULL, x});
    keys.texts[0] = WEBGPU_EACH(
        "let down = job.words[0].x != 0u; put0(p[0] + i32(part), ranked(get1(q[1]), part, down, down));");
    keys.words[0] = descending;
    OPREG_TRY(webgpu_sort(ctx, &keys));
    const opreg_tensor *outputs[] = {values, indices};
    for (int i = 0; i < 2; i++) {
        if (!outputs[i])
            continue;
        webgpu_job job = webgpu_job_of(outputs[i]->dtype, outputs[i], 1U << axis, 1, &outputs[i]);
        webgpu_borrow(&job, 1, &keys, 0);
        job.texts[0] = results[i];
        job.parts = job.axes[job.outer].size;
        job.words[0] = descending;
        OPREG_TRY(webgpu_run(ctx, &job));
    }
    return OPREG_OK;
}

static opreg_status sort(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool descending,
                         opreg_tensor *out) {
    return take_first(ctx, x, axis, descending, out, NULL);
}

static opreg_status argsort(opreg_context *ctx, const opreg_tensor *x, int32_t axis, bool descending,
                            opreg_tensor *out) {
    return take_first(ctx, x, axis, descending, NULL, out);
}

static opreg_status top_k(opreg_context *ctx, const opreg_tensor *x, int64_t k, int32_t axis, bool largest,
                          opreg_tensor *values, opreg_tensor *indices) {
    (void)k; // The outputs have it.
    return take_first(ctx, x, axis, largest, values, indices);
}

opreg_status webgpu_add_sorting(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {WEBGPU_KERNEL(sort, sort), WEBGPU_KERNEL(argsort, argsort),
                                           WEBGPU_KERNEL(top_k, top_k)};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
