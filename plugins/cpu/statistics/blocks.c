// Walks the tensors of a statistical function. Threads take chunks in turn, since elements differ in cost.
#include "statistics/blocks.h"

#include "kernels/c11.h"
#include "kernels/statistics/mantissa.h"
#include "parallel.h"

#include <stdatomic.h>

/// Nanoseconds of work that pay for a thread, and that a thread takes at a time.
enum { GRAIN = 15000, CHUNK_WORK = 60000 };
/// Runs of doubles that are this long are used where they are.
enum { SHORTEST_RUN = 32 };

typedef struct job {
    const opreg_context *ctx;
    const cpu_statistic *self;
    const statistic_call *call;
    opreg_walk walk;
    bool direct;
    int64_t chunk;
    atomic_int_fast64_t next;
} job;

static statistic_block block_at(const job *j, int64_t position) {
    const statistic_call *call = j->call;
    return (statistic_block){.input_count = call->input_count,
                             .option = {call->options[0], call->options[1]},
                             .seed = (uint64_t)call->seed,
                             .first = (uint64_t)call->offset + (uint64_t)position};
}

static void evaluate_in_place(const job *j, int64_t begin, int64_t end) {
    for (opreg_run run = opreg_walk_range(&j->walk, begin, end); opreg_walk_next(&j->walk, &run);) {
        for (int64_t done = 0; done < run.length; done += STATISTIC_BLOCK) {
            statistic_block block = block_at(j, run.position + done);
            block.count = cpu_min(run.length - done, STATISTIC_BLOCK);
            block.out = (double *)run.data[0] + done;
            for (int32_t i = 0; i < block.input_count; i++) {
                block.step[i] = run.steps[1 + i] != 0;
                block.in[i] = (const double *)run.data[1 + i] + done * block.step[i];
            }
            j->self->evaluate(&block);
        }
    }
}

static void load(opreg_dtype dtype, const char *from, int64_t step, int64_t count, double *to) {
    if (dtype == OPREG_FLOAT32 && step == sizeof(float)) {
        for (int64_t i = 0; i < count; i++)
            to[i] = ((const float *)from)[i];
        return;
    }
    for (int64_t i = 0; i < count; i++)
        to[i] =
            dtype == OPREG_FLOAT32 ? *(const float *)(from + i * step) : *(const double *)(from + i * step);
}

static void store(opreg_dtype dtype, const double *from, int64_t count, char *to, int64_t step) {
    if (dtype == OPREG_FLOAT32 && step == sizeof(float)) {
        for (int64_t i = 0; i < count; i++)
            ((float *)to)[i] = (float)from[i];
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        if (dtype == OPREG_FLOAT32)
            *(float *)(to + i * step) = (float)from[i];
        else if (dtype == OPREG_INT64)
            *(int64_t *)(to + i * step) = (int64_t)from[i];
        else
            *(double *)(to + i * step) = from[i];
    }
}

static bool is_constant(const opreg_walk *walk, int32_t operand) {
    bool constant = true;
    for (int32_t axis = 0; axis < walk->rank; axis++)
        constant = constant && walk->steps[axis][operand] == 0;
    return constant;
}

/// For one block's elements, which may lie in several runs.
static void evaluate_copies(const job *j, int64_t begin, int64_t end) {
    _Alignas(CPU_CACHE_LINE) double inputs[STATISTIC_INPUTS][STATISTIC_BLOCK], outputs[2][STATISTIC_BLOCK];
    const statistic_call *call = j->call;
    statistic_block block = block_at(j, begin);
    block.count = end - begin;
    block.out = outputs[0];
    block.second = call->second ? outputs[1] : NULL;
    for (int32_t i = 0; i < call->input_count; i++) {
        block.in[i] = inputs[i];
        block.step[i] = !is_constant(&j->walk, 1 + i);
    }
    for (opreg_run run = opreg_walk_range(&j->walk, begin, end); opreg_walk_next(&j->walk, &run);)
        for (int32_t i = 0; i < call->input_count; i++)
            load(call->out->dtype, run.data[1 + i], run.steps[1 + i], block.step[i] ? run.length : 1,
                 inputs[i] + (run.position - begin) * block.step[i]);
    j->self->evaluate(&block);
    if (call->out->dtype == OPREG_FLOAT32 && call->second && call->second->dtype == OPREG_INT64)
        for (int64_t i = 0; i < block.count; i++)
            carry_for_float32(&outputs[0][i], &outputs[1][i]);
    for (opreg_run run = opreg_walk_range(&j->walk, begin, end); opreg_walk_next(&j->walk, &run);) {
        const int32_t last = 1 + call->input_count;
        store(call->out->dtype, outputs[0] + (run.position - begin), run.length, run.data[0], run.steps[0]);
        if (call->second)
            store(call->second->dtype, outputs[1] + (run.position - begin), run.length, run.data[last],
                  run.steps[last]);
    }
}

static void work(void *argument, int64_t part) {
    (void)part;
    job *j = argument;
    for (int64_t begin;
         (begin = atomic_fetch_add(&j->next, j->chunk)) < j->walk.count && !opreg_cancelled(j->ctx);) {
        const int64_t end = cpu_min(begin + j->chunk, j->walk.count);
        if (j->direct)
            evaluate_in_place(j, begin, end);
        for (; !j->direct && begin < end; begin += STATISTIC_BLOCK)
            evaluate_copies(j, begin, cpu_min(begin + STATISTIC_BLOCK, end));
    }
}

static bool is_direct(const statistic_call *call, const opreg_walk *walk) {
    bool direct = call->out->dtype == OPREG_FLOAT64 && !call->second &&
                  (walk->shape[0] >= SHORTEST_RUN || walk->rank == 1);
    for (int32_t i = 0; i < walk->operands; i++)
        direct = direct && (walk->steps[0][i] == sizeof(double) || (i > 0 && walk->steps[0][i] == 0));
    return direct;
}

opreg_status cpu_statistic_run(opreg_context *ctx, const statistic *common, const statistic_call *call) {
    job j = {.ctx = ctx, .self = (const cpu_statistic *)common, .call = call};
    const opreg_tensor *operands[OPREG_WALK_OPERANDS];
    opreg_walk_init(&j.walk, statistic_operands(call, operands), operands);
    j.direct = is_direct(call, &j.walk);
    j.chunk = cpu_groups(CHUNK_WORK, j.self->cost);
    if (j.chunk > STATISTIC_BLOCK)
        j.chunk -= j.chunk % STATISTIC_BLOCK;
    const int64_t parts = cpu_parts(ctx, j.walk.count, cpu_groups(GRAIN, j.self->cost));
    if (parts > 1)
        j.chunk = cpu_min(j.chunk, cpu_groups(j.walk.count, parts));
    cpu_parallel(ctx, parts, work, &j);
    return opreg_cancelled(ctx) ? OPREG_CANCELLED : OPREG_OK;
}

CPU_NO_KERNELS
