// opreg check: compares kernels with the reference on cases that are derived from their declarations.
#include "check_outcome.h"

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

/// A run of the command, and the device that it has come to.
typedef struct task {
    check_plan plan;
    cli_selection *selection;
    const opreg_kernel_info **kernels; ///< Those of the device.
    int64_t workers;
    bool as_json;
    cli_outcome outcome;
} task;

static void check_one(const void *user, int64_t index, cli_checked *checked) {
    const task *t = user;
    const check_plan *plan = &t->plan;
    const cli_selection *selection = t->selection;
    checked->kernel = t->kernels[index];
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

static void count_kernel(cli_outcome *outcome, cli_visit *visit, const cli_checked *checked) {
    visit->checked[visit->checked_count++] = *checked;
    if (checked->result != RESULT_PASSED)
        visit->result = RESULT_FAILED;
    outcome->results[checked->result]++;
    outcome->cases += checked->verdict.passed + checked->verdict.failed;
    outcome->declined += checked->verdict.declined;
}

static int check_kernels(task *t, cli_visit *visit) {
    const int64_t count = visit->device->count;
    t->plan.device = visit->device->name;
    t->kernels = t->selection->kernels + visit->device->first;
    visit->checked = check_allocate(&t->selection->arena, count, sizeof *visit->checked);
    cli_jobs jobs = {count, check_one, .user = t};
    if (cli_jobs_start(&jobs, t->workers) != EXIT_DONE)
        return EXIT_FAILED;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(t->kernels[end]->op, t->kernels[first]->op) == 0)
            end++;
        for (int64_t i = first; i < end; i++) {
            if (!t->plan.verbose)
                cli_show_progress(t->kernels[i], i, count);
            cli_jobs_await(&jobs, i);
            count_kernel(&t->outcome, visit, &jobs.checked[i]);
            if (!t->plan.verbose)
                cli_log_progress(visit->device->name, i + 1, count);
        }
        cli_show_progress(NULL, 0, 0);
        if (!t->as_json)
            cli_print_operation(&t->outcome, visit, &visit->checked[first], end - first);
    }
    cli_jobs_end(&jobs);
    return EXIT_DONE;
}

static int check_device(task *t, cli_visit *visit) {
    const cli_device *device = visit->device;
    if (*device->obstacle.text) {
        visit->reason = device->obstacle;
        visit->result = device->is_needed ? RESULT_FAILED : RESULT_UNCHECKED;
    }
    if (!t->as_json)
        cli_print_device(&t->outcome, visit);
    if (!*visit->reason.text)
        return check_kernels(t, visit);
    t->outcome.skipped += device->is_needed ? device->count : 0;
    return EXIT_DONE;
}

static int check_devices(task *t) {
    cli_outcome *outcome = &t->outcome;
    cli_selection *selection = t->selection;
    bool ok = !selection->lost_plugin;
    outcome->visits = check_allocate(&selection->arena, selection->device_count, sizeof *outcome->visits);
    for (int64_t d = 0; d < selection->device_count; d++) {
        cli_visit *visit = &outcome->visits[outcome->visit_count++];
        visit->device = &selection->devices[d];
        if (check_device(t, visit) != EXIT_DONE)
            return EXIT_FAILED;
        ok = ok && visit->result != RESULT_FAILED;
    }
    if (!t->as_json)
        cli_print_summary(outcome);
    if (ok && outcome->results[RESULT_PASSED] == 0)
        return cli_refuse(selection, "nothing was checked: none of the devices can be used");
    outcome->ok = ok;
    return ok ? EXIT_DONE : EXIT_FAILED;
}

static int run_check(const cli_arguments *arguments) {
    cli_selection selection;
    task t = {.selection = &selection, .workers = 1, .as_json = cli_flag_value(arguments, "--json")};
    if (read_plan(arguments, &t.plan) != EXIT_DONE ||
        cli_flag_number(arguments, "--jobs", 1, MOST_JOBS, &t.workers) != EXIT_DONE)
        return EXIT_USAGE;
    if (t.workers > 1 && t.plan.in_process)
        return cli_misuse(arguments->command, "give --jobs or --no-fork, not both");
    int status = cli_select_devices(arguments, false, t.plan.timeout, &selection);
    t.plan.yardstick = selection.against;
    t.outcome = (cli_outcome){arguments, &selection, .seed = t.plan.seed};
    if (status == EXIT_DONE)
        status = check_devices(&t);
    if (status != EXIT_USAGE && t.as_json)
        cli_write_json(stdout, &t.outcome);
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
            {"--device", "D", "the device to check; by default those of --plugin, or else cpu", false},
            {"--plugin", "PATH", "load this plugin, or folder of plugins, and check only what it brings",
             false},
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
