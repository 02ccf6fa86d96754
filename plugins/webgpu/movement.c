// Copies, gathers, scatter_add and nonzero.
#include "job.h"

#include <opreg/kit/gather.h>
#include <opreg/kit/shape.h>

extern const char webgpu_indexing_text[];

/// The words of kernels/indexing.wgsl.
enum { SIZE, WRAPS, STEP, FIRST, COUNT };

/// Moves floats as their bits, so that none is flushed.
static void move_bits(webgpu_job *job) {
    if (webgpu_is_real(job->dtype))
        job->dtype = job->dtype == OPREG_FLOAT16 ? OPREG_UINT16 : OPREG_UINT32;
    job->operands[0].dtype = job->operands[1].dtype = job->dtype;
}

static opreg_status copy_to(opreg_context *ctx, const opreg_tensor *from, const opreg_tensor *to) {
    if (opreg_tensor_count(to) == 0 || (from->memory == to->memory && from->offset == to->offset))
        return OPREG_OK;
    if (opreg_tensor_is_contiguous(from) && opreg_tensor_is_contiguous(to))
        return opreg_copy(ctx, from, to);
    webgpu_job job = webgpu_job_of(to->dtype, to, 0, 2, (const opreg_tensor *[]){to, from});
    move_bits(&job);
    job.texts[0] = WEBGPU_EACH("put0(p[0], get1(p[1]));");
    return webgpu_run(ctx, &job);
}

static opreg_status copy(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return copy_to(ctx, x, out);
}

static opreg_status concat(opreg_context *ctx, opreg_tensor_list xs, int32_t axis, opreg_tensor *out) {
    return opreg_for_pieces(ctx, *out, xs, axis, true, copy_to);
}

static opreg_status split(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list sizes, int32_t axis,
                          opreg_tensor_list *out) {
    (void)sizes; // The pieces have them.
    return opreg_for_pieces(ctx, *x, *out, axis, false, copy_to);
}

/// Lets the job's `checked` take the indices from `least`, which is 0 or -size, up to `size`.
static opreg_status watch(opreg_context *ctx, webgpu_job *job, const char *argument, int64_t least,
                          int64_t size) {
    if (size > INT32_MAX)
        return opreg_fail(ctx, OPREG_UNSUPPORTED,
                          "on webgpu an axis that is indexed has at most 2^31 - 1 places");
    opreg_address stray;
    OPREG_TRY(opreg_watch_indices(ctx, argument, least, size - 1, &stray));
    job->operands[WEBGPU_OPERANDS - 1] = (webgpu_operand){OPREG_INT64, stray.memory, stray.offset, 0};
    job->texts[0] = webgpu_indexing_text;
    job->words[SIZE] = (uint32_t)size;
    job->words[WRAPS] = least < 0;
    return OPREG_OK;
}

/// A table that is too large for a binding is read in ranges, each of which fills the elements that are its.
static opreg_status gather(opreg_context *ctx, opreg_gather from, const opreg_tensor *out) {
    const int64_t size = from.most + 1, stride = webgpu_elements(from.step, out->dtype);
    const int64_t places = webgpu_places_that_fit(ctx, from.step);
    webgpu_job job =
        webgpu_job_of(out->dtype, out, 0, 3, (const opreg_tensor *[]){out, &from.first, &from.indices});
    move_bits(&job);
    OPREG_TRY(watch(ctx, &job, from.argument, from.least, size));
    job.texts[1] = WEBGPU_EACH(
        "let i = checked(get2(p[2])) - job.words[0].w;"
        "if i < job.words[1].x { put0(p[0], get1(p[1] + i32(i) * bitcast<i32>(job.words[0].z))); }");
    job.words[STEP] = (uint32_t)stride;
    for (int64_t first = 0; first < size; first += places) {
        job.words[FIRST] = (uint32_t)first;
        job.words[COUNT] = (uint32_t)webgpu_min(places, size - first);
        job.operands[1].offset = from.first.offset + first * from.step;
        job.operands[1].reach = (job.words[COUNT] - 1) * stride;
        OPREG_TRY(webgpu_run(ctx, &job));
    }
    return OPREG_OK;
}

static opreg_status take(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices, int32_t axis,
                         opreg_tensor *out) {
    return gather(ctx, opreg_gather_of_take(x, indices, axis), out);
}

static opreg_status take_along_axis(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices,
                                    int32_t axis, opreg_tensor *out) {
    return gather(ctx, opreg_gather_of_take_along_axis(x, indices, axis), out);
}

static opreg_status embedding(opreg_context *ctx, const opreg_tensor *table, const opreg_tensor *ids,
                              opreg_tensor *out) {
    return gather(ctx, opreg_gather_of_embedding(table, ids), out);
}

/// Leaves it to the shader to step along the inner axis in an operand, over `size` places. Returns the
/// stride.
static uint32_t index_freely(webgpu_job *job, int32_t operand, int64_t size) {
    const int64_t stride = job->axes[job->outer].strides[operand];
    job->axes[job->outer].strides[operand] = 0;
    job->operands[operand].reach = (size - 1) * stride;
    return (uint32_t)stride;
}

