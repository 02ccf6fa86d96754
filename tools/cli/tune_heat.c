// Measures candidates in a child process, so that one which crashes or hangs is only passed over.
#include "tune.h"

#include <math.h>
#include <string.h>

/// An entrant that is this much slower than all that are kept cannot win, and is spared the larger sizes.
static const double hopeless = 4;

static int64_t answer(void *user, const char *name, int64_t fallback) {
    tune_candidate *candidate = user;
    for (int32_t i = 0; i < candidate->plan->parameter_count; i++) {
        if (strcmp(candidate->plan->parameters[i].name, name) != 0)
            continue;
        if (!(candidate->asked >> i & 1)) {
            candidate->own[i] = fallback;
            candidate->asked |= 1U << i;
        }
        return candidate->given >> i & 1 ? candidate->values[i] : fallback;
    }
    return fallback;
}

static opreg_status open_context(const tune_contest *contest, tune_candidate *candidate,
                                 opreg_context **ctx) {
    OPREG_TRY(cli_open_pinned_context(contest->plan->selection->device, candidate->kernel->provider, ctx));
    opreg_context_set_tuner(*ctx, answer, candidate);
    return OPREG_OK;
}

static void announce(void *user, int32_t index) {
    tune_contest *contest = user;
    contest->running = contest->heat.entrants[index];
    contest->pulse.beats++;
}

/// A failure may have damaged the heap or lost the device, so the heat starts again in another child.
static bool interrupt(tune_contest *contest, int32_t index, const check_timing *timing) {
    const char *detail = timing->finding.detail.text;
    check_append(&contest->heat.entrants[index]->failure, "%s: %.*s", check_fault_name(timing->finding.fault),
                 (int)strcspn(detail, "\n"), detail);
    contest->interrupted = true;
    return false;
}

static bool is_hopeless(const tune_heat *heat, int32_t index, int32_t size) {
    const tune_candidate *entrant = heat->entrants[index];
    // A provider that reads parameters may yet be saved by them.
    if (index < heat->kept || (!entrant->given && entrant->asked))
        return false;
    for (int32_t smaller = 0; smaller < size; smaller++) {
        double slowest = NAN;
        for (int32_t i = 0; i < heat->kept; i++)
            slowest = fmax(slowest, heat->times[i].of[smaller]);
        if (heat->times[index].of[smaller] > hopeless * slowest)
            return true;
    }
    return false;
}

static bool compare(tune_contest *contest, const check_case *c, const check_expected *expected, int32_t size,
                    check_timing *timings) {
    tune_heat *heat = &contest->heat;
    for (int32_t i = 0; i < heat->count; i++) {
        tune_candidate *entrant = heat->entrants[i];
        timings[i].outcome = OUTCOME_REFUSED;
        if (!tune_is_sound(entrant))
            continue;
        if (is_hopeless(heat, i, size)) {
            heat->times[i].of[size] = INFINITY;
            continue;
        }
        if (!(entrant->compared >> size & 1)) {
            announce(contest, i);
            check_outcome outcome = check_try(timings[i].ctx, c, expected, &timings[i].finding);
            if (outcome == OUTCOME_FAILED)
                return interrupt(contest, i, &timings[i]);
            entrant->compared |= 1U << size;
            entrant->declined |= (uint32_t)(outcome != OUTCOME_PASSED) << size;
        }
        timings[i].outcome = entrant->declined >> size & 1 ? OUTCOME_DECLINED : OUTCOME_PASSED;
    }
    return true;
}

