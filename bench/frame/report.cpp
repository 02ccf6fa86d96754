// Prints results: a table as they come, or JSON or Markdown at the end.
#include "report.h"
#include "headline.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace bench {
namespace {

/// Three significant digits, and no exponent.
std::string number(double value) {
    char text[64];
    (void)snprintf(text, sizeof text, "%.*f", value < 10 ? 2 : value < 100 ? 1 : 0, value);
    return text;
}

std::string duration(double ns) {
    if (ns < 1e3)
        return number(ns) + " ns";
    return ns < 1e6 ? number(ns / 1e3) + " us" : number(ns / 1e6) + " ms";
}

bool fast_enough(const Result &result) {
    return result.ratio() >= result.goal;
}

bool small_enough(const Result &result) {
    return !result.peak_mib || *result.peak_mib < result.peak_goal_mib;
}

std::string goal_text(const Result &result) {
    char text[32];
    (void)snprintf(text, sizeof text, "%g", result.goal);
    return result.goal > 0 ? text : "";
}

std::string peak_text(const Result &result) {
    return "peak memory " + number(*result.peak_mib) + " MiB; the goal of under " +
           std::to_string(std::lround(result.peak_goal_mib)) + " MiB is " +
           (small_enough(result) ? "met" : "missed");
}

/// A string that JSON takes. Case names come from file names too.
std::string quoted(const std::string &text) {
    std::string out = "\"";
    for (char letter : text) {
        if (letter == '"' || letter == '\\')
            out += '\\';
        out += letter >= ' ' && letter <= '~' ? letter : '?';
    }
    return out + '"';
}

std::string threads_text(int threads) {
    return std::to_string(threads) + (threads == 1 ? " thread" : " threads");
}

std::string share_text(const Result &result) {
    return std::to_string(std::lround(100 * result.share())) + "% of " + number(result.limit.rate) + " " +
           result.limit.unit;
}

/// Prints the means, and counts their goals if no case is missing.
void judge_headline(FILE *stream, const Summary &summary, int &goals, int &met) {
    (void)fprintf(
        stream,
        "\nOn %s, the geometric mean of %zu of the %zu headline cases is %s against the fastest peer "
        "(goal %g)\nand %s against libtorch (goal %g). The lowest is %s, at %s (goal %g).\n",
        threads_text(summary.threads).c_str(), summary.results.size(), headlines().size(),
        number(summary.mean).c_str(), headline_goal, number(summary.libtorch_mean).c_str(),
        headline_libtorch_goal, summary.lowest->name.c_str(), number(summary.lowest->ratio()).c_str(),
        dense_suite.goal);
    if (summary.results.size() < headlines().size())
        return;
    goals += 2;
    met += (summary.mean >= headline_goal) + (summary.libtorch_mean >= headline_libtorch_goal);
}

void judge_sparse_headline(FILE *stream, const Summary &summary, int &goals, int &met) {
    (void)fprintf(
        stream,
        "\nOn %s, the geometric mean of %zu of the %zu sparse headline cases is %s against MKL (goal %g).\n"
        "The lowest is %s, at %s (goal %g).\n",
        threads_text(summary.threads).c_str(), summary.results.size(), sparse_headlines().size(),
        number(summary.mean).c_str(), sparse_headline_goal, summary.lowest->name.c_str(),
        number(summary.lowest->ratio()).c_str(), sparse_suite.goal);
    if (summary.results.size() < sparse_headlines().size())
        return;
    goals++;
    met += summary.mean >= sparse_headline_goal;
}

void print_markdown_cells(const Result &result) {
    const char *bold = fast_enough(result) ? "" : "**";
    printf(" %s | %s | %s%s%s |", duration(result.ours_ns).c_str(), result.peer.c_str(), bold,
           number(result.ratio()).c_str(), bold);
}

void print_markdown_headline(const Summary &summary) {
    printf("\n### headline, %s\n\n| Case | opreg | Fastest peer | Ratio | Against libtorch | Share of the "
           "limit |\n"
           "|---|--:|---|--:|--:|--:|\n",
           threads_text(summary.threads).c_str());
    for (const Result *result : summary.results) {
        printf("| %s |", result->name.c_str());
        print_markdown_cells(*result);
        printf(" %s | %s |\n", number(result->libtorch_ratio).c_str(), share_text(*result).c_str());
    }
}

/// One row for each case, with a group of columns for each thread count that the suite ran on.
void print_markdown_suite(const Suite &suite, const std::vector<Result> &results) {
    std::vector<std::string> names;
    std::map<int, std::map<std::string, const Result *>> groups;
    for (const Result &result : results) {
        if (result.suite != suite.name)
            continue;
        if (std::find(names.begin(), names.end(), result.name) == names.end())
            names.push_back(result.name);
        groups[suite.threaded ? result.threads : 0][result.name] = &result;
    }
    if (names.empty())
        return;

    printf("\n### %s\n\n| Case |", suite.name);
    std::string rule = "|---|";
    for (const auto &group : groups) {
        std::string threads = ", " + threads_text(group.first);
        printf(" opreg%s | Fastest peer | Ratio |", suite.threaded ? threads.c_str() : "");
        rule += "--:|---|--:|";
    }
    printf(" Goal |\n%s--:|\n", rule.c_str());
    for (const std::string &name : names) {
        printf("| %s |", name.c_str());
        std::string goal;
        for (const auto &group : groups) {
            auto found = group.second.find(name);
            if (found == group.second.end()) {
                printf(" failed | | |");
                continue;
            }
            print_markdown_cells(*found->second);
            goal = goal_text(*found->second);
        }
        printf(" %s |\n", goal.c_str());
    }
    for (const Result &result : results)
        if (result.suite == suite.name && result.peak_mib)
            printf("\n%s: %s.\n", result.name.c_str(), peak_text(result).c_str());
}

} // namespace

