// A device as awkward as real ones. Its handles are small numbers, its queues run only when something waits
// for them, it has no float64 and little memory, and it fails on request.
#ifndef TESTS_AWKWARD_H
#define TESTS_AWKWARD_H

#include <opreg/ops.h>

/// Work for a queue. It sees only the addresses that it was queued with.
typedef struct awkward_step awkward_step;
struct awkward_step {
    void (*run)(const awkward_step *step, void *const *data);
    opreg_address addresses[5];
    int64_t count;
    float factors[2];
    char message[4 * sizeof(opreg_tensor) + 32];
};

extern const opreg_backend awkward_backend;
extern int64_t awkward_memory_bytes;

/// Queues the step on the context's stream.
opreg_status awkward_launch(opreg_context *ctx, const awkward_step *step);
opreg_status awkward_add_primitives(const opreg_host *host, opreg_plugin *plugin);
/// Whether `fault` is armed, which it then no longer is, an overrun aside.
bool awkward_strikes(const char *fault);
opreg_status awkward_control(opreg_context *ctx, const char *fault, opreg_tensor *out);

#endif
