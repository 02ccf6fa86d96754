// The plugin's only use of OpenMP.
#include "parallel.h"

#include <fenv.h>
#include <pthread.h>

#if __has_include(<omp.h>)
#include <omp.h>
#else // A tool such as clang-tidy may lack the compiler's header. These are the OpenMP 5.0 declarations.
typedef enum omp_pause_resource_t { omp_pause_soft = 1 } omp_pause_resource_t;
int omp_pause_resource_all(omp_pause_resource_t kind);
#endif

typedef struct job {
    cpu_task *task;
    void *argument;
    femode_t mode;
} job;

/// A pool's thread may flush subnormals to zero, or round otherwise than the caller.
static void run_part(void *argument, int64_t part) {
    const job *work = argument;
    femode_t own;
    fegetmode(&own);
    fesetmode(&work->mode);
    work->task(work->argument, part);
    fesetmode(&own);
}

void cpu_parallel(const opreg_context *ctx, int64_t parts, cpu_task *task, void *argument) {
    if (parts <= 1 || ctx->threads == 1) {
        for (int64_t part = 0; part < parts; part++)
            task(argument, part);
        return;
    }
    job work = {.task = task, .argument = argument};
    fegetmode(&work.mode);
    if (ctx->parallel_for) {
        ctx->parallel_for(ctx->pool, parts, run_part, &work);
        return;
    }
    // The team always has the context's size: libgomp allocates, and ends or starts threads, when it changes.
#pragma omp parallel for schedule(static, 1) num_threads(ctx->threads)
    for (int64_t part = 0; part < parts; part++)
        run_part(&work, part);
}

typedef struct range_job {
    cpu_range_task *task;
    void *argument;
    int64_t parts, count, unit;
} range_job;

static void run_range(void *argument, int64_t part) {
    const range_job *work = argument;
    int64_t units = (work->count + work->unit - 1) / work->unit;
    int64_t begin = cpu_part_begin(units, work->parts, part) * work->unit;
    int64_t end = cpu_part_begin(units, work->parts, part + 1) * work->unit;
    if (begin < end)
        work->task(work->argument, begin, end < work->count ? end : work->count);
}

void cpu_parallel_range(const opreg_context *ctx, int64_t parts, int64_t count, int64_t unit,
                        cpu_range_task *task, void *argument) {
    if (parts > 1 && count > unit)
        cpu_parallel(ctx, parts, run_range, &(range_job){task, argument, parts, count, unit});
    else if (count > 0)
        task(argument, 0, count);
}

/// A child has none of its parent's workers, and libgomp would wait for them for ever.
static void end_workers(void) {
    (void)omp_pause_resource_all(omp_pause_soft);
}

static bool watching_forks;

static void watch_forks(void) {
    watching_forks = pthread_atfork(end_workers, NULL, NULL) == 0;
}

bool cpu_parallel_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return pthread_once(&once, watch_forks) == 0 && watching_forks;
}
