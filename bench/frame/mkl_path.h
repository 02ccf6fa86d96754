// Chooses among MKL's code paths, none of which is the fastest for every case.
#ifndef OPREG_BENCH_MKL_PATH_H
#define OPREG_BENCH_MKL_PATH_H

#include "case.h"

namespace bench {

/// A process runs one path, by default the widest that the processor's features allow. For each other path
/// that differs on this processor, this calls `measure` in a child process, and adds its results to `results`
/// with the path after the peer's name. `measure` and this give their number of failures.
///
/// It must come before the first use of MKL.
int measure_on_other_mkl_paths(const char *title, const std::function<int(std::vector<Result> &)> &measure,
                               std::vector<Result> &results);

} // namespace bench

#endif
