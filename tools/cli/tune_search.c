// Searches one key's providers and launch parameters for what beats the default.
//
// The providers meet first. Then each one's parameters are varied, one at a time, from its best so far. Those
// that look faster meet the default again in a final, since the best of many is partly the luckiest.
#include "tune.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/// The order of a call with no tuned rule.
static int compare_providers(const void *left, const void *right) {
    const opreg_kernel_info *a = ((const tune_candidate *)left)->kernel,
                            *b = ((const tune_candidate *)right)->kernel;
    int order = (a->priority < b->priority) - (a->priority > b->priority);
    return order ? order : strcmp(a->provider, b->provider);
}

static void add_providers(tune_contest *contest) {
    const cli_selection *selection = contest->plan->selection;
    for (const opreg_kernel_info *kernel = selection->all; kernel < selection->all + selection->all_count;
         kernel++) {
        if (!cli_same_key(kernel, contest->key) || contest->user_prefers ||
            contest->count == TUNE_MOST_PROVIDERS)
            continue;
        // A kernel that the user prefers is listed first.
        contest->user_prefers = kernel->preferred && !kernel->tuned;
        contest->candidates[contest->count++] = (tune_candidate){.plan = contest->plan, .kernel = kernel};
    }
    contest->provider_count = contest->count;
    qsort(contest->candidates, (size_t)contest->count, sizeof *contest->candidates, compare_providers);
}

static int32_t enter(tune_heat *heat, tune_candidate *candidate) {
    heat->entrants[heat->count] = candidate;
    return heat->count++;
}

/// Enters the providers that untuned calls get: more than one where the first declines some sizes.
static void enter_default(tune_contest *contest) {
    for (int32_t i = 0; i < contest->provider_count; i++)
        if (contest->candidates[i].serves)
            enter(&contest->heat, &contest->candidates[i]);
}

/// At each size, the time of the first of these entrants that has one.
static check_times first_times(const tune_heat *heat, int32_t first, int32_t end) {
    check_times times = check_no_times();
    for (int32_t i = first; i < end; i++)
        times = check_times_or(times, heat->times[i]);
    return times;
}

/// A call that a candidate declines goes to the default.
static void note_ratios(tune_heat *heat, int32_t default_count) {
    check_times usual = first_times(heat, 0, default_count);
    for (int32_t i = 0; i < heat->count; i++)
        heat->entrants[i]->ratios = check_ratios(check_times_or(heat->times[i], usual), usual);
}

/// Whether any of the first `end` providers has failed.
static bool any_failed(const tune_contest *contest, int64_t end) {
    for (int64_t i = 0; i < end; i++)
        if (!tune_is_sound(&contest->candidates[i]))
            return true;
    return false;
}

/// How many providers a call may reach: up to the first that works and never declines.
static int32_t count_reachable(const tune_contest *contest) {
    int32_t last = 0;
    while (last + 1 < contest->provider_count &&
           (!tune_is_sound(&contest->candidates[last]) || contest->candidates[last].kernel->conditional))
        last++;
    return last + 1;
}

/// Returns the last provider that serves untuned calls, or NULL.
static tune_candidate *race_providers(tune_contest *contest) {
    tune_heat *heat = &contest->heat;
    heat->count = heat->kept = 0;
    for (int32_t i = 0; i < contest->provider_count; i++)
        contest->candidates[enter(heat, &contest->candidates[i])].serves = 0;
    while (heat->kept != count_reachable(contest)) {
        heat->kept = count_reachable(contest);
        if (!tune_run_heat(contest))
            return NULL;
    }
    note_ratios(heat, heat->kept);
    contest->usual_times = first_times(heat, 0, heat->kept);
    int32_t last = -1;
    for (int32_t size = 0; size < CHECK_TIMED_SIZES; size++) {
        int32_t i = 0;
        while (i < heat->kept && isnan(heat->times[i].of[size]))
            i++;
        if (i == heat->kept)
            continue;
        contest->candidates[i].serves |= 1U << size;
        last = i > last ? i : last;
    }
    for (int32_t i = 0; i < contest->count; i++)
        contest->candidates[i].contends = i < contest->provider_count;
    return last < 0 ? NULL : &contest->candidates[last];
}

static tune_parameter values_to_try(const tune_contest *contest, const tune_candidate *from, int32_t index) {
    tune_parameter tried = contest->plan->parameters[index];
    int64_t own = from->own[index];
    if (tried.count > 0 || own < 1 || own > INT32_MAX)
        return tried;
    bool is_limited = index == TUNE_BLOCK && contest->properties.struct_size > 0;
    const int64_t near[] = {own / 4, own / 2, own * 2, own * 4};
    for (int64_t i = 0; i < OPREG_COUNT(near); i++)
        if (near[i] >= 1 && (!is_limited || near[i] <= contest->properties.largest_block))
            tried.values[tried.count++] = near[i];
    return tried;
}

/// `from` with one more parameter given. NULL where there is no room.
static tune_candidate *vary(tune_contest *contest, const tune_candidate *from, int32_t index, int64_t value) {
    tune_candidate wanted = {.plan = from->plan, .kernel = from->kernel, .given = from->given | 1U << index};
    memcpy(wanted.values, from->values, sizeof wanted.values);
    wanted.values[index] = value;
    for (tune_candidate *old = contest->candidates; old < contest->candidates + contest->count; old++)
        if (old->kernel == wanted.kernel && old->given == wanted.given &&
            memcmp(old->values, wanted.values, sizeof wanted.values) == 0)
            return old;
    if (contest->count == TUNE_MOST_CANDIDATES)
        return NULL;
    contest->candidates[contest->count] = wanted;
    return &contest->candidates[contest->count++];
}

