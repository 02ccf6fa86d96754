// opreg-bench: reads the command line, and runs the chosen cases.
#include "chart.h"
#include "machine.h"
#include "mkl_path.h"
#include "report.h"

#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <charconv>
#include <fnmatch.h>
#include <fstream>
#include <stdexcept>

namespace bench {
namespace {

constexpr char usage[] =
    R"(usage: opreg-bench [SUITE] [--case GLOB]... [--headline] [--threads N] [--quick] [--chart FILE]
                   [--json | --markdown | --compare | --list]

Times opreg beside libtorch, MKL, oneDNN, CLBlast, R and SciPy. SUITE is dispatch, dense, sparse, stats or device; the default
is all of them. The suite webgpu runs only when it is named.

  --case GLOB   only the cases whose names match, such as 'add/*'
  --headline    only the dense and sparse cases that the geometric means and the chart are of
  --threads N   run dense, sparse and stats on N threads, and not on one and then on all
  --quick       fewer turns, for tuning
  --chart FILE  draw the dense headline cases there, as SVG
  --json        print [{"suite", "case", "threads", "peer", "ours_ns", "peer_ns"}]
  --markdown    print the tables of docs/benchmarks.md
  --compare     compare each case's results with its peers', and time none
  --list        print the names of the cases, and run none

The exit status is 1 if a case fails or a peer's result differs from opreg's. A missed goal is no failure.
)";

constexpr int most_threads = 4096;

struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Options {
    const Suite *suite = nullptr;
    std::vector<std::string> globs;
    int threads = 0;
    bool quick = false, headline = false;
    std::string chart;
    std::string output; ///< The option that asks for something else than a table.
};

int parse_threads(const std::string &text) {
    int threads = 0;
    const char *end = text.data() + text.size();
    if (std::from_chars(text.data(), end, threads).ptr != end || threads < 1 || threads > most_threads)
        throw UsageError("--threads takes a number from 1 to " + std::to_string(most_threads) + ", not '" +
                         text + "'");
    return threads;
}

const Suite *parse_suite(const std::string &name) {
    std::string known;
    for (const Suite *suite : suites) {
        if (name == suite->name)
            return suite;
        known += std::string(known.empty() ? "" : ", ") + suite->name;
    }
    throw UsageError("there is no suite '" + name + "'; the suites are " + known);
}

Options parse(const std::vector<std::string> &words) {
    Options options;
    for (size_t i = 0; i < words.size(); i++) {
        const std::string &word = words[i];
        if ((word == "--case" || word == "--threads" || word == "--chart") && i + 1 == words.size())
            throw UsageError(word + " needs a value");
        if (word == "--case") {
            options.globs.push_back(words[++i]);
        } else if (word == "--threads") {
            options.threads = parse_threads(words[++i]);
        } else if (word == "--chart") {
            options.chart = words[++i];
        } else if (word == "--headline") {
            options.headline = true;
        } else if (word == "--quick") {
            options.quick = true;
        } else if (word == "--help" || word == "-h") {
            options.output = "--help";
            break;
        } else if (word == "--json" || word == "--markdown" || word == "--compare" || word == "--list") {
            if (!options.output.empty() && options.output != word)
                throw UsageError(word + " does not go with " + options.output);
            options.output = word;
        } else if (word[0] == '-') {
            throw UsageError("there is no option " + word);
        } else if (options.suite) {
            throw UsageError("'" + word + "' is a second suite; name one, or none for all");
        } else {
            options.suite = parse_suite(word);
        }
    }
    if (!options.chart.empty() && (options.output == "--compare" || options.output == "--list"))
        throw UsageError("--chart does not go with " + options.output);
    return options;
}

using Selection = std::vector<std::pair<const Suite *, Cases>>;

Selection select(const Options &options) {
    Selection selection;
    for (const Suite *suite : suites) {
        if (options.suite ? options.suite != suite : suite->only_named)
            continue;
        Cases chosen;
        for (const auto &item : cases_of(*suite).items) {
            auto matches = [&](const std::string &glob) {
                return fnmatch(glob.c_str(), item.first.c_str(), 0) == 0;
            };
            if (options.headline && !headline_of(suite->name, item.first) &&
                !is_sparse_headline(suite->name, item.first))
                continue;
            if (options.globs.empty() || std::any_of(options.globs.begin(), options.globs.end(), matches))
                chosen.items.push_back(item);
        }
        if (!chosen.items.empty())
            selection.emplace_back(suite, chosen);
    }
    if (selection.empty())
        throw UsageError("no case matches --case; --list gives the names");
    bool has_headline = false;
    for (const auto &[suite, cases] : selection)
        for (const auto &item : cases.items)
            has_headline = has_headline || headline_of(suite->name, item.first);
    if (!options.chart.empty() && !has_headline)
        throw UsageError(
            "--chart draws the dense headline cases, and none is chosen; --headline --list names them");
    return selection;
}

std::vector<int> thread_counts(const Suite &suite, const Options &options) {
    if (suite.threaded && options.threads)
        return {options.threads};
    if (suite.threaded && processor_count() > 1)
        return {1, processor_count()};
    return {1};
}

/// Takes the figures of the same case from `others`, where those are worse for opreg.
void keep_worst(Result &result, const std::vector<Result> &others) {
    for (const Result &other : others) {
        if (other.suite != result.suite || other.name != result.name || other.threads != result.threads ||
            other.ratio() >= result.ratio())
            continue;
        result.peer = other.peer;
        result.limit.ns *= other.ours_ns / result.ours_ns; // The share stays that of one process.
        result.ours_ns = other.ours_ns;
        result.peer_ns = other.peer_ns;
    }
}

struct Run {
    const Options &options;
    opreg_registry *registry;
    FILE *table; ///< NULL for none.
    const char *peers;
    std::vector<Result> other_paths;

