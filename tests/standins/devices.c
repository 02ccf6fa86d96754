// The stand-in devices, their lock and their errors.
#include "standin.h"

#include <pthread.h>
#include <unistd.h>

_Thread_local int standin_current = -1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int losses[STANDIN_MOST_DEVICES];
static _Atomic pid_t starter;
int standin_objects[STANDIN_MOST_DEVICES];

void standin_start(void) {
    if (!starter)
        starter = getpid();
}

bool standin_has_started(void) {
    return starter == getpid();
}

int standin_handle(int *handle, int ordinal) {
    *handle = STANDIN_FIRST_HANDLE + ordinal;
    return standin_check_handle(*handle);
}

int standin_check_handle(int handle) {
    if (!standin_has_started())
        return STANDIN_NOT_INITIALIZED;
    return handle >= STANDIN_FIRST_HANDLE && handle < STANDIN_FIRST_HANDLE + standin_count()
               ? 0
               : STANDIN_INVALID_DEVICE;
}

void standin_check_leaks(int device) {
    if (!losses[device] && standin_objects[device] != 0)
        abort();
}

int standin_count(void) {
    return (int)standin_setting("STANDIN_DEVICES", 2);
}

size_t standin_memory(void) {
    return (size_t)standin_setting("STANDIN_MEMORY", INT64_C(2) << 30);
}

const char *standin_error_name(int error) {
    switch (error) {
    case STANDIN_INVALID_VALUE:
        return "INVALID_VALUE";
    case STANDIN_OUT_OF_MEMORY:
        return "OUT_OF_MEMORY";
    case STANDIN_NO_DEVICE:
        return "NO_DEVICE";
    case STANDIN_INVALID_CONTEXT:
        return "INVALID_CONTEXT";
    case STANDIN_INVALID_HANDLE:
        return "INVALID_HANDLE";
    case STANDIN_LAUNCH_FAILED:
        return "LAUNCH_FAILED";
    default:
        return "OTHER";
    }
}

int standin_fault(void) {
    if (standin_current < 0)
        return STANDIN_INVALID_CONTEXT;
    return losses[standin_current];
}

void standin_lose(int device) {
    losses[device] = (int)standin_setting("STANDIN_LOSE", STANDIN_LAUNCH_FAILED);
}

int standin_enter(void) {
    if (!standin_has_started())
        abort();
    pthread_mutex_lock(&lock);
    return standin_fault();
}

int standin_leave(int error) {
    pthread_mutex_unlock(&lock);
    return error;
}
