// The cases that sum up opreg's speed, and the least work that each dense one takes.
#ifndef OPREG_BENCH_HEADLINE_H
#define OPREG_BENCH_HEADLINE_H

#include "case.h"

namespace bench {

/// A case with flops is held against the processor's peak, and any other against the memory's bandwidth.
struct Headline {
    std::string name;
    int64_t inputs; ///< How many arrays of `length` are read.
    int64_t length; ///< In float32 elements.
    int64_t written;
    double flops;
};

inline constexpr double headline_goal = 1.3, headline_libtorch_goal = 1.5;

/// In the order of the chart.
const std::vector<Headline> &headlines();
/// NULL for any other case.
const Headline *headline_of(const std::string &suite, const std::string &name);

/// The headline cases that ran on one number of threads.
struct Summary {
    int threads;
    std::vector<const Result *> results;
    double mean, libtorch_mean; ///< Geometric.
    const Result *lowest;
};

std::vector<Summary> summarise(const std::vector<Result> &results);

/// The sparse suite has a headline of its own, against MKL alone and with no chart.
inline constexpr double sparse_headline_goal = 1.2;
const std::vector<std::string> &sparse_headlines();
bool is_sparse_headline(const std::string &suite, const std::string &name);
std::vector<Summary> summarise_sparse(const std::vector<Result> &results);

} // namespace bench

#endif
