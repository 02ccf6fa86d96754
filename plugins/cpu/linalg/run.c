// The loops around the block kernels: over threads, the batch, and blocks of columns, depth and rows.
#include "product.h"

#include "parallel.h"

#include <stdatomic.h>

/// The cancel flag is looked at after this many matrices of at most this many rows.
enum { CANCEL_ITEMS = 64, DIRECT_ROWS = 128 };

typedef struct job {
    const opreg_context *ctx;
    const product *work;
    plan how;
    char *scratch;
    int64_t thread_bytes;
    _Atomic opreg_status status; ///< Once it is not OPREG_OK, all threads stop.
} job;

typedef struct range {
    int64_t begin, end;
} range;

/// One thread's buffers, and the matrices that it is working on.
typedef struct worker {
    job *shared;
    char *a, *b, *stages;
    matrix_trio item;
    int64_t end_column; ///< Of its share.
    bool keeps_b;       ///< The panels that the last stage packed serve this one too.
} worker;

static bool should_stop(job *shared) {
    if (opreg_cancelled(shared->ctx))
        atomic_store(&shared->status, OPREG_CANCELLED);
    return atomic_load(&shared->status) != OPREG_OK;
}

static void decline_unless(job *shared, bool fits) {
    if (!fits)
        atomic_store(&shared->status, OPREG_DECLINED);
}

/// Copies into rows.
static void load_b(const product *work, matrix b, window part, matrix to) {
    if (work->scattered) {
        cpu_complex_load_b(work, b, part, to);
        return;
    }
    matrix from = matrix_at(b, part.row, part.column, work->size);
    work->copies->load(&from, part.rows, part.columns, &to);
}

bool cpu_product_pack_panels(const product *work, matrix b, window part, char *to, int64_t panel_step) {
    if (work->pairs)
        return cpu_pairs_load_b(work, b, part, to, panel_step);
    int64_t width = work->kernels->panel_width, size = work->kernels->size;
    int64_t height = b.down == 1 || part.columns <= width ? part.rows : PACK_ROWS;
    // Only their addresses change: reading back a struct that was just written waits for all of a copy's
    // stores.
    matrix source = b, target = {to, width, 1};
    for (int64_t i = 0; i < part.rows; i += height) {
        char *panel = to + i * width * size;
        for (int64_t j = 0; j < part.columns; j += width, panel += panel_step * size) {
            const int64_t rows = cpu_min(height, part.rows - i), columns = cpu_min(width, part.columns - j);
            target.data = panel;
            source.data = b.data + ((part.row + i) * b.down + (part.column + j) * b.across) * work->size;
            if (work->scattered)
                cpu_complex_load_b(work, b, (window){part.row + i, part.column + j, rows, columns},
                                   (matrix){panel, width, 1});
            else
                work->copies->load(&source, rows, columns, &target);
        }
    }
    return true;
}

/// The elements between the rows of a packed operand, which start on whole vectors.
static int64_t padded(const product *work, int64_t count) {
    return (count + work->kernels->lanes - 1) & -work->kernels->lanes;
}

/// Makes the window `part` of b ready for the kernel, in `next`.
static void fetch_b(const worker *self, window part, block *next) {
    const product *work = self->shared->work;
    const plan *how = &self->shared->how;
    int64_t width = work->kernels->panel_width;
    matrix b = self->item.b;
    if (work->prepacked) {
        next->b =
            (matrix){b.data + (part.column * work->k + part.row * width) * work->kernels->size, width, 1};
        next->panel_step = work->k * width;
    } else if (!how->pack_b) {
        next->b = matrix_at(b, part.row, part.column, work->size);
        next->panel_step = width;
    } else if (how->dots) {
        matrix columns = {self->b, padded(work, part.rows), 1};
        load_b(work, matrix_transposed(b), (window){part.column, part.row, part.columns, part.rows}, columns);
        next->b = matrix_transposed(columns);
    } else {
        next->b = (matrix){self->b, width, 1};
        next->panel_step = part.rows * width;
        if (!self->keeps_b)
            decline_unless(self->shared, cpu_product_pack_panels(work, b, part, self->b, next->panel_step));
    }
}

static matrix fetch_a(const worker *self, window part) {
    const product *work = self->shared->work;
    matrix packed = {self->a, padded(work, part.columns), 1};
    if (work->pairs) {
        packed.down *= work->pairs->a_copies;
        decline_unless(self->shared, cpu_pairs_load_a(work, self->item.a, part, packed));
        return packed;
    }
    if (work->form != NOT_COMPLEX) {
        cpu_complex_load_a(work, self->item.a, part, packed);
        return packed;
    }
    matrix from = matrix_at(self->item.a, part.row, part.column, work->size);
    if (!self->shared->how.pack_a)
        return from;
    work->copies->load(&from, part.rows, part.columns, &packed);
    return packed;
}

/// The bias from `column` on, if the kernel is to add one.
static const char *fused_bias(const job *shared, int64_t column) {
    const product *work = shared->work;
    return shared->how.fuses_bias && work->bias.data ? work->bias.data + column * work->kernels->size : NULL;
}

