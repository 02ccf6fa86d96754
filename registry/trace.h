// Records what a registry does, for a trace that Perfetto opens.
#ifndef OPREG_REGISTRY_TRACE_H
#define OPREG_REGISTRY_TRACE_H

#include "registry/error.h"

typedef struct opr_trace opr_trace;

/// Its texts last as long as the registry. Those that do not apply are NULL.
typedef struct opr_event {
    const char *category, *name;
    const char *provider, *device, *dtype, *format, *path;
    int64_t bytes; ///< Of a transfer.
    opreg_status status;
    int32_t thread;
    int64_t start, end; ///< From opr_trace_clock.
} opr_event;

/// Fails now, and not at the end, if `path` cannot be written. `path` must last.
opreg_status opr_trace_open(const char *path, opr_trace **trace);
/// Writes the trace and frees it. NULL is allowed.
void opr_trace_close(opr_trace *trace);

/// Nanoseconds.
int64_t opr_trace_clock(void);
/// A copy of `text` that lasts as long as the trace.
const char *opr_trace_keep(opr_trace *trace, const char *text);
/// Records an event of this thread that ends now.
void opr_trace_add(opr_trace *trace, opr_event event);

#endif
