// The flawed device's streams, events and clock. Work is put off for as long as the rules allow.
#include "flawed.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

/// A copy, or else a wait for all that `leader` has queued.
typedef struct step {
    void *to;
    const void *from;
    int64_t bytes;
    struct stream *leader;
    struct step *next;
} step;

typedef struct stream {
    step *first, *last;
    struct stream *older;
} stream;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/// Streams are kept to the end, since a step may name one that was destroyed.
static stream *streams;

static void run_steps(stream *queue) {
    for (step *next; (next = queue->first); free(next)) {
        queue->first = next->next;
        if (next->leader)
            run_steps(next->leader);
        else
            memmove(next->to, next->from, (size_t)next->bytes);
    }
}

static void add_step(stream *queue, step wanted) {
    step *made = malloc(sizeof *made);
    if (!made)
        abort();
    *made = wanted;
    pthread_mutex_lock(&lock);
    *(queue->first ? &queue->last->next : &queue->first) = made;
    queue->last = made;
    pthread_mutex_unlock(&lock);
}

void flawed_queue(void *queue, void *to, const void *from, int64_t bytes) {
    if (queue)
        add_step(queue, (step){to, from, .bytes = bytes});
    else
        memmove(to, from, (size_t)bytes);
}

void flawed_drain(void *queue) {
    pthread_mutex_lock(&lock);
    if (queue)
        run_steps(queue);
    pthread_mutex_unlock(&lock);
}

static opreg_status create(void *device, void **made, opreg_reason *reason) {
    (void)device, (void)reason;
    flawed_enter("streams.create");
    stream *queue = *made = calloc(1, sizeof *queue);
    if (!queue)
        return OPREG_OUT_OF_MEMORY;
    pthread_mutex_lock(&lock);
    queue->older = streams;
    streams = queue;
    pthread_mutex_unlock(&lock);
    return OPREG_OK;
}

static void do_nothing(void *device, void *thing) {
    (void)device, (void)thing;
}

static opreg_status wait_for(void *device, void *queue, opreg_reason *reason) {
    (void)device, (void)reason;
    flawed_enter("streams.wait");
    if (!flawed_has("hasty-wait"))
        flawed_drain(queue);
    return OPREG_OK;
}

static opreg_status record(void *device, void *queue, void **event, opreg_reason *reason) {
    (void)device, (void)reason;
    flawed_enter("streams.record");
    *event = queue;
    return OPREG_OK;
}

static opreg_status follow(void *device, void *queue, void *event, opreg_reason *reason) {
    (void)device, (void)reason;
    if (!flawed_has("never-follows"))
        add_step(queue, (step){.leader = event});
    return OPREG_OK;
}

const opreg_streams flawed_streams = {
    sizeof flawed_streams, 0, create, do_nothing, wait_for, record, follow, do_nothing};

static opreg_status mark(void *device, void *queue, void **made, opreg_reason *reason) {
    (void)device, (void)reason;
    flawed_drain(queue);
    *made = malloc(sizeof(struct timespec));
    return *made && clock_gettime(CLOCK_MONOTONIC, *made) == 0 ? OPREG_OK : OPREG_FAILED;
}

static opreg_status between(void *device, void *first, void *last, double *nanoseconds,
                            opreg_reason *reason) {
    (void)device, (void)reason;
    const struct timespec *start = first, *end = last;
    double interval = 1e9 * (double)(end->tv_sec - start->tv_sec) + (double)(end->tv_nsec - start->tv_nsec);
    *nanoseconds = flawed_has("backwards") ? -interval : flawed_has("constant-time") ? 1000 : interval;
    return OPREG_OK;
}

static void forget(void *device, void *made) {
    (void)device;
    free(made);
}

const opreg_timing flawed_timing = {sizeof flawed_timing, 0, mark, between, forget};
