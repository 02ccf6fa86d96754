// Says what `opreg tune` chose for one key, and what it passed over.
#include "tune.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static double gain_of(const tune_contest *contest) {
    return check_mean(check_ratios(contest->usual_times, contest->winner_times));
}

static void print_candidate(const tune_candidate *candidate) {
    fputs(candidate->kernel->provider, stdout);
    for (int32_t i = 0; i < candidate->plan->parameter_count; i++)
        if (candidate->given >> i & 1)
            printf(" %s=%" PRId64, candidate->plan->parameters[i].name, candidate->values[i]);
}

static void print_gain(const tune_contest *contest) {
    printf(", %.2fx as fast as %s (", gain_of(contest),
           contest->needs_preference ? contest->usual->kernel->provider : "by default");
    check_times gains = check_ratios(contest->usual_times, contest->winner_times);
    const char *separator = "";
    for (int32_t size = 0; size < CHECK_TIMED_SIZES; size++) {
        if (isnan(gains.of[size]))
            continue;
        printf("%s%s %.2fx", separator, check_timing_groups[size].name, gains.of[size]);
        separator = ", ";
    }
    putchar(')');
}

void tune_print(const tune_contest *contest) {
    const opreg_kernel_info *key = contest->key;
    bool is_dense = strcmp(key->format, "dense") == 0;
    printf("%s%s%s %s%s%s on %s: ", cli_paint(stdout, CLI_BOLD), key->op, cli_paint(stdout, CLI_PLAIN),
           opreg_dtype_name(key->dtype), is_dense ? "" : " ", is_dense ? "" : key->format,
           contest->plan->selection->device);
    if (!contest->winner) {
        printf("not tuned: %s", contest->reason.text);
    } else {
        fputs(contest->result == TUNE_DEFAULT ? "" : cli_paint(stdout, CLI_GREEN), stdout);
        print_candidate(contest->winner);
        fputs(cli_paint(stdout, CLI_PLAIN), stdout);
    }
    if (contest->result == TUNE_FASTER)
        print_gain(contest);
    else if (contest->result == TUNE_REPLACED)
        fputs(", since the default fails", stdout);
    else if (contest->result == TUNE_DEFAULT)
        printf(", the default%s", contest->removed_rules ? ", so the rule of an earlier run is removed" : "");
    puts(contest->user_prefers ? "; your own rule chooses the provider" : "");
    for (const tune_candidate *each = contest->candidates; each < contest->candidates + contest->count;
         each++) {
        if (tune_is_sound(each))
            continue;
        printf("  %spassed over%s ", cli_paint(stdout, CLI_YELLOW), cli_paint(stdout, CLI_PLAIN));
        print_candidate(each);
        printf(": %s\n", each->failure.text);
    }
}

/// `candidate` may be NULL.
static void write_candidate(opr_json *json, const tune_candidate *candidate) {
    opr_json_text(json, "provider", candidate ? candidate->kernel->provider : NULL);
    opr_json_open(json, "parameters", '{');
    for (int32_t i = 0; candidate && i < candidate->plan->parameter_count; i++)
        if (candidate->given >> i & 1)
            opr_json_int(json, candidate->plan->parameters[i].name, candidate->values[i]);
    opr_json_close(json, '}');
}

static void write_sizes(opr_json *json, const tune_contest *contest) {
    opr_json_open(json, "sizes", '[');
    for (int32_t size = 0; size < CHECK_TIMED_SIZES; size++) {
        if (isnan(contest->winner_times.of[size]))
            continue;
        opr_json_open(json, NULL, '{');
        opr_json_text(json, "size", check_timing_groups[size].name);
        opr_json_figure(json, "default_ns", contest->usual_times.of[size]);
        opr_json_figure(json, "ns", contest->winner_times.of[size]);
        opr_json_close(json, '}');
    }
    opr_json_close(json, ']');
}

void tune_write(opr_json *json, const tune_contest *contest) {
    static const char *const results[] = {"default", "faster", "replaced", "failed", "unmeasured"};
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "op", contest->key->op);
    opr_json_text(json, "device", contest->plan->selection->device);
    opr_json_text(json, "dtype", opreg_dtype_name(contest->key->dtype));
    opr_json_text(json, "format", contest->key->format);
    opr_json_text(json, "result", results[contest->result]);
    opr_json_text(json, "reason", contest->winner ? NULL : contest->reason.text);
    opr_json_text(json, "default", contest->usual ? contest->usual->kernel->provider : NULL);
    write_candidate(json, contest->winner);
    opr_json_figure(json, "gain", gain_of(contest));
    opr_json_bool(json, "removed", contest->removed_rules);
    write_sizes(json, contest);
    opr_json_open(json, "candidates", '[');
    for (const tune_candidate *each = contest->candidates; each < contest->candidates + contest->count;
         each++) {
        opr_json_open(json, NULL, '{');
        write_candidate(json, each);
        opr_json_text(json, "failure", tune_is_sound(each) ? NULL : each->failure.text);
        opr_json_close(json, '}');
    }
    opr_json_close(json, ']');
    opr_json_close(json, '}');
}
