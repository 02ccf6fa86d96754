// Measures how fast the machine could do a case's work at best.
#include "limit.h"
#include "bare_loops.h"
#include "timing.h"

#include <algorithm>
#include <cstring>
#include <omp.h>

namespace bench {
namespace {

/// Threads start once for a turn, and not for each call, so that their start does not lower the limit.
template <class Part>
Side on_threads(int threads, Part part) {
    return {"", [=](int64_t calls) {
#pragma omp parallel num_threads(threads)
                for (int64_t i = 0, thread = omp_get_thread_num(); i < calls; i++)
                    part(thread);
            }};
}

double fastest_ns(const std::vector<Side> &sides, bool quick) {
    const std::vector<double> ns = time_sides(sides, quick);
    return *std::min_element(ns.begin(), ns.end());
}

Limit peak(double flops, int threads, bool quick) {
    constexpr double asked = 1e7;
    const double done = bare_multiply_add(asked) * threads;
    const double ns = fastest_ns({on_threads(threads, [](int64_t) { bare_multiply_add(asked); })}, quick);
    return {ns * flops / done, done / ns, "GFLOP/s"};
}

Limit bandwidth(const Headline &work, int threads, bool quick) {
    const int64_t length = (work.length + BARE_STEP - 1) / BARE_STEP * BARE_STEP;
    const Array first({length}), second({work.inputs > 1 ? length : 1}), output({length});
    for (const Array &array : {first, second, output})
        std::memset(array.data(), 1, array.bytes());
    const float *x = first.data(), *y = work.inputs > 1 ? second.data() : nullptr;
    float *out = output.data();
    const bool writes = work.written == work.length;
    std::vector<Side> sides;
    for (int team = 1; team <= threads; team += std::max(1, threads - 1))
        for (bool other_way : {false, true}) {
            const int64_t each = (length / BARE_STEP + team - 1) / team * BARE_STEP;
            sides.push_back(on_threads(team, [=](int64_t thread) {
                const int64_t start = std::min(length, thread * each), count = std::min(each, length - start);
                if (writes)
                    bare_move(x + start, y ? y + start : nullptr, out + start, count, other_way);
                else
                    bare_read(x + start, count, other_way ? 4 : 1);
            }));
        }
    const double ns = fastest_ns(sides, quick);
    return {ns, static_cast<double>((work.inputs + writes) * work.length * sizeof(float)) / ns, "GB/s"};
}

} // namespace

Limit measure_limit(const Headline &work, int threads, bool quick) {
    return work.flops > 0 ? peak(work.flops, threads, quick) : bandwidth(work, threads, quick);
}

} // namespace bench
