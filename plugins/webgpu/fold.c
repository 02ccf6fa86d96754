// Reductions and scans, in rounds: each work-item joins some terms, and the next round joins their states.
#include "job.h"

#include <stdlib.h>

extern const char webgpu_fold_text[];

enum {
    FEW_TERMS = 64,
    MOST_TERMS = 2048, ///< Each may cost a loop over 16 axes.
    ENOUGH_ITEMS = 1 << 16,
};

/// The words of kernels/fold.wgsl.
enum { PART_STEP, TERM_STEP, FIRST_INDEX, RUNS };

static const char state_term[] = WEBGPU_TERM("get1(q[1])"), state_result[] = WEBGPU_RESULT("s");

static int64_t length_of(const webgpu_job *job) {
    return webgpu_count(job, job->outer, job->rank);
}

/// With `in_order`, a work-item takes a stretch of its line. Otherwise neighbours take neighbouring terms.
static opreg_status run_round(opreg_context *ctx, webgpu_job *job, const webgpu_rule *rule, int64_t terms,
                              bool in_order) {
    job->texts[0] = webgpu_fold_text;
    job->texts[1] =
        job->operands[1].dtype == WEBGPU_STATE && !job->operands[2].dtype ? state_term : rule->term;
    job->texts[2] = rule->join;
    job->texts[3] = job->operands[0].dtype == WEBGPU_STATE ? state_result : rule->result;
    job->operands[3].dtype = WEBGPU_STATE;
    job->parts = length_of(job) > 0 ? webgpu_divide_up(length_of(job), terms) : 1;
    job->words[PART_STEP] = in_order ? (uint32_t)terms : 1;
    job->words[TERM_STEP] = in_order ? 1 : (uint32_t)job->parts;
    return webgpu_run(ctx, job);
}

/// Turns `job` to the `count` states of each line that `first` has as its output.
static void read_states(webgpu_job *job, const webgpu_job *first, int64_t count) {
    webgpu_borrow(job, 1, first, 0);
    job->operands[1].reach = 0;
    job->operands[2] = (webgpu_operand){0};
    job->rank = job->outer + 1;
    job->axes[job->outer] = (webgpu_axis){count, {0, 1}};
    for (int32_t axis = 0; axis < job->outer; axis++)
        job->axes[axis].strides[2] = 0;
}

/// The inner axis along which the inputs move furthest, and how many of its places fit in a binding.
static int32_t axis_to_cut(const opreg_context *ctx, const webgpu_job *job, int64_t *places) {
    int32_t best = job->rank;
    int64_t furthest = 0;
    for (int32_t axis = job->outer; axis < job->rank; axis++)
        for (int i = 1; i <= 2; i++) {
            const int64_t step = llabs(job->axes[axis].strides[i]) * opreg_dtype_size(job->operands[i].dtype);
            if ((job->axes[axis].size - 1) * step > furthest) {
                furthest = (job->axes[axis].size - 1) * step;
                best = axis;
                *places = webgpu_min(webgpu_places_that_fit(ctx, step), job->axes[axis].size);
            }
        }
    return best;
}

opreg_status webgpu_reduce(opreg_context *ctx, webgpu_job job, const webgpu_rule *rule) {
    const int64_t length = length_of(&job);
    const int64_t terms = webgpu_count(&job, 0, job.outer) < ENOUGH_ITEMS ? FEW_TERMS : MOST_TERMS;
    int64_t places = 1;
    const int32_t axis = axis_to_cut(ctx, &job, &places);
    if (axis == job.rank)
        job.axes[job.rank++] = (webgpu_axis){.size = 1};
    const int64_t size = job.axes[axis].size;
    if (length == 0 || (length <= terms && places == size))
        return run_round(ctx, &job, rule, terms, false);
    // Each piece of the line leaves `each` states, but the last may leave fewer.
    const int64_t each = webgpu_divide_up(length / size * places, terms);
    const int64_t count = size / places * each + webgpu_divide_up(length / size * (size % places), terms);
    webgpu_job first = job;
    OPREG_TRY(webgpu_scratch(ctx, &first, 0, WEBGPU_STATE, count));
    for (int64_t start = 0; start < size; start += places) {
        webgpu_job piece = first;
        webgpu_slice(&piece, axis, start, webgpu_min(places, size - start));
        piece.operands[0].offset += start / places * each * opreg_dtype_size(WEBGPU_STATE);
        piece.operands[0].reach = webgpu_divide_up(length_of(&piece), terms) - 1;
        piece.words[FIRST_INDEX] = (uint32_t)start;
        OPREG_TRY(run_round(ctx, &piece, rule, terms, false));
    }
    read_states(&job, &first, count);
    return webgpu_reduce(ctx, job, rule);
}

opreg_status webgpu_scan(opreg_context *ctx, webgpu_job job, const webgpu_rule *rule) {
    const int64_t count = webgpu_divide_up(length_of(&job), FEW_TERMS);
    job.words[RUNS] = false;
    if (count > 1) {
        webgpu_job totals = job;
        OPREG_TRY(webgpu_scratch(ctx, &totals, 0, WEBGPU_STATE, count));
        OPREG_TRY(run_round(ctx, &totals, rule, FEW_TERMS, true));
        webgpu_job carries = job;
        read_states(&carries, &totals, count);
        webgpu_borrow(&carries, 0, &carries, 1);
        carries.axes[carries.outer] = (webgpu_axis){count, {1, 1}};
        OPREG_TRY(webgpu_scan(ctx, carries, rule));
        webgpu_borrow(&job, 3, &totals, 0);
    }
    job.words[RUNS] = true;
    return run_round(ctx, &job, rule, FEW_TERMS, true);
}
