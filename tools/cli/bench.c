// opreg bench: times the providers of each key side by side, on sizes that are derived from the declarations.
#include "bench.h"

#include <math.h>
#include <string.h>

enum { USUAL_MILLISECONDS = 30, MOST_MILLISECONDS = 600000, MOST_THREADS = 1024, LOAD_TIMEOUT_SECONDS = 30 };

typedef struct bench {
    cli_selection selection; ///< The share of the device that is being timed.
    const char *provider;    ///< The only one to time, or NULL.
    const char *size;        ///< The one to time, or NULL for all.
    int64_t milliseconds, threads;
    bool as_json;
    opr_json json;
    int64_t timed, failed;
} bench;

static const char *const outcome_names[] = {"timed", "failed", "declined", "unchecked"};

static bool is_on_host(const check_timing *timing) {
    return timing->ctx->device == OPREG_HOST;
}

static void write_timing_json(bench *b, const check_case *c, const check_timing *timing, check_work work,
                              const char *arguments) {
    opr_json *json = &b->json;
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "op", c->schema->signature->op);
    opr_json_text(json, "dtype", opreg_dtype_name(c->key.dtype));
    opr_json_text(json, "format", c->key.format);
    opr_json_text(json, "size", c->group->name);
    opr_json_text(json, "call", arguments);
    opr_json_text(json, "device", is_on_host(timing) ? "cpu" : b->selection.device);
    opr_json_text(json, "provider", timing->provider);
    opr_json_int(json, "threads", timing->ctx->threads);
    opr_json_text(json, "result", outcome_names[timing->outcome]);
    opr_json_text(json, "reason", *timing->finding.detail.text ? timing->finding.detail.text : NULL);
    double nanoseconds = timing->outcome == OUTCOME_PASSED ? timing->nanoseconds : NAN;
    opr_json_figure(json, "ns", nanoseconds);
    opr_json_figure(json, "gb_per_s", work.bytes / nanoseconds);
    opr_json_figure(json, "gflop_per_s", work.flops / nanoseconds);
    opr_json_close(json, '}');
}

static void print_timing(const check_timing *timing, bool is_guest, check_work work, double best) {
    char label[96];
    snprintf(label, sizeof label, "%s%s", timing->provider, is_guest ? " (host)" : "");
    printf("  %-16s ", label);
    if (timing->outcome != OUTCOME_PASSED) {
        printf("%s%s%s\n", outcome_names[timing->outcome], *timing->finding.detail.text ? ": " : "",
               timing->finding.detail.text);
        return;
    }
    printf("%12.0f ns %9.2f GB/s ", timing->nanoseconds, work.bytes / timing->nanoseconds);
    if (!isnan(work.flops))
        printf("%9.2f GFLOP/s ", work.flops / timing->nanoseconds);
    printf("%8.2fx\n", timing->nanoseconds / best);
}

/// Beside a device's kernels, those of the CPU are guests, and only the fastest of them is shown.
static void print_timings(bench *b, const check_case *c, const check_timing *timings, int32_t count,
                          check_work work) {
    check_text arguments = {""};
    check_append_args(&arguments, &c->inputs);
    bool has_guests = !is_on_host(timings);
    const check_timing *best_guest = NULL;
    double best = INFINITY;
    for (const check_timing *timing = timings; timing < timings + count; timing++) {
        bool passed = timing->outcome == OUTCOME_PASSED;
        best = passed ? fmin(best, timing->nanoseconds) : best;
        if (passed && is_on_host(timing) && (!best_guest || timing->nanoseconds < best_guest->nanoseconds))
            best_guest = timing;
    }
    if (!b->as_json)
        printf("%s%s%s %s%s%s\n", cli_paint(stdout, CLI_BOLD), c->schema->signature->op,
               cli_paint(stdout, CLI_PLAIN), arguments.text, has_guests ? " on " : "",
               has_guests ? b->selection.device : "");
    for (const check_timing *timing = timings; timing < timings + count; timing++) {
        bool is_guest = has_guests && is_on_host(timing);
        if (is_guest && timing != best_guest)
            continue;
        b->timed += !is_guest && timing->outcome == OUTCOME_PASSED;
        b->failed += timing->outcome == OUTCOME_FAILED;
        if (b->as_json)
            write_timing_json(b, c, timing, work, arguments.text);
        else
            print_timing(timing, is_guest, work, best);
    }
}

