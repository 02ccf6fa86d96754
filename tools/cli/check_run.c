// Takes `opreg check` through each device: its callbacks, its kernels, and its coverage.
#include "check_outcome.h"

#include "tools/check/timing.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

/// A run, and the device that it has come to.
typedef struct task {
    const cli_order *order;
    cli_selection *selection;
    cli_outcome *outcome;
    check_plan plan;
    const cli_device *device;
    const opreg_kernel_info **kernels; ///< Those of the device.
} task;

static void explain_no_cases(const check_plan *plan, cli_checked *checked) {
    const check_verdict *verdict = &checked->verdict;
    if (verdict->lost > 0)
        check_append(&checked->reason, "%s failed on %d case%s: %s", plan->yardstick, verdict->lost,
                     verdict->lost == 1 ? "" : "s", verdict->refusal.text);
    else if (verdict->declined > 0)
        check_append(&checked->reason, "it declined every case%s", verdict->passed ? " but empty ones" : "");
    else if (verdict->refused > 0)
        check_append(&checked->reason, "%s gave no result: %s", plan->yardstick, verdict->refusal.text);
    else if (plan->cases)
        check_append(&checked->reason, "it has no case '%s'", plan->cases);
    else
        check_append(&checked->reason,
                     "its declaration accepts no case that was drawn; add a 'case:' clause");
}

/// A call without elements does not reach the kernel, so such cases cannot make up for all the others.
static bool has_passed(const check_verdict *verdict) {
    const bool left_some_out = verdict->declined + verdict->refused > 0;
    return verdict->lost == 0 && (left_some_out ? verdict->worked : verdict->passed) > 0;
}

static bool device_has_dtype(const cli_device *device, cli_checked *checked) {
    const opreg_dtype dtype = checked->kernel->dtype;
    if (!opreg_dtype_in(dtype, device->dtypes))
        check_append(&checked->reason, "no call reaches this kernel: the enumerate of %s does not list %s",
                     device->name, opreg_dtype_name(dtype));
    return opreg_dtype_in(dtype, device->dtypes);
}

static void check_one(const void *user, int64_t index, cli_checked *checked) {
    const task *t = user;
    const cli_selection *selection = t->selection;
    checked->kernel = t->kernels[index];
    checked->result = RESULT_UNCHECKED;
    if (!cli_can_compare(selection, checked->kernel, &checked->reason) ||
        !device_has_dtype(t->device, checked))
        return;
    const double start = check_nanoseconds();
    opreg_status status =
        check_kernel(&t->plan, selection->ctx, selection->yardstick, checked->kernel, &checked->verdict);
    checked->seconds = (check_nanoseconds() - start) / 1e9;
    if (status != OPREG_OK)
        check_append(&checked->reason, "%s",
                     status == OPREG_OUT_OF_MEMORY ? "out of memory" : opreg_last_error());
    else if (checked->verdict.failed > 0)
        checked->result = RESULT_FAILED;
    else if (*checked->verdict.absence.text)
        checked->reason = checked->verdict.absence;
    else if (has_passed(&checked->verdict))
        checked->result = RESULT_PASSED;
    else
        explain_no_cases(&t->plan, checked);
}

bool cli_may_be_absent(const cli_outcome *outcome, const cli_checked *checked) {
    return checked->result == RESULT_UNCHECKED && *checked->verdict.absence.text &&
           !outcome->selection->plugins && !cli_flag_value(outcome->arguments, "--provider");
}

static void count_kernel(cli_outcome *outcome, cli_visit *visit, const cli_checked *checked) {
    visit->checked[visit->checked_count++] = *checked;
    if (checked->result != RESULT_PASSED && !cli_may_be_absent(outcome, checked))
        visit->result = RESULT_FAILED;
    outcome->results[checked->result]++;
    outcome->cases += checked->verdict.passed + checked->verdict.failed;
    outcome->declined += checked->verdict.declined;
}

static int check_kernels(task *t, cli_visit *visit) {
    const int64_t count = visit->device->count;
    t->device = visit->device;
    t->kernels = t->selection->kernels + visit->device->first;
    visit->checked = check_allocate(&t->selection->arena, count, sizeof *visit->checked);
    cli_jobs jobs = {count, check_one, .user = t};
    if (!cli_jobs_start(&jobs, t->order->workers))
        return cli_refuse(t->selection, "cannot share memory with a child process: %s", strerror(errno));
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(t->kernels[end]->op, t->kernels[first]->op) == 0)
            end++;
        for (int64_t i = first; i < end; i++) {
            if (!t->plan.verbose)
                cli_show_progress(t->kernels[i], i, count);
            cli_jobs_await(&jobs, i);
            count_kernel(t->outcome, visit, &jobs.checked[i]);
            if (!t->plan.verbose)
                cli_log_progress(visit->device->name, i + 1, count);
        }
        cli_show_progress(NULL, 0, 0);
        if (t->order->prints)
            cli_print_operation(t->outcome, visit, &visit->checked[first], end - first);
    }
    cli_jobs_end(&jobs);
    return EXIT_DONE;
}

static void count_test(cli_outcome *outcome, cli_visit *visit, const check_tested *tested) {
    if (tested->result == TEST_NOT_OFFERED)
        return;
    visit->tested[visit->tested_count++] = *tested;
    outcome->tests[tested->result]++;
    if (tested->result != TEST_FAILED)
        return;
    visit->result = RESULT_FAILED;
    if (tested->test->is_basic)
        check_append(&visit->reason, "the device failed the test %s, and all else relies on that",
                     tested->test->name);
}

