// Builds and launches the tuned kernels, through the portable plugin's caches.
#include "opencl.h"

/// A work-item that takes a range reads a cache line at once, and one in a group its share of a wider read.
enum { RANGE_VECTOR_BYTES = 64, GROUP_VECTOR_BYTES = 16 };

opreg_status opencl_size_job(opreg_context *ctx, opencl_job *job) {
    opreg_usual_launch_sizes(ctx, &job->block, &job->grid);
    return opreg_launch_sizes(ctx, 1, &job->block, &job->grid);
}

int64_t opencl_lanes(const opencl_job *job) {
    return (job->block == 1 ? RANGE_VECTOR_BYTES : GROUP_VECTOR_BYTES) /
           (job->dtype == OPREG_FLOAT64 ? 8 : 4);
}

opreg_status opencl_run(opreg_context *ctx, const opencl_job *job, int64_t groups) {
    char defines[160];
    (void)snprintf(defines, sizeof defines,
                   "#define REAL %s\n#define LANES %d\n#define VARIANT %d\n#define BLOCK %d",
                   job->dtype == OPREG_FLOAT64 ? "double" : "float", (int)opencl_lanes(job), job->variant,
                   (int)job->block);
    const opreg_program *program;
    OPREG_TRY(opreg_program_build(
        ctx,
        &(opreg_source){sizeof(opreg_source), OPREG_LASTING_TEXT, job->path, defines, job->text, job->entry},
        &program));
    const opreg_launch_arg args[] = {{.memory = job->buffers[0]},
                                     {.memory = job->buffers[1]},
                                     {.memory = job->buffers[2]},
                                     {NULL, job->values, job->values_bytes}};
    return opreg_program_launch(ctx, program,
                                &(opreg_launch){sizeof(opreg_launch),
                                                OPREG_COUNT(args),
                                                args,
                                                {groups < job->grid ? groups : job->grid, 1, 1},
                                                {job->block, 1, 1}});
}
