// Makes and frees prepared calls.
#include "registry/calls/prepared.h"

#include <stdlib.h>

static opreg_status copy_text(opr_scratch *scratch, const char **text) {
    const char *copy = opr_scratch_copy(scratch, *text, (int64_t)strlen(*text) + 1, 1);
    if (!copy)
        return OPREG_OUT_OF_MEMORY;
    *text = copy;
    return OPREG_OK;
}

static opreg_status copy_attribute(opr_scratch *scratch, const opreg_param *param, opreg_arg *slot) {
    opreg_kind kind = param->kind;
    // The checks have copied numbers and scalars.
    if (kind < OPREG_KIND_STRING || !slot->pointer)
        return OPREG_OK;
    if (kind == OPREG_KIND_STRING)
        return copy_text(scratch, (const char **)&slot->pointer);
    OPREG_TRY(opr_clone(scratch, kind, slot));
    const opr_any_list *list = slot->pointer;
    for (int64_t i = 0; kind == OPREG_KIND_STRING_LIST && i < list->count; i++)
        OPREG_TRY(copy_text(scratch, (const char **)list->items + i));
    return OPREG_OK;
}

static opreg_status copy_tensors(opr_scratch *scratch, opreg_kind kind, opreg_arg *slot) {
    OPREG_TRY(opr_clone(scratch, kind, slot));
    opr_items items = opr_items_of(kind, slot->pointer);
    for (int64_t i = 0; items.sparse && i < items.count; i++) {
        opreg_sparse *sparse = opr_item(items, i);
        if (sparse->format)
            OPREG_TRY(copy_text(scratch, &sparse->format));
    }
    return OPREG_OK;
}

/// Leaves the call pointing to nothing of the caller's but the memory of tensors.
static opreg_status copy_arguments(opr_call *call) {
    static const opreg_sparse blank; // Of every kind: it is the largest, and all zeros.
    opr_scratch *scratch = &call->ctx->scratch;
    for (int32_t i = 0; i < call->schema->input_count; i++)
        if (call->args[i].pointer)
            OPREG_TRY(copy_tensors(scratch, opr_param(call, i)->kind, &call->args[i]));
    for (int32_t i = call->schema->input_count; i < call->first_output; i++)
        OPREG_TRY(copy_attribute(scratch, opr_param(call, i), &call->args[i]));
    for (int32_t i = call->first_output; i < call->count; i++) {
        opreg_arg slot = {call->outputs[i] ? call->outputs[i] : &blank};
        OPREG_TRY(copy_tensors(scratch, opr_param(call, i)->kind, &slot));
        call->outputs[i] = (void *)slot.pointer;
    }
    return copy_text(scratch, &call->format);
}

static opr_items own_items(const opr_call *call, int32_t index) {
    return opr_items_of(opr_param(call, index)->kind,
                        index < call->first_output ? call->args[index].pointer : call->outputs[index]);
}

static bool is_tensor_param(const opr_call *call, int32_t index) {
    return opr_param(call, index)->kind <= OPREG_KIND_SPARSE_LIST;
}

static void retain_all(const opr_call *call) {
    for (int32_t index = 0; index < call->count; index++) {
        opr_items items = is_tensor_param(call, index) ? own_items(call, index) : (opr_items){0};
        for (int64_t i = 0; i < opr_part_count(items); i++)
            if (!opr_tensor_is_blank(opr_part(items, i)))
                opreg_tensor_retain(opr_part(items, i));
    }
}

void opr_prepared_release(opreg_prepared *prepared, int32_t index) {
    opr_items items = own_items(&prepared->call, index);
    for (int64_t i = 0; i < opr_part_count(items); i++)
        if (!opr_tensor_is_blank(opr_part(items, i)))
            opreg_tensor_release(opr_part(items, i));
    if (prepared->heap_lists >> index & 1) {
        opr_any_list *list = prepared->call.outputs[index];
        free(list->items);
        *list = (opr_any_list){0};
        prepared->heap_lists &= ~(UINT64_C(1) << index);
    }
}

/// Where the kernel decides a size, every run allocates the outputs that were left blank.
static opreg_status note_remade(opreg_prepared *prepared) {
    const opr_call *call = &prepared->call;
    for (int32_t index = call->first_output; index < call->count; index++) {
        opr_items items = own_items(call, index);
        int64_t blanks = 0;
        for (int64_t item = 0; item < items.count; item++)
            blanks += opr_tensor_is_blank(opr_item_values(items, item));
        if (blanks > 0 && blanks < items.count) {
            opr_error_set(
                "where sizes depend on the data, a prepared call's list is all blank or all supplied");
            return opr_blame_argument(OPREG_INVALID_ARGUMENT, call, index, -1);
        }
        if (blanks > 0 || !items.first)
            prepared->remade |= UINT64_C(1) << index;
    }
    return OPREG_OK;
}

