// Cuts an elementwise job into tiles. An operand whose rows are not contiguous goes through a small buffer.
#include "elementwise/map.h"
#include "parallel.h"

#include <opreg/kit/iterate.h>
#include <opreg/kit/vector.h>

enum {
    /// For all of a tile's buffers together: they stay in the first-level cache.
    BUFFER_BYTES = 16 << 10,
    /// Shorter rows are packed end to end, so that the loop's vectors are full.
    SHORT_ROW = 8,
    /// How much of a transposed operand is read in one direction before turning.
    CROSSING_BYTES = 256,
    /// So many that the threads' shares differ little.
    TILES_PER_PART = 32,
    /// Rows are cut at multiples of this many items, so that no two tiles share a cache line.
    CUT = 64,
    /// Streaming shorter rows would write too many partial lines.
    STREAMED_ROW_BYTES = 256,
};

typedef struct map_plan {
    const cpu_mapping *mapping;
    opreg_walk walk; ///< Axis 0 runs along a tile's rows, and axis 1 across them.
    int64_t sizes[CPU_MAP_OPERANDS];
    uint32_t buffered; ///< One bit for each operand.
    bool joined;       ///< Whether a tile's rows are given to the loop as one.
    int32_t merged;    ///< The axis along which a thread's tiles are run as one, or -1.
    bool stream;
    int64_t tile[2], tiles[2], tile_count;
} map_plan;

static void swap_axes(opreg_walk *walk, int32_t a, int32_t b) {
    int64_t size = walk->shape[a];
    walk->shape[a] = walk->shape[b];
    walk->shape[b] = size;
    for (int32_t i = 0; i < walk->operands; i++) {
        int64_t step = walk->steps[a][i];
        walk->steps[a][i] = walk->steps[b][i];
        walk->steps[b][i] = step;
    }
}

/// If an input is denser along another axis than the output's, makes that axis 1 and returns true.
static bool find_crossing(opreg_walk *walk) {
    for (int32_t i = 1; i < walk->operands; i++) {
        int32_t densest = 0;
        for (int32_t axis = 1; axis < walk->rank; axis++)
            if (walk->steps[axis][i] != 0 && cpu_abs(walk->steps[axis][i]) < cpu_abs(walk->steps[densest][i]))
                densest = axis;
        if (densest > 0) {
            swap_axes(walk, 1, densest);
            return true;
        }
    }
    return false;
}

/// Decides which operands need a buffer, and returns how many items a tile may then have.
static int64_t choose_buffers(map_plan *plan) {
    const opreg_walk *walk = &plan->walk;
    int64_t length = walk->shape[0], bytes = 0;
    plan->joined = length < SHORT_ROW && walk->shape[1] > SHORT_ROW;
    plan->buffered = 0;
    for (int32_t i = 0; i < walk->operands; i++) {
        int64_t step = walk->steps[0][i];
        bool direct = step == plan->sizes[i] || (step == 0 && i > 0);
        if (!direct || (plan->joined && walk->steps[1][i] != length * step)) {
            plan->buffered |= 1U << i;
            bytes += plan->sizes[i];
        }
    }
    return bytes > 0 ? BUFFER_BYTES / bytes / CUT * CUT : walk->count;
}

static void choose_tiles(map_plan *plan, int64_t parts) {
    opreg_walk *walk = &plan->walk;
    if (walk->rank == 1) {
        walk->rank = 2;
        walk->shape[1] = 1;
        memset(walk->steps[1], 0, sizeof walk->steps[1]);
    }
    bool crossing = find_crossing(walk);
    int64_t items = choose_buffers(plan);
    if (parts > 1 && !crossing)
        items = cpu_min(items, cpu_groups(walk->count, parts * TILES_PER_PART * CUT) * CUT);
    int64_t longest = items;
    if (crossing && walk->count > items)
        longest = cpu_max(items / cpu_min(walk->shape[1], CROSSING_BYTES / plan->sizes[0]) / CUT, 1) * CUT;
    plan->tile[0] = cpu_min(walk->shape[0], longest);
    plan->tile[1] = cpu_min(walk->shape[1], items / plan->tile[0]);
    plan->tiles[0] = cpu_groups(walk->shape[0], plan->tile[0]);
    plan->tiles[1] = cpu_groups(walk->shape[1], plan->tile[1]);
    plan->tile_count = plan->tiles[0] * plan->tiles[1];
    for (int32_t axis = 2; axis < walk->rank; axis++)
        plan->tile_count *= walk->shape[axis];
    plan->merged = crossing || plan->buffered ? -1 : plan->tiles[0] == 1;
    plan->stream = plan->stream && !(plan->buffered & 1) &&
                   (plan->joined || plan->tile[0] * plan->sizes[0] >= STREAMED_ROW_BYTES);
}

