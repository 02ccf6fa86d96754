// Keeps built programs in a folder of the user's. An entry is a header, its whole key, and the binary.
#include "portable.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { USUAL_MIB = 256, MOST_MIB = 1 << 20, HASH_DIGITS = 16 };

#define MAGIC "opreg 1"
#define SUFFIX ".program"

typedef struct header {
    char magic[sizeof MAGIC];
    uint64_t key_bytes, binary_bytes, key_hash, binary_hash;
} header;

/// FNV-1a. It finds damage, and no more: whoever can write to the folder is trusted.
static uint64_t checksum(const void *bytes, size_t count) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/// A plugin is never told that its registry has ended, so registries with the same settings share them.
static const portable_disk *intern(const char *folder, int64_t most_bytes) {
    static _Atomic(portable_disk *) known;
    portable_disk *disk = known;
    while (disk && !(disk->most_bytes == most_bytes && strcmp(disk->folder, folder) == 0))
        disk = disk->next;
    if (!disk && (disk = malloc(sizeof *disk + strlen(folder) + 1))) {
        *disk = (portable_disk){most_bytes, known};
        memcpy(disk->folder, folder, strlen(folder) + 1);
        while (!atomic_compare_exchange_weak(&known, &disk->next, disk))
            continue;
    }
    return disk;
}

opreg_status portable_disk_configure(const opreg_host *host, opreg_plugin *plugin,
                                     const portable_disk **disk) {
    const char *folder = host->option(plugin, "cache"), *limit = host->option(plugin, "cache_mib");
    const char *shared = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    char *end = "", path[PATH_MAX] = "";
    int64_t mib = limit ? strtoll(limit, &end, 10) : USUAL_MIB;
    if (*end || mib < 0 || mib > MOST_MIB)
        return host->refuse(
            plugin, OPREG_INVALID_ARGUMENT,
            "its option cache_mib (OPREG_PORTABLE_CACHE_MIB) is no whole number from 0 to 1048576");
    if (folder && strncmp(folder, "~/", 2) == 0 && home)
        (void)snprintf(path, sizeof path, "%s%s", home, folder + 1);
    else if (folder)
        (void)snprintf(path, sizeof path, "%s", folder);
    else if (shared && *shared == '/')
        (void)snprintf(path, sizeof path, "%s/opreg/programs", shared);
    else if (home && *home == '/')
        (void)snprintf(path, sizeof path, "%s/.cache/opreg/programs", home);
    *disk = *path && mib > 0 ? intern(path, mib << 20) : NULL;
    return OPREG_OK;
}

/// What is in the folder gets to run, so it is used only if nobody else can write to it.
static bool is_private(const char *folder) {
    struct stat about;
    return stat(folder, &about) == 0 && S_ISDIR(about.st_mode) && about.st_uid == geteuid() &&
           !(about.st_mode & (S_IWGRP | S_IWOTH));
}

static bool name_entry(const portable_disk *disk, portable_bytes key, const char *ending,
                       char path[PATH_MAX]) {
    return snprintf(path, PATH_MAX, "%s/%016" PRIx64 SUFFIX "%s", disk->folder, checksum(key.data, key.count),
                    ending) < PATH_MAX;
}

static opreg_status read_entry(FILE *file, portable_bytes key, portable_bytes *binary) {
    struct stat about;
    header h;
    if (fstat(fileno(file), &about) != 0 || fread(&h, sizeof h, 1, file) != 1 ||
        memcmp(h.magic, MAGIC, sizeof MAGIC) != 0 || h.key_bytes > (uint64_t)about.st_size ||
        h.binary_bytes > (uint64_t)about.st_size ||
        sizeof h + h.key_bytes + h.binary_bytes != (uint64_t)about.st_size)
        return OPREG_BAD_FILE;
    char *data = binary->data = malloc(h.key_bytes + h.binary_bytes + 1);
    if (!data)
        return OPREG_OUT_OF_MEMORY;
    if (fread(data, 1, h.key_bytes, file) != h.key_bytes || checksum(data, h.key_bytes) != h.key_hash)
        return OPREG_BAD_FILE;
    if (h.key_bytes != key.count || memcmp(data, key.data, key.count) != 0)
        return OPREG_NOT_FOUND;
    binary->count = fread(data, 1, h.binary_bytes, file);
    data[binary->count] = '\0';
    return binary->count == h.binary_bytes && checksum(data, binary->count) == h.binary_hash ? OPREG_OK
                                                                                             : OPREG_BAD_FILE;
}

