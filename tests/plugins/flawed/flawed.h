// A device with every extension, whose callbacks are right but for the one fault that an option names.
#ifndef FLAWED_H
#define FLAWED_H

#include <opreg/plugin.h>

/// Whether the option `fault` is `name`.
bool flawed_has(const char *name);
/// Crashes or hangs, if the fault is "CALLBACK-crash" or "CALLBACK-hang".
void flawed_enter(const char *callback);
/// Runs the copies that the stream has queued. They wait until something needs them.
void flawed_drain(void *queue);
void flawed_queue(void *queue, void *to, const void *from, int64_t bytes);

extern const opreg_streams flawed_streams;
extern const opreg_timing flawed_timing;
extern const opreg_compiler flawed_compiler;

#endif
