// Loops that only move memory, or only multiply and add, in the widest vectors of the machine that builds
// them.
#include "bare_loops.h"

#include <opreg/kit/vector.h>

enum { LANES = OPREG_VF32_LANES, STREAMS = 4 };
/// Enough to hide the latency of two units, and few enough for 16 registers.
enum { CHAINS = 12 };

/// The compiler must have the vector in a register, and can assume nothing of what that then holds.
#define OPAQUE(vector) __asm__ volatile("" : "+v"(vector))

OPREG_INLINE void touch(const float *x) {
    opreg_vf32 v = opreg_vf32_load(x);
    OPAQUE(v);
}

void bare_read(const float *x, int64_t count, int streams) {
    const int64_t each = streams == STREAMS ? count / STREAMS / LANES * LANES : 0;
    for (int64_t i = 0; i < each; i += LANES)
        for (int stream = 0; stream < STREAMS; stream++)
            touch(x + stream * each + i);
#pragma GCC unroll 4
    for (int64_t i = STREAMS * each; i < count; i += LANES)
        touch(x + i);
}

OPREG_INLINE void move(const float *x, const float *y, float *out, int64_t count, bool streaming) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i += LANES) {
        opreg_vf32 v = opreg_vf32_load(x + i);
        OPAQUE(v);
        if (y)
            touch(y + i);
        if (streaming)
            opreg_vf32_stream(out + i, v);
        else
            opreg_vf32_store(out + i, v);
    }
}

void bare_move(const float *x, const float *y, float *out, int64_t count, bool streaming) {
    if (streaming) {
        y ? move(x, y, out, count, true) : move(x, NULL, out, count, true);
        opreg_vector_fence();
    } else {
        y ? move(x, y, out, count, false) : move(x, NULL, out, count, false);
    }
}

double bare_multiply_add(double flops) {
    enum { ROUND_FLOPS = 2 * LANES * CHAINS };
    const int64_t rounds = (int64_t)(flops / ROUND_FLOPS);
    opreg_vf32 sums[CHAINS], half = opreg_vf32_broadcast(0.5F);
    OPAQUE(half);
    OPREG_UNROLL
    for (int i = 0; i < CHAINS; i++)
        sums[i] = opreg_vf32_broadcast((float)i);
    for (int64_t round = 0; round < rounds; round++) {
        OPREG_UNROLL
        for (int i = 0; i < CHAINS; i++) {
            opreg_vf32 sum = opreg_vf32_fma(sums[i], half, half);
            OPAQUE(sum);
            sums[i] = sum;
        }
    }
    return (double)rounds * ROUND_FLOPS;
}
