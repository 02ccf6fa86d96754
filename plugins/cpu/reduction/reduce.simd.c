// Runs reductions, as plan.h lays them out.
#include "movement/block.h"
#include "movement/convert.h"
#include "parallel.h"
#include "reduction/plan.h"

/// One thread's work on one strip.
typedef struct reduce_strip {
    const reduce_plan *plan;
    char *data, *out, *stack;
    int64_t width, first;
    int64_t sizes[OPREG_MAX_RANK]; ///< Of the folded axes.
} reduce_strip;

/// Converts a block of a half type into float32 at `room`.
static void widen_block(cpu_terms *block, opreg_dtype dtype, float *room) {
    const int64_t together = block->row_step == block->length * (int64_t)sizeof(uint16_t) ? block->rows : 1;
    for (int64_t row = 0; row < block->rows; row += together)
        CPU_TIERED(cpu_narrow_to_float32)
    (room + row * block->length, block->data + row * block->row_step, together * block->length, dtype);
    block->data = (const char *)room;
    block->row_step = block->length * (int64_t)sizeof *room;
}

static void fold_block(const reduce_strip *strip, char *totals, char *data, int64_t first, int64_t count) {
    const reduce_plan *plan = strip->plan;
    int64_t kept_step = plan->kept.items[0].step, folded_step = plan->folded.items[0].step;
    cpu_terms block = plan->along ? (cpu_terms){data, kept_step, strip->width, count, first, plan->far}
                                  : (cpu_terms){data, folded_step, count, strip->width, first, plan->far};
    char *room = strip->stack + plan->stack_bytes;
    if (plan->packed) {
        cpu_copy_block(&(cpu_block){room, block.length * plan->size, plan->size},
                       &(cpu_block){data, block.row_step, plan->along ? folded_step : kept_step}, block.rows,
                       block.length, plan->size);
        block.data = room;
        block.row_step = block.length * plan->size;
    }
    if (plan->half)
        widen_block(&block, plan->half, (float *)(void *)(room + PACKED_BYTES));
    (plan->along ? plan->reducer->along : plan->reducer->across)(plan->reducer, totals, &block);
}

/// Folds `count` positions of the folded axis `axis`, and all of those before it, into the top of the stack.
static void fold_range(const reduce_strip *strip, char *totals, char *data, int32_t axis, int64_t first,
                       int64_t count) {
    const reduce_plan *plan = strip->plan;
    while (axis > 0 && count == 1)
        count = strip->sizes[--axis];
    int64_t half = axis > 0 ? 1 : plan->block;
    if (count <= half) {
        fold_block(strip, totals, data, first, count);
        return;
    }
    while (half < count - half)
        half *= 2;
    char *others = totals + plan->level_bytes;
    fold_range(strip, totals, data, axis, first, half);
    fold_range(strip, others, data + half * plan->folded.items[axis].step, axis, first + half, count - half);
    plan->reducer->merge(plan->reducer, totals, others, strip->width);
}

static void find_strip(const reduce_plan *plan, int64_t part, int64_t position, reduce_strip *strip) {
    const reduce_axis *kept = plan->kept.items;
    strip->plan = plan;
    strip->data = plan->data;
    strip->out = plan->out;
    strip->stack = plan->scratch + part * plan->part_bytes;
    strip->width = plan->width;
    strip->first = 0;
    for (int32_t axis = 0; position > 0; axis++) {
        int64_t count = axis == 0 ? plan->strips_in_row : kept[axis].size, index = position % count;
        position /= count;
        if (axis == 0) {
            index *= plan->width;
            strip->width = cpu_min(plan->width, kept[0].size - index);
        }
        strip->data += index * kept[axis].step;
        strip->out += index * kept[axis].out_step;
    }
    for (int32_t axis = 0; axis < plan->folded.count; axis++)
        strip->sizes[axis] = plan->folded.items[axis].size;
}

static void fold_strip(const reduce_strip *strip) {
    int32_t last = strip->plan->folded.count - 1;
    fold_range(strip, strip->stack, strip->data, last, strip->first, strip->sizes[last]);
}

static void write_strip(const reduce_strip *strip, char *totals) {
    const reduce_plan *plan = strip->plan;
    if (plan->reducer->finish)
        plan->reducer->finish(plan->reducer, totals, strip->width);
    if (plan->half && plan->out_size == plan->size) {
        char *narrowed = strip->stack + plan->stack_bytes;
        CPU_TIERED(cpu_narrow_from_float32)(narrowed, totals, strip->width, plan->half);
        totals = narrowed;
    }
    cpu_copy_block(&(cpu_block){strip->out, 0, plan->kept.items[0].out_step},
                   &(cpu_block){totals, 0, plan->out_size}, 1, strip->width, plan->out_size);
}