void print_table_heading(FILE *stream, const char *suite) {
    (void)fprintf(stream, "\n%-38s %7s %9s %9s %7s %6s %-6s %s\n", suite, "threads", "opreg", "peer", "ratio",
                  "goal", "", "fastest peer");
}

void print_table_row(FILE *stream, const Result &result) {
    const char *verdict = fast_enough(result) ? "met" : "MISSED";
    (void)fprintf(stream, "%-38s %7d %9s %9s %7s %6s %-6s %s\n", result.name.c_str(), result.threads,
                  duration(result.ours_ns).c_str(), duration(result.peer_ns).c_str(),
                  number(result.ratio()).c_str(), goal_text(result).c_str(), result.goal > 0 ? verdict : "",
                  result.peer.c_str());
    if (result.peak_mib)
        (void)fprintf(stream, "  %s\n", peak_text(result).c_str());
    (void)fflush(stream);
}

void print_headline(FILE *stream, const std::vector<Result> &results) {
    for (const Summary &summary : summarise(results)) {
        (void)fprintf(stream, "\n%-24s %9s %12s %9s  %s\n",
                      ("headline, " + threads_text(summary.threads)).c_str(), "opreg", "fastest peer",
                      "libtorch", "share of the limit");
        for (const Result *result : summary.results)
            (void)fprintf(stream, "%-24s %9s %12s %9s  %s\n", result->name.c_str(),
                          duration(result->ours_ns).c_str(), number(result->ratio()).c_str(),
                          number(result->libtorch_ratio).c_str(), share_text(*result).c_str());
    }
}

void print_goal_count(FILE *stream, const std::vector<Result> &results) {
    int goals = 0, met = 0;
    for (const Summary &summary : summarise(results))
        judge_headline(stream, summary, goals, met);
    for (const Summary &summary : summarise_sparse(results))
        judge_sparse_headline(stream, summary, goals, met);
    for (const Result &result : results) {
        goals += (result.goal > 0) + result.peak_mib.has_value();
        met += (result.goal > 0 && fast_enough(result)) + (result.peak_mib && small_enough(result));
    }
    for (const Suite *suite : suites) {
        std::map<int, std::vector<double>> logarithms;
        for (const Result &result : results)
            if (suite->mean_goal > 0 && result.suite == suite->name)
                logarithms[result.threads].push_back(std::log(result.ratio()));
        for (const auto &[threads, each] : logarithms) {
            const double mean =
                std::exp(std::accumulate(each.begin(), each.end(), 0.0) / static_cast<double>(each.size()));
            (void)fprintf(stream, "\nThe geometric mean of the %s suite on %s is %s, and its goal %g.\n",
                          suite->name, threads_text(threads).c_str(), number(mean).c_str(), suite->mean_goal);
            goals++;
            met += mean >= suite->mean_goal;
        }
    }
    (void)fprintf(stream, "\n%d of %d goals met. A ratio is the peer's time over opreg's.\n", met, goals);
}

void print_json(const std::vector<Result> &results) {
    printf("[");
    for (const Result &result : results)
        printf("%s\n  {\"suite\": %s, \"case\": %s, \"threads\": %d, \"peer\": %s, \"ours_ns\": %.3f, "
               "\"peer_ns\": %.3f}",
               &result == results.data() ? "" : ",", quoted(result.suite).c_str(),
               quoted(result.name).c_str(), result.threads, quoted(result.peer).c_str(), result.ours_ns,
               result.peer_ns);
    printf("\n]\n");
}

void print_markdown(const std::vector<std::string> &machine, const std::vector<Result> &results) {
    for (const std::string &fact : machine)
        printf("- %s\n", fact.c_str());
    print_goal_count(stdout, results);
    printf("Those in bold miss their goals.\n");
    for (const Summary &summary : summarise(results))
        print_markdown_headline(summary);
    for (const Suite *suite : suites)
        print_markdown_suite(*suite, results);
}

} // namespace bench
