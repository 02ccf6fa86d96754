// What the brittle device counts, which it offers as the service "brittle".
#ifndef TESTS_BRITTLE_H
#define TESTS_BRITTLE_H

#include <opreg/status.h>

#include <stdatomic.h>

typedef struct brittle_state {
    atomic_long calls; ///< Of the callbacks that can fail.
    atomic_long
        objects;       ///< Devices, allocations, streams, events, marks and programs that are not freed yet.
    long failing_call; ///< The one that takes `calls` to this count fails, with `status`.
    opreg_status status;
    const char *failed; ///< The name of that callback.
} brittle_state;

#endif
