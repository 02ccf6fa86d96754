// Chooses the blocks, strips and threads of a reduction.
#include "reduction/plan.h"
#include "parallel.h"

enum {
    /// A strip's totals stay in the first-level cache.
    STRIP_BYTES = 8 << 10,
    /// A panel of wide rows has this many, so that the prefetcher follows them all, for this many bytes.
    PANEL_ROWS = 16,
    PANEL_STRIP_BYTES = 4 << 10,
    /// A panel's rows are turned into columns if they have fewer items than this.
    PANEL_SHORT_ROW = 48,
    /// An axis this short gives way to a longer one as the side of a block.
    SHORT_AXIS = 8,
    /// Threads take whole strips if each gets this many, and otherwise share the input of every strip.
    STRIPS_PER_PART = 8,
    /// More than a second-level cache holds.
    FAR_BYTES = 4 << 20,
};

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
        if (next.step < 0 && !(folds && plan->reducer->ordered)) { // Walk it from its other end.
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
    const cpu_reducer *reducer = plan->reducer;
    const reduce_axis kept = plan->kept.items[0], folded = plan->folded.items[0];
    const int64_t items = PACKED_BYTES / (plan->half ? (int64_t)sizeof(float) : plan->size);
    plan->packed = folded.step != plan->size && kept.step != plan->size;
    if (plan->packed)
        plan->along =
            kept.size < SHORT_AXIS || (cpu_abs(folded.step) < kept.step && folded.size >= SHORT_AXIS);
    else
        plan->along = folded.step == plan->size;
    plan->block = plan->along ? reducer->longest_row : plan->packed ? 2 * SHORT_AXIS : CPU_ACROSS_ROWS;
    plan->width = STRIP_BYTES / reducer->total_size;
    if (reducer->in_panels) {
        plan->width = PANEL_STRIP_BYTES / plan->size;
        if (!plan->along) {
            plan->block = cpu_min(cpu_max(items / cpu_max(kept.size, 1), PANEL_ROWS), CPU_ACROSS_ROWS);
        } else if (folded.size > 0 && folded.size < PANEL_SHORT_ROW && kept.size >= SHORT_AXIS) {
            plan->along = false;
            plan->packed = true;
        }
    }
    plan->block = cpu_min(plan->block, cpu_max(folded.size, 1));
    plan->width = cpu_min(plan->width, kept.size);
    if (plan->along && folded.size > plan->block) // Read each long row to its end.
        plan->width = 1;
    if (plan->packed || plan->half) {
        plan->block = cpu_min(plan->block, items);
        int64_t fits = items / plan->block;
        plan->width = cpu_min(plan->width, fits > CPU_TOTALS_GROUP ? fits - fits % CPU_TOTALS_GROUP : fits);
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
    int64_t totals = cpu_groups(plan->width, CPU_TOTALS_GROUP) * CPU_TOTALS_GROUP;
    plan->level_bytes = cpu_groups(totals * plan->reducer->total_size, CPU_CACHE_LINE) * CPU_CACHE_LINE;
    plan->stack_bytes = levels * plan->level_bytes;
    plan->part_bytes = plan->stack_bytes + (plan->half ? 2 : plan->packed) * PACKED_BYTES;
    int64_t partial_bytes = plan->shared < 0 ? 0 : plan->strips * plan->level_bytes;
    plan->scratch = opreg_scratch(ctx, plan->parts, plan->part_bytes + partial_bytes);
    if (plan->scratch)
        plan->partial = plan->scratch + plan->parts * plan->part_bytes;
    return plan->scratch != NULL;
}

bool cpu_plan_reduction(opreg_context *ctx, const cpu_reducer *reducer, const opreg_tensor *x,
                        uint32_t folded, bool keepdims, const opreg_tensor *out, reduce_plan *plan) {
    plan->reducer = reducer;
    plan->data = opreg_tensor_data(x);
    plan->out = opreg_tensor_data(out);
    plan->size = cpu_item_size(x);
    plan->out_size = cpu_item_size(out);
    plan->half = reducer->in_panels && plan->size < (int64_t)sizeof(float) ? x->dtype : OPREG_NO_DTYPE;
    int64_t count = opreg_tensor_count(x);
    if (count > 0) {
        sort_axes(plan, x, folded, keepdims, out);
    } else { // Each element of the output folds one row of nothing, wherever that may be.
        sort_axes(plan, out, 0, false, out);
        plan->folded.items[0] = (reduce_axis){0, plan->size, 0};
        plan->data = plan->out;
        for (int32_t axis = 0; axis < plan->kept.count; axis++)
            plan->kept.items[axis].step = 0;
    }
    choose_blocks(plan);
    plan->far = !plan->packed && !plan->half && count >= FAR_BYTES / plan->size;
    choose_parts(plan, ctx, count);
    return find_memory(plan, ctx);
}

CPU_NO_KERNELS
