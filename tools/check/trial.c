// Runs a case twice on a kernel, with different bytes around and under its tensors, and judges both runs.
#include "trial.h"

#include "mirror.h"

#include <opreg/kit/close.h>

#include <fenv.h>
#include <inttypes.h>

enum { RUNS = 2 };

/// The first is a NaN in every floating dtype, so a kernel that uses what it should not read shows it.
static const unsigned char fills[RUNS] = {0xff, 0x5a};

typedef struct trial {
    opreg_context *ctx;
    const check_case *c;
    check_stage stage;
    check_mirrors mirrors;
    opreg_prepared *prepared;
    check_args results[RUNS];
    check_finding *finding;
} trial;

const char *check_fault_name(check_fault fault) {
    static const char *const names[] = {"none",     "value", "shape",    "unwritten", "overrun", "input",
                                        "unstable", "error", "accepted", "mode",      "crash",   "hang"};
    return names[fault];
}

/// Leaves copies in the arena.
static opreg_status call_yardstick(opreg_context *ctx, const check_case *c, const check_args *inputs,
                                   check_args *outputs) {
    check_args blank = check_args_clone(c->arena, &c->outputs);
    OPREG_TRY(opreg_op_call(ctx, c->key.op, inputs->values, inputs->count, blank.values, blank.count));
    *outputs = check_args_snapshot(c->arena, &blank);
    check_args_release(&blank);
    return OPREG_OK;
}

static bool has_inexact_output(const check_args *outputs) {
    for (int32_t i = 0; i < outputs->slot_count; i++)
        if (opreg_dtype_limits(outputs->slots[i].tensor->dtype).epsilon > 0)
            return true;
    return false;
}

double check_count_flops(opreg_context *ctx, const check_case *c) {
    double flops;
    const opreg_status status = opreg_op_flops(ctx, c->key.op, c->inputs.values, c->inputs.count, &flops);
    return status == OPREG_OK && isfinite(flops) && flops >= 0 ? flops : NAN;
}

void check_expect(opreg_context *yardstick, const check_case *c, check_expected *expected) {
    *expected = (check_expected){0};
    expected->status = call_yardstick(yardstick, c, &c->inputs, &expected->outputs);
    if (expected->status == OPREG_OK && (c->schema->flags & OPREG_SCHEMA_ACCUMULATES) &&
        !(c->schema->flags & OPREG_SCHEMA_NORMWISE) && has_inexact_output(&expected->outputs)) {
        check_args absolute = check_absolute_inputs(c);
        expected->status = call_yardstick(yardstick, c, &absolute, &expected->scales);
        const double flops =
            c->schema->input_count > 1 && !c->pointwise ? check_count_flops(yardstick, c) : 0;
        if (flops > 0)
            expected->products = flops / 2;
    }
    if (expected->status != OPREG_OK)
        check_append(&expected->refusal, "%s", opreg_last_error());
}

/// A lent pool may run tasks in any order, and need not run them at the same time.
static void run_backwards(void *pool, int64_t count, void (*task)(void *argument, int64_t index),
                          void *argument) {
    (void)pool;
    while (count-- > 0)
        task(argument, count);
}

static void describe_call(const trial *t) {
    const check_case *c = t->c;
    check_text *call = &t->finding->call;
    call->text[0] = 0;
    check_append_args(call, &t->stage.inputs);
    check_append(call, " -> ");
    check_append_args(call, &t->stage.outputs);
    if (c->in_place >= 0)
        check_append(call, "; in place of %s", c->inputs.slots[c->in_place].param->name);
    if (c->call & CALL_PREPARED)
        check_append(call, "; prepared, and run on other values first");
    if (c->group->input_layouts == LAYOUT_FENCED)
        check_append(call, "; next to pages that cannot be touched");
    check_append(call, "; %d thread%s%s", c->threads, c->threads == 1 ? "" : "s",
                 c->lends_pool ? " from a lent pool" : "");
}

static opreg_status bind_moved(const trial *t, const check_args *was, const check_args *now,
                               int32_t first_param) {
    check_args views = check_mirrors_view(&t->mirrors, now);
    for (int32_t i = 0; i < now->slot_count; i++)
        if (now->slots[i].tensor->memory != was->slots[i].tensor->memory)
            OPREG_TRY(opreg_prepared_bind(t->prepared, first_param + now->slots[i].value,
                                          &views.values[now->slots[i].value]));
    return OPREG_OK;
}

