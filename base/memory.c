// Asks the system how much memory the process can have, and for large blocks of it.
#include "base/memory.h"

#include "base/file.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/// Blocks of two huge pages or more ask for such pages, which spare the TLB and most page faults.
enum { HUGE_PAGE = 2 << 20 };

void *opr_allocate_aligned(size_t bytes) {
    void *block;
    if (posix_memalign(&block, OPR_ALIGNMENT, bytes) != 0)
        return NULL;
    if (bytes >= (size_t)2 * HUGE_PAGE) {
        size_t lead = (0 - (uintptr_t)block) % HUGE_PAGE;
        madvise((char *)block + lead, (bytes - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    return block;
}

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
