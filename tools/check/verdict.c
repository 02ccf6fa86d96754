// Runs a kernel's cases in a child, which stops at a failure. A new child goes on with the next group.
#include "verdict.h"

#include "isolate.h"

#include <fnmatch.h>
#include <malloc.h>
#include <math.h>
#include <string.h>

enum { KEPT_HEAP_BYTES = 32 << 20, MOST_CASES_IN_A_GROUP = 1000 };

typedef struct progress {
    check_pulse pulse;
    const check_plan *plan;
    opreg_context *ctx, *yardstick;
    check_key key;
    const check_group *group;
    const char *running; ///< The provider whose kernel has the case; NULL while it is being made.
    const char *provider;
    check_failure current;
    check_verdict verdict;
} progress;

static void name_case(const check_group *group, int32_t index, check_failure *failure) {
    snprintf(failure->name, sizeof failure->name, "%s-%d", group->name, index + 1);
}

bool check_names_a_case(const char *glob) {
    check_failure named;
    for (const check_group *group = check_groups; group->name; group++) {
        for (int32_t index = 0; index < MOST_CASES_IN_A_GROUP; index++) {
            name_case(group, index, &named);
            if (fnmatch(glob, named.name, 0) == 0)
                return true;
        }
    }
    return false;
}

/// Keeps freed memory for the next case, and makes new memory, scratch space included, start out as NaNs.
static void tune_heap(void) {
#ifdef M_PERTURB
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * KEPT_HEAP_BYTES);
    mallopt(M_PERTURB, 0x100); // malloc fills with the complement of the low byte.
#endif
}

static bool has_elements(const check_args *outputs) {
    for (int32_t i = 0; i < outputs->slot_count; i++)
        if (opreg_tensor_count(outputs->slots[i].tensor) > 0)
            return true;
    return false;
}

/// Whether the yardstick failed on a call that it had taken on.
static bool is_breakdown(opreg_status status) {
    return status != OPREG_INVALID_ARGUMENT && status != OPREG_DECLINED && status != OPREG_NO_KERNEL;
}

static void run_case(progress *p, int32_t index, opr_arena *arena) {
    check_finding *finding = &p->current.finding;
    check_case c;
    p->running = NULL;
    if (!check_case_make(p->yardstick, arena, p->key, p->group, index, p->plan->seed, &c))
        return;
    check_append_args(&finding->call, &c.inputs);
    check_expected expected;
    p->running = p->plan->yardstick;
    check_expect(p->yardstick, &c, &expected);
    p->pulse.beats++;
    p->running = p->provider;
    opreg_context_trim(p->ctx);
    check_outcome outcome = check_try(p->ctx, &c, &expected, finding);
    if (p->plan->verbose)
        fprintf(stderr, "%s %s %s: %s\n", c.schema->signature->op, p->current.name,
                (const char *[]){"passed", "FAILED", "declined", "refused"}[outcome], finding->call.text);
    p->verdict.passed += outcome == OUTCOME_PASSED;
    p->verdict.declined += outcome == OUTCOME_DECLINED;
    if (finding->is_unavailable)
        p->verdict.absence = finding->detail;
    p->verdict.refused += outcome == OUTCOME_REFUSED;
    p->verdict.worst = fmax(p->verdict.worst, finding->worst);
    p->verdict.worked += outcome == OUTCOME_PASSED && has_elements(&expected.outputs);
    const bool is_lost = outcome == OUTCOME_REFUSED && is_breakdown(expected.status);
    if (is_lost || (outcome == OUTCOME_REFUSED && p->verdict.lost == 0))
        p->verdict.refusal = expected.refusal;
    p->verdict.lost += is_lost;
}

static void run_groups(void *shared) {
    progress *p = shared;
    const check_plan *plan = p->plan;
    tune_heap();
    // A device that is opened before a fork is of no use after it.
    if (plan->device && opreg_context_set_device(p->ctx, plan->device) != OPREG_OK) {
        name_case(p->group, 0, &p->current);
        p->current.finding.fault = FAULT_ERROR;
        check_append(&p->current.finding.detail, "%s", opreg_last_error());
        return;
    }
    check_fit_device(&p->key, p->ctx);
    for (; p->group->name; p->group++) {
        int32_t count = check_group_count(p->group, opreg_op_schema(p->key.op), plan->effort);
        for (int32_t index = 0; index < count; index++) {
            name_case(p->group, index, &p->current);
            if (plan->cases && fnmatch(plan->cases, p->current.name, 0) != 0)
                continue;
            opr_arena arena = {0};
            p->current.finding = (check_finding){0};
            run_case(p, index, &arena);
            p->pulse.beats++;
            if (p->current.finding.fault != FAULT_NONE && !plan->in_process)
                return; // The heap may be damaged.
            opr_arena_free(&arena);
            if (p->current.finding.fault != FAULT_NONE)
                return;
        }
    }
}

static void run_until_failure(progress *p) {
    check_finding *finding = &p->current.finding;
    *finding = (check_finding){0};
    if (p->plan->in_process) {
        run_groups(p);
        return;
    }
    check_text ending = {""};
    check_fault fault = check_isolate(run_groups, p, p->plan->timeout, &ending);
    if (fault == FAULT_NONE || finding->fault != FAULT_NONE)
        return;
    finding->fault = fault;
    finding->detail = (check_text){""};
    if (p->running)
        check_append(&finding->detail, "the kernel of %s %s", p->running, ending.text);
    else
        check_append(&finding->detail, "working out the outputs' shapes %s", ending.text);
}

opreg_status check_kernel(const check_plan *plan, opreg_context *ctx, opreg_context *yardstick,
                          const opreg_kernel_info *kernel, check_verdict *verdict) {
    check_key key = {.dtype = kernel->dtype, .format = kernel->format};
    OPREG_TRY(opreg_op_find(opreg_context_registry(ctx), kernel->op, &key.op));
    OPREG_TRY(opreg_context_pin(ctx, kernel->provider));
    OPREG_TRY(opreg_context_pin(yardstick, plan->yardstick));
    progress *p = check_share(sizeof *p);
    if (!p)
        return OPREG_OUT_OF_MEMORY;
    *p = (progress){
        .plan = plan, .ctx = ctx, .yardstick = yardstick, .key = key, .provider = kernel->provider};
    for (p->group = check_groups; p->group->name && p->verdict.failed < CHECK_MOST_FAILURES; p->group++) {
        run_until_failure(p);
        if (p->current.finding.fault == FAULT_NONE)
            break;
        p->verdict.failures[p->verdict.failed++] = p->current;
        // Each further hang would cost the whole wait again.
        if (p->current.finding.fault == FAULT_HANG || !p->group->name)
            break;
    }
    *verdict = p->verdict;
    check_unshare(p, sizeof *p);
    return OPREG_OK;
}
