// Counts the users of what prepared calls keep, and lists what they may share.
#include "kept.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

/// While it is listed, its users hold counts of the source's storage, so no other storage has that address.
typedef struct entry {
    struct entry *next, **link; ///< `link` points to this entry.
    bool is_listed;
    int64_t users;
    opreg_tensor source;
    cpu_origin origin;
    _Alignas(OPREG_ALIGNMENT) char state[];
} entry;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static entry *listed;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

static bool watching_forks;

static void watch_forks(void) {
    watching_forks = pthread_atfork(lock, unlock, unlock) == 0;
}

static bool may_share(cpu_origin origin) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return (origin.source->flags & OPREG_IMMUTABLE) && origin.source->storage &&
           pthread_once(&once, watch_forks) == 0 && watching_forks;
}

static bool is_same(cpu_origin a, cpu_origin b) {
    const opreg_tensor *x = a.source, *y = b.source;
    const size_t bytes = (size_t)x->rank * sizeof x->shape[0];
    return x->storage == y->storage && opreg_tensor_data(x) == opreg_tensor_data(y) && x->dtype == y->dtype &&
           x->rank == y->rank && memcmp(x->shape, y->shape, bytes) == 0 &&
           memcmp(x->strides, y->strides, bytes) == 0 && a.kernels == b.kernels &&
           a.variant[0] == b.variant[0] && a.variant[1] == b.variant[1];
}

static entry *entry_of(void *state) {
    return (entry *)((char *)state - offsetof(entry, state));
}

bool cpu_kept_join(opreg_context *ctx, cpu_origin origin) {
    if (!may_share(origin))
        return false;
    lock();
    entry *found = listed;
    while (found && !is_same(found->origin, origin))
        found = found->next;
    if (found)
        found->users++;
    unlock();
    if (found)
        opreg_keep(ctx, found->state, cpu_kept_release);
    return found != NULL;
}

/// Packed weights are read again and again, and more of them than the TLB covers in small pages.
void *cpu_kept_allocate(int64_t bytes) {
    const size_t size = sizeof(entry) + (size_t)bytes, huge = size / HUGE_PAGE * HUGE_PAGE;
    void *memory;
    if (posix_memalign(&memory, huge ? HUGE_PAGE : OPREG_ALIGNMENT, size) != 0)
        return NULL;
    if (huge)
        (void)madvise(memory, huge, MADV_HUGEPAGE);
    entry *made = memory;
    made->is_listed = false;
    made->users = 1;
    return made->state;
}

void cpu_keep(opreg_context *ctx, cpu_origin origin, void *state) {
    entry *made = entry_of(state);
    if (may_share(origin)) {
        made->is_listed = true;
        made->source = *origin.source;
        made->origin = origin;
        made->origin.source = &made->source;
        lock();
        made->link = &listed;
        if ((made->next = listed))
            listed->link = &made->next;
        listed = made;
        unlock();
    }
    opreg_keep(ctx, state, cpu_kept_release);
}

void cpu_kept_release(void *state) {
    entry *dropped = entry_of(state);
    bool is_last = true;
    if (dropped->is_listed) {
        lock();
        is_last = --dropped->users == 0;
        if (is_last && (*dropped->link = dropped->next))
            dropped->next->link = dropped->link;
        unlock();
    }
    if (is_last)
        free(dropped);
}