/// Prepares and runs the call on other values, and often other memory, so that what it should not keep is
/// stale.
static opreg_status prepare(trial *t) {
    const check_case *c = t->c;
    check_stage first = t->stage;
    check_stage_load(&first, fills[0], true);
    OPREG_TRY(check_mirrors_push(&t->mirrors, &first));
    check_args inputs = check_mirrors_view(&t->mirrors, &first.inputs),
               outputs = check_mirrors_view(&t->mirrors, &first.outputs);
    OPREG_TRY(opreg_prepare(t->ctx, c->key.op, inputs.values, inputs.count, outputs.values, outputs.count,
                            &t->prepared));
    // The other values may be invalid, or give an output of another size.
    opreg_status ignored = opreg_prepared_run(t->ctx, t->prepared);
    (void)ignored;
    ignored = opreg_context_wait(t->ctx);
    (void)ignored;
    if (c->in_place >= 0 || c->index % 2)
        return OPREG_OK;
    check_stage_move(&first, &t->stage);
    OPREG_TRY(check_mirrors_push(&t->mirrors, &t->stage));
    OPREG_TRY(bind_moved(t, &first.inputs, &t->stage.inputs, 0));
    return bind_moved(t, &first.outputs, &t->stage.outputs, first.inputs.count);
}

/// Loads the stage and calls the kernel. `outputs` starts as the stage's.
static opreg_status call(trial *t, unsigned char fill, check_args *outputs) {
    check_stage_load(&t->stage, fill, false);
    OPREG_TRY(check_mirrors_push(&t->mirrors, &t->stage));
    if (t->prepared) {
        OPREG_TRY(opreg_prepared_run(t->ctx, t->prepared));
        for (int32_t i = 0; t->stage.outputs.slot_count == 0 && i < outputs->count; i++)
            OPREG_TRY(opreg_prepared_output(t->prepared, i, &outputs->values[i]));
    } else {
        check_args in = check_mirrors_view(&t->mirrors, &t->stage.inputs),
                   out = check_mirrors_view(&t->mirrors, outputs);
        OPREG_TRY(opreg_op_call(t->ctx, t->c->key.op, in.values, in.count, out.values, out.count));
    }
    return check_mirrors_pull(&t->mirrors, &t->stage);
}

/// Changed, these would alter the caller's own arithmetic, and the yardstick's.
static bool floating_point_mode_is_usual(void) {
    volatile float least = FLT_MIN * FLT_EPSILON, one = 1;
    return fegetround() == FE_TONEAREST && opreg_float_bits(least * one) == 1;
}

static opreg_status run(trial *t, int32_t number) {
    bool allocates = t->stage.outputs.slot_count == 0;
    check_args outputs = allocates ? check_args_clone(t->c->arena, &t->stage.outputs) : t->stage.outputs;
    opreg_status status = call(t, fills[number], &outputs);
    if (status == OPREG_OK && floating_point_mode_is_usual()) {
        check_stage_read(&t->stage, fills[number], &outputs, &t->results[number], t->finding);
    } else if (status == OPREG_OK) {
        fesetenv(FE_DFL_ENV);
        t->finding->fault = FAULT_MODE;
        check_append(&t->finding->detail,
                     "it left the processor flushing subnormals, or rounding another way");
    }
    if (allocates && !t->prepared)
        check_args_release(&outputs);
    return status;
}

static bool is_filled(const opreg_tensor *tensor, int64_t position, unsigned char fill) {
    int64_t size = opreg_dtype_size(tensor->dtype);
    for (int64_t byte = position * size; byte < (position + 1) * size; byte++)
        if (((const unsigned char *)tensor->memory)[byte] != fill)
            return false;
    return true;
}

/// An element was never written if it held the fill after both runs.
static bool all_are_written(const trial *t) {
    for (int32_t i = 0; i < t->stage.outputs.slot_count; i++) {
        const opreg_tensor *first = t->results[0].slots[i].tensor, *second = t->results[1].slots[i].tensor;
        int64_t position = check_first_difference(first, second), count = opreg_tensor_count(first);
        int64_t unwritten = 0;
        for (; position >= 0 && position < count; position++)
            if (is_filled(first, position, fills[0]) && is_filled(second, position, fills[1]) && !unwritten++)
                check_append_place(&t->finding->detail, &t->results[0].slots[i], position);
        if (unwritten == 0)
            continue;
        t->finding->fault = FAULT_UNWRITTEN;
        check_append(&t->finding->detail, " was not written; %" PRId64 " of %" PRId64 " elements were not",
                     unwritten, count);
        return false;
    }
    return true;
}

