// The stand-in devices, their lock and their errors.
#include "standin.h"

#include <pthread.h>

_Thread_local int standin_current = -1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_lost[STANDIN_MOST_DEVICES];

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
    return is_lost[standin_current] ? STANDIN_LAUNCH_FAILED : 0;
}

void standin_lose(int device) {
    is_lost[device] = true;
}

int standin_enter(void) {
    pthread_mutex_lock(&lock);
    return standin_fault();
}

int standin_leave(int error) {
    pthread_mutex_unlock(&lock);
    return error;
}
