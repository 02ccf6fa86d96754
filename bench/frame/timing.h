// Times the sides of a case in turns.
#ifndef OPREG_BENCH_TIMING_H
#define OPREG_BENCH_TIMING_H

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// One way to compute a case. `loop(n)` does it n times, so that the indirect call is not timed.
struct Side {
    std::string name;
    std::function<void(int64_t)> loop;
};

/// Nanoseconds for one call of each side: the lower quartile of its turns. The first side is ours.
/// A peer that is dropped as hopeless gets infinity; those that `is_kept` accepts never are.
std::vector<double> time_sides(const std::vector<Side> &sides, bool quick,
                               bool (*is_kept)(const Side &) = nullptr);

} // namespace bench

#endif
