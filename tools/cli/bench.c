// opreg bench: times the providers of each key side by side, on sizes that are derived from the declarations.
#include "check_command.h"

#include "tools/check/timing.h"

#include <string.h>

enum { USUAL_MILLISECONDS = 30, MOST_MILLISECONDS = 600000, MOST_THREADS = 1024, LOAD_TIMEOUT_SECONDS = 30 };

typedef struct bench {
    cli_selection selection;
    const char *size; ///< The one to time, or NULL for all.
    int64_t milliseconds, threads;
    bool as_json;
    opr_json json;
    int64_t timed, failed;
} bench;

static const char *const outcome_names[] = {"timed", "failed", "declined", "unchecked"};

static void write_timing_json(bench *b, const check_case *c, const check_timing *timing, int64_t bytes,
                              const char *arguments) {
    opr_json *json = &b->json;
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "op", c->schema->signature->op);
    opr_json_text(json, "dtype", opreg_dtype_name(c->key.dtype));
    opr_json_text(json, "format", c->key.format);
    opr_json_text(json, "size", c->group->name);
    opr_json_text(json, "call", arguments);
    opr_json_text(json, "provider", timing->provider);
    opr_json_int(json, "threads", timing->ctx->threads);
    opr_json_text(json, "result", outcome_names[timing->outcome]);
    opr_json_text(json, "reason", *timing->finding.detail.text ? timing->finding.detail.text : NULL);
    if (timing->outcome == OUTCOME_PASSED) {
        opr_json_real(json, "ns", timing->nanoseconds);
        opr_json_real(json, "gb_per_s", (double)bytes / timing->nanoseconds);
    } else {
        opr_json_raw(json, "ns", "null");
        opr_json_raw(json, "gb_per_s", "null");
    }
    opr_json_close(json, '}');
}

static void print_timings(bench *b, const check_case *c, const check_timing *timings, int32_t count,
                          int64_t bytes) {
    check_text arguments = {""};
    check_append_args(&arguments, &c->inputs);
    double best = 0;
    for (const check_timing *timing = timings; timing < timings + count; timing++) {
        b->timed += timing->outcome == OUTCOME_PASSED;
        b->failed += timing->outcome == OUTCOME_FAILED;
        if (timing->outcome == OUTCOME_PASSED && (best == 0 || timing->nanoseconds < best))
            best = timing->nanoseconds;
    }
    if (!b->as_json)
        printf("%s%s%s %s\n", cli_paint(stdout, CLI_BOLD), c->schema->signature->op,
               cli_paint(stdout, CLI_PLAIN), arguments.text);
    for (const check_timing *timing = timings; timing < timings + count; timing++) {
        if (b->as_json)
            write_timing_json(b, c, timing, bytes, arguments.text);
        else if (timing->outcome == OUTCOME_PASSED)
            printf("  %-12s %12.0f ns %9.2f GB/s %8.2fx\n", timing->provider, timing->nanoseconds,
                   (double)bytes / timing->nanoseconds, timing->nanoseconds / best);
        else
            printf("  %-12s %s%s%s\n", timing->provider, outcome_names[timing->outcome],
                   *timing->finding.detail.text ? ": " : "", timing->finding.detail.text);
    }
}

static void time_size(bench *b, check_key key, const check_group *group, check_timing *timings,
                      int32_t count) {
    opr_arena arena = {0};
    check_case c;
    if (check_case_make(b->selection.yardstick, &arena, key, group, 0, 0, &c)) {
        c.threads = (int32_t)b->threads;
        check_expected expected;
        check_expect(b->selection.yardstick, &c, &expected);
        int64_t bytes = check_time(&c, &expected, (double)b->milliseconds / 1000, timings, count);
        for (int32_t i = 0; i < count; i++)
            if (timings[i].outcome == OUTCOME_REFUSED)
                timings[i].finding.detail = expected.refusal;
        cli_show_progress(NULL, 0, 0);
        print_timings(b, &c, timings, count, bytes);
    }
    opr_arena_free(&arena);
}

static bool same_key(const opreg_kernel_info *a, const opreg_kernel_info *b) {
    return a->dtype == b->dtype && strcmp(a->op, b->op) == 0 && strcmp(a->format, b->format) == 0 &&
           strcmp(a->device, b->device) == 0;
}

/// Gives a timing to each kernel that holds the key of `kernel`; with --provider, only to that one.
static opreg_status line_up(const bench *b, const char *provider, const opreg_kernel_info *kernel,
                            check_timing *timings, int32_t *count) {
    const cli_selection *selection = &b->selection;
    for (int64_t i = 0; i < selection->all_count; i++) {
        const opreg_kernel_info *rival = &selection->all[i];
        if (!same_key(rival, kernel) || (provider && strcmp(rival->provider, provider) != 0))
            continue;
        check_timing *timing = &timings[*count];
        timing->provider = rival->provider;
        OPREG_TRY(opreg_context_create(NULL, &timing->ctx));
        ++*count;
        opreg_context_set_fallback(timing->ctx, false);
        OPREG_TRY(opreg_context_set_device(timing->ctx, selection->device));
        OPREG_TRY(opreg_context_pin(timing->ctx, rival->provider));
    }
    return OPREG_OK;
}