/// For the window of b that follows `now`, which `rows` rows of a are about to meet.
static forecast foresee(const worker *self, window now, range depth, int64_t rows) {
    const product *work = self->shared->work;
    const int64_t width = work->kernels->panel_width, size = work->kernels->size;
    const bool deeper = now.row + now.rows < depth.end;
    const int64_t row = deeper ? now.row + now.rows : depth.begin,
                  column = now.column + (deeper ? 0 : now.columns);
    if (column >= self->end_column)
        return (forecast){0};
    if (!work->prepacked) {
        const int64_t bytes = cpu_min(now.columns, self->end_column - column) * work->size;
        return (forecast){.panel = matrix_at(self->item.b, row, column, work->size).data,
                          .panels = cpu_min(now.rows, depth.end - row),
                          .panel_bytes = bytes,
                          .pitch = self->item.b.down * work->size,
                          .pace = cpu_min(cpu_groups(bytes, now.rows), CPU_CACHE_LINE)};
    }
    const int64_t strips = cpu_max(rows / work->kernels->tile_rows - 1, 1);
    return (forecast){.panel = self->item.b.data + (column * work->k + row * width) * size,
                      .panels = cpu_groups(cpu_min(now.columns, self->end_column - column), width),
                      .panel_bytes = cpu_min(now.rows, depth.end - row) * width * size,
                      .pitch = work->k * width * size,
                      .pace = cpu_min(cpu_groups(width * size, strips), CPU_CACHE_LINE)};
}

/// Sets `sums` to the window `part` of the product over `depth`, block after block.
static void sum_span(const worker *self, window part, range depth, matrix sums) {
    const block_kernels *kernels = self->shared->work->kernels;
    const plan *how = &self->shared->how;
    int64_t l = depth.begin;
    do { // An empty depth gives zeros.
        block next = {.n = part.columns,
                      .k = cpu_min(how->block_depth, depth.end - l),
                      .add = l > depth.begin,
                      .by_panels = how->by_panels,
                      .far_a = how->far_a,
                      .ahead = how->ahead,
                      .bias = fused_bias(self->shared, part.column)};
        const window now = {l, part.column, next.k, next.n};
        fetch_b(self, now, &next);
        forecast later;
        if (how->foresees) {
            later = foresee(self, now, depth, part.rows);
            next.later = &later;
        }
        for (int64_t i = 0; i < part.rows; i += how->block_rows) {
            if (should_stop(self->shared))
                return;
            next.m = cpu_min(how->block_rows, part.rows - i);
            next.a = fetch_a(self, (window){part.row + i, l, next.m, next.k});
            next.c = matrix_at(sums, i, 0, kernels->size);
            how->kernel(&next);
        }
        l += next.k;
    } while (l < depth.end);
}

/// As sum_span, but pairwise over spans, so that the error grows as log k. Uses the stages after `sums`.
static void sum_pairwise(const worker *self, window part, range depth, matrix sums) {
    const plan *how = &self->shared->how;
    if (depth.end - depth.begin <= how->span) {
        sum_span(self, part, depth, sums);
        return;
    }
    int64_t middle = depth.begin + cpu_groups(depth.end - depth.begin, 2 * how->span) * how->span;
    matrix rest = {sums.data + how->stage_bytes, sums.down, 1};
    sum_pairwise(self, part, (range){depth.begin, middle}, sums);
    if (should_stop(self->shared))
        return;
    sum_pairwise(self, part, (range){middle, depth.end}, rest);
    self->shared->work->kernels->add(&rest, part.rows, part.columns, &sums);
}

/// A stage has room for whole tiles.
static matrix stage_of(const job *shared, char *data, int64_t columns) {
    return (matrix){data, shared->how.dots ? columns : round_up(columns, shared->work->kernels->panel_width),
                    1};
}

/// Adds the bias where the kernel has not, and stores what was staged.
static void finish(const job *shared, matrix sums, window part, matrix c) {
    const product *work = shared->work;
    if (work->bias.data && !shared->how.fuses_bias) {
        const matrix bias = matrix_at(work->bias, part.row, part.column, work->kernels->size);
        work->kernels->add(&bias, part.rows, part.columns, &sums);
    }
    if (!shared->how.staged)
        return;
    if (work->form != NOT_COMPLEX) {
        cpu_complex_store_c(work, sums, part, c);
        return;
    }
    c = matrix_at(c, part.row, part.column, work->size);
    work->copies->store(&sums, part.rows, part.columns, &c);
}

static void multiply(worker *self, range rows, range columns, range depth) {
    const product *work = self->shared->work;
    const plan *how = &self->shared->how;
    for (int64_t j = columns.begin; j < columns.end; j += how->block_columns)
        for (int64_t i = rows.begin; i < rows.end; i += how->stage_rows) {
            window part = {i, j, cpu_min(how->stage_rows, rows.end - i),
                           cpu_min(how->block_columns, columns.end - j)};
            matrix sums = how->staged ? stage_of(self->shared, self->stages, part.columns)
                                      : matrix_at(self->item.c, i, j, work->size);
            self->keeps_b = i > rows.begin && depth.end - depth.begin <= how->block_depth;
            sum_pairwise(self, part, depth, sums);
            if (atomic_load(&self->shared->status) != OPREG_OK)
                return;
            if (how->parts.depth == 1)
                finish(self->shared, sums, part, self->item.c);
        }
}

