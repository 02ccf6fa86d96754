// The table of functions that plugins call, and those of them that serve a running kernel.
#include "base/memory.h"
#include "registry/calls/place.h"
#include "registry/plugins/loader.h"

#include <opreg/kit/shape.h>

static opreg_status fail(opreg_context *ctx, opreg_status status, const char *message) {
    // Where that status is a mistake, opr_blame_kernel says so.
    opr_context_of(ctx)->explained = status != OPREG_DECLINED;
    return opr_fail(status == OPREG_OK ? OPREG_FAILED : status, "%s", message ? message : "");
}

static void *scratch(opreg_context *visible, int64_t count, int64_t size) {
    opr_context *ctx = opr_context_of(visible);
    void *memory = ctx->running ? opr_scratch_take(&ctx->scratch, count, size) : NULL;
    if (!ctx->running)
        opr_error_set("scratch space is for kernels and shape rules");
    else if (!memory)
        ctx->explained = true;
    return memory;
}

static opreg_status device_scratch(opreg_context *visible, int64_t bytes, void **memory) {
    opr_context *ctx = opr_context_of(visible);
    opreg_status status =
        ctx->placement && visible->device != OPREG_HOST && bytes >= 0
            ? opr_placement_borrow(ctx->placement, bytes, memory)
            : opr_fail(OPREG_INVALID_ARGUMENT,
                       "a device's scratch space is for its kernels, and has no negative size");
    ctx->explained |= status != OPREG_OK;
    return status;
}

static opreg_status watch_indices(opreg_context *visible, const char *argument, int64_t least, int64_t most,
                                  opreg_address *stray) {
    opr_context *ctx = opr_context_of(visible);
    opreg_status status =
        ctx->placement && visible->device != OPREG_HOST && argument && least <= 0 && most >= 0
            ? opr_placement_watch(ctx->placement, (opr_watch){NULL, argument, least, most}, stray)
            : opr_fail(OPREG_INVALID_ARGUMENT,
                       "indices are watched by a device's kernels, under a name, in a range that holds 0");
    ctx->explained |= status != OPREG_OK;
    return status;
}

static bool is_within_reach(const opreg_context *ctx, const opreg_tensor *tensor) {
    return tensor->device == OPREG_HOST || (tensor->device == ctx->device && opr_context_of(ctx)->placement);
}

static opreg_status copy(opreg_context *ctx, const opreg_tensor *from, const opreg_tensor *to) {
    opreg_status status =
        from->dtype == to->dtype && opr_same_shape(from, to) && is_within_reach(ctx, from) &&
                is_within_reach(ctx, to)
            ? opr_copy(opr_context_of(ctx), from, to)
            : opr_fail(OPREG_INVALID_ARGUMENT,
                       "opreg_copy takes tensors of one dtype and shape, on the host or the kernel's device");
    opr_context_of(ctx)->explained |= status != OPREG_OK;
    return status;
}

/// The plan of a sparse tensor's part has no shape, and beyond the first two parts no dtype either.
static bool follows_plan(const opreg_tensor *wanted, const opreg_tensor *plan) {
    bool follows = (plan->dtype == OPREG_NO_DTYPE || plan->dtype == wanted->dtype) &&
                   (plan->rank == 0 || plan->rank == wanted->rank);
    for (int32_t axis = 0; follows && axis < plan->rank; axis++)
        follows = plan->shape[axis] == -1 || plan->shape[axis] == wanted->shape[axis];
    return follows;
}

static opreg_status fit_output(const opr_placement *placement, opreg_tensor *wanted, opreg_tensor *output) {
    if (opr_tensor_is_blank(output)) {
        if (!follows_plan(wanted, output))
            return opr_fail(OPREG_FAILED, "the kernel allocates %s%s for an output that is declared %s%s",
                            opreg_dtype_name(wanted->dtype), opreg_shape_text(wanted).text,
                            opreg_dtype_name(output->dtype),
                            output->rank ? opreg_shape_text(output).text : "");
        opreg_tensor plan = *output;
        *output = *wanted;
        opreg_status status =
            placement ? opr_call_allocate_tensor(placement->call, output) : opr_tensor_allocate(output);
        if (status != OPREG_OK && !output->storage)
            *output = plan;
        return status;
    }
    if (output->dtype != wanted->dtype || !opr_same_shape(output, wanted)) {
        return opr_fail(
            OPREG_INVALID_ARGUMENT,
            "the result is %s%s, and the output that was supplied is %s%s; leave it blank to have it "
            "allocated",
            opreg_dtype_name(wanted->dtype), opreg_shape_text(wanted).text, opreg_dtype_name(output->dtype),
            opreg_shape_text(output).text);
    }
    return OPREG_OK;
}

static opreg_status allocate_output(opreg_context *ctx, opreg_dtype dtype, int32_t rank, const int64_t *shape,
                                    opreg_tensor *output) {
    opreg_tensor wanted = opreg_tensor_wrap(NULL, dtype, rank, shape);
    opreg_status status = fit_output(opr_context_of(ctx)->placement, &wanted, output);
    if (status != OPREG_OK)
        opr_context_of(ctx)->explained = true;
    return status;
}

