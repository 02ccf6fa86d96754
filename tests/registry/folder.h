// A working directory of the test's own, which goes when the test's process does.
#ifndef OPREG_TESTS_FOLDER_H
#define OPREG_TESTS_FOLDER_H

#include "support/testing.h"

#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[PATH_MAX];

static inline int remove_item(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about;
    (void)kind;
    (void)walk;
    return remove(path);
}

static inline void remove_folder(void) {
    nftw(folder, remove_item, 8, FTW_DEPTH | FTW_PHYS);
}

static inline void enter_folder(void) {
    const char *base = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/opreg-test-XXXXXX", base && *base == '/' ? base : "/tmp");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && atexit(remove_folder) == 0);
    umask(022);
}

static inline void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/// The start of a file, valid until the next call.
static inline const char *text_of(const char *path) {
    static char text[16384];
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

/// Makes a new file, as a linker or an installer does.
static inline void copy_file(const char *from, const char *to) {
    unlink(to);
    FILE *in = fopen(from, "rb"), *out = fopen(to, "wb");
    ck_assert(in && out);
    for (int byte; (byte = getc(in)) != EOF;)
        putc(byte, out);
    ck_assert(fclose(in) == 0 && fclose(out) == 0);
}

#endif
