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

/// The inner axis along which an input moves furthest, if its line fills over half a binding. Otherwise -1.
static int32_t axis_to_cut(const opreg_context *ctx, const webgpu_job *job) {
    for (int i = 1; i <= 2; i++) {
        int32_t best = -1;
        int64_t furthest = 0, span = 0;
        for (int32_t axis = job->outer; axis < job->rank; axis++) {
            const int64_t move = (job->axes[axis].size - 1) * llabs(job->axes[axis].strides[i]);
            span += move;
            if (move > furthest) {
                furthest = move;
                best = axis;
            }
        }
        if (span >= webgpu_places_that_fit(ctx, opreg_dtype_size(job->operands[i].dtype)))
            return best;
    }
    return -1;
}

/// Halves the line until its pieces fit. Each leaves its states after the `*states` of those before it.
/// Without a rule, it only counts them.
static opreg_status run_pieces(opreg_context *ctx, webgpu_job job, const webgpu_rule *rule, int64_t terms,
                               int64_t *states) {
    for (int32_t axis; (axis = axis_to_cut(ctx, &job)) >= 0;) {
        const int64_t size = job.axes[axis].size, half = size / 2;
        webgpu_job front = job;
        webgpu_slice(&front, axis, 0, half);
        OPREG_TRY(run_pieces(ctx, front, rule, terms, states));
        webgpu_slice(&job, axis, half, size - half);
        job.words[FIRST_INDEX] += (uint32_t)half;
    }
    const int64_t count = webgpu_divide_up(length_of(&job), terms);
    job.operands[0].offset += *states * opreg_dtype_size(WEBGPU_STATE);
    job.operands[0].reach = count - 1;
    *states += count;
    return rule ? run_round(ctx, &job, rule, terms, false) : OPREG_OK;
}

opreg_status webgpu_reduce(opreg_context *ctx, webgpu_job job, const webgpu_rule *rule) {
    const int64_t terms = webgpu_count(&job, 0, job.outer) < ENOUGH_ITEMS ? FEW_TERMS : MOST_TERMS;
    if (job.rank == job.outer)
        job.axes[job.rank++] = (webgpu_axis){.size = 1};
    int64_t count = 0, done = 0;
    if (length_of(&job) > 0)
        OPREG_TRY(run_pieces(ctx, job, NULL, terms, &count));
    if (count <= 1)
        return run_round(ctx, &job, rule, terms, false);
    webgpu_job first = job;
    OPREG_TRY(webgpu_scratch(ctx, &first, 0, WEBGPU_STATE, count));
    OPREG_TRY(run_pieces(ctx, first, rule, terms, &done));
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