static void run_whole_strips(void *argument, int64_t part) {
    const reduce_plan *plan = argument;
    int64_t end = cpu_part_begin(plan->strips, plan->parts, part + 1);
    for (int64_t position = cpu_part_begin(plan->strips, plan->parts, part); position < end; position++) {
        reduce_strip strip;
        find_strip(plan, part, position, &strip);
        fold_strip(&strip);
        write_strip(&strip, strip.stack);
    }
}

static char *partial_totals(const reduce_plan *plan, int64_t part, int64_t position) {
    return plan->partial + (part * plan->strips + position) * plan->level_bytes;
}

static void run_shared_strips(void *argument, int64_t part) {
    const reduce_plan *plan = argument;
    reduce_axis shared = plan->folded.items[plan->shared];
    int64_t begin = cpu_part_begin(shared.size, plan->parts, part);
    for (int64_t position = 0; position < plan->strips; position++) {
        reduce_strip strip;
        find_strip(plan, part, position, &strip);
        strip.data += begin * shared.step;
        strip.first = begin;
        strip.sizes[plan->shared] = cpu_part_begin(shared.size, plan->parts, part + 1) - begin;
        fold_strip(&strip);
        cpu_copy_bytes(partial_totals(plan, part, position), strip.stack, plan->level_bytes, false);
    }
}

static void merge_parts(const reduce_plan *plan) {
    for (int64_t position = 0; position < plan->strips; position++) {
        reduce_strip strip;
        find_strip(plan, 0, position, &strip);
        for (int64_t gap = 1; gap < plan->parts; gap *= 2)
            for (int64_t part = 0; part + gap < plan->parts; part += 2 * gap)
                plan->reducer->merge(plan->reducer, partial_totals(plan, part, position),
                                     partial_totals(plan, part + gap, position), strip.width);
        write_strip(&strip, partial_totals(plan, 0, position));
    }
}

/// Out of line, so that a small reduction does not pay for its stack frame.
__attribute__((noinline)) static opreg_status reduce_by_plan(opreg_context *ctx, const cpu_reducer *reducer,
                                                             const opreg_tensor *x, uint32_t folded,
                                                             bool keepdims, opreg_tensor *out) {
    reduce_plan plan;
    if (!cpu_plan_reduction(ctx, reducer, x, folded, keepdims, out, &plan))
        return OPREG_OUT_OF_MEMORY;
    cpu_parallel(ctx, plan.parts, plan.shared < 0 ? run_whole_strips : run_shared_strips, &plan);
    if (plan.shared >= 0)
        merge_parts(&plan);
    return OPREG_OK;
}

/// Folds straight into the output, if `x` is one small contiguous block and its folded axes come first or
/// last.
static bool reduce_at_once(const cpu_reducer *reducer, const opreg_tensor *x, uint32_t folded,
                           opreg_tensor *out) {
    int64_t size = opreg_dtype_size(x->dtype), count = 1, terms = 1, totals = 1;
    bool folded_first = true, folded_last = true;
    for (int32_t axis = x->rank - 1; axis >= 0; axis--) {
        if (x->shape[axis] == 1)
            continue;
        if (x->strides[axis] != count || x->shape[axis] == 0)
            return false;
        count *= x->shape[axis];
        if (folded >> axis & 1) {
            folded_last = folded_last && totals == 1;
            terms *= x->shape[axis];
        } else {
            folded_first = folded_first && terms == 1;
            totals *= x->shape[axis];
        }
    }
    if (count * size >= 2 * GRAIN_BYTES || reducer->in_panels || reducer->total_size != cpu_item_size(out) ||
        !opreg_tensor_is_contiguous(out))
        return false;
    if (folded_last && terms <= reducer->longest_row)
        reducer->along(reducer, opreg_tensor_data(out),
                       &(cpu_terms){opreg_tensor_data(x), terms * size, totals, terms, 0, false});
    else if (folded_first && terms <= CPU_ACROSS_ROWS)
        reducer->across(reducer, opreg_tensor_data(out),
                        &(cpu_terms){opreg_tensor_data(x), totals * size, terms, totals, 0, false});
    else
        return false;
    if (reducer->finish)
        reducer->finish(reducer, opreg_tensor_data(out), totals);
    return true;
}

opreg_status cpu_reduce(opreg_context *ctx, const cpu_reducer *reducer, const opreg_tensor *x, uint32_t axes,
                        bool keepdims, opreg_tensor *out) {
    return reduce_at_once(reducer, x, axes, out) ? OPREG_OK
                                                 : reduce_by_plan(ctx, reducer, x, axes, keepdims, out);
}

CPU_NO_KERNELS
