// Runs a convolution by its plan: block by block, a patch is filled and strips of the output are summed.
#include "convolution.h"
#include "parallel.h"

#include <string.h>

/// By filters: packed filters up to this size stay in the second-level cache, beside a patch.
enum { CACHED_FILTER_BYTES = 160 << 10 };

typedef struct job {
    const convolution *c;
    convolution_plan plan;
    const term_offsets *terms;
    char *buffers; ///< A patch and sums for each part. By groups, zeros.
    int64_t patch_bytes, buffer_bytes;
} job;

/// Some filters of one group, on some pixels of one image.
typedef struct block {
    rectangle pixels;
    int64_t group, first, end;
    const char *x; ///< The group's first channel.
    char *out, *patch;
    char *sums; ///< By filters, for an output in planes: those of a strip.
} block;

static int64_t tap_offset(const patch_axis *axis, int64_t tap) {
    return tap % axis->phases * axis->phase_step + tap / axis->phases * axis->shift * axis->step;
}

/// By pixels, channel by channel, so that the first terms serve a last chunk. By filters, as they are packed.
static void locate_terms(const convolution *c, const convolution_plan *plan, term_offsets *terms) {
    const int64_t taps = c->down.taps * c->across.taps, width = packed_width(c), *steps = c->filter_steps;
    for (int64_t i = 0, tap = 0; i < c->down.taps; i++)
        for (int64_t j = 0; j < c->across.taps; j++, tap++) {
            const int64_t place = tap_offset(&plan->patch.down, i) + tap_offset(&plan->patch.across, j);
            const int64_t weight = i * steps[OPREG_HEIGHT] + j * steps[OPREG_WIDTH];
            for (int64_t channel = 0; channel < plan->chunk; channel++) {
                const int64_t pixel = place + channel * plan->patch.channel_step;
                const int64_t row = tap * plan->chunk + channel;
                if (c->way == BY_PIXELS)
                    terms[channel * taps + tap] =
                        (term_offsets){weight + channel * steps[OPREG_CHANNELS], pixel};
                else
                    terms[row] = (term_offsets){pixel, row * width};
            }
        }
}

/// One row of one phase, of `length` pixels from the column `left` on. `from` is NULL in the padding.
static void gather_row(const convolution *c, const char *from, int64_t left, int64_t pace, int64_t length,
                       char *to) {
    const int64_t bytes = c->channels * c->kernels->size, step = c->groups * bytes;
    const opreg_window_range inside = opreg_window_inside(left, pace, from ? length : 0, c->across.size);
    const int64_t run = pace == 1 && c->groups == 1 ? inside.end - inside.begin : 1;
    memset(to, 0, (size_t)(inside.begin * bytes));
    if (!c->interleaved && from && inside.begin < inside.end)
        c->kernels->turn(from + (left + inside.begin * pace) * c->kernels->size,
                         c->down.size * c->across.size, pace, c->channels, inside.end - inside.begin,
                         to + inside.begin * bytes, c->channels);
    for (int64_t i = inside.begin; c->interleaved && from && i < inside.end; i += run)
        memcpy(to + i * bytes, from + (left + i * pace) * step, (size_t)(run * bytes));
    memset(to + inside.end * bytes, 0, (size_t)((length - inside.end) * bytes));
}

static void gather_interleaved(const convolution *c, const patch *p, const block *b) {
    const int64_t size = c->kernels->size,
                  row_bytes = c->across.size * (c->interleaved ? c->groups * c->channels : 1) * size;
    const int64_t height = patch_length(&p->down, &c->down, b->pixels.rows);
    const int64_t width = patch_length(&p->across, &c->across, b->pixels.columns);
    for (int64_t i = 0; i < p->down.phases; i++)
        for (int64_t row = 0; row < height; row++) {
            const int64_t place = opreg_window_place(&c->down, b->pixels.top, i) + row * p->down.pace;
            const char *from = place >= 0 && place < c->down.size ? b->x + place * row_bytes : NULL;
            char *to = b->patch + (i * p->down.phase_step + row * p->down.step) * size;
            for (int64_t j = 0; j < p->across.phases; j++)
                gather_row(c, from, opreg_window_place(&c->across, b->pixels.left, j), p->across.pace, width,
                           to + j * p->across.phase_step * size);
        }
}

static int64_t run_length(int64_t terms) {
    return terms <= LONGEST_RUN ? terms : cpu_groups(terms, cpu_groups(terms, USUAL_RUN));
}

/// The rows of the next strip, when `left` remain. The last two are alike.
static int64_t strip_height(int64_t left) {
    return left <= MOST_STRIP_ROWS ? left : left < 2 * MOST_STRIP_ROWS ? left / 2 : MOST_STRIP_ROWS;
}

/// The first `terms` of the table, run by run. All runs but the first add to the output.
static void sum_runs(const job *work, strip *s, int64_t terms) {
    const int64_t length = run_length(terms);
    for (int64_t term = 0; term < terms; term += length) {
        s->terms = work->terms + term;
        s->depth = cpu_min(length, terms - term);
        work->c->kernels->multiply(s);
        s->row_bias = NULL;
        s->addend = s->c;
        s->addend_step = s->c_step;
    }
}

