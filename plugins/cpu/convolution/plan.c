// Chooses the way of a convolution, the shape of its blocks and patches, and how threads share it.
#include "convolution.h"
#include "parallel.h"

enum {
    /// A patch stays in the second-level cache; or in the first, where too few filters read it to hide the
    /// wait.
    PATCH_BYTES = 192 << 10,
    SMALL_PATCH_BYTES = 16 << 10,
    /// A patch is not cut to fewer rows of output, since those around them are copied too.
    LEAST_BLOCK_ROWS = 4,
    /// The multiply-adds of whole vectors that pay for one more thread.
    GRAIN = 1 << 15,
};

/// Costs, in multiply-adds of a vector: of copying one, of transposing one, and of starting a strip.
enum { COPY_COST = 3, TRANSPOSE_COST = 12, STRIP_COST = 100 };
/// By pixels, the windows of many channels crowd the first-level cache, and products take this much longer.
static const double crowded_cost = 1.12;

static double vectors(const convolution *c, int64_t count) {
    return (double)cpu_groups(count, c->kernels->lanes);
}

convolution_way cpu_convolution_way(const convolution *c, bool constant_filters) {
    const bool depthwise = c->channels == 1 && c->members == 1;
    if (depthwise && c->interleaved && c->groups >= c->kernels->lanes && c->terms <= LONGEST_RUN)
        return BY_GROUPS;
    // For one group.
    const int64_t pixels = c->down.count * c->across.count;
    const double images = (double)c->images, members = (double)c->members, terms = (double)c->terms;
    const double turn_out = TRANSPOSE_COST * members * vectors(c, pixels);
    const double turn_x = TRANSPOSE_COST * (double)c->channels * vectors(c, c->down.size * c->across.size);
    const double crowding = has_many_channels(c) && c->terms > c->channels ? crowded_cost : 1;
    const double by_pixels = crowding * members * terms * vectors(c, pixels) +
                             (c->interleaved_out ? turn_out : 0) + (c->interleaved ? turn_x : 0);
    const double by_filters = (double)pixels * terms * vectors(c, c->members) +
                              (c->interleaved_out ? 0 : turn_out) +
                              (!c->interleaved && has_many_channels(c) ? turn_x : 0);
    const double packing = constant_filters ? 0 : TRANSPOSE_COST * terms * vectors(c, c->members);
    return images * by_pixels <= images * by_filters + packing ? BY_PIXELS : BY_FILTERS;
}

int64_t cpu_convolution_parts(const opreg_context *ctx, const convolution *c) {
    const int64_t outputs = c->images * c->groups * c->members * c->down.count * c->across.count;
    const double work = vectors(c, outputs) * (double)(c->terms + COPY_COST);
    return cpu_parts(ctx, work < INT32_MAX ? (int64_t)work : INT32_MAX, GRAIN);
}

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/// A copy for each tap.
static patch_axis separate_taps(const opreg_window_axis *axis) {
    return (patch_axis){.phases = axis->taps, .advance = 1, .pace = axis->stride};
}

/// The places of x as they are.
static patch_axis all_places(const opreg_window_axis *axis) {
    return (patch_axis){.phases = 1, .shift = axis->dilation, .advance = axis->stride, .pace = 1};
}

/// Taps that lie whole strides apart share a copy.
static patch_axis shared_taps(const opreg_window_axis *axis) {
    const int64_t common = common_divisor(axis->stride, axis->dilation);
    return (patch_axis){.phases = cpu_min(axis->stride / common, axis->taps),
                        .shift = axis->dilation / common,
                        .advance = 1,
                        .pace = axis->stride};
}

/// The smaller layout for `count` windows. By pixels, neighbouring windows must be adjacent.
static patch_axis smallest_axis(const convolution *c, const opreg_window_axis *axis, int64_t count) {
    const patch_axis shared = c->way == BY_PIXELS ? shared_taps(axis) : all_places(axis);
    const bool smaller = patch_length(&shared, axis, count) <= axis->taps * count / shared.phases;
    return smaller ? shared : separate_taps(axis);
}

static patch patch_in_place(const convolution *c) {
    const int64_t pixel = c->interleaved ? c->groups * c->channels : 1;
    patch p = {all_places(&c->down), all_places(&c->across),
               c->interleaved ? 1 : c->down.size * c->across.size, 0};
    p.down.step = c->across.size * pixel;
    p.across.step = pixel;
    return p;
}

/// In memory, the phases of the rows come first, and then those of the columns.
static patch patch_for(const convolution *c, const convolution_plan *plan, int64_t rows, int64_t columns) {
    const int64_t lanes = c->kernels->lanes;
    const bool interleaved = has_interleaved_patch(c), wraps = plan->flat && c->way == BY_PIXELS;
    patch p = {.down = smallest_axis(c, &c->down, rows),
               .across = wraps ? separate_taps(&c->across) : smallest_axis(c, &c->across, columns)};
    const int64_t width = patch_length(&p.across, &c->across, columns);
    p.across.step = interleaved ? plan->chunk : 1;
    p.down.step = wraps || interleaved ? width * p.across.step : cpu_groups(width, lanes) * lanes;
    const int64_t plane = patch_length(&p.down, &c->down, rows) * p.down.step;
    // An odd number of vectors spreads the channels over the cache's sets.
    p.channel_step = interleaved ? 1 : (cpu_groups(plane, lanes) | 1) * lanes;
    p.across.phase_step = interleaved ? plane : plan->chunk * p.channel_step;
    p.down.phase_step = p.across.phases * p.across.phase_step;
    p.elements = p.down.phases * p.down.phase_step;
    return p;
}

