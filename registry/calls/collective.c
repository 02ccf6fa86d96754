// Gives a context its communicator, and has every rank conclude a collective call with the same status.
#include "registry/calls/call.h"

#include <opreg/communicator.h>

void opr_communicator_drop(opr_context *ctx) {
    if (ctx->visible.communicator)
        ctx->visible.communicator->destroy(ctx->visible.communicator);
    ctx->visible.communicator = NULL;
}

static opreg_status create_communicator(opreg_context *ctx, const char *library, const void *handle,
                                        opreg_communicator **communicator) {
    const opreg_registry *registry = opr_context_of(ctx)->registry;
    char name[128];
    (void)snprintf(name, sizeof name, OPREG_COMMUNICATORS "%s", library);
    const opreg_communicators *service = opr_service_find(registry, name, OPREG_COMMUNICATORS_VERSION);
    if (service)
        return service->create(ctx, handle, communicator);
    opr_error_set("no plugin makes communicators of the library '%s'", library);
    opr_error_append_absent_plugins(registry);
    return OPREG_NOT_FOUND;
}

opreg_status opreg_context_set_communicator(opreg_context *ctx, const char *library, const void *handle) {
    OPR_REQUIRE(ctx);
    if (opr_context_of(ctx)->running)
        return opr_fail(OPREG_INVALID_ARGUMENT, "a kernel cannot change its context's communicator");
    opreg_communicator *made = NULL;
    if (library || handle) {
        OPR_REQUIRE(library);
        OPR_REQUIRE(handle);
        OPREG_TRY(create_communicator(ctx, library, handle, &made));
    }
    opr_communicator_drop(opr_context_of(ctx));
    ctx->communicator = made;
    return OPREG_OK;
}

bool opr_collective_begin(opreg_context *ctx, const opreg_op *op) {
    if (!ctx->communicator || ctx->communicator->operation)
        return false;
    ctx->communicator->operation = op->entry.name;
    return true;
}

opreg_status opr_collective_end(opreg_context *ctx, opreg_status status) {
    status = ctx->communicator->conclude(ctx, status);
    ctx->communicator->operation = NULL;
    return status;
}

static const char *format_of(opreg_kind kind, const void *pointer) {
    const opr_items items = opr_items_of(kind, pointer);
    return items.first && items.count > 0 ? ((const opreg_sparse *)items.first)->format : NULL;
}

/// Whether the other ranks, whose arguments may be sound, run a collective kernel. `format` may be NULL.
static bool is_collective(const opr_call *call, const char *format) {
    if (call->target.kernel)
        return opr_kernel_is_collective(call->target.kernel);
    int64_t collective = 0;
    for (int64_t i = 0; i < call->snapshot->count; i++) {
        const opr_kernel *kernel = call->snapshot->choices[i].kernel;
        if (!opr_kernel_is_collective(kernel))
            continue;
        if (call->schema->format_param < 0 || (format && strcmp(kernel->row.format, format) == 0))
            return true;
        collective++;
    }
    return collective > 0 && collective == call->snapshot->count;
}

static opreg_status conclude(const opr_call *call, const char *format, opreg_status status) {
    opreg_context *ctx = &call->ctx->visible;
    if (call->concluded || !is_collective(call, format) || !opr_collective_begin(ctx, call->op))
        return status;
    return opr_collective_end(ctx, status);
}

opreg_status opr_conclude_slots(const opr_call *call, const opreg_arg *args, opreg_status status) {
    if (!call->ctx->visible.communicator)
        return status;
    const int32_t index = call->schema->format_param;
    return conclude(call,
                    args && index >= 0 ? format_of(opr_param(call, index)->kind, args[index].pointer) : NULL,
                    status);
}

opreg_status opr_conclude_values(const opr_call *call, opr_values values, opreg_status status) {
    if (!call->ctx->visible.communicator)
        return status;
    // They may have failed to bind, so the first that is sparse stands for the one that gives the format.
    const char *format = NULL;
    for (int32_t i = 0; values.args && !format && i < values.arg_count; i++) {
        const opreg_value *value = &values.args[i];
        if (value->tag == OPREG_TAG_SPARSE || value->tag == OPREG_TAG_SPARSE_LIST)
            format = format_of(value->tag == OPREG_TAG_SPARSE ? OPREG_KIND_SPARSE : OPREG_KIND_SPARSE_LIST,
                               value->as.pointer);
    }
    return conclude(call, format, status);
}
