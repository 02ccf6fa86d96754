// Plans and runs reductions. The output is made in strips: neighbours along one kept axis.
#include "reduction/reduce.h"
#include "movement/block.h"
#include "parallel.h"

#include <opreg/kit/shape.h>

enum {
    /// A strip's totals stay in the first-level cache.
    STRIP_BYTES = 8 << 10,
    /// So does a block whose items had to be packed.
    PACKED_BYTES = 16 << 10,
    /// The most rows that `across` folds, in sequence.
    ACROSS_ROWS = 128,
    /// An axis this short gives way to a longer one as the side of a block.
    SHORT_AXIS = 8,
    /// The least input that pays for waking a thread.
    GRAIN_BYTES = 128 << 10,
    /// Threads take whole strips if each gets this many, and otherwise share the input of every strip.
    STRIPS_PER_PART = 8,
};

/// Steps are in bytes.
typedef struct reduce_axis {
    int64_t size, step, out_step;
} reduce_axis;

/// By growing step, save that the first is a side of the blocks. It has at least one axis.
typedef struct axis_list {
    int32_t count;
    reduce_axis items[OPREG_MAX_RANK];
} axis_list;

typedef struct reduce_plan {
    const cpu_reducer *reducer;
    char *data, *out;
    int64_t size, out_size;
    axis_list kept, folded;
    bool along;           ///< Whether a block's rows run along the folded axis.
    bool packed;          ///< Whether they have to be made contiguous.
    int64_t width, block; ///< A block's extent along the kept axis, and along the folded one.
    int64_t strips_in_row, strips, parts;
    int32_t shared; ///< The folded axis that the threads divide, or -1 where they take whole strips.
    char *scratch;  ///< For each part: a stack of `level_bytes` for totals, and then room for packing.
    int64_t level_bytes, stack_bytes, part_bytes;
    char *partial; ///< With a shared axis: each part's totals of each strip.
} reduce_plan;

/// One thread's work on one strip.
typedef struct reduce_strip {
    const reduce_plan *plan;
    char *data, *out, *stack;
    int64_t width;
    int64_t sizes[OPREG_MAX_RANK]; ///< Of the folded axes.
} reduce_strip;

static void insert_axis(axis_list *list, reduce_axis axis) {
    int32_t place = list->count++;
    for (; place > 0 && list->items[place - 1].step > axis.step; place--)
        list->items[place] = list->items[place - 1];
    list->items[place] = axis;
}

/// Merges the axes that lie end to end, and chooses the first.
static void tidy_axes(axis_list *list, int64_t size) {
    reduce_axis *items = list->items;
    int32_t count = 1, side = 0;
    if (list->count == 0)
        items[0] = (reduce_axis){1, 0, 0};
    for (int32_t next = 1; next < list->count; next++) {
        reduce_axis *last = &items[count - 1];
        if (items[next].step == last->step * last->size &&
            items[next].out_step == last->out_step * last->size)
            last->size *= items[next].size;
        else
            items[count++] = items[next];
    }
    list->count = count;
    for (int32_t next = 1; next < count; next++) {
        bool denser = items[side].step == 0 && items[next].step == size;
        if (denser || (items[side].size < SHORT_AXIS && items[next].size > items[side].size))
            side = next;
    }
    reduce_axis chosen = items[side];
    for (; side > 0; side--)
        items[side] = items[side - 1];
    items[0] = chosen;
}

static void sort_axes(reduce_plan *plan, const opreg_tensor *x, uint32_t folded, bool keepdims,
                      const opreg_tensor *out) {
    plan->kept.count = plan->folded.count = 0;
    for (int32_t axis = 0, out_axis = 0; axis < x->rank; axis++) {
        bool folds = folded >> axis & 1;
        int64_t size = x->shape[axis], out_stride = folds ? 0 : out->strides[out_axis];
        out_axis += keepdims || !folds;
        if (size == 1)
            continue;
        reduce_axis next = {size, x->strides[axis] * plan->size, out_stride * plan->out_size};
        if (next.step < 0) { // Walk it from its other end.
            plan->data += (size - 1) * next.step;
            plan->out += (size - 1) * next.out_step;
            next = (reduce_axis){size, -next.step, -next.out_step};
        }
        insert_axis(folds ? &plan->folded : &plan->kept, next);
    }
    tidy_axes(&plan->kept, plan->size);
    tidy_axes(&plan->folded, plan->size);
}

