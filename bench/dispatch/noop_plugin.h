// Gives a registry the operation bench.noop, and any number of kernels beside it.
#ifndef OPREG_BENCH_NOOP_PLUGIN_H
#define OPREG_BENCH_NOOP_PLUGIN_H

#include "frame/case.h"

namespace bench {

/// A registry of exactly `kernel_count` kernels, ten to an operation. bench.noop is among them.
Registry make_noop_registry(int kernel_count);

/// Adds bench.noop and its ten kernels, unless they are there.
void add_noop(opreg_registry *registry);

} // namespace bench

#endif
