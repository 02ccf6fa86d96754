// Prints the verdicts of `opreg check`, as text or as JSON, with a command that repeats each failure.
#include "check_command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const result_names[RESULT_END] = {"passed", "failed", "unchecked"};

static void write_shell_word(FILE *stream, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, stream);
        return;
    }
    fputc('\'', stream);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\'", stream);
        fputc(*word, stream);
    }
    fputc('\'', stream);
}

/// The variables that can change which kernel runs, or how.
static void write_environment(FILE *stream) {
    for (char **variable = environ; *variable; variable++) {
        size_t length = strspn(*variable, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        bool matters = strncmp(*variable, "OPREG_", 6) == 0 || strncmp(*variable, "OMP_", 4) == 0;
        if (!matters || (*variable)[length] != '=' || strncmp(*variable, "OPREG_TRACE=", length + 1) == 0)
            continue;
        fprintf(stream, "%.*s=", (int)length, *variable);
        write_shell_word(stream, *variable + length + 1);
        fputc(' ', stream);
    }
}

static void write_command(FILE *stream, const cli_arguments *arguments, const opreg_kernel_info *kernel,
                          const check_failure *failure) {
    static const char *const kept[] = {"--device", "--plugin", "--against", "--seed", "--timeout"};
    write_environment(stream);
    write_shell_word(stream, arguments->program);
    fputs(" check ", stream);
    write_shell_word(stream, kernel->op);
    fputs(" --provider ", stream);
    write_shell_word(stream, kernel->provider);
    fprintf(stream, " --dtype %s --case %s", opreg_dtype_name(kernel->dtype), failure->name);
    if (strcmp(kernel->format, "dense") != 0)
        fprintf(stream, " --format %s", kernel->format);
    for (int64_t i = 0; i < OPREG_COUNT(kept); i++) {
        if (!cli_flag_value(arguments, kept[i]))
            continue;
        fprintf(stream, " %s ", kept[i]);
        write_shell_word(stream, cli_flag_value(arguments, kept[i]));
    }
    if (cli_flag_value(arguments, "--thorough"))
        fputs(" --thorough", stream);
}

static void write_failure_json(cli_report *report, const opreg_kernel_info *kernel,
                               const check_failure *failure) {
    opr_json *json = &report->json;
    char *command = NULL;
    size_t size;
    FILE *stream = open_memstream(&command, &size);
    if (stream) {
        write_command(stream, report->arguments, kernel, failure);
        fclose(stream);
    }
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "case", failure->name);
    opr_json_text(json, "fault", check_fault_name(failure->finding.fault));
    opr_json_text(json, "call", failure->finding.call.text);
    opr_json_text(json, "detail", failure->finding.detail.text);
    opr_json_text(json, "command", command);
    opr_json_close(json, '}');
    free(command);
}

static void write_kernel_json(cli_report *report, const cli_checked *checked) {
    opr_json *json = &report->json;
    const check_verdict *verdict = &checked->verdict;
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "op", checked->kernel->op);
    opr_json_text(json, "dtype", opreg_dtype_name(checked->kernel->dtype));
    opr_json_text(json, "format", checked->kernel->format);
    opr_json_text(json, "provider", checked->kernel->provider);
    opr_json_text(json, "result", result_names[checked->result]);
    opr_json_text(json, "reason", checked->result == RESULT_UNCHECKED ? checked->reason.text : NULL);
    opr_json_int(json, "passed", verdict->passed);
    opr_json_int(json, "declined", verdict->declined);
    opr_json_int(json, "refused", verdict->refused);
    opr_json_real(json, "worst", verdict->worst);
    opr_json_open(json, "failures", '[');
    for (int32_t i = 0; i < verdict->failed; i++)
        write_failure_json(report, checked->kernel, &verdict->failures[i]);
    opr_json_close(json, ']');
    opr_json_close(json, '}');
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

static void print_troubles(const cli_report *report, const cli_checked *checked) {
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
        write_command(stdout, report->arguments, checked->kernel, failure);
        putchar('\n');
    }
}

/// One line for the kernels of `provider` among `checked`, and then what is wrong with them.
static void print_provider(const cli_report *report, const char *provider, const cli_checked *checked,
                           int64_t count) {
    static const char *const labels[RESULT_END] = {"ok", "FAILED", "unchecked"};
    static const cli_colour colours[RESULT_END] = {CLI_GREEN, CLI_RED, CLI_YELLOW};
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
    printf("%s%-9s%s %-16s %-10s ", cli_paint(stdout, colours[result]), labels[result],
           cli_paint(stdout, CLI_PLAIN), checked->kernel->op, provider);
    if (results[result] < kernels)
        printf("%" PRId64 " of ", results[result]);
    printf("%" PRId64 " kernel%s, %" PRId64 " case%s", kernels, kernels == 1 ? "" : "s", cases,
           cases == 1 ? "" : "s");
    if (declined > 0)
        printf(", %" PRId64 " declined", declined);
    putchar('\n');
    for (const cli_checked *one = checked; one < checked + count; one++)
        if (strcmp(one->kernel->provider, provider) == 0)
            print_troubles(report, one);
}

void cli_report_begin(cli_report *report, uint64_t seed) {
    if (!report->as_json)
        return;
    report->json = (opr_json){.stream = stdout};
    opr_json_open(&report->json, NULL, '{');
    opr_json_text(&report->json, "device", report->selection->device);
    opr_json_text(&report->json, "against", report->selection->against);
    opr_json_int(&report->json, "seed", (int64_t)seed);
    opr_json_open(&report->json, "kernels", '[');
}

void cli_report_operation(cli_report *report, const cli_checked *checked, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        report->results[checked[i].result]++;
        report->cases += checked[i].verdict.passed + checked[i].verdict.failed;
        report->declined += checked[i].verdict.declined;
        const char *provider = checked[i].kernel->provider;
        int64_t first = 0;
        while (strcmp(checked[first].kernel->provider, provider) != 0)
            first++;
        if (report->as_json)
            write_kernel_json(report, &checked[i]);
        else if (first == i)
            print_provider(report, provider, checked, count);
    }
}

int cli_report_end(cli_report *report) {
    const int64_t *results = report->results;
    bool ok = results[RESULT_PASSED] == report->selection->count && !report->selection->lost_plugin;
    if (report->as_json) {
        opr_json_close(&report->json, ']');
        for (int result = 0; result < RESULT_END; result++)
            opr_json_int(&report->json, result_names[result], results[result]);
        opr_json_int(&report->json, "cases", report->cases);
        opr_json_bool(&report->json, "ok", ok);
        opr_json_close(&report->json, '}');
        return ok ? EXIT_DONE : EXIT_FAILED;
    }
    printf("\n%" PRId64 " of %" PRId64 " kernels passed", results[RESULT_PASSED], report->selection->count);
    for (int result = RESULT_FAILED; result < RESULT_END; result++)
        if (results[result] > 0)
            printf(", %" PRId64 " %s", results[result], result_names[result]);
    printf("; %" PRId64 " case%s compared with %s", report->cases, report->cases == 1 ? "" : "s",
           report->selection->against);
    if (report->declined > 0)
        printf(", %" PRId64 " declined", report->declined);
    puts(report->selection->lost_plugin ? "; a plugin did not load" : "");
    return ok ? EXIT_DONE : EXIT_FAILED;
}