/// Outside a `prepare` hook nothing keeps the state, so it is released at once.
static void keep(opreg_context *ctx, void *state, void (*release)(void *state)) {
    opr_kept *kept = opr_context_of(ctx)->keeping, given = {state, release};
    opr_kept_release(kept ? kept : &given);
    if (kept)
        *kept = given;
}

static bool cancelled(const opreg_context *ctx) {
    return (opr_detours(opr_context_of(ctx)) & OPR_CANCELLED) != 0;
}

static const opr_kernel *running_kernel(const opreg_context *ctx) {
    const opr_target *target = opr_context_of(ctx)->running;
    return target ? target->kernel : NULL;
}

static void *user_data(const opreg_context *ctx) {
    const opr_kernel *kernel = running_kernel(ctx);
    return kernel ? kernel->row.user : NULL;
}

static const void *service(const opreg_context *ctx, const char *name, int32_t version) {
    return opr_service_find(opr_context_of(ctx)->registry, name, version);
}

/// NULL where the context is on the host, as it is while a call falls back.
static opr_instance *instance_of(const opreg_context *ctx) {
    return ctx->device == OPREG_HOST ? NULL : opr_context_of(ctx)->queue.instance;
}

static const opreg_device_properties *properties(const opreg_context *ctx) {
    return instance_of(ctx) ? &instance_of(ctx)->properties : NULL;
}

static const void *extension(const opreg_context *ctx, const char *name, int32_t version) {
    return instance_of(ctx) ? opr_extension(&instance_of(ctx)->backend, name, version) : NULL;
}

static opreg_status attach(opreg_context *ctx, const void *key, int64_t bytes,
                           void (*release)(void *state, void *device), void **state) {
    opreg_status status =
        instance_of(ctx) && bytes >= 0
            ? opr_instance_attach(instance_of(ctx), key, bytes, release, state)
            : opr_fail(OPREG_INVALID_ARGUMENT, "state is attached to a device, and has no negative size");
    opr_context_of(ctx)->explained |= status != OPREG_OK;
    return status;
}

static void trace(const opreg_context *ctx, const char *category, const char *name, int64_t start,
                  opreg_status status) {
    opr_trace *taken = opr_context_of(ctx)->registry->trace;
    if (taken)
        opr_trace_add(taken, (opr_event){.category = opr_trace_keep(taken, category),
                                         .name = opr_trace_keep(taken, name),
                                         .device = opr_device_name(ctx),
                                         .status = status,
                                         .start = start});
}

static opreg_status prepare(opreg_context *ctx, const char *name, const opreg_value *args, int32_t arg_count,
                            const opreg_value *outputs, int32_t output_count, opreg_prepared **prepared) {
    const opreg_op *op = NULL;
    opreg_status status = opreg_op_find(opr_context_of(ctx)->registry, name, &op);
    if (status == OPREG_OK)
        status = opreg_prepare(ctx, op, args, arg_count, outputs, output_count, prepared);
    opr_context_of(ctx)->explained |= status != OPREG_OK;
    return status;
}

static void progress(const opreg_context *ctx, const opreg_progress *reached) {
    const opr_context *whole = opr_context_of(ctx);
    const opr_kernel *kernel = running_kernel(ctx);
    if (whole->watcher && kernel)
        whole->watcher(whole->watcher_user, kernel->op->entry.name, reached);
}

static int64_t memory_bytes(const opreg_context *ctx) {
    return instance_of(ctx) ? instance_of(ctx)->properties.memory_bytes : (int64_t)opr_usable_memory();
}

const opreg_host opr_host = {
    .struct_size = sizeof(opreg_host),
    .abi = OPREG_ABI,
    .introduce = opr_host_introduce,
    .add_operations = opr_host_add_operations,
    .add_kernels = opr_host_add_kernels,
    .add_backend = opr_host_add_backend,
    .add_service = opr_host_add_service,
    .set_priority = opr_host_set_priority,
    .option = opr_host_option,
    .refuse = opr_host_refuse,
    .invoke = opr_host_invoke,
    .fail = fail,
    .scratch = scratch,
    .allocate_output = allocate_output,
    .keep = keep,
    .cancelled = cancelled,
    .user_data = user_data,
    .parameter = opr_parameter_value,
    .service = service,
    .progress = progress,
    .infer_as = opr_host_infer_as,
    .release = opreg_tensor_release,
    .release_sparse = opreg_sparse_release,
    .release_list = opreg_tensor_list_release,
    .release_sparse_list = opreg_sparse_list_release,
    .prepare = prepare,
    .prepared_run = opreg_prepared_run,
    .prepared_bind = opreg_prepared_bind,
    .prepared_destroy = opreg_prepared_destroy,
    .device_scratch = device_scratch,
    .copy = copy,
    .watch_indices = watch_indices,
    .properties = properties,
    .memory_bytes = memory_bytes,
    .extension = extension,
    .attach = attach,
    .last_error = opreg_last_error,
    .clock = opr_trace_clock,
    .trace = trace,
};
