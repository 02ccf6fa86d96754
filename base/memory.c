// Asks the system how much memory the process can have.
#include "base/memory.h"

#include "base/file.h"

#include <stdlib.h>
#include <unistd.h>

double opr_usable_memory(void) {
    static const char *const container_limits[] = {"/sys/fs/cgroup/memory.max",
                                                   "/sys/fs/cgroup/memory/memory.limit_in_bytes", NULL};
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    for (const char *const *path = container_limits; *path; path++) {
        char *text;
        double limit = opr_read_text(*path, &text) ? 0 : strtod(text, NULL);
        bytes = limit > 0 && limit < bytes ? limit : bytes;
        free(text);
    }
    return bytes;
}
