// opreg check: tests a device's callbacks, and compares kernels with the reference.
#include "check_outcome.h"

#include "base/file.h"

#include <fnmatch.h>
#include <string.h>

enum { USUAL_TIMEOUT_SECONDS = 30, THOROUGH_TIMEOUT_SECONDS = 300, LONGEST_TIMEOUT_SECONDS = 86400 };
enum { MOST_JOBS = 256 };

#ifdef __SANITIZE_ADDRESS__
/// A device is asked for more memory than there is, and malloc must refuse that as usual.
OPREG_API const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1";
}
#endif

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

static int read_tests(const cli_arguments *arguments, cli_order *order) {
    order->tests = cli_flag_value(arguments, "--test");
    if (!order->tests)
        return EXIT_DONE;
    if (order->plan.cases || arguments->word_count > 0)
        return cli_misuse(arguments->command, "--test runs no kernels, so it takes no PATTERN and no --case");
    check_text names = {""};
    for (const check_test *test = check_tests; test->name; test++) {
        if (fnmatch(order->tests, test->name, 0) == 0)
            return EXIT_DONE;
        check_append(&names, " %s", test->name);
    }
    return cli_misuse(arguments->command, "no test is called '%s'\n  tests:%s", order->tests, names.text);
}

static int read_order(const cli_arguments *arguments, cli_order *order) {
    *order = (cli_order){.workers = 1, .prints = !cli_flag_value(arguments, "--json")};
    opreg_dtype dtype;
    if (read_plan(arguments, &order->plan) != EXIT_DONE || read_tests(arguments, order) != EXIT_DONE ||
        cli_flag_dtype(arguments, &dtype) != EXIT_DONE ||
        cli_read_sample(arguments, &order->sample) != EXIT_DONE ||
        cli_flag_number(arguments, "--jobs", 1, MOST_JOBS, &order->workers) != EXIT_DONE)
        return EXIT_USAGE;
    if (order->workers > 1 && order->plan.in_process)
        return cli_misuse(arguments->command, "give --jobs or --no-fork, not both");
    return EXIT_DONE;
}

static int refuse_junit(const char *path, int error) {
    return cli_fail("--junit %s: cannot write it: %s", path, strerror(error));
}

/// Finds out now whether the file can be written. An interrupted run is to leave no temporary file, so only a
/// pipe or a device stays open.
static int try_junit(const char *path, opr_output *output) {
    int error = opr_output_open(output, path);
    if (output->temporary)
        opr_output_abandon(output);
    return error ? refuse_junit(path, error) : EXIT_DONE;
}

static int write_junit(const char *path, opr_output *output, const cli_outcome *outcome) {
    fflush(stdout);
    int error = output->stream ? 0 : opr_output_open(output, path);
    if (!error) {
        cli_write_junit(output->stream, outcome);
        error = opr_output_commit(output);
    }
    return error ? refuse_junit(path, error) : EXIT_DONE;
}

static int run_check(const cli_arguments *arguments) {
    cli_order order;
    if (read_order(arguments, &order) != EXIT_DONE)
        return EXIT_USAGE;
    const char *junit = cli_flag_value(arguments, "--junit");
    opr_output output = {0};
    if (junit && try_junit(junit, &output) != EXIT_DONE)
        return EXIT_FAILED;
    cli_selection selection;
    int status = cli_select_devices(arguments, false, order.plan.timeout, &selection);
    if (status == EXIT_DONE)
        cli_take_sample(&selection, order.sample, order.plan.seed);
    order.plan.yardstick = selection.against;
    cli_outcome outcome = {arguments, &selection, .seed = order.plan.seed};
    if (status == EXIT_DONE)
        status = cli_check_devices(&order, &selection, &outcome);
    else
        cli_blame_culprit(&selection, &outcome);
    if (junit && write_junit(junit, &output, &outcome) != EXIT_DONE)
        status = EXIT_FAILED;
    outcome.ok = status == EXIT_DONE;
    if (!order.prints)
        cli_write_json(cli_results(), &outcome);
    cli_selection_free(&selection);
    return status;
}

const cli_command check_command = {
    .name = "check",
    .words = "[PATTERN]",
    .most_words = 1,
    .summary = "Tests a device's callbacks, compares kernels with the reference, and gives the coverage.",
    .details = "PATTERN is a glob for operations. Each failure comes with a command that repeats it.\n"
               "The status is 0 only if no test failed, and every kernel asked for was checked and passed.\n",
    .flags =
        (const cli_flag[]){
            {"--device", "D", "the device to check; by default those of --plugin, or else cpu", false},
            {"--plugin", "PATH", "load this plugin, or folder of plugins, and check only what it brings",
             false},
            {"--provider", "P", "only this provider's kernels", false},
            {"--dtype", "T", "only the kernels for this dtype", false},
            {"--format", "F", "only the kernels for this format", false},
            {"--case", "GLOB", "only these cases, such as odd-3 or 'large-*'", false},
            {"--test", "GLOB", "only these tests of the callbacks, such as 'copy-*', and no kernels", false},
            {"--seed", "N", "draw other cases, and another sample; 0 by default", false},
            {"--sample", "N[/M]", "only N kernels of each operation and provider, or of each Mth", false},
            {"--quick", NULL, "a sample of the cases, for emulators", false},
            {"--thorough", NULL, "many more cases, and some larger than the caches", false},
            {"--against", "P", "the provider to compare with; reference by default", false},
            {"--timeout", "S", "the seconds after which a call has hung; 30, or 300 with --thorough", false},
            {"--jobs", "N", "check this many kernels at once; 1 by default", false},
            {"--verbose", NULL, "print every test and case to stderr", false},
            {"--no-fork", NULL, "run kernels, or the tests of --test, in this process: for a debugger",
             false},
            {"--json", NULL, "print JSON", false},
            {"--junit", "FILE", "write JUnit XML there too", false},
            {0},
        },
    .run = run_check,
};
