// opreg tune: measures providers and launch parameters, and saves the winners in the settings.
#include "tune.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    USUAL_MILLISECONDS = 20,
    MOST_MILLISECONDS = 10000,
    USUAL_TIMEOUT_SECONDS = 30,
    LONGEST_TIMEOUT_SECONDS = 86400
};
/// The settings hold whole numbers exactly up to this.
static const int64_t largest_value = INT64_C(1) << 53;

typedef struct tuning {
    tune_plan plan;
    tune_file file;
    bool saves, as_json;
    opr_json json;
    int64_t results[TUNE_UNMEASURED + 1];
    uint32_t asked; ///< The plan's parameters that any kernel read.
} tuning;

static bool read_values(const char *text, tune_parameter *parameter) {
    for (char *end;; text = end + 1) {
        int64_t value = strtoll(text, &end, 10);
        if (end == text || value < -largest_value || value > largest_value ||
            parameter->count == TUNE_MOST_VALUES)
            return false;
        bool is_new = true;
        for (int32_t i = 0; i < parameter->count; i++)
            is_new = is_new && parameter->values[i] != value;
        if (is_new)
            parameter->values[parameter->count++] = value;
        if (*end != ',')
            return !*end;
    }
}

static int read_parameter(const cli_command *command, const char *text, tune_plan *plan) {
    tune_parameter read = {0};
    size_t length = 0;
    while (isgraph((unsigned char)text[length]) && text[length] != '=')
        length++;
    if (length == 0 || length >= sizeof read.name || text[length] != '=' ||
        !read_values(text + length + 1, &read))
        return cli_misuse(command,
                          "--parameter takes a name and up to %d whole numbers, as in tile=8,16,32, not '%s'",
                          TUNE_MOST_VALUES, text);
    memcpy(read.name, text, length);
    int32_t index = 0;
    while (index < plan->parameter_count && strcmp(plan->parameters[index].name, read.name) != 0)
        index++;
    if (index == TUNE_MOST_PARAMETERS)
        return cli_misuse(command, "at most %d parameters are searched, with block and grid",
                          TUNE_MOST_PARAMETERS);
    if (plan->parameters[index].count > 0)
        return cli_misuse(command, "--parameter %s is given twice; list its values with commas", read.name);
    plan->parameters[index] = read;
    plan->parameter_count += index == plan->parameter_count;
    return EXIT_DONE;
}

static int read_plan(const cli_arguments *arguments, tune_plan *plan) {
    *plan = (tune_plan){.milliseconds = USUAL_MILLISECONDS,
                        .timeout = USUAL_TIMEOUT_SECONDS,
                        .parameter_count = 2,
                        .parameters = {[TUNE_BLOCK] = {.name = "block"}, [TUNE_GRID] = {.name = "grid"}}};
    if (cli_flag_size(arguments, &plan->size) != EXIT_DONE ||
        cli_flag_number(arguments, "--time", 1, MOST_MILLISECONDS, &plan->milliseconds) != EXIT_DONE ||
        cli_flag_number(arguments, "--timeout", 1, LONGEST_TIMEOUT_SECONDS, &plan->timeout) != EXIT_DONE)
        return EXIT_USAGE;
    const char *text;
    for (int i = 0; (text = cli_flag_nth(arguments, "--parameter", i)); i++)
        if (read_parameter(arguments->command, text, plan) != EXIT_DONE)
            return EXIT_USAGE;
    return EXIT_DONE;
}

/// Each key is saved as it is settled, so an interrupted run keeps what it has found.
static int tune_key(tuning *t, const opreg_kernel_info *key) {
    tune_contest *contest = check_share(sizeof *contest);
    if (!contest)
        return cli_fail("cannot share memory with a child process: %s", strerror(errno));
    contest->plan = &t->plan;
    contest->key = key;
    tune_search(contest);
    t->results[contest->result]++;
    for (int32_t i = 0; i < contest->count; i++)
        t->asked |= contest->candidates[i].asked;
    cli_show_progress(NULL, 0, 0);
    int status = t->saves && contest->winner ? tune_file_save(&t->file, contest) : EXIT_DONE;
    if (t->as_json)
        tune_write(&t->json, contest);
    else
        tune_print(contest);
    fflush(cli_results());
    check_unshare(contest, sizeof *contest);
    return status;
}

