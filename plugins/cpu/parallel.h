// Runs work on several threads: OpenMP's, or those that the caller lent.
#ifndef CPU_PARALLEL_H
#define CPU_PARALLEL_H

#include <opreg/plugin.h>

typedef void cpu_task(void *argument, int64_t part);
typedef void cpu_range_task(void *argument, int64_t begin, int64_t end);

/// Into how many parts to cut `work`, so that each has at least `grain`: from 1 to the context's threads.
static inline int64_t cpu_parts(const opreg_context *ctx, int64_t work, int64_t grain) {
    if (ctx->threads == 1 || work < 2 * grain)
        return 1;
    return work / grain < ctx->threads ? work / grain : ctx->threads;
}

/// Where `part` begins when `count` items are cut evenly. Part number `parts` begins at `count`.
static inline int64_t cpu_part_begin(int64_t count, int64_t parts, int64_t part) {
    if (parts == 1)
        return part * count;
    return count / parts * part + (part < count % parts ? part : count % parts);
}

/// Runs `task(argument, part)` once for each part, in the caller's floating-point mode. One part runs on the
/// calling thread. Parts may run one after another, so none may wait for another.
void cpu_parallel(const opreg_context *ctx, int64_t parts, cpu_task *task, void *argument);

/// Cuts [0, count) into `parts` ranges that begin at multiples of `unit`, and runs `task` on each.
void cpu_parallel_range(const opreg_context *ctx, int64_t parts, int64_t count, int64_t unit,
                        cpu_range_task *task, void *argument);

/// Makes threads work in a forked child. False if memory ran out.
bool cpu_parallel_start(void);

#endif
