// Prints the verdicts of `opreg check` as text.
#include "check_outcome.h"

#include <inttypes.h>
#include <string.h>

static void print_label(cli_result result) {
    static const char *const labels[RESULT_END] = {"ok", "FAILED", "unchecked"};
    static const cli_colour colours[RESULT_END] = {CLI_GREEN, CLI_RED, CLI_YELLOW};
    printf("%s%-9s%s ", cli_paint(stdout, colours[result]), labels[result], cli_paint(stdout, CLI_PLAIN));
}

static void write_key(FILE *stream, const opreg_kernel_info *kernel) {
    bool dense = strcmp(kernel->format, "dense") == 0;
    fprintf(stream, "  %s%s%s", opreg_dtype_name(kernel->dtype), dense ? "" : " ",
            dense ? "" : kernel->format);
}

/// The library's messages indent their later lines by two.
static void write_indented(FILE *stream, const char *text) {
    for (; *text; text++) {
        fputc(*text, stream);
        if (*text == '\n')
            fputs("  ", stream);
    }
}

/// The caller ends the last line with the command.
static void write_finding(FILE *stream, const char *detail, const char *call) {
    fputs(cli_paint(stream, CLI_BOLD), stream);
    write_indented(stream, detail);
    fprintf(stream, "%s\n    call:   %s\n    repeat: ", cli_paint(stream, CLI_PLAIN), call);
}

void cli_write_troubles(FILE *stream, const cli_outcome *outcome, const cli_visit *visit,
                        const cli_checked *checked) {
    if (checked->result == RESULT_UNCHECKED) {
        write_key(stream, checked->kernel);
        fputs(": ", stream);
        write_indented(stream, checked->reason.text);
        fputc('\n', stream);
    }
    for (int32_t i = 0; i < checked->verdict.failed; i++) {
        const check_failure *failure = &checked->verdict.failures[i];
        write_key(stream, checked->kernel);
        fprintf(stream, ", case %s: ", failure->name);
        write_finding(stream, failure->finding.detail.text, failure->finding.call.text);
        cli_write_repeat(stream, outcome, visit, checked->kernel, failure);
        fputc('\n', stream);
    }
}

check_text cli_describe_test(const check_tested *tested) {
    check_text text = {""};
    if (tested->result == TEST_FAILED)
        check_append(&text, "%s ", tested->callback);
    check_append(&text, "%s", tested->finding.detail.text);
    return text;
}

void cli_write_test_failure(FILE *stream, const cli_outcome *outcome, const cli_visit *visit,
                            const check_tested *tested) {
    fprintf(stream, "  test %s: ", tested->test->name);
    write_finding(stream, cli_describe_test(tested).text, tested->finding.call.text);
    cli_write_test_repeat(stream, outcome, visit, tested->test);
    fputc('\n', stream);
}

/// One line for the kernels of `provider` among `checked`, and then what is wrong with them.
static void print_provider(const cli_outcome *outcome, const cli_visit *visit, const char *provider,
                           const cli_checked *checked, int64_t count) {
    int64_t results[RESULT_END] = {0}, kernels = 0, cases = 0, declined = 0, refused = 0;
    for (const cli_checked *one = checked; one < checked + count; one++) {
        if (strcmp(one->kernel->provider, provider) != 0)
            continue;
        results[one->result]++;
        kernels++;
        cases += one->verdict.passed + one->verdict.failed;
        declined += one->verdict.declined;
        refused += one->verdict.refused;
    }
    cli_result result = results[RESULT_FAILED]      ? RESULT_FAILED
                        : results[RESULT_UNCHECKED] ? RESULT_UNCHECKED
                                                    : RESULT_PASSED;
    print_label(result);
    printf("%-23s %-10s ", checked->kernel->op, provider);
    if (results[result] < kernels)
        printf("%" PRId64 " of ", results[result]);
    printf("%" PRId64 " kernel%s, %" PRId64 " case%s", kernels, kernels == 1 ? "" : "s", cases,
           cases == 1 ? "" : "s");
    if (declined > 0)
        printf(", %" PRId64 " declined", declined);
    if (refused > 0)
        printf(", %" PRId64 " refused", refused);
    putchar('\n');
    for (const cli_checked *one = checked; one < checked + count; one++)
        if (strcmp(one->kernel->provider, provider) == 0)
            cli_write_troubles(stdout, outcome, visit, one);
}

void cli_print_device(const cli_outcome *outcome, const cli_visit *visit) {
    const cli_device *device = visit->device;
    if (outcome->selection->device_count > 1 || device->backend.table)
        printf("%s%son %s:%s\n", visit == outcome->visits ? "" : "\n", cli_paint(stdout, CLI_BOLD),
               device->name, cli_paint(stdout, CLI_PLAIN));
}

static void print_test_results(const cli_outcome *outcome, const cli_visit *visit) {
    const check_tested *end = visit->tested + visit->tested_count;
    int64_t counts[TEST_NOT_OFFERED] = {0};
    for (const check_tested *each = visit->tested; each < end; each++)
        counts[each->result]++;
    print_label(counts[TEST_FAILED] ? RESULT_FAILED : counts[TEST_PASSED] ? RESULT_PASSED : RESULT_UNCHECKED);
    printf("%-23s %-10s ", "(callbacks)", visit->device->backend.plugin);
    if (counts[TEST_FAILED] > 0)
        printf("%" PRId64 " of ", counts[TEST_FAILED]);
    const int64_t run = counts[TEST_PASSED] + counts[TEST_FAILED];
    printf("%" PRId64 " test%s", run, run == 1 ? "" : "s");
    if (counts[TEST_SKIPPED] > 0)
        printf(", %" PRId64 " skipped", counts[TEST_SKIPPED]);
    putchar('\n');
    for (const check_tested *each = visit->tested; each < end; each++) {
        if (each->result == TEST_SKIPPED)
            printf("  test %s is skipped: %s\n", each->test->name, each->finding.detail.text);
        if (each->result != TEST_FAILED)
            continue;
        cli_write_test_failure(stdout, outcome, visit, each);
        if (each->test->is_basic)
            break; // The rest were skipped for its sake.
    }
}

void cli_print_tests(const cli_outcome *outcome, const cli_visit *visit) {
    const cli_device *device = visit->device;
    if (visit->tested_count > 0)
        print_test_results(outcome, visit);
    if (!*visit->reason.text)
        return;
    print_label(*device->obstacle.text ? visit->result : RESULT_UNCHECKED);
    if (visit->skipped > 0)
        printf("%" PRId64 " kernel%s skipped: ", visit->skipped, visit->skipped == 1 ? " is" : "s are");
    write_indented(stdout, visit->reason.text);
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
    const int64_t tests = outcome->tests[TEST_PASSED] + outcome->tests[TEST_FAILED];
    putchar('\n');
    if (tests > 0)
        printf("%" PRId64 " of %" PRId64 " tests of callbacks passed\n", outcome->tests[TEST_PASSED], tests);
    if (cli_flag_value(outcome->arguments, "--test"))
        return;
    const int64_t need_ranks = outcome->selection->need_ranks;
    if (need_ranks > 0)
        printf("%" PRId64
               " kernel%s left out: partitioned matrices need several ranks, and check is one process\n",
               need_ranks, need_ranks == 1 ? " is" : "s are");
    printf("%" PRId64 " of %" PRId64 " kernels passed", results[RESULT_PASSED],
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
