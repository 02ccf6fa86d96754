// The most memory that a test's process has held.
#ifndef TESTS_SUPPORT_PEAK_H
#define TESTS_SUPPORT_PEAK_H

#include "support/testing.h"

#include <stdlib.h>
#include <sys/resource.h>

/// Without the pages of files: how much code is resident depends on the page cache.
static inline int64_t peak_kib(void) {
    struct rusage usage;
    ck_assert_int_eq(getrusage(RUSAGE_SELF, &usage), 0);
    FILE *status = fopen("/proc/self/status", "r");
    ck_assert_ptr_nonnull(status);
    int64_t of_files = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, "RssFile:", 8) == 0)
            of_files = strtoll(line + 8, NULL, 10);
    fclose(status);
    return usage.ru_maxrss - of_files;
}

#endif