/// Where the block's first window starts, when x is read in place.
static const char *first_window(const convolution *c, const patch *p, const block *b) {
    const int64_t top = b->pixels.top * c->down.stride, left = b->pixels.left * c->across.stride;
    return b->x + (top * p->down.step + left * p->across.step) * c->kernels->size;
}

/// `channels` from `channel` on, which `windows` holds.
static void chunk_by_pixels(const job *work, const block *b, const char *windows, int64_t channel,
                            int64_t channels) {
    const convolution *c = work->c;
    const int64_t size = c->kernels->size, lines = work->plan.flat ? 1 : b->pixels.rows;
    const char *filters = c->filters + channel * c->filter_steps[OPREG_CHANNELS] * size;
    strip s;
    s.width = b->pixels.columns * (work->plan.flat ? b->pixels.rows : 1);
    s.panel_step = c->kernels->panel_width;
    s.c_step = s.addend_step = c->down.count * c->across.count;
    s.fetches = work->plan.patch.elements == 0;
    for (int64_t member = b->first; member < b->end; member += s.rows) {
        const int64_t filter = b->group * c->members + member;
        s.rows = strip_height(b->end - member);
        for (int64_t i = 0; i < s.rows; i++)
            s.a[i] = filters + (filter + i) * c->filter_steps[OPREG_BATCH] * size;
        for (int64_t line = 0; line < lines; line++) {
            s.b = windows + line * work->plan.patch.down.step * size;
            s.c = b->out +
                  (filter * s.c_step + (b->pixels.top + line) * c->across.count + b->pixels.left) * size;
            s.row_bias = channel == 0 && c->bias ? c->bias + filter * size : NULL;
            s.addend = channel == 0 ? NULL : s.c;
            sum_runs(work, &s, channels * c->down.taps * c->across.taps);
        }
    }
}

static void block_by_pixels(const job *work, const block *b) {
    const convolution *c = work->c;
    const patch *p = &work->plan.patch;
    for (int64_t channel = 0; channel < c->channels; channel += work->plan.chunk) {
        const int64_t channels = cpu_min(work->plan.chunk, c->channels - channel);
        const int64_t skipped = channel * c->down.size * c->across.size * c->kernels->size;
        if (p->elements > 0)
            c->kernels->gather_planes(c, p, b->pixels, b->x + skipped, channels, b->patch);
        chunk_by_pixels(work, b, p->elements > 0 ? b->patch : first_window(c, p, b) + skipped, channel,
                        channels);
    }
}

/// An odd number of panels spreads the rows of `sums` over the cache's sets.
static int64_t sums_step(const convolution *c, int64_t filters) {
    return (cpu_groups(filters, packed_width(c)) | 1) * packed_width(c);
}

static void block_by_filters(const job *work, const block *b) {
    const convolution *c = work->c;
    const patch *p = &work->plan.patch;
    if (p->elements > 0 && has_interleaved_patch(c))
        gather_interleaved(c, p, b);
    else if (p->elements > 0)
        c->kernels->gather_planes(c, p, b->pixels, b->x, c->channels, b->patch);
    const char *windows = p->elements > 0 ? b->patch : first_window(c, p, b);
    const int64_t size = c->kernels->size, width = packed_width(c), filter = b->group * c->members + b->first;
    const int64_t lines = work->plan.flat ? 1 : b->pixels.rows,
                  count = b->pixels.columns * (work->plan.flat ? b->pixels.rows : 1);
    const int64_t down = p->down.advance * p->down.step * size,
                  across = p->across.advance * p->across.step * size;
    const int64_t plane = c->down.count * c->across.count;
    strip s;
    s.width = b->end - b->first;
    s.panel_step = c->terms * width;
    s.b = c->filters + (b->group * cpu_groups(c->members, width) + b->first / width) * s.panel_step * size;
    s.c_step = c->interleaved_out ? c->groups * c->members : sums_step(c, s.width);
    s.row_bias = NULL;
    s.fetches = s.width * c->terms * size > CACHED_FILTER_BYTES;
    for (int64_t line = 0, row = 0, column = 0; line < lines; line++)
        for (int64_t pixel = 0; pixel < count; pixel += s.rows) {
            const int64_t place = (b->pixels.top + row) * c->across.count + b->pixels.left + column;
            s.c = c->interleaved_out ? b->out + (place * s.c_step + filter) * size : b->sums;
            s.addend = c->bias ? c->bias + filter * size : NULL;
            s.addend_step = 0;
            s.rows = strip_height(count - pixel);
            for (int64_t i = 0; i < s.rows; i++) {
                s.a[i] = windows + row * down + column * across;
                row += ++column == b->pixels.columns;
                column = column == b->pixels.columns ? 0 : column;
            }
            sum_runs(work, &s, c->terms);
            if (!c->interleaved_out)
                c->kernels->turn(s.c, s.c_step, 1, s.rows, s.width, b->out + (filter * plane + place) * size,
                                 plane);
        }
}

