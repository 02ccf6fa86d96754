// Streams and events. Work runs only when something waits for it, so a missing wait gives a wrong result.
#include "standin.h"

#include <stdalign.h>
#include <stddef.h>
#include <string.h>
#include <time.h>

typedef struct task {
    struct task *next;
    standin_work *work;
    alignas(max_align_t) char arguments[];
} task;

typedef struct stream {
    int device, users;
    int64_t queued, started;
    task *first, **end;
} stream;

typedef struct event {
    int device, users;
    bool is_timed;
    stream *recorded_on;
    int64_t position;
    double milliseconds;
} event;

static void release_stream(stream *s) {
    if (s && --s->users == 0)
        free(s);
}

static void release_event(event *e) {
    if (--e->users > 0)
        return;
    release_stream(e->recorded_on);
    free(e);
}

static void run_to(stream *s, int64_t position) {
    while (s->first && s->started < position) {
        task *next = s->first;
        s->started++;
        if (!(s->first = next->next))
            s->end = &s->first;
        if (!next->work(next->arguments))
            standin_lose(s->device);
        free(next);
    }
}

/// The plugins never use the default stream.
static int check_stream(const stream *s) {
    return s && s->device == standin_current ? 0 : STANDIN_INVALID_HANDLE;
}

int standin_queue(void *handle, standin_work *work, const void *arguments, size_t bytes) {
    stream *s = handle;
    if (check_stream(s))
        return STANDIN_INVALID_HANDLE;
    task *made = malloc(sizeof *made + bytes);
    if (!made)
        abort();
    *made = (task){NULL, work};
    memcpy(made->arguments, arguments, bytes);
    *s->end = made;
    s->end = &made->next;
    s->queued++;
    return 0;
}

int standin_stream_create(void **handle) {
    int error = standin_enter();
    stream *made = error ? NULL : malloc(sizeof *made);
    if (made) {
        *made = (stream){.device = standin_current, .users = 1, .end = &made->first};
        standin_objects[made->device]++;
    }
    *handle = made;
    return standin_leave(error);
}

int standin_stream_wait(void *handle) {
    stream *s = handle;
    standin_enter();
    if (check_stream(s))
        return standin_leave(STANDIN_INVALID_HANDLE);
    run_to(s, s->queued);
    return standin_leave(standin_fault());
}

int standin_stream_destroy(void *handle) {
    standin_stream_wait(handle);
    int error = standin_enter();
    standin_objects[((stream *)handle)->device]--;
    release_stream(handle);
    return standin_leave(error);
}

int standin_event_create(void **handle, bool timed) {
    int error = standin_enter();
    event *made = error ? NULL : malloc(sizeof *made);
    if (made) {
        *made = (event){.device = standin_current, .users = 1, .is_timed = timed};
        standin_objects[made->device]++;
    }
    *handle = made;
    return standin_leave(error);
}

int standin_event_destroy(void *handle) {
    int error = standin_enter();
    standin_objects[((event *)handle)->device]--;
    release_event(handle);
    return standin_leave(error);
}

static bool note_time(void *arguments) {
    event *e = *(event **)arguments;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    e->milliseconds = 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
    release_event(e);
    return true;
}

static bool catch_up(void *arguments) {
    event *e = *(event **)arguments;
    run_to(e->recorded_on, e->position);
    release_event(e);
    return true;
}

/// The plugins record each event once, before they use it.
static int queue_on_event(void *s, standin_work *work, event *e) {
    if ((work == note_time) != (e->recorded_on == NULL) ||
        (work == note_time && e->device != standin_current))
        return STANDIN_INVALID_HANDLE;
    int error = standin_queue(s, work, &e, sizeof(event *));
    e->users += !error;
    return error;
}

int standin_event_record(void *handle, void *on) {
    event *e = handle;
    int error = standin_enter();
    error = error ? error : queue_on_event(on, note_time, e);
    if (!error) {
        e->recorded_on = on;
        e->recorded_on->users++;
        e->position = e->recorded_on->queued;
    }
    return standin_leave(error);
}

int standin_stream_follow(void *s, void *handle) {
    int error = standin_enter();
    return standin_leave(error ? error : queue_on_event(s, catch_up, handle));
}

int standin_event_wait(void *handle) {
    const event *e = handle;
    standin_enter();
    run_to(e->recorded_on, e->position);
    return standin_leave(standin_fault());
}

int standin_event_between(float *milliseconds, void *first, void *last) {
    const event *a = first, *b = last;
    int error = standin_enter();
    if (!error && !(a->is_timed && b->is_timed && a->milliseconds > 0 && b->milliseconds > 0))
        error = STANDIN_INVALID_HANDLE;
    *milliseconds = (float)(b->milliseconds - a->milliseconds);
    return standin_leave(error);
}
