// Runs a job: on the CPU a program that was compiled with the plugin, and on a device one that is built for
// it.
#include "kernels/host/launch.h"

/// Where a work-item takes a range, the elements that pay for one more.
enum { GRAIN = 1 << 14 };

typedef struct task {
    launch_entry *entry;
    void *arguments[LAUNCH_BUFFERS + 1];
    int64_t groups;
} task;

static void run_group(void *argument, int64_t group) {
    const task *t = argument;
    t->entry(t->arguments, group, t->groups);
}

static launch_entry *find_entry(const launch_job *job) {
    const int64_t count = job->library->program_count;
    for (int64_t i = job->first_program; i < job->first_program + count; i++) {
        const launch_program *each = &job->library->programs[i < count ? i : i - count];
        if (each->dtype == job->dtype && each->variant == job->variant && strcmp(each->unit, job->unit) == 0)
            return each->entry;
    }
    return NULL;
}

static opreg_status run_on_cpu(const launch_job *job, int64_t groups) {
    task t = {find_entry(job), {[LAUNCH_BUFFERS] = (void *)&job->values}, groups};
    if (!t.entry)
        return opreg_fail(
            job->ctx, OPREG_FAILED,
            "the program %s was not compiled for %s and the variant %d; name those in its file's "
            "@kernel and @variants tags",
            job->unit, opreg_dtype_name(job->dtype), job->variant);
    memcpy(t.arguments, job->buffers, sizeof job->buffers);
    opreg_parallel(job->ctx, groups, run_group, &t);
    return OPREG_OK;
}

static opreg_status run_on_device(const launch_job *job, int64_t groups) {
    if (job->library->runner)
        return job->library->runner(job, groups);
    const opreg_programs *programs = opreg_programs_of(job->ctx);
    if (!programs)
        return opreg_refuse_programs(job->ctx);
    const opreg_portable wanted = {sizeof wanted, job->dtype,          job->library->text, job->unit,
                                   job->variant,  (int32_t)job->block, job->defines};
    const opreg_program *program;
    OPREG_TRY(programs->build_portable(job->ctx, &wanted, &program));
    opreg_launch_arg args[LAUNCH_BUFFERS + 1] = {[LAUNCH_BUFFERS] = {NULL, &job->values, sizeof job->values}};
    for (int i = 0; i < LAUNCH_BUFFERS; i++)
        args[i].memory = job->buffers[i];
    return programs->launch(
        job->ctx, program,
        &(opreg_launch){sizeof(opreg_launch), OPREG_COUNT(args), args, {groups, 1, 1}, {job->block, 1, 1}});
}

opreg_status launch_run(const launch_job *job, int64_t groups, int64_t work) {
    if (job->block == 1)
        groups = launch_min(groups, launch_max(work / GRAIN, 1));
    groups = launch_min(groups, job->grid);
    if (groups <= 0)
        return OPREG_OK;
    return job->ctx->device == OPREG_HOST ? run_on_cpu(job, groups) : run_on_device(job, groups);
}