/// Whether each matrix is one block that needs no copies, and belongs to one thread.
static bool is_direct(const product *work, const plan *how) {
    return !how->pack_a && !how->pack_b && !how->staged && !work->prepacked && work->k <= how->block_depth &&
           work->n <= how->block_columns && work->m <= DIRECT_ROWS && !how->by_panels &&
           how->parts.rows * how->parts.columns == 1 && (!work->bias.data || how->fuses_bias);
}

static void multiply_directly(job *shared, range items) {
    const product *work = shared->work;
    batch_axis axis = work->rank > 0 ? work->batch[0] : (batch_axis){1, 0, 0, 0};
    for (int64_t index = items.begin; index < items.end && !should_stop(shared);) {
        matrix_trio item = cpu_product_item(work, index);
        block next = {work->m,
                      work->n,
                      work->k,
                      item.a,
                      item.b,
                      item.c,
                      .panel_step = work->kernels->panel_width,
                      .bias = fused_bias(shared, 0)};
        int64_t count = cpu_min(cpu_min(CANCEL_ITEMS, items.end - index), axis.size - index % axis.size);
        for (int64_t i = 0; i < count; i++) {
            next.a.data = item.a.data + i * axis.a;
            next.b.data = item.b.data + i * axis.b;
            next.c.data = item.c.data + i * axis.c;
            shared->how.kernel(&next);
        }
        index += count;
    }
}

/// Takes the next digit, in base `parts`, off `index`, and gives that share of `total`, in whole `unit`s.
static range take_share(int64_t *index, int64_t parts, int64_t total, int64_t unit) {
    if (parts == 1)
        return (range){0, total};
    int64_t part = *index % parts, units = cpu_groups(total, unit);
    *index /= parts;
    return (range){cpu_part_begin(units, parts, part) * unit,
                   cpu_min(cpu_part_begin(units, parts, part + 1) * unit, total)};
}

static worker worker_of(job *shared, int64_t index) {
    worker self = {.shared = shared};
    if (shared->scratch != NULL) {
        self.a = shared->scratch + index * shared->thread_bytes;
        self.b = self.a + shared->how.a_bytes;
        self.stages = self.b + shared->how.b_bytes;
    }
    return self;
}

static void run_share(void *argument, int64_t index) {
    job *shared = argument;
    const product *work = shared->work;
    const plan *how = &shared->how;
    worker self = worker_of(shared, index);
    range depth = take_share(&index, how->parts.depth, work->k, how->block_depth);
    range columns =
        take_share(&index, how->parts.columns, work->n, how->dots ? 1 : work->kernels->panel_width);
    range rows = take_share(&index, how->parts.rows, work->m, work->kernels->tile_rows);
    range items = take_share(&index, how->parts.batch, work->count, 1);
    self.end_column = columns.end;
    if (is_direct(work, how)) {
        multiply_directly(shared, items);
        return;
    }
    for (int64_t i = items.begin; i < items.end && atomic_load(&shared->status) == OPREG_OK; i++) {
        self.item = cpu_product_item(work, i);
        multiply(&self, rows, columns, depth);
    }
}

/// Where threads have shared out k, adds what they left in their stages, pairwise, and stores that.
static void join_depths(job *shared) {
    const product *work = shared->work;
    int64_t parts = shared->how.parts.depth;
    for (int64_t gap = 1; gap < parts; gap *= 2)
        for (int64_t i = 0; i + gap < parts; i += 2 * gap) {
            const matrix from = stage_of(shared, worker_of(shared, i + gap).stages, work->n);
            const matrix to = stage_of(shared, worker_of(shared, i).stages, work->n);
            work->kernels->add(&from, work->m, work->n, &to);
        }
    finish(shared, stage_of(shared, worker_of(shared, 0).stages, work->n), (window){0, 0, work->m, work->n},
           work->first.c);
}

opreg_status cpu_product_run(opreg_context *ctx, const product *work) {
    job shared = {.ctx = ctx, .work = work, .how = cpu_product_plan(ctx, work)};
    const plan *how = &shared.how;
    int64_t threads = how->parts.batch * how->parts.rows * how->parts.columns * how->parts.depth;
    shared.thread_bytes = how->a_bytes + how->b_bytes + how->stages * how->stage_bytes;
    if (shared.thread_bytes > 0) {
        shared.scratch = opreg_scratch(ctx, threads, shared.thread_bytes);
        if (shared.scratch == NULL)
            return OPREG_OUT_OF_MEMORY;
    }
    cpu_parallel(ctx, threads, run_share, &shared);
    OPREG_TRY(atomic_load(&shared.status));
    if (how->parts.depth > 1)
        join_depths(&shared);
    return OPREG_OK;
}

CPU_NO_KERNELS