typedef struct heat {
    const check_case *c;
    const check_timing *timings;
} heat;

static void announce(void *user, int32_t index) {
    const heat *h = user;
    cli_blame_crashes(h->c, h->timings[index].provider);
}

static void time_case(bench *b, const check_case *c, check_timing *timings, int32_t count) {
    check_expected expected;
    fflush(cli_results());
    cli_blame_crashes(c, b->selection.against);
    check_expect(b->selection.yardstick, c, &expected);
    cli_blame_crashes(c, NULL);
    if (!check_has_room(timings->ctx, c, &expected)) {
        cli_show_progress(NULL, 0, 0);
        cli_fail("note: the %s call of %s with %s is too large for %s", c->group->name,
                 c->schema->signature->op, opreg_dtype_name(c->key.dtype), b->selection.device);
        return;
    }
    check_time(c, &expected,
               &(check_race){timings, count, (double)b->milliseconds / 1000, announce, &(heat){c, timings}});
    cli_blame_crashes(c, NULL);
    for (int32_t i = 0; i < count; i++)
        if (timings[i].outcome == OUTCOME_REFUSED)
            timings[i].finding.detail = expected.refusal;
    cli_show_progress(NULL, 0, 0);
    print_timings(b, c, timings, count, check_count_work(b->selection.yardstick, c, &expected));
}

static void time_size(bench *b, check_key key, const check_group *group, check_timing *timings,
                      int32_t count) {
    opr_arena arena = {0};
    check_case c;
    if (check_case_make(b->selection.yardstick, &arena, key, group, 0, 0, &c)) {
        c.threads = (int32_t)b->threads;
        time_case(b, &c, timings, count);
    }
    opr_arena_free(&arena);
}

bool cli_same_key(const opreg_kernel_info *a, const opreg_kernel_info *b) {
    return cli_same_call(a, b) && strcmp(a->device, b->device) == 0;
}

bool cli_starts_key(const cli_selection *selection, int64_t index) {
    return index == 0 || !cli_same_key(selection->kernels[index - 1], selection->kernels[index]);
}

static opreg_status enter(const char *device, const char *provider, check_timing *timings, int32_t *count) {
    check_timing *timing = &timings[(*count)++];
    timing->provider = provider;
    return cli_open_pinned_context(device, provider, &timing->ctx);
}

/// The yardstick, which is slow, stands for the CPU only where nothing else does.
static opreg_status invite_cpu(const cli_selection *selection, const opreg_kernel_info *kernel,
                               check_timing *timings, int32_t *count) {
    bool is_served = false;
    for (const opreg_kernel_info *guest = selection->all; guest < selection->all + selection->all_count;
         guest++) {
        if (!cli_same_call(guest, kernel) || strcmp(guest->device, "cpu") != 0 ||
            (is_served && strcmp(guest->provider, "reference") == 0))
            continue;
        OPREG_TRY(enter("cpu", guest->provider, timings, count));
        is_served = is_served || !guest->conditional;
    }
    return OPREG_OK;
}

/// Gives a timing to each kernel that holds the key of `kernel`, and then to the CPU's; with --provider, only
/// to that one.
static opreg_status line_up(const cli_selection *selection, const char *provider,
                            const opreg_kernel_info *kernel, check_timing *timings, int32_t *count) {
    for (const opreg_kernel_info *rival = selection->all; rival < selection->all + selection->all_count;
         rival++)
        if (cli_same_key(rival, kernel) && (!provider || strcmp(rival->provider, provider) == 0))
            OPREG_TRY(enter(selection->device, rival->provider, timings, count));
    return provider || strcmp(kernel->device, "cpu") == 0 ? OPREG_OK
                                                          : invite_cpu(selection, kernel, timings, count);
}