/// By pixels: strips that run on over the rows waste no lanes at their ends, but need a copy for each tap
/// across.
static bool flat_is_cheaper(const convolution *c, int64_t chunk) {
    const patch_axis shared = shared_taps(&c->across);
    const double products = (double)(c->members * c->down.taps * c->across.taps);
    const double copies =
        COPY_COST * (double)cpu_min(c->down.stride, c->down.taps) * (c->across.stride > 1 ? 2 : 1);
    const double flat =
        (double)c->across.count / (double)c->kernels->lanes * (products + copies * (double)c->across.taps);
    const double strips = (double)cpu_groups(c->members, c->kernels->tile_rows) / (double)chunk;
    return flat <
           vectors(c, c->across.count) * (products + copies * (double)shared.phases) + STRIP_COST * strips;
}

static int64_t widest_block(const convolution *c, const convolution_plan *plan) {
    const int64_t units = cpu_groups(c->across.count, plan->column_unit);
    return cpu_min(cpu_groups(units, plan->column_blocks) * plan->column_unit, c->across.count);
}

static bool fits(const convolution *c, const convolution_plan *plan) {
    const bool few = c->way == BY_PIXELS && c->members <= c->kernels->tile_rows;
    const int64_t elements = patch_for(c, plan, plan->block_rows, widest_block(c, plan)).elements;
    return elements * c->kernels->size <= (few ? SMALL_PATCH_BYTES : PATCH_BYTES);
}

static void cut_blocks(const convolution *c, int64_t parts, convolution_plan *plan) {
    const int64_t column_units = cpu_groups(c->across.count, plan->column_unit);
    while (plan->block_rows > LEAST_BLOCK_ROWS && !fits(c, plan))
        plan->block_rows -= 1 + plan->block_rows / 8;
    plan->flat &= c->across.count <= 2 * c->kernels->panel_width || fits(c, plan);
    while (!plan->flat && plan->column_blocks < column_units && !fits(c, plan))
        plan->column_blocks += 1 + plan->column_blocks / 8;
    if (c->down.count < parts) // The threads need columns to share.
        plan->column_blocks = cpu_groups(plan->column_blocks, parts) * parts;
    plan->column_blocks = cpu_min(plan->column_blocks, column_units);
    plan->flat &= plan->column_blocks == 1;
    // Flat blocks end on a whole vector, or a whole strip, where that takes few rows.
    const int64_t whole = c->way == BY_PIXELS ? c->kernels->lanes : 2;
    const int64_t unit = whole / common_divisor(c->across.count, whole);
    if (plan->flat && unit <= plan->block_rows && unit * c->across.count <= 2 * c->kernels->panel_width &&
        plan->block_rows < c->down.count) {
        plan->row_unit = unit;
        plan->block_rows -= plan->block_rows % unit;
    }
}

/// Threads that share pixels each read all filters, and those that share filters each copy the patches.
static void share(const convolution *c, int64_t parts, convolution_plan *plan) {
    enum { PIXELS_TO_READ_FILTERS = 16, FILTERS_TO_COPY_PATCH = 4 };
    const int64_t planes = c->images * c->groups;
    const int64_t units = planes * plan->column_blocks * cpu_groups(c->down.count, plan->row_unit);
    const double unit_pixels = (double)(planes * c->down.count * c->across.count) / (double)units;
    const int64_t filter_unit = c->way == BY_PIXELS ? 2 : c->kernels->panel_width;
    double least = 0;
    for (int64_t ways = 1; ways <= parts; ways++) {
        const int64_t filters = cpu_groups(cpu_groups(c->members, filter_unit), ways) * filter_unit;
        const double pixels = (double)cpu_groups(units, parts / ways) * unit_pixels;
        const double time = (pixels + PIXELS_TO_READ_FILTERS) * (double)(filters + FILTERS_TO_COPY_PATCH);
        if (ways == 1 || time < least) {
            least = time;
            plan->filter_parts = ways;
            plan->pixel_parts = cpu_min(parts / ways, units);
        }
    }
}

/// By pixels, x must be one row of whole vectors, and its channels must not crowd into a few of the cache's
/// sets.
static bool reads_in_place(const convolution *c) {
    enum { CROWDING_BYTES = 512 };
    if (c->down.padding > 0 || c->across.padding > 0 || has_interleaved_patch(c) != c->interleaved)
        return false;
    return c->way == BY_FILTERS || (c->down.size == 1 && c->across.count == c->across.size &&
                                    c->across.size % c->kernels->lanes == 0 &&
                                    c->across.size * c->kernels->size % CROWDING_BYTES != 0);
}

convolution_plan cpu_convolution_plan(const opreg_context *ctx, const convolution *c) {
    const bool by_pixels = c->way == BY_PIXELS;
    const int64_t parts = cpu_convolution_parts(ctx, c);
    convolution_plan plan = {.chunk = by_pixels ? cpu_groups(c->channels, cpu_groups(c->terms, USUAL_RUN))
                                                : c->channels,
                             .row_unit = 1,
                             .block_rows = c->down.count,
                             // A block has enough pixels to pay for reading all filters.
                             .column_unit = by_pixels ? c->kernels->panel_width : 8 * c->kernels->tile_rows,
                             .column_blocks = 1};
    plan.flat = c->down.count > 1 && (!by_pixels || flat_is_cheaper(c, plan.chunk));
    cut_blocks(c, parts, &plan);
    share(c, parts, &plan);
    plan.patch =
        reads_in_place(c) ? patch_in_place(c) : patch_for(c, &plan, plan.block_rows, widest_block(c, &plan));
    return plan;
}

CPU_NO_KERNELS