static void choose_blocks(reduce_plan *plan) {
    reduce_axis kept = plan->kept.items[0], folded = plan->folded.items[0];
    plan->packed = folded.step != plan->size && kept.step != plan->size;
    if (plan->packed)
        plan->along = kept.size < SHORT_AXIS || (folded.step < kept.step && folded.size >= SHORT_AXIS);
    else
        plan->along = folded.step == plan->size;
    plan->block = cpu_min(plan->along ? plan->reducer->longest_row : ACROSS_ROWS, cpu_max(folded.size, 1));
    plan->width = kept.size;
    if (kept.size * plan->reducer->total_size > STRIP_BYTES)
        plan->width = STRIP_BYTES / plan->reducer->total_size;
    if (plan->along && folded.size > plan->block) // Read each long row to its end.
        plan->width = 1;
    if (plan->packed) {
        int64_t items = PACKED_BYTES / plan->size;
        plan->block = cpu_min(plan->block, plan->along ? items : 2 * SHORT_AXIS);
        plan->width = cpu_min(plan->width, items / plan->block);
    }
}

static void choose_parts(reduce_plan *plan, const opreg_context *ctx, int64_t count) {
    int64_t rows = 1, length = plan->kept.items[0].size, wanted;
    for (int32_t axis = 1; axis < plan->kept.count; axis++)
        rows *= plan->kept.items[axis].size;
    plan->parts = cpu_parts(ctx, count, GRAIN_BYTES / plan->size);
    wanted = plan->parts > 1 ? plan->parts * STRIPS_PER_PART : 1;
    if (plan->along && wanted > rows)
        plan->width = cpu_min(plan->width, cpu_groups(rows * length, 2 * wanted));
    plan->strips_in_row = cpu_groups(length, plan->width);
    plan->strips = rows * plan->strips_in_row;
    plan->shared = -1;
    if (plan->strips >= wanted)
        return;
    const reduce_axis *axes = plan->folded.items;
    int32_t best = 0;
    for (int32_t axis = 1; axis < plan->folded.count; axis++)
        if (axes[axis].size >= cpu_min(wanted, axes[best].size))
            best = axis;
    if (axes[best].size >= cpu_max(plan->parts, plan->strips))
        plan->shared = best;
}

static bool find_memory(reduce_plan *plan, opreg_context *ctx) {
    int64_t levels = 1; // Each halving of an axis takes one more.
    for (int32_t axis = 0; axis < plan->folded.count; axis++)
        levels += 64 - __builtin_clzll((uint64_t)plan->folded.items[axis].size | 1);
    plan->level_bytes = cpu_groups(plan->width * plan->reducer->total_size, CPU_CACHE_LINE) * CPU_CACHE_LINE;
    plan->stack_bytes = levels * plan->level_bytes;
    plan->part_bytes = plan->stack_bytes + (plan->packed ? PACKED_BYTES : 0);
    int64_t partial_bytes = plan->shared < 0 ? 0 : plan->strips * plan->level_bytes;
    plan->scratch = opreg_scratch(ctx, plan->parts, plan->part_bytes + partial_bytes);
    if (plan->scratch)
        plan->partial = plan->scratch + plan->parts * plan->part_bytes;
    return plan->scratch != NULL;
}

static void fold_block(const reduce_strip *strip, char *totals, char *data, int64_t count) {
    const reduce_plan *plan = strip->plan;
    int64_t kept_step = plan->kept.items[0].step, folded_step = plan->folded.items[0].step;
    int64_t rows = plan->along ? strip->width : count, length = plan->along ? count : strip->width;
    cpu_block block = {data, plan->along ? kept_step : folded_step, plan->along ? folded_step : kept_step};
    if (plan->packed) {
        cpu_block packed = {strip->stack + plan->stack_bytes, length * plan->size, plan->size};
        cpu_copy_block(&packed, &block, rows, length, plan->size);
        block = packed;
    }
    (plan->along ? plan->reducer->along : plan->reducer->across)(totals, block.data, block.row_step, rows,
                                                                 length);
}

