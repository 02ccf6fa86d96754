// The entry of the portable plugin: kernels/ on every device that has a compiler, and <opreg/program.h>.
#include "library_portable.h"
#include "portable.h"

#include <stdlib.h>

static bool are_whole(const opreg_source_file *files, int64_t count) {
    bool whole = count >= 0 && (files || count == 0);
    for (int64_t i = 0; whole && i < count; i++)
        whole = files[i].path && files[i].text;
    return whole;
}

static opreg_status assemble(opreg_context *ctx, const char *names, opreg_dtype dtype,
                             const opreg_source_file *files, int64_t file_count, char **text) {
    if (!names || !text || !are_whole(files, file_count) || !opreg_dtype_in(dtype, OPREG_DTYPES_ALL))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "assembling needs names, a dtype, and a path and a text for each file");
    const opreg_device_properties *properties = ctx->host->properties(ctx);
    if (properties && !opreg_dtype_in(dtype, properties->dtypes))
        return opreg_fail(ctx, OPREG_UNSUPPORTED, "the device %s has no %s", ctx->backend,
                          opreg_dtype_name(dtype));
    const opreg_portable request = {sizeof request,
                                    dtype,
                                    opreg_portable_text_library,
                                    names,
                                    0,
                                    properties ? properties->usual_block : 1,
                                    NULL};
    return portable_assemble(ctx, &request, files, file_count, text);
}

static opreg_status walk(opreg_context *ctx, const char *names, const opreg_source_file *files,
                         int64_t file_count, opreg_section_visitor *visit, void *user) {
    if (!names || !visit || !are_whole(files, file_count))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "a walk needs names, a visitor, and a path and a text for each file");
    return portable_walk(ctx, opreg_portable_text_library, names, files, file_count, visit, user);
}

static void free_text(char *text) {
    free(text);
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_programs programs = {
        sizeof programs,        0,   assemble, free_text, portable_build_source, portable_launch,
        portable_build_request, walk};
    const portable_disk *disk;
    OPREG_TRY(portable_disk_configure(host, plugin, &disk));
    if (disk)
        OPREG_TRY(host->add_service(plugin, PORTABLE_DISK, 1, disk));
    OPREG_TRY(host->add_service(plugin, OPREG_PROGRAMS, OPREG_PROGRAMS_VERSION, &programs));
    OPREG_TRY(portable_add_statistics(host, plugin));
    return opreg_add_portable_library(host, plugin);
}

OPREG_PLUGIN(portable, load)