static void copy_rows(const cpu_tile *tile, int64_t size) {
    const cpu_block *to = &tile->operands[0], *from = &tile->operands[1];
    if (!tile->stream || from->step == 0) {
        cpu_copy_block(to, from, tile->rows, tile->length, size);
        return;
    }
    for (int64_t row = 0; row < tile->rows; row++)
        cpu_copy_bytes(to->data + row * to->row_step, from->data + row * from->row_step, tile->length * size,
                       true);
}

static void run_loop(const map_plan *plan, const cpu_tile *tile) {
    if (plan->mapping->loop)
        plan->mapping->loop(tile);
    else
        copy_rows(tile, plan->sizes[0]);
}

static void run_buffered(const map_plan *plan, const cpu_tile *tile) {
    _Alignas(CPU_CACHE_LINE) char buffer[BUFFER_BYTES];
    cpu_tile packed = *tile;
    int64_t used = 0;
    for (int32_t i = 0; i < plan->walk.operands; i++) {
        if (!(plan->buffered >> i & 1))
            continue;
        int64_t size = plan->sizes[i];
        packed.operands[i] = (cpu_block){buffer + used, tile->length * size, size};
        used += cpu_groups(tile->rows * tile->length, CUT) * CUT * size;
        if (i > 0)
            cpu_copy_block(&packed.operands[i], &tile->operands[i], tile->rows, tile->length, size);
    }
    if (plan->joined) {
        packed.length *= packed.rows;
        packed.rows = 1;
    }
    run_loop(plan, &packed);
    if (plan->buffered & 1)
        cpu_copy_block(&tile->operands[0], &packed.operands[0], tile->rows, tile->length, plan->sizes[0]);
}

static void run_tiles(void *argument, int64_t begin, int64_t end) {
    const map_plan *plan = argument;
    const opreg_walk *walk = &plan->walk;
    cpu_tile tile = {.stream = plan->stream, .argument = plan->mapping->argument};
    for (int64_t next = begin, taken = 1; next < end; next += taken) {
        for (int32_t i = 0; i < walk->operands; i++)
            tile.operands[i] = (cpu_block){walk->data[i], walk->steps[1][i], walk->steps[0][i]};
        int64_t extent[2] = {plan->tile[0], plan->tile[1]}, rest = next;
        for (int32_t axis = 0; axis <= plan->merged || (rest > 0 && axis < walk->rank); axis++) {
            int64_t count = axis < 2 ? plan->tiles[axis] : walk->shape[axis], index = rest % count;
            rest /= count;
            if (axis == plan->merged) {
                taken = cpu_min(count - index, end - next);
                extent[axis] *= taken;
            }
            if (axis < 2) {
                index *= plan->tile[axis];
                extent[axis] = cpu_min(extent[axis], walk->shape[axis] - index);
            }
            for (int32_t i = 0; i < walk->operands; i++)
                tile.operands[i].data += index * walk->steps[axis][i];
        }
        tile.length = extent[0];
        tile.rows = extent[1];
        if (plan->buffered && (plan->mapping->loop || plan->stream))
            run_buffered(plan, &tile);
        else
            run_loop(plan, &tile);
    }
    if (plan->stream)
        opreg_vector_fence();
}

/// Returns the bytes of one item of each operand that is not broadcast along the rows.
static int64_t start_plan(map_plan *plan, const cpu_mapping *mapping) {
    int64_t bytes = 0;
    plan->mapping = mapping;
    opreg_walk_init(&plan->walk, mapping->inputs + 1, mapping->tensors);
    plan->sizes[0] = opreg_dtype_size(mapping->tensors[0]->dtype);
    for (int32_t i = 1; i <= mapping->inputs; i++) {
        plan->sizes[i] = opreg_dtype_size(mapping->tensors[i]->dtype);
        bytes += opreg_tensor_count(mapping->tensors[i]) == plan->walk.count ? plan->sizes[i] : 0;
    }
    return bytes + plan->sizes[0];
}

void cpu_map(const opreg_context *ctx, const cpu_mapping *mapping) {
    map_plan plan;
    int64_t bytes = start_plan(&plan, mapping) * plan.walk.count;
    if (bytes == 0)
        return;
    plan.stream = cpu_should_stream(bytes);
    for (int32_t i = 1; i <= mapping->inputs; i++) // In place, the lines have just been read.
        plan.stream =
            plan.stream && opreg_tensor_data(mapping->tensors[i]) != opreg_tensor_data(mapping->tensors[0]);
    int64_t parts = cpu_parts(ctx, bytes, CPU_GRAIN_BYTES / mapping->cost);
    choose_tiles(&plan, parts);
    cpu_parallel_range(ctx, parts, plan.tile_count, 1, run_tiles, &plan);
}

void cpu_map_serial(const cpu_mapping *mapping, bool stream) {
    map_plan plan;
    start_plan(&plan, mapping);
    if (plan.walk.count == 0)
        return;
    plan.stream = stream;
    choose_tiles(&plan, 1);
    run_tiles(&plan, 0, plan.tile_count);
}

CPU_NO_KERNELS
