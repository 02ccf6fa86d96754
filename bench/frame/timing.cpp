// Times the sides of a case in turns.
#include "timing.h"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace bench {
namespace {

struct Effort {
    double budget_ns;
    size_t least_rounds;
};
constexpr Effort full_effort = {250e6, 7}, quick_effort = {60e6, 3};

/// The shortest turn: far above the clock's cost, and short enough that most turns see no interruption.
constexpr double turn_ns = 1e6;
/// A turn begins with untimed calls, this share of its own, to win the caches back from the other sides.
constexpr int64_t warm_up_divisor = 8;
/// A call this long warms itself.
constexpr double long_call_ns = 40e6;
/// After these rounds, a peer that takes this many times as long as another gets no more turns.
constexpr size_t screening_rounds = 3;
constexpr double hopeless_ratio = 1.5;
/// Before them, only a long call is judged, by this ratio.
constexpr double crawling_ratio = 10;

double now_ns() {
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

class Runner {
  public:
    explicit Runner(const Side &side) : side_(&side) {}

    void take_turn() {
        if (!turns_.empty() && fastest() < long_call_ns)
            side_->loop(std::max<int64_t>(1, calls_ / warm_up_divisor));
        double ns = time_calls();
        while (ns * static_cast<double>(calls_) < turn_ns) {
            calls_ *= 2;
            ns = time_calls();
        }
        turns_.push_back(ns);
    }

    double fastest() const {
        return *std::min_element(turns_.begin(), turns_.end());
    }

    /// Interference only ever adds time, and the minimum would reward one lucky turn.
    double lower_quartile() {
        std::sort(turns_.begin(), turns_.end());
        return turns_[turns_.size() / 4];
    }

    bool dropped = false;

  private:
    double time_calls() const {
        double start = now_ns();
        side_->loop(calls_);
        return (now_ns() - start) / static_cast<double>(calls_);
    }

    const Side *side_;
    int64_t calls_ = 1;
    std::vector<double> turns_; ///< Nanoseconds for one call.
};

void drop_hopeless_peers(std::vector<Runner> &runners, size_t rounds_done) {
    double best = HUGE_VAL;
    for (size_t i = 1; i < runners.size(); i++)
        best = std::min(best, runners[i].fastest());
    for (size_t i = 1; i < runners.size(); i++)
        if (double ns = runners[i].fastest(); rounds_done >= screening_rounds)
            runners[i].dropped = ns > hopeless_ratio * best;
        else
            runners[i].dropped = ns > crawling_ratio * best && ns > long_call_ns;
}

} // namespace

std::vector<double> time_sides(const std::vector<Side> &sides, bool quick, bool (*is_kept)(const Side &)) {
    Effort effort = quick ? quick_effort : full_effort;
    std::vector<Runner> runners(sides.begin(), sides.end());
    double end = now_ns() + effort.budget_ns;
    for (size_t round = 0; round < effort.least_rounds || now_ns() < end; round++) {
        if (round > 0 && round <= screening_rounds)
            drop_hopeless_peers(runners, round);
        for (size_t i = 0; is_kept && i < runners.size(); i++)
            runners[i].dropped = runners[i].dropped && !is_kept(sides[i]);
        // Each round starts with another side.
        for (size_t i = 0; i < runners.size(); i++)
            if (Runner &runner = runners[(round + i) % runners.size()]; !runner.dropped)
                runner.take_turn();
    }
    std::vector<double> ns;
    ns.reserve(runners.size());
    for (Runner &runner : runners)
        ns.push_back(runner.dropped ? HUGE_VAL : runner.lower_quartile());
    return ns;
}

} // namespace bench