static int tune_device(void *user, const cli_selection *selection) {
    tuning *t = user;
    int64_t count = 0, done = 0;
    for (int64_t i = 0; i < selection->count; i++)
        count += cli_starts_key(selection, i);
    t->plan.selection = selection;
    int status = EXIT_DONE;
    for (int64_t i = 0; status == EXIT_DONE && i < selection->count; i++) {
        if (!cli_starts_key(selection, i))
            continue;
        cli_show_progress(selection->kernels[i], done++, count);
        status = tune_key(t, selection->kernels[i]);
    }
    return status;
}

static int conclude(const tuning *t) {
    int64_t changed = t->results[TUNE_FASTER] + t->results[TUNE_REPLACED];
    int64_t measured = changed + t->results[TUNE_DEFAULT];
    if (!t->as_json && measured > 0) {
        printf("\n%" PRId64 " of %" PRId64 " key%s improved; ", changed, measured, measured == 1 ? "" : "s");
        if (t->saves)
            printf("%s %s\n", changed ? "saved in" : "no tuned rule for them is in", t->file.path);
        else
            puts("nothing was saved, since this is a dry run");
        fflush(stdout);
    }
    for (int32_t i = 0; measured > 0 && i < t->plan.parameter_count; i++)
        if (t->plan.parameters[i].count > 0 && !(t->asked >> i & 1))
            cli_fail("note: %s was not searched: no kernel that ran reads it, or a rule of yours gives it",
                     t->plan.parameters[i].name);
    if (t->results[TUNE_FAILED] > 0)
        return cli_fail("where no candidate works, nothing is saved; opreg check says more");
    return measured > 0 ? EXIT_DONE : cli_fail("nothing was measured");
}

/// No margin helps against this: a kernel's threads then wait for each other in every turn.
static void note_load(void) {
    double load;
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    if (getloadavg(&load, 1) == 1 && load > (double)processors / 2)
        cli_fail("note: the load is %.1f on %ld processors, which slows threaded kernels most; tune on an "
                 "idle machine",
                 load, processors);
}

static int tune_selection(tuning *t, const cli_selection *selection) {
    if (t->saves && tune_file_prepare(&t->file) != EXIT_DONE)
        return EXIT_FAILED;
    note_load();
    if (t->as_json)
        opr_json_open(&t->json, NULL, '[');
    bool lost_device = false;
    int status = cli_for_devices(selection, tune_device, t, &lost_device);
    if (t->as_json)
        opr_json_close(&t->json, ']');
    return status == EXIT_DONE && conclude(t) == EXIT_DONE && !selection->lost_plugin && !lost_device
               ? EXIT_DONE
               : EXIT_FAILED;
}

static int run_tune(const cli_arguments *arguments) {
    tuning t = {.saves = !cli_flag_value(arguments, "--dry-run"),
                .as_json = cli_flag_value(arguments, "--json"),
                .json = {.stream = cli_results()}};
    if (read_plan(arguments, &t.plan) != EXIT_DONE)
        return EXIT_USAGE;
    if (tune_file_find(&t.file, t.saves) != EXIT_DONE)
        return EXIT_FAILED;
    cli_selection selection;
    int status = cli_select_devices(arguments, true, t.plan.timeout, &selection);
    if (status == EXIT_DONE)
        status = tune_selection(&t, &selection);
    cli_selection_free(&selection);
    return status;
}

const cli_command tune_command = {
    .name = "tune",
    .words = "[PATTERN]",
    .most_words = 1,
    .summary = "Measures providers and launch parameters, and saves the winners.",
    .details =
        "PATTERN is a glob for operations. A winner passes opreg check, beats the default by more than the\n"
        "noise, and is not much slower at any size. It is saved under \"tuned\" in the settings file, which "
        "is\n"
        "OPREG_CONFIG, else opreg/settings.json in your config folder. Your own rules there outrank it.\n",
    .flags =
        (const cli_flag[]){
            {"--device", "D", "the device to tune for; by default the plugin's, else cpu", false},
            {"--plugin", "PATH", "load this plugin, or folder of plugins, and tune what it has kernels for",
             false},
            {"--dtype", "T", "only this dtype", false},
            {"--format", "F", "only this format", false},
            {"--parameter", "NAME=V1,V2", "also try these values, in kernels that read the parameter", true},
            {"--size", "S", "judge by the size small, medium or large alone", false},
            {"--time", "MS", "milliseconds for each size of each candidate; 20 by default", false},
            {"--timeout", "S", "seconds after which a kernel counts as hung; 30 by default", false},
            {"--against", "P", "the provider to compare results with; reference by default", false},
            {"--dry-run", NULL, "measure, and save nothing", false},
            {"--json", NULL, "print JSON", false},
            {0},
        },
    .run = run_tune,
};