/// Folds `count` positions of the folded axis `axis`, and all of those before it, into the top of the stack.
static void fold_range(const reduce_strip *strip, char *totals, char *data, int32_t axis, int64_t count) {
    const reduce_plan *plan = strip->plan;
    while (axis > 0 && count == 1)
        count = strip->sizes[--axis];
    int64_t half = axis > 0 ? 1 : plan->block;
    if (count <= half) {
        fold_block(strip, totals, data, count);
        return;
    }
    while (half < count - half)
        half *= 2;
    char *others = totals + plan->level_bytes;
    fold_range(strip, totals, data, axis, half);
    fold_range(strip, others, data + half * plan->folded.items[axis].step, axis, count - half);
    plan->reducer->merge(totals, others, strip->width);
}

static void find_strip(const reduce_plan *plan, int64_t part, int64_t position, reduce_strip *strip) {
    const reduce_axis *kept = plan->kept.items;
    strip->plan = plan;
    strip->data = plan->data;
    strip->out = plan->out;
    strip->stack = plan->scratch + part * plan->part_bytes;
    strip->width = plan->width;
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
    fold_range(strip, strip->stack, strip->data, last, strip->sizes[last]);
}

static void write_strip(const reduce_strip *strip, char *totals) {
    const reduce_plan *plan = strip->plan;
    if (plan->reducer->finish)
        plan->reducer->finish(totals, strip->width);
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
        strip.sizes[plan->shared] = cpu_part_begin(shared.size, plan->parts, part + 1) - begin;
        fold_strip(&strip);
        cpu_copy_bytes(partial_totals(plan, part, position), strip.stack,
                       strip.width * plan->reducer->total_size, false);
    }
}

static void merge_parts(const reduce_plan *plan) {
    for (int64_t position = 0; position < plan->strips; position++) {
        reduce_strip strip;
        find_strip(plan, 0, position, &strip);
        for (int64_t gap = 1; gap < plan->parts; gap *= 2)
            for (int64_t part = 0; part + gap < plan->parts; part += 2 * gap)
                plan->reducer->merge(partial_totals(plan, part, position),
                                     partial_totals(plan, part + gap, position), strip.width);
        write_strip(&strip, partial_totals(plan, 0, position));
    }
}

/// Out of line, so that a small reduction does not pay for its stack frame.
__attribute__((noinline)) static opreg_status reduce_by_plan(opreg_context *ctx, const cpu_reducer *reducer,
                                                             const opreg_tensor *x, uint32_t folded,
                                                             bool keepdims, opreg_tensor *out) {
    reduce_plan plan;
    plan.reducer = reducer;
    plan.data = opreg_tensor_data(x);
    plan.out = opreg_tensor_data(out);
    plan.size = cpu_item_size(x);
    plan.out_size = cpu_item_size(out);
    int64_t count = opreg_tensor_count(x);
    if (count > 0) {
        sort_axes(&plan, x, folded, keepdims, out);
    } else { // Each element of the output folds one row of nothing, wherever that may be.
        sort_axes(&plan, out, 0, false, out);
        plan.folded.items[0] = (reduce_axis){0, plan.size, 0};
        plan.data = plan.out;
        for (int32_t axis = 0; axis < plan.kept.count; axis++)
            plan.kept.items[axis].step = 0;
    }
    choose_blocks(&plan);
    choose_parts(&plan, ctx, count);
    if (!find_memory(&plan, ctx))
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
    if (count * size >= 2 * GRAIN_BYTES || reducer->finish || !opreg_tensor_is_contiguous(out))
        return false;
    if (folded_last && terms <= reducer->longest_row)
        reducer->along(opreg_tensor_data(out), opreg_tensor_data(x), terms * size, totals, terms);
    else if (folded_first && terms <= ACROSS_ROWS)
        reducer->across(opreg_tensor_data(out), opreg_tensor_data(x), totals * size, terms, totals);
    else
        return false;
    return true;
}

opreg_status cpu_reduce(opreg_context *ctx, const cpu_reducer *reducer, const opreg_tensor *x,
                        opreg_int64_list axes, bool keepdims, opreg_tensor *out) {
    uint32_t folded = opreg_axes_mask(axes);
    return reduce_at_once(reducer, x, folded, out) ? OPREG_OK
                                                   : reduce_by_plan(ctx, reducer, x, folded, keepdims, out);
}

CPU_NO_KERNELS
