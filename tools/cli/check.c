// opreg check: compares kernels with the reference on cases that are derived from their declarations.
#include "check_command.h"

#include <string.h>

enum { USUAL_TIMEOUT_SECONDS = 30, THOROUGH_TIMEOUT_SECONDS = 300, LONGEST_TIMEOUT_SECONDS = 86400 };
enum { MOST_JOBS = 256 };

static int read_plan(const cli_arguments *arguments, check_plan *plan) {
    bool quick = cli_flag_value(arguments, "--quick"), thorough = cli_flag_value(arguments, "--thorough");
    if (quick && thorough)
        return cli_misuse(arguments->command, "give --quick or --thorough, not both");
    int64_t seed = 0;
    *plan = (check_plan){
        .cases = cli_flag_value(arguments, "--case"),
        .effort = quick      ? EFFORT_QUICK
                  : thorough ? EFFORT_THOROUGH
                             : EFFORT_USUAL,
        .timeout = thorough ? THOROUGH_TIMEOUT_SECONDS : USUAL_TIMEOUT_SECONDS,
        .verbose = cli_flag_value(arguments, "--verbose"),
        .in_process = cli_flag_value(arguments, "--no-fork"),
    };
    if (cli_flag_number(arguments, "--seed", 0, INT64_MAX, &seed) != EXIT_DONE ||
        cli_flag_number(arguments, "--timeout", 1, LONGEST_TIMEOUT_SECONDS, &plan->timeout) != EXIT_DONE)
        return EXIT_USAGE;
    plan->seed = (uint64_t)seed;
    if (!plan->cases || check_names_a_case(plan->cases))
        return EXIT_DONE;
    check_text groups = {""};
    for (const check_group *group = check_groups; group->name; group++)
        check_append(&groups, " %s", group->name);
    return cli_misuse(
        arguments->command,
        "no case is called '%s'; a name is a group and a number, as in odd-3 or 'odd-*'\n  groups:%s",
        plan->cases, groups.text);
}

static void explain_no_cases(const check_plan *plan, cli_checked *checked) {
    const check_verdict *verdict = &checked->verdict;
    if (verdict->declined > 0)
        check_append(&checked->reason, "it declined every case");
    else if (verdict->refused > 0)
        check_append(&checked->reason, "%s gave no result: %s", plan->yardstick, verdict->refusal.text);
    else if (plan->cases)
        check_append(&checked->reason, "it has no case '%s'", plan->cases);
    else
        check_append(&checked->reason,
                     "its declaration accepts no case that was drawn; add a 'case:' clause");
}

typedef struct task {
    const check_plan *plan;
    const cli_selection *selection;
} task;

static void check_one(const void *user, int64_t index, cli_checked *checked) {
    const check_plan *plan = ((const task *)user)->plan;
    const cli_selection *selection = ((const task *)user)->selection;
    checked->kernel = selection->kernels[index];
    checked->result = RESULT_UNCHECKED;
    if (!cli_can_compare(selection, checked->kernel, &checked->reason))
        return;
    opreg_status status =
        check_kernel(plan, selection->ctx, selection->yardstick, checked->kernel, &checked->verdict);
    if (status != OPREG_OK)
        check_append(&checked->reason, "%s",
                     status == OPREG_OUT_OF_MEMORY ? "out of memory" : opreg_last_error());
    else if (checked->verdict.failed > 0)
        checked->result = RESULT_FAILED;
    else if (checked->verdict.passed > 0)
        checked->result = RESULT_PASSED;
    else
        explain_no_cases(plan, checked);
}

static int check_all(const cli_arguments *arguments, const check_plan *plan, const cli_selection *selection,
                     int64_t workers) {
    cli_jobs jobs = {selection->count, check_one, .user = &(task){plan, selection}};
    if (cli_jobs_start(&jobs, workers) != EXIT_DONE)
        return EXIT_FAILED;
    cli_report report = {arguments, selection, .as_json = cli_flag_value(arguments, "--json")};
    cli_report_begin(&report, plan->seed);
    for (int64_t first = 0, end = 0; first < selection->count; first = end) {
        while (end < selection->count &&
               strcmp(selection->kernels[end]->op, selection->kernels[first]->op) == 0)
            end++;
        for (int64_t i = first; i < end; i++) {
            if (!plan->verbose)
                cli_show_progress(selection->kernels[i], i, selection->count);
            cli_jobs_await(&jobs, i);
        }
        cli_show_progress(NULL, 0, 0);
        cli_report_operation(&report, &jobs.checked[first], end - first);
    }
    cli_jobs_end(&jobs);
    return cli_report_end(&report);
}

static int run_check(const cli_arguments *arguments) {
    check_plan plan = {0};
    int64_t workers = 1;
    if (read_plan(arguments, &plan) != EXIT_DONE ||
        cli_flag_number(arguments, "--jobs", 1, MOST_JOBS, &workers) != EXIT_DONE)
        return EXIT_USAGE;
    if (workers > 1 && plan.in_process)
        return cli_misuse(arguments->command, "give --jobs or --no-fork, not both");
    cli_selection selection;
    int status = cli_select(arguments, false, plan.timeout, &selection);
    plan.yardstick = selection.against;
    plan.device = selection.device;
    if (status == EXIT_DONE)
        status = check_all(arguments, &plan, &selection, workers);
    cli_selection_free(&selection);
    return status;
}

const cli_command check_command = {
    .name = "check",
    .words = "[PATTERN]",
    .most_words = 1,
    .summary = "Compares kernels with the reference, on cases derived from their declarations.",
    .details = "PATTERN is a glob for operations. Each failure comes with a command that repeats it.\n"
               "The status is 0 only if every kernel that was asked for was checked, and passed.\n",
    .flags =
        (const cli_flag[]){
            {"--device", "D", "the device whose kernels to check; cpu by default", false},
            {"--plugin", "PATH", "load this plugin, or folder of plugins, and check only its kernels", false},
            {"--provider", "P", "only this provider's kernels", false},
            {"--dtype", "T", "only the kernels for this dtype", false},
            {"--format", "F", "only the kernels for this format", false},
            {"--case", "GLOB", "only these cases, such as odd-3 or 'large-*'", false},
            {"--seed", "N", "draw other cases; 0 by default", false},
            {"--quick", NULL, "a sample of the cases, for emulators", false},
            {"--thorough", NULL, "many more cases, and some larger than the caches", false},
            {"--against", "P", "the provider to compare with; reference by default", false},
            {"--timeout", "S", "the seconds after which a case has hung; 30, or 300 with --thorough", false},
            {"--jobs", "N", "check this many kernels at once; 1 by default", false},
            {"--verbose", NULL, "print every case to stderr", false},
            {"--no-fork", NULL, "run kernels in this process, for a debugger", false},
            {"--json", NULL, "print JSON", false},
            {0},
        },
    .run = run_check,
};