/// Sorts each line of indices, and sums the updates of each run of equal ones. That needs no atomic float.
static opreg_status scatter_add(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices,
                                const opreg_tensor *updates, int32_t axis, opreg_tensor *out) {
    static const webgpu_rule runs = {WEBGPU_TERM("vec4u(addend(get2(p[2] + i32(get1(q[1]).z) * "
                                                 "bitcast<i32>(job.words[1].x))).xy, get1(q[1]).x, 0u)"),
                                     WEBGPU_JOIN("add_sums"), NULL};
    OPREG_TRY(copy_to(ctx, x, out));
    if (opreg_tensor_count(indices) == 0)
        return OPREG_OK;
    const int64_t length = indices->shape[axis];
    webgpu_job keys =
        webgpu_job_of(OPREG_UINT32, indices, 1U << axis, 2, (const opreg_tensor *[]){NULL, indices});
    OPREG_TRY(watch(ctx, &keys, "indices", 0, x->shape[axis]));
    keys.texts[1] = WEBGPU_EACH("put0(p[0] + i32(part), vec4u(checked(get1(q[1])), 0u, part, 0u));");
    OPREG_TRY(webgpu_sort(ctx, &keys));

    webgpu_job sums =
        webgpu_job_of(x->dtype, indices, 1U << axis, 3, (const opreg_tensor *[]){NULL, NULL, updates});
    OPREG_TRY(webgpu_scratch(ctx, &sums, 0, WEBGPU_STATE, length));
    webgpu_borrow(&sums, 1, &keys, 0);
    sums.words[4] = index_freely(&sums, 2, length);
    webgpu_job job = webgpu_job_of(x->dtype, indices, 1U << axis, 1, (const opreg_tensor *[]){out});
    webgpu_borrow(&job, 1, &sums, 0);
    for (int i = 0; i < 2; i++) {
        sums.axes[sums.outer].strides[i] = 1;
        sums.operands[i].reach = 0;
    }
    OPREG_TRY(webgpu_scan(ctx, sums, &runs));

    job.texts[0] = WEBGPU_EACH(
        "let s = get1(p[1] + i32(part)); let at = p[0] + i32(s.z) * bitcast<i32>(job.words[0].z);"
        "if s.z < job.words[0].x && (part + 1u == job.length || get1(p[1] + i32(part) + 1).z != s.z) {"
        "put0(at, plus(get0(at), total(s))); }");
    job.parts = length;
    job.words[SIZE] = (uint32_t)x->shape[axis];
    job.words[STEP] = index_freely(&job, 0, x->shape[axis]);
    return webgpu_run(ctx, &job);
}

/// Counts the elements that are not zero up to each one, which gives its row. Then it fills each column.
static opreg_status nonzero(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    static const webgpu_rule counting = {WEBGPU_TERM("vec4u(u32(!is_zero(get1(q[1]))))"),
                                         WEBGPU_JOIN("add_counts"), WEBGPU_RESULT("s.xy")};
    const int64_t count = opreg_tensor_count(x);
    opreg_tensor counts = opreg_tensor_wrap(NULL, OPREG_UINT32, x->rank, x->shape);
    uint32_t found = 0;
    if (count > 0) {
        OPREG_TRY(opreg_device_scratch(ctx, count * (int64_t)sizeof found, &counts.memory));
        OPREG_TRY(webgpu_scan(ctx, webgpu_job_of(x->dtype, x, ~0U, 2, (const opreg_tensor *[]){&counts, x}),
                              &counting));
        const opreg_tensor last = {.dtype = OPREG_UINT32,
                                   .device = ctx->device,
                                   .memory = counts.memory,
                                   .offset = (count - 1) * (int64_t)sizeof found};
        const opreg_tensor host = opreg_tensor_wrap(&found, OPREG_UINT32, 0, NULL);
        OPREG_TRY(opreg_copy(ctx, &last, &host));
    }
    OPREG_TRY(opreg_allocate_output(ctx, OPREG_INT64, 2, (const int64_t[]){found, x->rank}, out));
    webgpu_job job = webgpu_job_of(x->dtype, x, ~0U, 3, (const opreg_tensor *[]){NULL, x, &counts});
    job.texts[0] =
        WEBGPU_EACH("let w = job.words[0]; if !is_zero(get1(q[1])) {"
                    "put0(i32(get2(q[2]).x - 1u) * bitcast<i32>(w.z), vec2u(part / w.y % w.x, 0u)); }");
    job.parts = count;
    for (int32_t axis = 0; found > 0 && axis < x->rank; axis++) {
        job.operands[0] = (webgpu_operand){OPREG_INT64, out->memory,
                                           out->offset + axis * out->strides[1] * (int64_t)sizeof(int64_t),
                                           (found - 1) * out->strides[0]};
        memcpy(
            job.words,
            (uint32_t[]){(uint32_t)x->shape[axis], (uint32_t)counts.strides[axis], (uint32_t)out->strides[0]},
            3 * sizeof(uint32_t));
        OPREG_TRY(webgpu_run(ctx, &job));
    }
    return OPREG_OK;
}

opreg_status webgpu_add_movement(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        WEBGPU_KERNEL(copy, copy),
        WEBGPU_KERNEL(concat, concat),
        WEBGPU_KERNEL(split, split),
        WEBGPU_KERNEL(take, take),
        WEBGPU_KERNEL(take_along_axis, take_along_axis),
        WEBGPU_KERNEL(embedding, embedding),
        WEBGPU_KERNEL(scatter_add, scatter_add),
        WEBGPU_KERNEL(nonzero, nonzero),
    };
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
