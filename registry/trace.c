// Keeps trace events in memory, and writes them in the Trace Event Format.
#include "registry/trace.h"

#include "base/file.h"
#include "base/json.h"
#include "registry/process.h"
#include "registry/registry.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/// Later events are only counted, which holds a trace to 88 MiB of memory.
enum { FIRST_EVENTS = 1 << 10, MOST_EVENTS = 1 << 20 };

struct opr_trace {
    pthread_mutex_t lock;
    const char *path;
    pid_t process; ///< A forked child leaves the file to its parent.
    int64_t origin;
    opr_event *events;
    int64_t count, capacity, dropped;
    opr_arena texts;
    bool written;
    opr_trace *next;
};

static opr_trace *open_traces;

int64_t opr_trace_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static bool make_room(opr_trace *trace) {
    int64_t capacity = trace->capacity ? 2 * trace->capacity : FIRST_EVENTS;
    opr_event *events =
        capacity > MOST_EVENTS ? NULL : realloc(trace->events, (size_t)capacity * sizeof *events);
    if (!events)
        return false;
    trace->events = events;
    trace->capacity = capacity;
    return true;
}

const char *opr_trace_keep(opr_trace *trace, const char *text) {
    if (trace->process != getpid())
        return "";
    pthread_mutex_lock(&trace->lock);
    const char *kept = trace->count < MOST_EVENTS ? opr_arena_text(&trace->texts, text) : NULL;
    pthread_mutex_unlock(&trace->lock);
    return kept ? kept : "";
}

void opr_trace_add(opr_trace *trace, opr_event event) {
    event.end = opr_trace_clock();
    event.thread = gettid();
    if (trace->process != getpid())
        return;
    pthread_mutex_lock(&trace->lock);
    if (trace->count < trace->capacity || make_room(trace))
        trace->events[trace->count++] = event;
    else
        trace->dropped++;
    trace->written = false;
    pthread_mutex_unlock(&trace->lock);
}

static void write_microseconds(opr_json *json, const char *key, int64_t nanoseconds) {
    char text[32];
    snprintf(text, sizeof text, "%" PRId64 ".%03d", nanoseconds / 1000, (int)(nanoseconds % 1000));
    opr_json_raw(json, key, text);
}

static void write_event(opr_json *json, const opr_trace *trace, const opr_event *event) {
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "name", event->name);
    opr_json_text(json, "cat", event->category);
    opr_json_text(json, "ph", "X");
    write_microseconds(json, "ts", event->start - trace->origin);
    write_microseconds(json, "dur", event->end - event->start);
    opr_json_int(json, "pid", trace->process);
    opr_json_int(json, "tid", event->thread);
    opr_json_open(json, "args", '{');
    const char *const details[][2] = {
        {"provider", event->provider}, {"device", event->device},
        {"dtype", event->dtype},       {"format", event->format},
        {"path", event->path},         {"status", opreg_status_name(event->status)}};
    for (int64_t i = 0; i < OPREG_COUNT(details); i++)
        if (details[i][1])
            opr_json_text(json, details[i][0], details[i][1]);
    if (event->bytes > 0)
        opr_json_int(json, "bytes", event->bytes);
    opr_json_close(json, '}');
    opr_json_close(json, '}');
}

/// Returns 0 or an errno value.
static int write_file(const opr_trace *trace) {
    opr_output output = {0};
    int error = opr_output_open(&output, trace->path);
    if (error)
        return error;
    opr_json json = {.stream = output.stream};
    opr_json_open(&json, NULL, '{');
    opr_json_text(&json, "displayTimeUnit", "ns");
    opr_json_int(&json, "droppedEvents", trace->dropped);
    opr_json_open(&json, "traceEvents", '[');
    for (int64_t i = 0; i < trace->count; i++)
        write_event(&json, trace, &trace->events[i]);
    opr_json_close(&json, ']');
    opr_json_close(&json, '}');
    return opr_output_commit(&output);
}

static int flush(opr_trace *trace) {
    if (trace->process != getpid())
        return 0;
    pthread_mutex_lock(&trace->lock);
    int error = trace->written ? 0 : write_file(trace);
    trace->written = !error;
    pthread_mutex_unlock(&trace->lock);
    return error;
}

static void flush_all(void) {
    opr_process_take(OPR_SHARING);
    for (opr_trace *trace = open_traces; trace; trace = trace->next)
        flush(trace);
    opr_process_drop(OPR_SHARING);
}

static void flush_at_exit(void) {
    atexit(flush_all);
}

static opreg_status refuse_path(const char *path, int error) {
    return opr_fail(OPREG_BAD_FILE, "cannot write the trace %s: %s", path, strerror(error));
}

opreg_status opr_trace_open(const char *path, opr_trace **trace) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    opr_output trial = {0};
    struct stat about;
    // The reader of a pipe would take the trial for the whole trace, and leave.
    int error = stat(path, &about) == 0 && S_ISFIFO(about.st_mode) ? 0 : opr_output_open(&trial, path);
    if (error)
        return refuse_path(path, error);
    opr_output_abandon(&trial);
    opr_trace *made = *trace = calloc(1, sizeof *made);
    if (!made)
        return opr_no_memory();
    pthread_mutex_init(&made->lock, NULL);
    made->path = path;
    made->process = getpid();
    made->origin = opr_trace_clock();
    pthread_once(&once, flush_at_exit);
    opr_process_take(OPR_SHARING);
    made->next = open_traces;
    open_traces = made;
    opr_process_drop(OPR_SHARING);
    return OPREG_OK;
}

void opr_trace_close(opr_trace *trace) {
    if (!trace)
        return;
    opr_process_take(OPR_SHARING);
    opr_trace **link = &open_traces;
    while (*link != trace)
        link = &(*link)->next;
    *link = trace->next;
    opr_process_drop(OPR_SHARING);
    flush(trace);
    pthread_mutex_destroy(&trace->lock);
    free(trace->events);
    opr_arena_free(&trace->texts);
    free(trace);
}

opreg_status opreg_trace_flush(opreg_registry *registry) {
    OPR_REQUIRE(registry);
    int error = registry->trace ? flush(registry->trace) : 0;
    return error ? refuse_path(registry->trace->path, error) : OPREG_OK;
}
