// Runs the text of kernels/, compiled with this plugin, for the keys that have no tuned kernel.
#include "portable.h"

#include "kernels/host/launch.h"
#include "parallel.h"

typedef void program(void *const *arguments, int64_t group, int64_t groups);

#define PROGRAM(unit, dtype, entry) program entry;
#include "programs.inc"
#undef PROGRAM

static const struct built {
    const char *unit;
    opreg_dtype dtype;
    program *entry;
} built[] = {
#define PROGRAM(unit, dtype, entry) {unit, dtype, entry},
#include "programs.inc"
};

typedef struct task {
    program *entry;
    void *arguments[LAUNCH_BUFFERS + 1];
    int64_t groups;
} task;

static opreg_status sizes(opreg_context *ctx, int64_t *block, int64_t *grid) {
    *block = 1;
    *grid = ctx->threads;
    return OPREG_OK;
}

static void run_group(void *argument, int64_t group) {
    const task *t = argument;
    t->entry(t->arguments, group, t->groups);
}

static opreg_status run(const launch_job *job, int64_t groups) {
    task t = {.arguments[LAUNCH_BUFFERS] = (void *)&job->values, .groups = groups};
    for (const struct built *each = built; !t.entry && each < built + OPREG_COUNT(built); each++)
        if (each->dtype == job->dtype && job->variant == 0 && strcmp(each->unit, job->unit) == 0)
            t.entry = each->entry;
    if (!t.entry)
        return opreg_fail(job->ctx, OPREG_FAILED, "the program %s was not built for %s and the variant %d",
                          job->unit, opreg_dtype_name(job->dtype), job->variant);
    memcpy(t.arguments, job->buffers, sizeof job->buffers);
    cpu_parallel(job->ctx, groups, run_group, &t);
    return OPREG_OK;
}

static const launch_runner runner = {sizes, run};

#define ROW(op, launcher, unit, dtypes) static const launch_kernel kernel_##op = {unit, &runner};
#include "rows.inc"
#undef ROW

opreg_status cpu_add_portable(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
#define ROW(op, launcher, unit, dtypes)                                                                      \
    OPREG_KERNELS(op, "cpu", dtypes, launcher, .flags = OPREG_STRIDED, .user = (void *)&kernel_##op,         \
                  .priority = OPREG_PRIORITY_PORTABLE),
#include "rows.inc"
    };
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
