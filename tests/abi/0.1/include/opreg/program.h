// Assembles, builds and launches programs on a device that has a compiler. The portable plugin serves this.
//
// These functions take any context, inside a kernel or not. docs/portable.md has the language and the caches.
#ifndef OPREG_PROGRAM_H
#define OPREG_PROGRAM_H

#include <opreg/plugin.h>

#include <inttypes.h>

#define OPREG_PROGRAMS "programs"
enum { OPREG_PROGRAMS_VERSION = 1 };

/// A built kernel. It lasts until its device closes, and that device's contexts may share it.
typedef struct opreg_program opreg_program;

/// A library file of the caller's, with `@provides` and `@depends` tags. This struct never grows.
typedef struct opreg_source_file {
    const char *path, *text;
} opreg_source_file;

/// Flags of opreg_source.
enum {
    OPREG_LASTING_TEXT = 1, ///< `text` is never changed or freed, so its address identifies it.
};

/// A kernel in the device's own language.
typedef struct opreg_source {
    uint32_t struct_size;
    uint32_t flags;
    const char *path;    ///< What logs and traces call it.
    const char *defines; ///< Lines that go before the text, or NULL.
    const char *text;
    const char *entry;
} opreg_source;

/// A program in the portable language. `library` and `names` are never changed or freed, so their addresses
/// identify them.
typedef struct opreg_portable {
    uint32_t struct_size;
    opreg_dtype dtype;
    /// All the files that it may need: the path and the text of each, each ended by a zero, up to an empty
    /// path.
    const char *library;
    const char *names;
    int32_t variant, block;
    const char *defines; ///< Lines that follow the prelude, or NULL. They too are never changed or freed.
} opreg_portable;

/// A part of a library file, as opreg_program_walk meets it.
typedef struct opreg_section {
    uint32_t struct_size;
    int32_t depth;    ///< 0 for a name that was asked for, and one more for each step of dependence.
    const char *name; ///< By which it is wanted. No zero ends it.
    const char *path;
    int32_t name_length, line;
    bool repeated; ///< It was met before, so what it depends on does not follow again.
    char reserved[7];
} opreg_section;

typedef void opreg_section_visitor(void *user, const opreg_section *section);

typedef struct opreg_programs {
    uint32_t struct_size;
    uint32_t reserved;
    opreg_status (*assemble)(opreg_context *ctx, const char *names, opreg_dtype dtype,
                             const opreg_source_file *files, int64_t file_count, char **text);
    void (*free_text)(char *text);
    opreg_status (*build)(opreg_context *ctx, const opreg_source *source, const opreg_program **program);
    opreg_status (*launch)(opreg_context *ctx, const opreg_program *program, const opreg_launch *launch);
    /// As `build`, for the launchers of portable kernels.
    opreg_status (*build_portable)(opreg_context *ctx, const opreg_portable *portable,
                                   const opreg_program **program);
    opreg_status (*walk)(opreg_context *ctx, const char *names, const opreg_source_file *files,
                         int64_t file_count, opreg_section_visitor *visit, void *user);
} opreg_programs;

/// NULL where the portable plugin is not loaded.
static inline const opreg_programs *opreg_programs_of(const opreg_context *ctx) {
    return (const opreg_programs *)opreg_service(ctx, OPREG_PROGRAMS, OPREG_PROGRAMS_VERSION);
}

static inline opreg_status opreg_refuse_programs(opreg_context *ctx) {
    (void)opreg_fail(ctx, OPREG_UNAVAILABLE, "programs need the portable plugin, which is not loaded");
    return OPREG_UNAVAILABLE;
}

/// Gives the source of `names`, which spaces separate, after all that they depend on, for `dtype` and in the
/// language of the context's device: C11 on the CPU. `files` add to the library, and come before it.
static inline opreg_status opreg_program_assemble(opreg_context *ctx, const char *names, opreg_dtype dtype,
                                                  const opreg_source_file *files, int64_t file_count,
                                                  char **text) {
    const opreg_programs *programs = opreg_programs_of(ctx);
    return programs ? programs->assemble(ctx, names, dtype, files, file_count, text)
                    : opreg_refuse_programs(ctx);
}

/// Visits the sections that opreg_program_assemble would write, each before those that it depends on.
static inline opreg_status opreg_program_walk(opreg_context *ctx, const char *names,
                                              const opreg_source_file *files, int64_t file_count,
                                              opreg_section_visitor *visit, void *user) {
    const opreg_programs *programs = opreg_programs_of(ctx);
    return programs ? programs->walk(ctx, names, files, file_count, visit, user) : opreg_refuse_programs(ctx);
}

static inline void opreg_program_free_text(const opreg_context *ctx, char *text) {
    const opreg_programs *programs = opreg_programs_of(ctx);
    if (programs)
        programs->free_text(text);
}

/// Finds the program in memory or on disk, or else compiles it for the context's device.
static inline opreg_status opreg_program_build(opreg_context *ctx, const opreg_source *source,
                                               const opreg_program **program) {
    const opreg_programs *programs = opreg_programs_of(ctx);
    return programs ? programs->build(ctx, source, program) : opreg_refuse_programs(ctx);
}

/// Queues the program on the context's stream.
static inline opreg_status opreg_program_launch(opreg_context *ctx, const opreg_program *program,
                                                const opreg_launch *launch) {
    const opreg_programs *programs = opreg_programs_of(ctx);
    return programs ? programs->launch(ctx, program, launch) : opreg_refuse_programs(ctx);
}

/// How many groups of `size` hold `count` things.
static inline int64_t opreg_groups_for(int64_t count, int64_t size) {
    return (count + size - 1) / size;
}

/// The block and the most groups that suit the context's device, for a kernel that loops over its work.
static inline void opreg_usual_launch_sizes(const opreg_context *ctx, int64_t *block, int64_t *grid) {
    // For each processor: enough to hide a GPU's waits for memory, or to even out a CPU's threads.
    const int64_t groups_of_many = 16, groups_of_one = 4;
    const opreg_device_properties *properties = ctx->host->properties(ctx);
    *block = properties->usual_block;
    *grid = properties->processors * (*block == 1 ? groups_of_one : groups_of_many);
}

/// For a kernel on a device: replaces its own `block` and `grid` with those of the settings, where they give
/// any. A block must be a multiple of `unit`, and within the device's limit.
static inline opreg_status opreg_launch_sizes(opreg_context *ctx, int64_t unit, int64_t *block,
                                              int64_t *grid) {
    const int64_t largest = ctx->host->properties(ctx)->largest_block;
    *block = opreg_parameter(ctx, "block", *block);
    *grid = opreg_parameter(ctx, "grid", *grid);
    if (*block < 1 || *block > largest || *block % unit != 0)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "the settings give it the block %" PRId64 ", and it takes %" PRId64 " to %" PRId64
                          " in steps of %" PRId64,
                          *block, unit, largest, unit);
    if (*grid < 1 || *grid > INT32_MAX / largest)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "the settings give it the grid %" PRId64 ", and it takes 1 to %" PRId64, *grid,
                          INT32_MAX / largest);
    return OPREG_OK;
}

#endif
