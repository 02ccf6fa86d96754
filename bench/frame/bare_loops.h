// Loops that only move memory, or only multiply and add, in the widest vectors of the machine that builds
// them.
#ifndef OPREG_BENCH_BARE_LOOPS_H
#define OPREG_BENCH_BARE_LOOPS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Counts and addresses are multiples of this many floats.
enum { BARE_STEP = 16 };

/// Reads `x`, as `streams` stretches side by side: 1 or 4.
void bare_read(const float *x, int64_t count, int streams);
/// Reads `x`, and `y` unless that is NULL, and writes `out`, past the caches if `streaming`.
void bare_move(const float *x, const float *y, float *out, int64_t count, bool streaming);
/// Does about `flops` in multiply-adds on registers, and gives the exact number.
double bare_multiply_add(double flops);

#ifdef __cplusplus
}
#endif

#endif
