// Cuts a call of a statistical function into blocks of doubles, and shares them among threads.
#ifndef CPU_STATISTICS_BLOCKS_H
#define CPU_STATISTICS_BLOCKS_H

#include "cpu.h"

#include "kernels/host/statistic.h"

enum { STATISTIC_BLOCK = 256 };

/// From 1 to STATISTIC_BLOCK elements. No output overlaps an input.
typedef struct statistic_block {
    int64_t count;
    int32_t input_count;
    const double *in[STATISTIC_INPUTS];
    int64_t step[STATISTIC_INPUTS]; ///< 1, or 0 for an input that is the same throughout.
    double *out, *second;
    int32_t option[STATISTIC_OPTIONS];
    uint64_t seed, first; ///< Of a generator: the first element's number in the stream.
} statistic_block;

typedef struct cpu_statistic {
    statistic common;
    void (*evaluate)(const statistic_block *block);
    int64_t cost;
} cpu_statistic;

opreg_status cpu_statistic_run(opreg_context *ctx, const statistic *common, const statistic_call *call);

/// Defines what CPU_STATISTIC_ROW needs, from a function of a block.
#define CPU_STATISTIC(op, evaluate, limits)                                                                  \
    static const cpu_statistic statistic_##op = {{cpu_statistic_run, limits}, evaluate, OPREG_COST_OF_##op}

/// A generator's output is contiguous, so that the order of a walk is that of the stream.
#define CPU_STATISTIC_ROW(op)                                                                                \
    CPU_KERNEL(op, OPREG_DECLARED(op), STATISTIC_KERNEL_##op,                                                \
               .flags = STATISTIC_DRAWS_##op ? 0 : OPREG_STRIDED, .user = (void *)&statistic_##op)

#endif