static bool run_size(tune_contest *contest, check_key key, int32_t size, check_timing *timings,
                     opr_arena *arena) {
    opreg_context *yardstick = contest->plan->selection->yardstick;
    tune_heat *heat = &contest->heat;
    check_case c;
    check_expected expected;
    contest->running = NULL;
    contest->pulse.beats++;
    if (!check_case_make(yardstick, arena, key, &check_timing_groups[size], 0, 0, &c))
        return true;
    c.threads = 0;
    check_expect(yardstick, &c, &expected);
    if (expected.status != OPREG_OK || !check_has_room(timings->ctx, &c, &expected))
        return true;
    if (!compare(contest, &c, &expected, size, timings))
        return false;
    double seconds = (double)contest->plan->milliseconds / 1000 * heat->count;
    check_run_race(&c, &expected, &(check_race){timings, heat->count, seconds, announce, contest});
    for (int32_t i = 0; i < heat->count; i++) {
        if (timings[i].outcome == OUTCOME_FAILED)
            return interrupt(contest, i, &timings[i]);
        if (timings[i].outcome == OUTCOME_PASSED)
            heat->times[i].of[size] = timings[i].nanoseconds;
    }
    return true;
}

/// What this acquires ends with the child.
static void run_sizes(void *shared) {
    static check_timing timings[TUNE_MOST_ENTRANTS];
    tune_contest *contest = shared;
    const tune_plan *plan = contest->plan;
    check_key key = {.dtype = contest->key->dtype, .format = contest->key->format};
    opreg_status status =
        opreg_op_find(opreg_context_registry(plan->selection->ctx), contest->key->op, &key.op);
    for (int32_t i = 0; status == OPREG_OK && i < contest->heat.count; i++)
        status = open_context(contest, contest->heat.entrants[i], &timings[i].ctx);
    if (status != OPREG_OK) {
        check_append(&contest->reason, "%s", opreg_last_error());
        return;
    }
    check_fit_device(&key, timings[0].ctx);
    if (opreg_context_properties(timings[0].ctx))
        contest->properties = *opreg_context_properties(timings[0].ctx);
    if (opreg_dtype_in(key.dtype, key.lacked)) {
        check_append(&contest->reason, "the device lacks this dtype");
        return;
    }
    for (int32_t size = 0; size < CHECK_TIMED_SIZES; size++) {
        if (plan->size && strcmp(plan->size, check_timing_groups[size].name) != 0)
            continue;
        opr_arena arena = {0};
        if (!run_size(contest, key, size, timings, &arena))
            return;
        contest->running = NULL;
        opr_arena_free(&arena);
    }
}

bool tune_run_heat(tune_contest *contest) {
    tune_heat *heat = &contest->heat;
    do {
        for (int32_t i = 0; i < heat->count; i++)
            heat->times[i] = check_no_times();
        contest->running = NULL;
        contest->interrupted = false;
        check_text ending = {""};
        check_fault fault = check_isolate(run_sizes, contest, contest->plan->timeout, &ending);
        if (fault != FAULT_NONE && !contest->running) {
            check_append(&contest->reason, "opening the device or making the expected result %s",
                         ending.text);
        } else if (fault != FAULT_NONE) {
            check_append(&contest->running->failure, "%s: it %s", check_fault_name(fault), ending.text);
            contest->interrupted = true;
        }
    } while (contest->interrupted);
    return !*contest->reason.text;
}

void tune_check(tune_contest *contest, tune_candidate *candidate) {
    const cli_selection *selection = contest->plan->selection;
    check_plan plan = {.yardstick = selection->against,
                       .device = selection->device,
                       .effort = EFFORT_USUAL,
                       .timeout = contest->plan->timeout};
    check_verdict verdict;
    opreg_context_set_tuner(selection->ctx, answer, candidate);
    opreg_status status =
        check_kernel(&plan, selection->ctx, selection->yardstick, candidate->kernel, &verdict);
    opreg_context_set_tuner(selection->ctx, NULL, NULL);
    if (status != OPREG_OK) {
        check_append(&candidate->failure, "it could not be checked: %s", opreg_status_name(status));
    } else if (verdict.failed > 0) {
        const check_finding *finding = &verdict.failures[0].finding;
        check_append(&candidate->failure, "%s in the case %s: %.*s", check_fault_name(finding->fault),
                     verdict.failures[0].name, (int)strcspn(finding->detail.text, "\n"),
                     finding->detail.text);
    }
}
