// Thread pools that run parts one after another, so that tests can have many "threads" on any machine.
#ifndef TESTS_CPU_LENT_POOL_H
#define TESTS_CPU_LENT_POOL_H

#include "fixtures.h"

/// The most parts that a kernel has given the pool of lend_threads at once.
static int64_t most_parts;

static inline void run_backwards(void *cancels, int64_t count, void (*task)(void *, int64_t),
                                 void *argument) {
    most_parts = count > most_parts ? count : most_parts;
    for (int64_t part = count - 1; part >= 0; part--) {
        if (cancels != NULL && part == 0)
            opreg_context_set_cancelled(cancels, true);
        task(argument, part);
    }
}

static inline void lend_threads(int32_t threads) {
    use_cpu(threads);
    opreg_context_set_parallel_for(ctx, run_backwards, NULL);
}

/// Two threads. The call is cancelled once the second part has run, and before the first does.
static inline void lend_cancelling_threads(void) {
    use_cpu(2);
    opreg_context_set_parallel_for(ctx, run_backwards, ctx);
}

#endif