static int time_key(bench *b, int64_t index) {
    const opreg_kernel_info *kernel = b->selection.kernels[index];
    check_text reason = {""};
    if (!cli_can_compare(&b->selection, kernel, &reason)) {
        cli_show_progress(NULL, 0, 0);
        cli_fail("%s with %s is not timed: %s", kernel->op, opreg_dtype_name(kernel->dtype), reason.text);
        return EXIT_DONE;
    }
    int64_t most = 0;
    for (int64_t i = 0; i < b->selection.all_count; i++)
        most += cli_same_call(&b->selection.all[i], kernel);
    opr_arena arena = {0};
    check_timing *timings = check_allocate(&arena, most, sizeof *timings);
    int32_t count = 0;
    check_key key = {.dtype = kernel->dtype, .format = kernel->format};
    bool ready = opreg_op_find(opreg_context_registry(b->selection.ctx), kernel->op, &key.op) == OPREG_OK &&
                 line_up(&b->selection, b->provider, kernel, timings, &count) == OPREG_OK;
    if (ready && count > 0)
        check_fit_device(&key, timings[0].ctx);
    for (const check_group *group = check_timing_groups;
         ready && group < check_timing_groups + CHECK_TIMED_SIZES; group++) {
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

static int time_device(void *user, const cli_selection *share) {
    bench *b = user;
    b->selection = *share;
    int status = EXIT_DONE;
    for (int64_t i = 0; status == EXIT_DONE && i < share->count; i++)
        if (cli_starts_key(share, i))
            status = time_key(b, i);
    return status;
}

int cli_for_devices(const cli_selection *selection, int (*work)(void *user, const cli_selection *share),
                    void *user, bool *lost_device) {
    int status = EXIT_DONE;
    for (int64_t i = 0; status == EXIT_DONE && i < selection->device_count; i++) {
        const cli_device *device = &selection->devices[i];
        if (device->count == 0)
            continue;
        cli_selection share = *selection;
        share.device = device->name;
        share.kernels += device->first;
        share.count = device->count;
        if (!*device->obstacle.text)
            status = work(user, &share);
        else if (device->is_needed)
            cli_fail("%s", device->obstacle.text);
        *lost_device = *lost_device || (*device->obstacle.text && device->is_needed);
    }
    return status;
}

static int time_all(bench *b, const cli_selection *selection) {
    bool lost_device = false;
    if (b->as_json)
        opr_json_open(&b->json, NULL, '[');
    int status = cli_for_devices(selection, time_device, b, &lost_device);
    if (b->as_json)
        opr_json_close(&b->json, ']');
    if (b->failed > 0)
        return cli_fail("a kernel that gives a wrong result is not timed; opreg check says more");
    if (status == EXIT_DONE && b->timed == 0)
        return cli_fail("nothing was timed");
    return selection->lost_plugin || lost_device ? EXIT_FAILED : status;
}

int cli_flag_size(const cli_arguments *arguments, const char **size) {
    *size = cli_flag_value(arguments, "--size");
    for (int32_t i = 0; i < CHECK_TIMED_SIZES; i++)
        if (!*size || strcmp(*size, check_timing_groups[i].name) == 0)
            return EXIT_DONE;
    return cli_misuse(arguments->command, "--size is small, medium or large, not '%s'", *size);
}

static int run_bench(const cli_arguments *arguments) {
    bench b = {.provider = cli_flag_value(arguments, "--provider"),
               .milliseconds = USUAL_MILLISECONDS,
               .as_json = cli_flag_value(arguments, "--json"),
               .json = {.stream = cli_results()}};
    if (cli_flag_size(arguments, &b.size) != EXIT_DONE ||
        cli_flag_number(arguments, "--time", 1, MOST_MILLISECONDS, &b.milliseconds) != EXIT_DONE ||
        cli_flag_number(arguments, "--threads", 1, MOST_THREADS, &b.threads) != EXIT_DONE)
        return EXIT_USAGE;
    cli_selection selection;
    int status = cli_select_devices(arguments, true, LOAD_TIMEOUT_SECONDS, &selection);
    if (status == EXIT_DONE)
        status = time_all(&b, &selection);
    cli_selection_free(&selection);
    return status;
}

const cli_command bench_command = {
    .name = "bench",
    .words = "[PATTERN]",
    .most_words = 1,
    .summary = "Times the kernels of each provider side by side.",
    .details =
        "PATTERN is a glob for operations. Results are compared with the reference first. Each line has the\n"
        "time of one call, the bytes and the arithmetic in that time, and the ratio to the fastest.\n"
        "Beside the kernels of a device stands the fastest of the CPU.\n",
    .flags =
        (const cli_flag[]){
            {"--device", "D", "the device whose kernels to time; by default the plugin's, else cpu", false},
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
