// Checks that all sides of a case compute the same thing.
#ifndef OPREG_BENCH_COMPARE_H
#define OPREG_BENCH_COMPARE_H

#include "case.h"

namespace bench {

/// Runs each side once, and throws if the contiguous `outputs` of any differ from those of the first.
void compare(const std::vector<Side> &sides, const std::vector<Array> &outputs, Tolerance tolerance,
             const Staging &staging);

} // namespace bench

#endif