/// Where `part` begins when `count` items are cut evenly, at multiples of `unit`.
static int64_t cut(int64_t count, int64_t unit, int64_t parts, int64_t part) {
    return cpu_min(cpu_part_begin(cpu_groups(count, unit), parts, part) * unit, count);
}

/// The rows from `top` to `bottom` of one band: a block of columns, in one group of one image.
static void run_band(const job *work, block *b, int64_t band, int64_t top, int64_t bottom) {
    const convolution *c = work->c;
    const convolution_plan *plan = &work->plan;
    const int64_t column = band % plan->column_blocks, plane = band / plan->column_blocks;
    const int64_t image = plane / c->groups, size = c->kernels->size;
    const int64_t channel_step = c->interleaved ? 1 : c->down.size * c->across.size;
    b->group = plane % c->groups;
    b->x = c->x + (image * c->x_step + b->group * c->channels * channel_step) * size;
    b->out = c->out + image * c->out_step * size;
    b->pixels.left = cut(c->across.count, plan->column_unit, plan->column_blocks, column);
    b->pixels.columns =
        cut(c->across.count, plan->column_unit, plan->column_blocks, column + 1) - b->pixels.left;
    const int64_t blocks = cpu_groups(bottom - top, plan->block_rows);
    for (int64_t i = 0; i < blocks; i++) {
        b->pixels.top = top + cut(bottom - top, plan->row_unit, blocks, i);
        b->pixels.rows = top + cut(bottom - top, plan->row_unit, blocks, i + 1) - b->pixels.top;
        (c->way == BY_PIXELS ? block_by_pixels : block_by_filters)(work, b);
    }
}

static void run_part(void *argument, int64_t part) {
    const job *work = argument;
    const convolution *c = work->c;
    const convolution_plan *plan = &work->plan;
    const int64_t share = part % plan->filter_parts, unit = c->way == BY_PIXELS ? 2 : packed_width(c);
    block b = {.first = cut(c->members, unit, plan->filter_parts, share),
               .end = cut(c->members, unit, plan->filter_parts, share + 1),
               .patch = work->buffers + part * work->buffer_bytes};
    b.sums = b.patch + work->patch_bytes;
    const int64_t each = cpu_groups(c->down.count, plan->row_unit);
    const int64_t units = c->images * c->groups * plan->column_blocks * each;
    const int64_t begin = cpu_part_begin(units, plan->pixel_parts, part / plan->filter_parts);
    const int64_t end = cpu_part_begin(units, plan->pixel_parts, part / plan->filter_parts + 1);
    for (int64_t band = begin / each; band * each < end && b.first < b.end; band++)
        run_band(work, &b, band, cpu_max(begin - band * each, 0) * plan->row_unit,
                 cpu_min((end - band * each) * plan->row_unit, c->down.count));
}

static void run_depthwise(void *argument, int64_t begin, int64_t end) {
    const job *work = argument;
    work->c->kernels->depthwise(work->c, work->buffers, begin, end);
}

opreg_status cpu_convolution_run(opreg_context *ctx, const convolution *c) {
    job work = {.c = c};
    if (c->way == BY_GROUPS) {
        if (!(work.buffers = opreg_scratch(ctx, c->groups, c->kernels->size)))
            return OPREG_OUT_OF_MEMORY;
        memset(work.buffers, 0, (size_t)(c->groups * c->kernels->size));
        cpu_parallel_range(ctx, cpu_convolution_parts(ctx, c), c->images * c->down.count, 1, run_depthwise,
                           &work);
        return OPREG_OK;
    }
    work.plan = cpu_convolution_plan(ctx, c);
    const int64_t parts = work.plan.pixel_parts * work.plan.filter_parts;
    // Copies and strips run on to the end of a vector.
    work.buffer_bytes = work.patch_bytes =
        (work.plan.patch.elements * c->kernels->size / CPU_CACHE_LINE + 2) * CPU_CACHE_LINE;
    if (c->way == BY_FILTERS && !c->interleaved_out) {
        const int64_t filters = cut(c->members, packed_width(c), work.plan.filter_parts, 1);
        work.buffer_bytes += cpu_min(c->down.count * c->across.count, MOST_STRIP_ROWS) *
                             sums_step(c, filters) * c->kernels->size;
    }
    work.buffers = opreg_scratch(ctx, parts, work.buffer_bytes);
    term_offsets *terms = opreg_scratch(ctx, work.plan.chunk * c->down.taps * c->across.taps, sizeof *terms);
    if (!work.buffers || !terms)
        return OPREG_OUT_OF_MEMORY;
    locate_terms(c, &work.plan, terms);
    work.terms = terms;
    cpu_parallel(ctx, parts, run_part, &work);
    return OPREG_OK;
}

CPU_NO_KERNELS