/// Otherwise they are allocated now, and from then on count as supplied.
static opreg_status allocate_outputs(opreg_prepared *prepared) {
    opr_call *call = &prepared->call;
    OPREG_TRY(opr_call_deliver(call, opr_call_allocate(call)));
    prepared->heap_lists = call->heap_lists;
    return opr_call_plan(call);
}

/// Sets `holds_counts` once the call's tensors are its own to release.
static opreg_status plan(opreg_prepared *prepared, opr_values values, bool *holds_counts) {
    opr_call *call = &prepared->call;
    OPREG_TRY(opr_call_bind(call, values, true));
    OPREG_TRY(opr_call_check(call));
    OPREG_TRY(copy_arguments(call));
    retain_all(call);
    *holds_counts = true;
    OPREG_TRY(opr_call_plan(call));
    OPREG_TRY(opr_call_resolve(call, true, NULL));
    return call->depends_on_data ? note_remade(prepared) : allocate_outputs(prepared);
}

static void free_prepared(opreg_prepared *prepared, bool holds_counts) {
    opr_kept_release(&prepared->kept);
    opr_constants_free(&prepared->constants);
    for (int32_t index = 0; holds_counts && index < prepared->call.count; index++)
        if (is_tensor_param(&prepared->call, index))
            opr_prepared_release(prepared, index);
    opr_scratch_free(&prepared->memory);
    free(prepared);
}

static void swap_scratch(opr_context *ctx, opreg_prepared *prepared) {
    opr_scratch held = ctx->scratch;
    ctx->scratch = prepared->memory;
    prepared->memory = held;
}

static opreg_status fill(opreg_prepared *prepared, opr_values values, bool *holds_counts) {
    opr_context *ctx = prepared->call.ctx;
    // What the checks put into scratch space must last, so they are given the prepared call's own.
    swap_scratch(ctx, prepared);
    opreg_status status = plan(prepared, values, holds_counts);
    swap_scratch(ctx, prepared);
    OPREG_TRY(status);
    prepared->unpack = opr_kernel_unpack(prepared->call.target.kernel, prepared->call.schema);
    prepared->target = prepared->call.target;
    prepared->target.caller = NULL;
    prepared->constant_moved = true;
    prepared->instance = ctx->queue.instance;
    prepared->call.constants = &prepared->constants;
    opr_call copy = prepared->call;
    return opr_prepared_refresh(prepared, &copy);
}

opreg_status opreg_prepare(opreg_context *ctx, const opreg_op *op, const opreg_value *args, int32_t arg_count,
                           const opreg_value *outputs, int32_t output_count, opreg_prepared **prepared) {
    OPR_REQUIRE(prepared);
    opreg_prepared *made = calloc(1, sizeof *made);
    *prepared = NULL;
    if (!made)
        return opr_no_memory();
    bool holds_counts = false;
    opreg_status status = opr_call_begin(&made->call, ctx, op, true);
    if (status == OPREG_OK) {
        const opr_values values = {args, outputs, arg_count, output_count};
        status = opr_conclude_values(&made->call, values, fill(made, values, &holds_counts));
        status = opr_call_end_traced(&made->call, "prepare", status);
    }
    if (status == OPREG_OK)
        *prepared = made;
    else
        free_prepared(made, holds_counts);
    return status;
}

void opreg_prepared_destroy(opreg_prepared *prepared) {
    if (prepared)
        free_prepared(prepared, true);
}

const char *opreg_prepared_provider(const opreg_prepared *prepared) {
    return prepared ? prepared->target.kernel->provider : NULL;
}

opreg_status opreg_prepared_output(const opreg_prepared *prepared, int32_t index, opreg_value *value) {
    OPR_REQUIRE(prepared);
    OPR_REQUIRE(value);
    const opr_call *call = &prepared->call;
    if (index < 0 || index >= call->schema->output_count)
        return opr_fail(OPREG_INVALID_ARGUMENT, "%s has no output %d", call->op->entry.name, index);
    index += call->first_output;
    opr_items items = own_items(call, index);
    if (!items.first || (items.count > 0 && opr_tensor_is_blank(opr_item_values(items, 0)))) {
        opr_error_set("its size depends on the data, so it is there only after a run that succeeds");
        return opr_blame_argument(OPREG_UNAVAILABLE, call, index, -1);
    }
    *value = opreg_value_pointer(opr_tensor_tag(opr_param(call, index)->kind), call->outputs[index]);
    return OPREG_OK;
}