    /// Gives the number of cases that failed. One that does stops no other.
    int suite(const Suite &suite, const Cases &cases, std::vector<Result> &results) const {
        const Timing timing = options.output == "--compare" ? Timing::none
                              : options.quick               ? Timing::quick
                                                            : Timing::full;
        int failures = 0;
        for (int threads : thread_counts(suite, options)) {
            set_peer_threads(threads);
            Context ctx = make_context(registry, threads);
            if (table)
                print_table_heading(table, suite.name);
            for (const auto &[name, body] : cases.items) {
                Result result = {suite.name, name, threads, "", 0, 0, suite.goal, {}, 0};
                Case one(ctx.get(), result, timing, peers);
                Array::restart_random();
                try {
                    body(one);
                } catch (const std::exception &error) {
                    (void)fprintf(stderr, "opreg-bench: %s, threads = %d: %s\n", name.c_str(), threads,
                                  error.what());
                    failures++;
                    continue;
                }
                if (result.peer.empty())
                    continue;
                keep_worst(result, other_paths);
                results.push_back(result);
                if (table)
                    print_table_row(table, result);
            }
        }
        return failures;
    }
};

/// Gives the exit status.
int compare_only(const Selection &selection, const Options &options, opreg_registry *registry) {
    int failures = 0;
    for (const auto &[suite, cases] : selection) {
        std::vector<Result> results;
        const int failed = Run{options, registry, nullptr, "", {}}.suite(*suite, cases, results);
        printf("%s: %zu runs agree with their peers, and %d failed\n", suite->name, results.size(), failed);
        failures += failed;
    }
    return failures ? 1 : 0;
}

void write_file(const std::string &path, const std::string &text) {
    std::ofstream file(path);
    if (!(file << text << std::flush))
        throw std::runtime_error("cannot write " + path);
}

/// Gives the exit status.
int run(const Selection &selection, const Options &options) {
    keep_freed_memory();
    c10::InferenceMode inference;
    Registry registry = make_registry((library_folder() / "opreg" / "plugins").c_str());
    check_process(registry.get());
    if (options.output == "--compare")
        return compare_only(selection, options, registry.get());

    int failures = 0;
    std::vector<Result> other_paths, results;
    const Run silent = {options, registry.get(), nullptr, "MKL", {}};
    for (const auto &entry : selection)
        if (entry.first->every_mkl_path)
            failures += measure_on_other_mkl_paths(
                entry.first->name,
                [&](std::vector<Result> &found) { return silent.suite(*entry.first, entry.second, found); },
                other_paths);

    FILE *table = options.output.empty() ? stdout : stderr;
    std::vector<std::string> machine = describe_machine(registry.get());
    for (const std::string &fact : machine)
        (void)fprintf(table, "%s\n", fact.c_str());
    (void)fprintf(table, "libopreg from %s\n", library_folder().c_str());
    const Run shown = {options, registry.get(), table, "", other_paths};
    for (const auto &[suite, cases] : selection)
        failures += shown.suite(*suite, cases, results);

    print_headline(table, results);
    print_goal_count(table, results);
    if (options.output == "--json")
        print_json(results);
    if (options.output == "--markdown")
        print_markdown(machine, results);
    if (!options.chart.empty())
        write_file(options.chart, draw_chart(summarise(results), machine.front()));
    if (failures)
        (void)fprintf(stderr, "opreg-bench: the run failed; the reasons are above\n");
    return failures ? 1 : 0;
}

int command(int argc, char **argv) {
    Options options = parse({argv + 1, argv + argc});
    if (options.output == "--help") {
        printf("%s", usage);
        return 0;
    }
    restart_in_clean_environment(argv);
    Selection selection = select(options);
    if (options.output != "--list")
        return run(selection, options);
    for (const auto &[suite, cases] : selection)
        for (const auto &item : cases.items)
            printf("%s %s\n", suite->name, item.first.c_str());
    return 0;
}

} // namespace
} // namespace bench

int main(int argc, char **argv) {
    try {
        int status = bench::command(argc, argv);
        if (fflush(stdout) != 0 || ferror(stdout))
            throw std::runtime_error("cannot write the results");
        return status;
    } catch (const bench::UsageError &error) {
        (void)fprintf(stderr, "opreg-bench: %s\nSee opreg-bench --help.\n", error.what());
        return 2;
    } catch (const std::exception &error) {
        (void)fprintf(stderr, "opreg-bench: %s\n", error.what());
        return 1;
    }
}
