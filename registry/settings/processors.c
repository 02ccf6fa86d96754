// Counts the processors that this process may use.
#include "registry/settings/settings.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/// A container's share of processors, rounded up, or 0 where it has no limit. More threads than that would
/// spend the share waiting for each other.
static long container_share(void) {
    char text[64] = "";
    int file = open("/sys/fs/cgroup/cpu.max", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    char *rest;
    long quota = strtol(text, &rest, 10), period = strtol(rest, NULL, 10);
    return length > 0 && quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

int32_t opr_processor_count(void) {
    cpu_set_t set;
    long count =
        sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : sysconf(_SC_NPROCESSORS_ONLN);
    long share = container_share();
    if (share > 0 && share < count)
        count = share;
    if (count < 1)
        return 1;
    return count < OPR_MOST_THREADS ? (int32_t)count : OPR_MOST_THREADS;
}
