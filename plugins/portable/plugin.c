// The entry of the portable plugin: kernels/ on every device that has a compiler, and <opreg/program.h>.
#include "kernels/host/launch.h"
#include "portable.h"

#include <stdlib.h>

static opreg_status sizes(opreg_context *ctx, int64_t *block, int64_t *grid) {
    opreg_usual_launch_sizes(ctx, block, grid);
    return opreg_launch_sizes(ctx, 1, block, grid);
}

static opreg_status run(const launch_job *job, int64_t groups) {
    const opreg_program *program;
    OPREG_TRY(portable_build_request(
        job->ctx, &(portable_request){job->unit, job->dtype, job->variant, job->block}, &program));
    opreg_launch_arg args[LAUNCH_BUFFERS + 1] = {[LAUNCH_BUFFERS] = {NULL, &job->values, sizeof job->values}};
    for (int i = 0; i < LAUNCH_BUFFERS; i++)
        args[i].memory = job->buffers[i];
    return portable_launch(
        job->ctx, program,
        &(opreg_launch){sizeof(opreg_launch), OPREG_COUNT(args), args, {groups, 1, 1}, {job->block, 1, 1}});
}

static opreg_status assemble(opreg_context *ctx, const char *names, opreg_dtype dtype,
                             const opreg_source_file *files, int64_t file_count, char **text) {
    bool is_whole = names && text && file_count >= 0 && (files || file_count == 0);
    for (int64_t i = 0; is_whole && i < file_count; i++)
        is_whole = files[i].path && files[i].text;
    if (!is_whole || !opreg_dtype_in(dtype, OPREG_DTYPES_ALL))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "assembling needs names, a dtype, and a path and a text for each file");
    const opreg_device_properties *properties = ctx->host->properties(ctx);
    if (properties && !opreg_dtype_in(dtype, properties->dtypes))
        return opreg_fail(ctx, OPREG_UNSUPPORTED, "the device %s has no %s", ctx->backend,
                          opreg_dtype_name(dtype));
    return portable_assemble(ctx,
                             &(portable_request){names, dtype, 0, properties ? properties->usual_block : 1},
                             files, file_count, text);
}

static void free_text(char *text) {
    free(text);
}

static const launch_runner runner = {sizes, run};

#define ROW(op, launcher, unit, dtypes) static const launch_kernel kernel_##op = {unit, &runner};
#include "rows.inc"
#undef ROW

static const opreg_kernel kernels[] = {
#define ROW(op, launcher, unit, dtypes)                                                                      \
    OPREG_KERNELS(op, OPREG_EVERY_DEVICE, dtypes, launcher, .flags = OPREG_STRIDED,                          \
                  .user = (void *)&kernel_##op, .extension = OPREG_COMPILER),
#include "rows.inc"
};

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_programs programs = {sizeof programs, 0, assemble, free_text, portable_build_source,
                                            portable_launch};
    const portable_disk *disk;
    OPREG_TRY(portable_disk_configure(host, plugin, &disk));
    if (disk)
        OPREG_TRY(host->add_service(plugin, PORTABLE_DISK, 1, disk));
    OPREG_TRY(host->add_service(plugin, OPREG_PROGRAMS, OPREG_PROGRAMS_VERSION, &programs));
    OPREG_TRY(host->set_priority(plugin, OPREG_PRIORITY_PORTABLE));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(portable, load)
