// The cases that sum up opreg's speed, and the least work that each dense one takes.
#include "headline.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace bench {
namespace {

Headline product(const std::string &name, int64_t outputs, int64_t terms) {
    return {name, 0, 0, outputs, 2 * static_cast<double>(outputs * terms)};
}

/// Of 12 heads of 64. The mask hides the scores above the diagonal, and each of the others is in two
/// products.
Headline causal_attention(int64_t length) {
    return product("attention/" + std::to_string(length), 12 * length * 64, length + 1);
}

std::vector<Headline> list_headlines() {
    std::vector<Headline> all;
    const std::pair<const char *, int64_t> sizes[] = {{"/1e3", 1000}, {"/1e5", 100000}, {"/1.6e7", 16000000}};
    for (const std::string op : {"add", "exp", "tanh", "gelu", "sum/all"})
        for (const auto &[size, count] : sizes)
            all.push_back({op + size, op == "add" ? 2 : 1, count, op == "sum/all" ? 1 : count, 0});
    for (const std::string op : {"softmax", "layer_norm"}) {
        all.push_back({op + "/1024x1024", 1, 1024 * 1024, 1024 * 1024, 0});
        all.push_back({op + "/12x128x128", 1, 12 * 128 * 128, 12 * 128 * 128, 0});
    }
    for (int64_t n : {64, 256, 1024, 2048})
        all.push_back(product("matmul/" + std::to_string(n), n * n, n));
    all.push_back({"matmul/1x768x3072", 1, 768 * 3072, 3072, 0});
    all.push_back(product("matmul/128x768x3072", 128 * 3072, 768));
    all.push_back(causal_attention(128));
    all.push_back(causal_attention(1024));
    all.push_back(product("conv2d/stem", 64 * 112 * 112, 3 * 7 * 7));
    all.push_back(product("conv2d/3x3", 64 * 56 * 56, 64 * 3 * 3));
    return all;
}

/// Results by their number of threads.
using Groups = std::map<int, std::vector<const Result *>>;

std::vector<Summary> summarise_groups(const Groups &groups) {
    std::vector<Summary> summaries;
    for (const auto &[threads, group] : groups) {
        Summary summary = {threads, group, 1, 1, group.front()};
        const double weight = 1 / static_cast<double>(group.size());
        for (const Result *result : group) {
            summary.mean *= std::pow(result->ratio(), weight);
            summary.libtorch_mean *= std::pow(result->libtorch_ratio, weight);
            if (result->ratio() < summary.lowest->ratio())
                summary.lowest = result;
        }
        summaries.push_back(summary);
    }
    return summaries;
}

} // namespace

const std::vector<Headline> &headlines() {
    static const std::vector<Headline> all = list_headlines();
    return all;
}

const Headline *headline_of(const std::string &suite, const std::string &name) {
    for (const Headline &headline : headlines())
        if (suite == dense_suite.name && name == headline.name)
            return &headline;
    return nullptr;
}

std::vector<Summary> summarise(const std::vector<Result> &results) {
    Groups groups;
    for (const Headline &headline : headlines())
        for (const Result &result : results)
            if (headline_of(result.suite, result.name) == &headline)
                groups[result.threads].push_back(&result);
    return summarise_groups(groups);
}

const std::vector<std::string> &sparse_headlines() {
    static const std::vector<std::string> all = {
        "spmv/prepared/stencil9-1000",  "spmv/prepared/power-law",   "spmv/prepared/stencil9-100",
        "spmv/prepared/random-3000",    "spmv/banded/stencil9-1000", "norm/fused/banded/stencil9-1000",
        "norm/fused/csr/stencil9-1000", "cg/stencil9-1000"};
    return all;
}

bool is_sparse_headline(const std::string &suite, const std::string &name) {
    const std::vector<std::string> &all = sparse_headlines();
    return suite == sparse_suite.name && std::find(all.begin(), all.end(), name) != all.end();
}

std::vector<Summary> summarise_sparse(const std::vector<Result> &results) {
    Groups groups;
    for (const Result &result : results)
        if (is_sparse_headline(result.suite, result.name))
            groups[result.threads].push_back(&result);
    return summarise_groups(groups);
}

} // namespace bench