static void run_test(const task *t, const cli_device *device, const check_test *test, check_tested *tested) {
    // A driver that has started in this process would be of no use to the kernels' children.
    check_plan plan = t->plan;
    plan.in_process = plan.in_process && t->order->tests;
    const double start = check_nanoseconds();
    check_callbacks(&plan, t->selection->ctx, device->backend.table, device->index, test, tested);
    tested->seconds = (check_nanoseconds() - start) / 1e9;
    if (plan.verbose && tested->result != TEST_NOT_OFFERED)
        fprintf(stderr, "test %s %s\n", test->name,
                (const char *[]){"passed", "FAILED", "skipped"}[tested->result]);
}

static void test_callbacks(const task *t, cli_visit *visit) {
    int64_t count = 0;
    while (check_tests[count].name)
        count++;
    visit->tested = check_allocate(&t->selection->arena, count, sizeof *visit->tested);
    for (const check_test *test = check_tests; test->name; test++) {
        if (t->order->tests && fnmatch(t->order->tests, test->name, 0) != 0)
            continue;
        check_text what = {""};
        check_append(&what, "test %s on %s", test->name, visit->device->name);
        if (!t->plan.verbose)
            cli_draw_progress(what.text, test - check_tests, count);
        // Whether an extension is offered is for the device to say, and it is not asked once it has failed.
        check_tested tested = {test, test->extension ? TEST_NOT_OFFERED : TEST_SKIPPED,
                               .finding.detail = visit->reason};
        if (!*visit->reason.text)
            run_test(t, visit->device, test, &tested);
        count_test(t->outcome, visit, &tested);
    }
    cli_draw_progress(NULL, 0, 0);
}

/// A plugin that only has kernels for a device does not answer for its callbacks.
static bool wants_tests(const task *t, const cli_device *device) {
    return device->backend.table && !t->plan.cases && (device->is_own || !t->selection->plugins);
}

static int check_device(task *t, cli_visit *visit) {
    const cli_device *device = visit->device;
    t->plan.device = device->name;
    if (t->order->prints)
        cli_print_device(t->outcome, visit);
    if (*device->obstacle.text) {
        visit->reason = device->obstacle;
        visit->result = device->is_needed ? RESULT_FAILED : RESULT_UNCHECKED;
    } else if (cli_cover(t->selection, visit) != EXIT_DONE) {
        return EXIT_FAILED;
    } else if (wants_tests(t, device)) {
        test_callbacks(t, visit);
    }
    visit->skipped = *visit->reason.text && !t->order->tests ? device->count : 0;
    t->outcome->skipped += visit->result == RESULT_FAILED ? visit->skipped : 0;
    if (t->order->prints)
        cli_print_tests(t->outcome, visit);
    return *visit->reason.text || t->order->tests ? EXIT_DONE : check_kernels(t, visit);
}

int cli_check_devices(const cli_order *order, cli_selection *selection, cli_outcome *outcome) {
    task t = {order, selection, outcome, .plan = order->plan};
    bool ok = !selection->lost_plugin;
    outcome->visits = check_allocate(&selection->arena, selection->device_count, sizeof *outcome->visits);
    for (const cli_device *device = selection->devices; device < selection->devices + selection->device_count;
         device++) {
        if (order->tests && !wants_tests(&t, device))
            continue;
        cli_visit *visit = &outcome->visits[outcome->visit_count++];
        visit->device = device;
        if (check_device(&t, visit) != EXIT_DONE)
            return EXIT_FAILED;
        ok = ok && visit->result != RESULT_FAILED;
    }
    if (order->prints && outcome->visit_count > 0)
        cli_print_summary(outcome);
    // It says nothing new where a run was narrowed to repeat a failure.
    for (int64_t i = 0; order->prints && !order->tests && !order->plan.cases && i < outcome->visit_count; i++)
        cli_print_coverage(outcome, &outcome->visits[i]);
    if (ok && order->tests && outcome->tests[TEST_PASSED] == 0)
        return cli_refuse(selection, "nothing was checked: no test '%s' applies to %s", order->tests,
                          selection->plugins ? "a device that the plugin adds" : selection->device);
    if (ok && !order->tests && outcome->results[RESULT_PASSED] == 0)
        return cli_refuse(selection, "nothing was checked: the kernels are for devices that cannot be used");
    return ok ? EXIT_DONE : EXIT_FAILED;
}

void cli_blame_culprit(cli_selection *selection, cli_outcome *outcome) {
    const opreg_backend_info *backend = &selection->culprit;
    if (!backend->table)
        return;
    cli_device *device = check_allocate(&selection->arena, 1, sizeof *device);
    *device = (cli_device){backend->name, backend->name, .backend = *backend};
    cli_visit *visit = check_allocate(&selection->arena, 1, sizeof *visit);
    *visit = (cli_visit){device, .tested = check_allocate(&selection->arena, 1, sizeof *visit->tested)};
    count_test(outcome, visit,
               &(check_tested){check_tests, TEST_FAILED, "enumerate", .finding = selection->culprits_end});
    outcome->visits = visit;
    outcome->visit_count = 1;
}
