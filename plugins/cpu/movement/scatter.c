// Shares the lines of scatter_add among threads. Each line is added in order by one, so any number of them
// gives the same bits.
#include "movement/scatter.h"
#include "movement/whole.h"
#include "parallel.h"

#include <opreg/kit/indices.h>

enum { UPDATES, INDICES, OUT, OPERANDS };

enum {
    /// Where lines are adjacent in memory, so many are taken side by side.
    MOST_LINES = 32,
    /// The updates that pay for waking a thread.
    GRAIN = 1 << 13,
};

typedef struct scatter_job {
    const cpu_scattering *scattering;
    opreg_walk walk; ///< Over the first places of the lines.
    cpu_lines_to_add first;
    int64_t parts, part_bytes;
} scatter_job;

static void add_part(void *argument, int64_t part) {
    const scatter_job *job = argument;
    const opreg_walk *walk = &job->walk;
    cpu_lines_to_add some = job->first;
    some.tallies = (char *)some.tallies + part * job->part_bytes;
    opreg_run run = opreg_walk_range(walk, cpu_part_begin(walk->count, job->parts, part),
                                     cpu_part_begin(walk->count, job->parts, part + 1));
    while (opreg_walk_next(walk, &run)) {
        for (int64_t line = 0; line < run.length; line += some.lines) {
            some.lines = cpu_min(job->first.lines, run.length - line);
            some.out.data = run.data[OUT] + line * some.out.step;
            some.indices.data = run.data[INDICES] + line * some.indices.step;
            some.updates.data = run.data[UPDATES] + line * some.updates.step;
            job->scattering->add(&some);
        }
    }
}

static void plan(const opreg_context *ctx, scatter_job *job) {
    const cpu_scattering *s = job->scattering;
    const int32_t back = s->out->rank - 1 - s->axis;
    opreg_tensor starts = *s->updates;
    memcpy(starts.shape, s->indices->shape, sizeof starts.shape);
    starts.shape[s->axis] = 1;
    opreg_walk_init(&job->walk, OPERANDS, (const opreg_tensor *[]){&starts, s->indices, s->out});
    const int64_t *steps = job->walk.steps[0], lines = job->walk.count;
    job->parts = cpu_min(cpu_parts(ctx, opreg_tensor_count(s->indices), GRAIN), lines);
    job->first = (cpu_lines_to_add){.out = {NULL, opreg_walk_step(s->out, back), steps[OUT]},
                                    .indices = {NULL, opreg_walk_step(s->indices, back), steps[INDICES]},
                                    .updates = {NULL, opreg_walk_step(s->updates, back), steps[UPDATES]},
                                    .lines = 1,
                                    .length = s->indices->shape[s->axis],
                                    .size = s->out->shape[s->axis],
                                    .index_dtype = s->indices->dtype};
    if (job->first.length == 1 || cpu_abs(steps[UPDATES]) < cpu_abs(job->first.updates.row_step))
        job->first.lines = cpu_min(MOST_LINES, cpu_min(job->walk.shape[0], lines / job->parts));
    job->part_bytes =
        cpu_groups(job->first.lines * job->first.size * s->tally_bytes, CPU_CACHE_LINE) * CPU_CACHE_LINE;
}

opreg_status cpu_scatter(opreg_context *ctx, const cpu_scattering *scattering) {
    const opreg_tensor *indices = scattering->indices, *out = scattering->out;
    OPREG_TRY(opreg_check_indices(ctx, "indices", indices, 0, out->shape[scattering->axis] - 1));
    cpu_copy_whole(ctx, scattering->x, out);
    if (opreg_tensor_count(indices) == 0)
        return OPREG_OK;
    scatter_job job;
    job.scattering = scattering;
    plan(ctx, &job);
    job.first.tallies = opreg_scratch(ctx, job.parts, cpu_max(job.part_bytes, 1));
    if (!job.first.tallies)
        return OPREG_OUT_OF_MEMORY;
    cpu_parallel(ctx, job.parts, add_part, &job);
    return OPREG_OK;
}

CPU_NO_KERNELS