/// Tries the values of one parameter, and returns the best candidate, which may be `from`.
static tune_candidate *search_parameter(tune_contest *contest, tune_candidate *from, int32_t index) {
    tune_heat *heat = &contest->heat;
    heat->count = 0;
    enter_default(contest);
    int32_t default_count = heat->count;
    if (!from->serves)
        enter(heat, from);
    heat->kept = heat->count;
    tune_parameter tried = values_to_try(contest, from, index);
    for (int32_t i = 0; i < tried.count; i++) {
        tune_candidate *varied =
            tried.values[i] == from->own[index] ? NULL : vary(contest, from, index, tried.values[i]);
        if (varied)
            enter(heat, varied);
    }
    if (heat->count == heat->kept || !tune_run_heat(contest))
        return from;
    note_ratios(heat, default_count);
    tune_candidate *best = from;
    for (int32_t i = heat->kept; i < heat->count; i++) {
        tune_candidate *varied = heat->entrants[i];
        varied->contends = tune_is_sound(varied) && check_improves(varied->ratios, from->ratios);
        if (varied->contends && (best == from || check_ranks_above(varied->ratios, best->ratios)))
            best = varied;
    }
    return best;
}

static void search_parameters(tune_contest *contest) {
    for (int32_t provider = 0; provider < contest->provider_count; provider++) {
        tune_candidate *best = &contest->candidates[provider];
        for (int32_t i = 0; i < contest->plan->parameter_count; i++)
            if (tune_is_sound(best) && (best->asked >> i & 1) && !*contest->reason.text)
                best = search_parameter(contest, best, i);
    }
}

/// Takes the best of those that look faster than the default, and have had no final.
static tune_candidate *next_finalist(tune_contest *contest) {
    tune_candidate *best = NULL;
    for (tune_candidate *each = contest->candidates; each < contest->candidates + contest->count; each++)
        if (each->contends && tune_is_sound(each) && check_beats_default(each->ratios) &&
            (!best || check_ranks_above(each->ratios, best->ratios)))
            best = each;
    if (best)
        best->contends = false;
    return best;
}

/// The default enters twice, and what lies between its two times is noise.
static bool wins_final(tune_contest *contest, tune_candidate *finalist) {
    tune_heat *heat = &contest->heat;
    heat->count = 0;
    enter_default(contest);
    int32_t place = enter(heat, finalist);
    enter_default(contest);
    heat->kept = heat->count;
    if (!tune_run_heat(contest) || !tune_is_sound(finalist))
        return false;
    check_times first = first_times(heat, 0, place), second = first_times(heat, place + 1, heat->count);
    contest->usual_times = check_times_least(first, second);
    contest->winner_times = check_times_or(heat->times[place], contest->usual_times);
    if (!check_wins(contest->winner_times, first, second))
        return false;
    tune_check(contest, finalist);
    return tune_is_sound(finalist);
}

/// Whether untuned calls of any measured size go to another provider.
static bool has_rival(const tune_contest *contest, const opreg_kernel_info *kernel) {
    for (int32_t i = 0; i < contest->provider_count; i++)
        if (contest->candidates[i].serves && contest->candidates[i].kernel != kernel)
            return true;
    return false;
}

static void give_up(tune_contest *contest) {
    bool failed = !*contest->reason.text && any_failed(contest, contest->provider_count);
    contest->result = failed ? TUNE_FAILED : TUNE_UNMEASURED;
    contest->usual = contest->winner = NULL;
    contest->usual_times = contest->winner_times = check_no_times();
    if (!*contest->reason.text)
        check_append(&contest->reason, "%s",
                     failed ? "no candidate works" : "no kernel took a call that could be compared");
}

/// Returns false where what served as the default has failed since, so that the search must start again.
static bool settle(tune_contest *contest) {
    tune_candidate *usual = race_providers(contest), *winner = NULL;
    if (!usual) {
        give_up(contest);
        return true;
    }
    bool replaces = any_failed(contest, usual - contest->candidates);
    search_parameters(contest);
    while (!*contest->reason.text && (winner = next_finalist(contest)) && !wins_final(contest, winner))
        winner = NULL;
    if (*contest->reason.text) {
        give_up(contest);
        return true;
    }
    if (!winner && replaces)
        tune_check(contest, usual);
    for (int32_t i = 0; i < contest->provider_count; i++)
        if (contest->candidates[i].serves && !tune_is_sound(&contest->candidates[i]))
            return false;
    contest->result = replaces ? TUNE_REPLACED : winner ? TUNE_FASTER : TUNE_DEFAULT;
    contest->usual = contest->candidates;
    while (!replaces && !contest->usual->serves)
        contest->usual++;
    contest->winner = winner ? winner : replaces ? usual : contest->usual;
    contest->needs_preference = replaces || (winner && has_rival(contest, winner->kernel));
    if (!winner)
        contest->winner_times = contest->usual_times;
    if (replaces)
        contest->usual_times = check_no_times();
    return true;
}

void tune_search(tune_contest *contest) {
    if (!cli_can_compare(contest->plan->selection, contest->key, &contest->reason)) {
        give_up(contest);
        return;
    }
    add_providers(contest);
    while (!settle(contest))
        continue;
}