static bool runs_agree(const trial *t) {
    for (int32_t i = 0; i < t->results[0].slot_count && i < t->results[1].slot_count; i++) {
        const check_slot *slot = &t->results[0].slots[i];
        const opreg_tensor *second = t->results[1].slots[i].tensor;
        bool same_size = check_tensor_bytes(slot->tensor) == check_tensor_bytes(second);
        int64_t position = same_size ? check_first_difference(slot->tensor, second) : -1;
        if (same_size && position < 0)
            continue;
        check_text *detail = &t->finding->detail;
        t->finding->fault = FAULT_UNSTABLE;
        check_append(detail, "the same call twice gave other bits in ");
        check_append_place(detail, slot, position);
        for (int32_t number = 0; same_size && number < RUNS; number++) {
            check_append(detail, "%s", number == 0 ? ": " : " and then ");
            check_append_element(detail, opreg_tensor_get(t->results[number].slots[i].tensor, position));
        }
        return false;
    }
    return true;
}

/// A kernel that is made of other operations has, for its key, all that it needs. For the dtype of an
/// attribute it may not, and that is no fault of any kernel.
static bool asks_for_another_dtype(const check_case *c) {
    for (const opreg_value *each = c->inputs.values; each < c->inputs.values + c->inputs.count; each++)
        if (each->tag == OPREG_TAG_DTYPE && each->as.integer != c->key.dtype)
            return true;
    return false;
}

static check_outcome judge(const trial *t, opreg_status status, const check_expected *expected) {
    check_finding *finding = t->finding;
    if (finding->fault != FAULT_NONE)
        return OUTCOME_FAILED;
    if (status == OPREG_UNAVAILABLE && t->ctx->device == OPREG_HOST) {
        finding->is_unavailable = true;
        check_append(&finding->detail, "%s", opreg_last_error());
        return OUTCOME_DECLINED;
    }
    if (status == OPREG_DECLINED || (status == OPREG_NO_KERNEL && asks_for_another_dtype(t->c)))
        return OUTCOME_DECLINED;
    if (status != OPREG_OK && expected->status != OPREG_OK &&
        (status == expected->status || t->c->group->values != VALUES_STRAY))
        return OUTCOME_REFUSED;
    if (status != OPREG_OK) {
        finding->fault = FAULT_ERROR;
        check_append(&finding->detail, "%s", opreg_last_error());
        return OUTCOME_FAILED;
    }
    if (expected->status != OPREG_OK) {
        finding->fault = FAULT_ACCEPTED;
        check_append(&finding->detail, "it gave a result, where an error was expected: %s",
                     expected->refusal.text);
        return OUTCOME_FAILED;
    }
    bool right = check_compare_shapes(&t->results[0], expected, finding) &&
                 check_compare_shapes(&t->results[1], expected, finding) && all_are_written(t) &&
                 check_compare_values(t->c, &t->results[0], expected, finding) && runs_agree(t);
    return right ? OUTCOME_PASSED : OUTCOME_FAILED;
}

check_outcome check_try(opreg_context *ctx, const check_case *c, const check_expected *expected,
                        check_finding *finding) {
    // Only a refusal of the arguments binds other kernels.
    if (expected->status != OPREG_OK && expected->status != OPREG_INVALID_ARGUMENT)
        return OUTCOME_REFUSED;
    trial t = {.ctx = ctx, .c = c, .mirrors = {ctx, c->arena, NULL}, .finding = finding};
    bool blank = expected->status != OPREG_OK || (c->call & CALL_ALLOCATING);
    check_stage_create(c, blank ? &c->outputs : &expected->outputs, &t.stage);
    check_stage created = t.stage;
    describe_call(&t);
    opreg_context_set_parallel_for(ctx, c->lends_pool ? run_backwards : NULL, NULL);
    opreg_status status = opreg_context_set_threads(ctx, c->threads);
    if (status == OPREG_OK && (c->call & CALL_PREPARED))
        status = prepare(&t);
    for (int32_t number = 0; number < RUNS && status == OPREG_OK && finding->fault == FAULT_NONE; number++)
        status = run(&t, number);
    check_outcome outcome = judge(&t, status, expected);
    if (t.prepared)
        opreg_prepared_destroy(t.prepared);
    check_mirrors_free(&t.mirrors);
    check_stage_destroy(&created);
    return outcome;
}
