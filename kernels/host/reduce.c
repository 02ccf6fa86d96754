// Plans a reduction: by rows or by columns, and in how many parts and launches.
#include "kernels/host/launch.h"

enum {
    INPUTS_BEGIN = 1,
    INPUTS_END = LAUNCH_OPERANDS - 1,
    /// Of one work-item or lane, for the sake of accuracy.
    MOST_TERMS = CHAIN * CHAIN * CHAIN,
    /// Parts are added to occupy the device only while each work-item keeps this many terms.
    FEWEST_TERMS = 32,
    /// With fewer outputs, adjacent work-items share one, wherever its terms lie.
    FEW_OUTPUTS = 32,
};

static bool goes_by_rows(const launch_job *job) {
    const launch_values *v = &job->values;
    const int64_t along = launch_pace(&v->axes[v->outer_axes], INPUTS_BEGIN, INPUTS_END);
    return 2 * v->length >= job->block &&
           (v->count < FEW_OUTPUTS || along < launch_pace(&v->axes[0], INPUTS_BEGIN, INPUTS_END));
}

/// Whether a work-item that takes a range folds LANES terms of a row side by side.
static bool has_lanes(const launch_job *job) {
    const launch_values *v = &job->values;
    const int64_t *steps = v->axes[v->outer_axes].steps, size = opreg_dtype_size(job->dtype);
    bool packed = v->inner_axes == 1 && !(v->flags & READS_TOTALS);
    for (int32_t operand = INPUTS_BEGIN; operand <= INPUTS_END; operand++)
        packed = packed && (!job->buffers[operand] || steps[operand] == size);
    return packed;
}

static int64_t count_parts(const launch_job *job, bool by_rows) {
    const launch_values *v = &job->values;
    if (job->block == 1)
        return opreg_groups_for(v->length, by_rows && has_lanes(job) ? MOST_TERMS * LANES : MOST_TERMS);
    const int64_t team = by_rows ? job->block : 1, teams = job->grid * job->block / team;
    return launch_max(opreg_groups_for(v->length, MOST_TERMS * team),
                      launch_min(opreg_groups_for(teams, v->count), v->length / (FEWEST_TERMS * team)));
}

static opreg_status run(const launch_job *job) {
    const launch_values *v = &job->values;
    const int64_t jobs = v->count * v->parts;
    int64_t work;
    if (__builtin_mul_overflow(v->count, v->length + 1, &work))
        work = INT64_MAX;
    return launch_run(job, v->flags & BY_ROWS ? jobs : opreg_groups_for(jobs, job->block), work);
}

/// Folds the parts into scratch space, and makes their totals the job's terms.
static opreg_status run_parts(launch_job *job, launch_axes *kept, launch_axes *reduced) {
    launch_job first = *job;
    launch_values *v = &first.values;
    const bool by_rows = v->flags & BY_ROWS;
    const int64_t bytes = job->total_bytes;
    OPREG_TRY(launch_scratch(job, v->count * v->parts * bytes, &first.buffers[0]));
    v->offsets[0] = 0;
    v->flags |= WRITES_TOTALS;
    v->part_step = by_rows ? bytes : v->count * bytes;
    int64_t step = by_rows ? v->parts * bytes : bytes;
    for (int32_t axis = 0; axis < kept->count; step *= v->axes[axis++].size) {
        v->axes[axis].steps[0] = step;
        kept->items[axis] = (launch_axis){v->axes[axis].size, {kept->items[axis].steps[0], step}};
    }
    reduced->count = 1;
    reduced->items[0] = (launch_axis){v->parts, {0, v->part_step}};
    job->buffers[1] = first.buffers[0];
    job->values.offsets[1] = 0;
    job->values.flags = READS_TOTALS;
    return run(&first);
}

opreg_status launch_reduce(launch_job *job, launch_axes *kept, launch_axes *reduced) {
    launch_sort_axes(kept, INPUTS_BEGIN, INPUTS_END);
    launch_sort_axes(reduced, INPUTS_BEGIN, INPUTS_END);
    for (;;) {
        launch_set_axes(job, kept, reduced);
        const bool by_rows = goes_by_rows(job);
        job->values.flags |= by_rows ? BY_ROWS : 0;
        job->values.parts = launch_max(count_parts(job, by_rows), 1);
        if (job->values.parts == 1)
            return run(job);
        OPREG_TRY(run_parts(job, kept, reduced));
    }
}
