// Prints the verdicts of `opreg check` as text.
#include "check_outcome.h"

#include <inttypes.h>
#include <string.h>

static void print_label(cli_result result) {
    static const char *const labels[RESULT_END] = {"ok", "FAILED", "unchecked"};
    static const cli_colour colours[RESULT_END] = {CLI_GREEN, CLI_RED, CLI_YELLOW};
    printf("%s%-9s%s ", cli_paint(stdout, colours[result]), labels[result], cli_paint(stdout, CLI_PLAIN));
}

static void print_key(const opreg_kernel_info *kernel) {
    bool dense = strcmp(kernel->format, "dense") == 0;
    printf("  %s%s%s", opreg_dtype_name(kernel->dtype), dense ? "" : " ", dense ? "" : kernel->format);
}

/// The library's messages indent their later lines by two.
static void print_indented(const char *text) {
    for (; *text; text++) {
        putchar(*text);
        if (*text == '\n')
            fputs("  ", stdout);
    }
}

static void print_troubles(const cli_outcome *outcome, const cli_visit *visit, const cli_checked *checked) {
    if (checked->result == RESULT_UNCHECKED) {
        print_key(checked->kernel);
        printf(": %s\n", checked->reason.text);
    }
    for (int32_t i = 0; i < checked->verdict.failed; i++) {
        const check_failure *failure = &checked->verdict.failures[i];
        print_key(checked->kernel);
        printf(", case %s: %s", failure->name, cli_paint(stdout, CLI_BOLD));
        print_indented(failure->finding.detail.text);
        printf("%s\n    call:   %s\n    repeat: ", cli_paint(stdout, CLI_PLAIN), failure->finding.call.text);
        cli_write_repeat(stdout, outcome, visit, checked->kernel, failure);
        putchar('\n');
    }
}

/// One line for the kernels of `provider` among `checked`, and then what is wrong with them.
static void print_provider(const cli_outcome *outcome, const cli_visit *visit, const char *provider,
                           const cli_checked *checked, int64_t count) {
    int64_t results[RESULT_END] = {0}, kernels = 0, cases = 0, declined = 0;
    for (const cli_checked *one = checked; one < checked + count; one++) {
        if (strcmp(one->kernel->provider, provider) != 0)
            continue;
        results[one->result]++;
        kernels++;
        cases += one->verdict.passed + one->verdict.failed;
        declined += one->verdict.declined;
    }
    cli_result result = results[RESULT_FAILED]      ? RESULT_FAILED
                        : results[RESULT_UNCHECKED] ? RESULT_UNCHECKED
                                                    : RESULT_PASSED;
    print_label(result);
    printf("%-16s %-10s ", checked->kernel->op, provider);
    if (results[result] < kernels)
        printf("%" PRId64 " of ", results[result]);
    printf("%" PRId64 " kernel%s, %" PRId64 " case%s", kernels, kernels == 1 ? "" : "s", cases,
           cases == 1 ? "" : "s");
    if (declined > 0)
        printf(", %" PRId64 " declined", declined);
    putchar('\n');
    for (const cli_checked *one = checked; one < checked + count; one++)
        if (strcmp(one->kernel->provider, provider) == 0)
            print_troubles(outcome, visit, one);
}

void cli_print_device(const cli_outcome *outcome, const cli_visit *visit) {
    const cli_device *device = visit->device;
    if (outcome->selection->device_count > 1 || device->backend.table)
        printf("%s%son %s:%s\n", visit == outcome->visits ? "" : "\n", cli_paint(stdout, CLI_BOLD),
               device->name, cli_paint(stdout, CLI_PLAIN));
    if (!*visit->reason.text)
        return;
    print_label(visit->result);
    printf("%" PRId64 " kernel%s skipped: ", device->count, device->count == 1 ? " is" : "s are");
    print_indented(visit->reason.text);
    putchar('\n');
    if (visit->result == RESULT_FAILED && *device->obstacle.text && outcome->selection->device_count > 1)
        puts("  to check one of the other devices alone, name it with --device");
}

void cli_print_operation(const cli_outcome *outcome, const cli_visit *visit, const cli_checked *checked,
                         int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const char *provider = checked[i].kernel->provider;
        int64_t first = 0;
        while (strcmp(checked[first].kernel->provider, provider) != 0)
            first++;
        if (first == i)
            print_provider(outcome, visit, provider, checked, count);
    }
}

void cli_print_summary(const cli_outcome *outcome) {
    const int64_t *results = outcome->results;
    printf("\n%" PRId64 " of %" PRId64 " kernels passed", results[RESULT_PASSED],
           results[RESULT_PASSED] + results[RESULT_FAILED] + results[RESULT_UNCHECKED] + outcome->skipped);
    for (int result = RESULT_FAILED; result < RESULT_END; result++)
        if (results[result] > 0)
            printf(", %" PRId64 " %s", results[result], cli_result_name(result));
    if (outcome->skipped > 0)
        printf(", %" PRId64 " skipped", outcome->skipped);
    printf("; %" PRId64 " case%s compared with %s", outcome->cases, outcome->cases == 1 ? "" : "s",
           outcome->selection->against);
    if (outcome->declined > 0)
        printf(", %" PRId64 " declined", outcome->declined);
    for (const cli_visit *visit = outcome->visits; visit < outcome->visits + outcome->visit_count; visit++)
        if (visit->result == RESULT_FAILED && *visit->device->obstacle.text)
            printf("; the device %s cannot be used", visit->device->name);
    puts(outcome->selection->lost_plugin ? "; a plugin did not load" : "");
}