opreg_status portable_disk_read(const portable_disk *disk, portable_bytes key, portable_bytes *binary) {
    char path[PATH_MAX];
    FILE *file = is_private(disk->folder) && name_entry(disk, key, "", path) ? fopen(path, "rbe") : NULL;
    if (!file)
        return OPREG_NOT_FOUND;
    opreg_status status = read_entry(file, key, binary);
    if (status == OPREG_OK)
        futimens(fileno(file), NULL); // Those that were used last are kept longest.
    (void)fclose(file);
    return status;
}

static void make_folders(const char *folder) {
    char path[PATH_MAX];
    for (const char *end = folder; *end;) {
        end += 1 + strcspn(end + 1, "/");
        (void)snprintf(path, sizeof path, "%.*s", (int)(end - folder), folder);
        mkdir(path, S_IRWXU);
    }
}

/// Entries, and those that a crash left half written. The folder may hold other files.
static int is_entry(const struct dirent *file) {
    return strspn(file->d_name, "0123456789abcdef") == HASH_DIGITS &&
           strncmp(file->d_name + HASH_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

typedef struct aged {
    const char *name;
    int64_t bytes, used;
} aged;

static int latest_first(const void *a, const void *b) {
    int64_t first = ((const aged *)a)->used, second = ((const aged *)b)->used;
    return (first < second) - (first > second);
}

static void trim(const portable_disk *disk) {
    struct dirent **files = NULL;
    int folder = open(disk->folder, O_DIRECTORY | O_CLOEXEC),
        count = scandir(disk->folder, &files, is_entry, NULL);
    aged *entries = folder >= 0 && count > 0 ? calloc((size_t)count, sizeof *entries) : NULL;
    for (int i = 0; entries && i < count; i++) {
        struct stat about = {0};
        fstatat(folder, files[i]->d_name, &about, 0);
        entries[i] = (aged){files[i]->d_name, about.st_size,
                            about.st_mtim.tv_sec * 1000 + about.st_mtim.tv_nsec / 1000000};
    }
    if (entries)
        qsort(entries, (size_t)count, sizeof *entries, latest_first);
    for (int64_t i = 0, kept = 0; entries && i < count; i++)
        if ((kept += entries[i].bytes) > disk->most_bytes)
            unlinkat(folder, entries[i].name, 0);
    free(entries);
    while (count > 0)
        free(files[--count]);
    free(files);
    if (folder >= 0)
        close(folder);
}

bool portable_disk_write(const portable_disk *disk, portable_bytes key, portable_bytes binary) {
    char path[PATH_MAX], temporary[PATH_MAX];
    make_folders(disk->folder);
    if (!is_private(disk->folder) || !name_entry(disk, key, "", path) ||
        !name_entry(disk, key, ".XXXXXX", temporary))
        return false;
    int number = mkostemp(temporary, O_CLOEXEC);
    if (number < 0)
        return false;
    const header h = {MAGIC, key.count, binary.count, checksum(key.data, key.count),
                      checksum(binary.data, binary.count)};
    const struct iovec pieces[] = {
        {(void *)&h, sizeof h}, {key.data, key.count}, {binary.data, binary.count}};
    bool written =
        writev(number, pieces, OPREG_COUNT(pieces)) == (ssize_t)(sizeof h + key.count + binary.count);
    written = close(number) == 0 && written && rename(temporary, path) == 0;
    if (!written)
        unlink(temporary);
    trim(disk);
    return written;
}