static int time_key(bench *b, const char *provider, int64_t index) {
    const opreg_kernel_info *kernel = b->selection.kernels[index];
    check_text reason = {""};
    if (!cli_can_compare(&b->selection, kernel, &reason)) {
        cli_show_progress(NULL, 0, 0);
        cli_fail("%s with %s is not timed: %s", kernel->op, opreg_dtype_name(kernel->dtype), reason.text);
        return EXIT_DONE;
    }
    int64_t most = 0;
    for (int64_t i = 0; i < b->selection.all_count; i++)
        most += same_key(&b->selection.all[i], kernel);
    opr_arena arena = {0};
    check_timing *timings = check_allocate(&arena, most, sizeof *timings);
    int32_t count = 0;
    check_key key = {.dtype = kernel->dtype, .format = kernel->format};
    bool ready = opreg_op_find(opreg_context_registry(b->selection.ctx), kernel->op, &key.op) == OPREG_OK &&
                 line_up(b, provider, kernel, timings, &count) == OPREG_OK;
    if (ready && count > 0)
        check_fit_device(&key, timings[0].ctx);
    for (const check_group *group = check_timing_groups; ready && group->name; group++) {
        cli_show_progress(kernel, index, b->selection.count);
        if (!b->size || strcmp(b->size, group->name) == 0)
            time_size(b, key, group, timings, count);
    }
    cli_show_progress(NULL, 0, 0);
    int status = ready ? EXIT_DONE : cli_fail_library();
    while (count-- > 0)
        opreg_context_destroy(timings[count].ctx);
    opr_arena_free(&arena);
    return status;
}

static int time_all(const cli_arguments *arguments, bench *b) {
    int status = EXIT_DONE;
    if (b->as_json)
        opr_json_open(&b->json, NULL, '[');
    for (int64_t i = 0; status == EXIT_DONE && i < b->selection.count; i++)
        if (i == 0 || !same_key(b->selection.kernels[i - 1], b->selection.kernels[i]))
            status = time_key(b, cli_flag_value(arguments, "--provider"), i);
    if (b->as_json)
        opr_json_close(&b->json, ']');
    if (b->failed > 0)
        return cli_fail("a kernel that gives a wrong result is not timed; opreg check says more");
    if (status == EXIT_DONE && b->timed == 0)
        return cli_fail("nothing was timed");
    return b->selection.lost_plugin ? EXIT_FAILED : status;
}

static int run_bench(const cli_arguments *arguments) {
    bench b = {.size = cli_flag_value(arguments, "--size"),
               .milliseconds = USUAL_MILLISECONDS,
               .as_json = cli_flag_value(arguments, "--json"),
               .json = {.stream = stdout}};
    if (cli_flag_number(arguments, "--time", 1, MOST_MILLISECONDS, &b.milliseconds) != EXIT_DONE ||
        cli_flag_number(arguments, "--threads", 1, MOST_THREADS, &b.threads) != EXIT_DONE)
        return EXIT_USAGE;
    const check_group *group = check_timing_groups;
    while (b.size && group->name && strcmp(b.size, group->name) != 0)
        group++;
    if (!group->name)
        return cli_misuse(arguments->command, "--size is small, medium or large, not '%s'", b.size);
    int status = cli_select(arguments, true, LOAD_TIMEOUT_SECONDS, &b.selection);
    if (status == EXIT_DONE)
        status = time_all(arguments, &b);
    cli_selection_free(&b.selection);
    return status;
}

const cli_command bench_command = {
    .name = "bench",
    .words = "[PATTERN]",
    .most_words = 1,
    .summary = "Times the kernels of each provider side by side.",
    .details =
        "PATTERN is a glob for operations. Results are compared with the reference first. Each line has the\n"
        "time of one call, the bytes of its inputs and outputs in that time, and the ratio to the fastest.\n",
    .flags =
        (const cli_flag[]){
            {"--device", "D", "the device whose kernels to time; cpu by default", false},
            {"--plugin", "PATH", "load this plugin, or folder of plugins, and time what it has kernels for",
             false},
            {"--provider", "P", "only this provider's kernels", false},
            {"--dtype", "T", "only the kernels for this dtype", false},
            {"--format", "F", "only the kernels for this format", false},
            {"--size", "S", "only the size small, medium or large", false},
            {"--threads", "N", "how many a kernel may use; by default, as the settings say", false},
            {"--time", "MS", "milliseconds for each size of each key; 30 by default", false},
            {"--against", "P", "the provider to compare results with; reference by default", false},
            {"--json", NULL, "print JSON", false},
            {0},
        },
    .run = run_bench,
};
