// Measures how fast the machine could do a case's work at best.
#ifndef OPREG_BENCH_LIMIT_H
#define OPREG_BENCH_LIMIT_H

#include "headline.h"

namespace bench {

/// The fastest bare loop, on one thread or on `threads`. It moves as much memory as the case, in arrays of
/// the same sizes, so that they lie in the same cache; or it does as many flops.
Limit measure_limit(const Headline &work, int threads, bool quick);

} // namespace bench

#endif
