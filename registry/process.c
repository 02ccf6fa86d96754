// Takes the locks of the process and of its registries, and takes them all around a fork.
#include "registry/process.h"

#include "registry/registry.h"

static pthread_mutex_t locks[] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static opreg_registry *registries;
static uint32_t generation = 1;

/// A plugin's code may run under a lock, and fork to run a program. It must not wait for itself.
static _Thread_local int held;

static void before_fork(void) {
    if (held > 0)
        return;
    pthread_mutex_lock(&locks[OPR_STARTING]);
    pthread_mutex_lock(&locks[OPR_SHARING]);
    for (opreg_registry *each = registries; each; each = each->next)
        pthread_mutex_lock(&each->lock);
}

static void after_fork(void) {
    if (held > 0)
        return;
    for (opreg_registry *each = registries; each; each = each->next)
        pthread_mutex_unlock(&each->lock);
    pthread_mutex_unlock(&locks[OPR_SHARING]);
    pthread_mutex_unlock(&locks[OPR_STARTING]);
}

static void in_child(void) {
    generation++;
    after_fork();
}

static void watch_forks(void) {
    pthread_atfork(before_fork, after_fork, in_child);
}

void opr_process_take(opr_process_lock which) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&locks[which]);
    held++;
}

void opr_process_drop(opr_process_lock which) {
    held--;
    pthread_mutex_unlock(&locks[which]);
}

void opr_lock(const opreg_registry *registry) {
    pthread_mutex_lock((pthread_mutex_t *)&registry->lock);
    held++;
}

void opr_unlock(const opreg_registry *registry) {
    held--;
    pthread_mutex_unlock((pthread_mutex_t *)&registry->lock);
}

void opr_process_add(opreg_registry *registry) {
    opr_process_take(OPR_SHARING);
    registry->next = registries;
    registries = registry;
    opr_process_drop(OPR_SHARING);
}

void opr_process_remove(const opreg_registry *registry) {
    opr_process_take(OPR_SHARING);
    opreg_registry **link = &registries;
    while (*link != registry)
        link = &(*link)->next;
    *link = registry->next;
    opr_process_drop(OPR_SHARING);
}

uint32_t opr_process_generation(void) {
    return generation;
}
