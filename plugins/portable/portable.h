// What the files of the portable plugin share.
#ifndef OPREG_PORTABLE_H
#define OPREG_PORTABLE_H

#include <opreg/program.h>

typedef struct portable_bytes {
    char *data;
    size_t count;
} portable_bytes;

static inline opreg_status portable_no_memory(opreg_context *ctx) {
    (void)opreg_fail(ctx, OPREG_OUT_OF_MEMORY, "out of memory for a program");
    return OPREG_OUT_OF_MEMORY;
}

static inline const char *portable_defines(const opreg_portable *request) {
    return OPREG_HAS(opreg_portable, request, defines) ? request->defines : NULL;
}

// assemble.c

/// Writes the text so that a compiler's messages give its own path and lines.
void portable_write_file(FILE *out, opreg_source_file file);
/// The caller frees `text`.
opreg_status portable_assemble(opreg_context *ctx, const opreg_portable *request,
                               const opreg_source_file *files, int64_t file_count, char **text);

/// As opreg_program_walk, with `library` as opreg_portable has it.
opreg_status portable_walk(opreg_context *ctx, const char *library, const char *names,
                           const opreg_source_file *files, int64_t file_count, opreg_section_visitor *visit,
                           void *user);

// build.c

opreg_status portable_build_request(opreg_context *ctx, const opreg_portable *request,
                                    const opreg_program **program);
opreg_status portable_build_source(opreg_context *ctx, const opreg_source *source,
                                   const opreg_program **program);
opreg_status portable_launch(opreg_context *ctx, const opreg_program *program, const opreg_launch *launch);

// statistics.c

opreg_status portable_add_statistics(const opreg_host *host, opreg_plugin *plugin);

// disk.c

/// Each registry's settings for the cache are offered as this service.
#define PORTABLE_DISK "portable.disk"

typedef struct portable_disk {
    int64_t most_bytes;
    struct portable_disk *next;
    char folder[];
} portable_disk;

/// Reads the plugin's options. Gives NULL where there is to be no cache.
opreg_status portable_disk_configure(const opreg_host *host, opreg_plugin *plugin,
                                     const portable_disk **disk);
/// Gives OPREG_NOT_FOUND, or OPREG_BAD_FILE for an entry that is damaged. The caller frees `binary`.
opreg_status portable_disk_read(const portable_disk *disk, portable_bytes key, portable_bytes *binary);
bool portable_disk_write(const portable_disk *disk, portable_bytes key, portable_bytes binary);

#endif
