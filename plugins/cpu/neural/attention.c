// The loops of attention: over threads, the batch, chunks of queries, blocks of keys and strips of queries.
#include "attention.h"

#include "linalg/product.h"
#include "parallel.h"

#include <opreg/kit/iterate.h>

#include <stdatomic.h>

enum {
    /// The vectors of features whose products are added one after another.
    DOT_VECTORS = 128,
    /// The bytes by which keys and values are prefetched.
    AHEAD = 512,
};

/// A thread's buffers: first a copy of each operand that is packed, or staged as the output is.
enum { SCORES = ATTENTION_OPERANDS, LARGEST, TOTALS, BUFFERS };

typedef struct team {
    const opreg_context *ctx;
    const attention_job *job;
    product copier; ///< As much of one as packs panels.
    char *scratch;
    int64_t offsets[BUFFERS + 1];
    int64_t pitches[BUFFERS]; ///< The numbers from one row to the next.
    atomic_bool cancelled;
} team;

/// A chunk of the queries of one matrix, and the block of keys that they are meeting.
typedef struct worker {
    const attention_job *job;
    const product *copier;
    matrix buffers[BUFFERS], item[ATTENTION_OPERANDS];
    int64_t first_query, queries, first_key, keys;
    matrix query, sums; ///< The chunk's, in the accumulators' type.
    block scoring, summing;
} worker;

static void find_item(worker *self, int64_t index) {
    const attention_job *job = self->job;
    const opreg_tensor *out = job->tensors[ATTENTION_OUT];
    memcpy(self->item, job->first, sizeof self->item);
    for (int32_t back = 2; index > 0; back++) {
        const int64_t size = out->shape[out->rank - 1 - back], place = index % size;
        index /= size;
        self->item[ATTENTION_OUT].data += place * opreg_walk_step(out, back);
        for (int operand = ATTENTION_QUERY; operand < ATTENTION_OPERANDS; operand++)
            if (job->tensors[operand] && opreg_tensor_count(job->tensors[operand]) > 0)
                self->item[operand].data += place * opreg_walk_step(job->tensors[operand], back);
    }
}

/// A window of an operand: where it lies, or else copied into rows.
static matrix fetch_rows(const worker *self, int operand, window part) {
    const attention_job *job = self->job;
    const int64_t size = cpu_item_size(job->tensors[operand]);
    const matrix from = matrix_at(self->item[operand], part.row, part.column, size);
    if (!job->packs[operand])
        return from;
    (size == job->size ? job->kernels.copies : job->kernels.wide_copies)
        ->load(&from, part.rows, part.columns, &self->buffers[operand]);
    return self->buffers[operand];
}

/// Makes a window of `whole` the b of a product for `tiles`.
static block fetch_panels(const worker *self, int operand, matrix whole, window part) {
    const int64_t width = self->job->kernels.blocks->panel_width;
    if (!self->job->packs[operand])
        return (block){.b = matrix_at(whole, part.row, part.column, self->job->size),
                       .panel_step = width,
                       .ahead = AHEAD};
    char *panels = self->buffers[operand].data;
    cpu_product_pack_panels(self->copier, whole, part, panels, part.rows * width);
    return (block){.b = {panels, width, 1}, .panel_step = part.rows * width, .ahead = AHEAD};
}

static void fetch_keys(worker *self) {
    const attention_job *job = self->job;
    if (job->dots)
        self->scoring =
            (block){.b = matrix_transposed(fetch_rows(self, ATTENTION_KEY,
                                                      (window){self->first_key, 0, self->keys, job->depth}))};
    else
        self->scoring = fetch_panels(self, ATTENTION_KEY, matrix_transposed(self->item[ATTENTION_KEY]),
                                     (window){0, self->first_key, job->depth, self->keys});
    self->scoring.c = self->buffers[SCORES];
    self->scoring.far_a = !job->packs[ATTENTION_QUERY];
    self->summing = fetch_panels(self, ATTENTION_VALUE, self->item[ATTENTION_VALUE],
                                 (window){self->first_key, 0, self->keys, job->width});
    self->summing.n = job->width;
    self->summing.a = self->buffers[SCORES];
    self->summing.add = self->first_key > 0;
}

static void score(worker *self, int64_t row, const attention_strip *strip) {
    const attention_job *job = self->job;
    const block_kernels *blocks = job->kernels.blocks;
    block *whole = &self->scoring;
    whole->m = strip->rows;
    whole->a = matrix_at(self->query, row, 0, blocks->size);
    if (!job->dots) {
        whole->n = cpu_min((strip->keys + blocks->lanes - 1) & -blocks->lanes, self->keys);
        whole->k = job->depth;
        blocks->tiles(whole);
        return;
    }
    const bool packed = job->packs[ATTENTION_KEY];
    block next = *whole;
    next.n = strip->keys;
    for (int64_t l = 0; l == 0 || l < job->depth; l += DOT_VECTORS * blocks->lanes, next.add = true) {
        next.k = cpu_min(job->depth - l, DOT_VECTORS * blocks->lanes);
        next.a = matrix_at(whole->a, 0, l, blocks->size);
        next.b = matrix_at(whole->b, l, 0, packed ? blocks->size : job->size);
        (packed ? blocks->dots : job->kernels.copies->dots)(&next);
    }
}

/// How many keys there are up to the last that a bool mask shows to any of the rows.
static int64_t shown_keys(const attention_strip *strip) {
    int64_t least = 0;
    const int64_t across = strip->mask.across;
    for (int64_t i = strip->mask.down ? strip->rows - 1 : 0; i >= 0; i--) {
        const char *flags = strip->mask.data + i * strip->mask.down;
        int64_t end = strip->keys;
        for (const char none[8] = {0};
             across == 1 && end - least >= 8 && memcmp(flags + end - 8, none, 8) == 0;)
            end -= 8;
        while (end > least && !flags[(end - 1) * across])
            end--;
        least = end;
    }
    return least;
}

/// The chunk's queries from `row` on meet the block of keys, and are finished if it is their last.
static void attend(worker *self, int64_t row) {
    const attention_job *job = self->job;
    const block_kernels *blocks = job->kernels.blocks;
    const int64_t query = self->first_query + row, rows = cpu_min(self->queries - row, STRIP_QUERIES);
    const int64_t seen = (job->causal ? cpu_min(query + rows, job->keys) : job->keys) - self->first_key;
    attention_strip strip = {.rows = rows,
                             .keys = cpu_min(seen, self->keys),
                             .diagonal = job->causal ? query + 1 - self->first_key : self->keys,
                             .first = self->first_key == 0,
                             .scale = job->scale,
                             .scores = self->buffers[SCORES],
                             .largest = self->buffers[LARGEST].data + row * blocks->size,
                             .totals = matrix_at(self->buffers[TOTALS], row, 0, blocks->size).data,
                             .sums = matrix_at(self->sums, row, 0, blocks->size),
                             .width = job->width};
    if (job->tensors[ATTENTION_MASK] && strip.keys > 0) {
        strip.mask = fetch_rows(self, ATTENTION_MASK, (window){query, self->first_key, rows, strip.keys});
        strip.bool_mask = job->tensors[ATTENTION_MASK]->dtype == OPREG_BOOL;
        strip.keys = strip.bool_mask ? shown_keys(&strip) : strip.keys;
    }
    if (strip.keys > 0 || strip.first) {
        score(self, row, &strip);
        job->kernels.weigh(&strip);
        self->summing.m = rows;
        self->summing.k = strip.keys;
        self->summing.c = strip.sums;
        blocks->tiles(&self->summing);
    }
    if (seen > self->keys)
        return;
    job->kernels.normalise(&strip);
    if (job->packs[ATTENTION_OUT]) {
        const matrix to = matrix_at(self->item[ATTENTION_OUT], query, 0, job->size);
        job->kernels.copies->store(&strip.sums, rows, job->width, &to);
    }
}

/// False if the call is cancelled.
static bool run_chunk(worker *self, const opreg_context *ctx) {
    const attention_job *job = self->job;
    const int64_t seen = job->causal ? cpu_min(self->first_query + self->queries, job->keys) : job->keys;
    self->query =
        fetch_rows(self, ATTENTION_QUERY, (window){self->first_query, 0, self->queries, job->depth});
    self->sums = job->packs[ATTENTION_OUT]
                     ? self->buffers[ATTENTION_OUT]
                     : matrix_at(self->item[ATTENTION_OUT], self->first_query, 0, job->size);
    self->first_key = 0;
    do { // Without keys, this gives zeros.
        if (opreg_cancelled(ctx))
            return false;
        self->keys = cpu_min(seen - self->first_key, job->block_keys);
        fetch_keys(self);
        const int64_t finished = job->causal ? cpu_max(self->first_key - self->first_query, 0) : 0;
        for (int64_t row = finished - finished % STRIP_QUERIES; row < self->queries; row += STRIP_QUERIES)
            attend(self, row);
        self->first_key += self->keys;
    } while (self->first_key < seen);
    return true;
}

static void run_share(void *argument, int64_t part) {
    team *shared = argument;
    const attention_job *job = shared->job;
    worker self = {.job = job, .copier = &shared->copier};
    for (int i = 0; i < BUFFERS; i++)
        self.buffers[i] = (matrix){shared->scratch + part * shared->offsets[BUFFERS] + shared->offsets[i],
                                   shared->pitches[i], 1};
    const int64_t end = cpu_attention_share(job, part + 1);
    for (int64_t next = cpu_attention_share(job, part); next < end; next += self.queries) {
        find_item(&self, next / job->queries);
        self.first_query = next % job->queries;
        self.queries = cpu_min(cpu_min(job->queries - self.first_query, end - next), job->chunk_queries);
        if (!run_chunk(&self, shared->ctx)) {
            atomic_store(&shared->cancelled, true);
            return;
        }
    }
}

static void lay_out_buffers(team *shared) {
    const attention_job *job = shared->job;
    const block_kernels *blocks = job->kernels.blocks;
    const int64_t lanes = blocks->lanes, depth = round_up(job->depth, lanes);
    const int64_t keys = round_up(job->block_keys, blocks->panel_width);
    const int64_t shapes[BUFFERS][2] = {
        [ATTENTION_OUT] = {job->chunk_queries, round_up(job->width, lanes)},
        [ATTENTION_QUERY] = {job->chunk_queries, depth},
        [ATTENTION_KEY] = {job->dots ? job->block_keys : keys, depth},
        [ATTENTION_VALUE] = {job->block_keys, round_up(job->width, blocks->panel_width)},
        [ATTENTION_MASK] = {STRIP_QUERIES, keys},
        [SCORES] = {STRIP_QUERIES, keys + lanes}, // So that its rows do not compete for the cache's sets.
        [LARGEST] = {job->chunk_queries, 1},
        [TOTALS] = {job->chunk_queries, lanes}};
    for (int i = 0; i < BUFFERS; i++) {
        const int64_t bytes = i >= SCORES || job->packs[i] ? shapes[i][0] * shapes[i][1] * blocks->size : 0;
        shared->pitches[i] = shapes[i][1];
        shared->offsets[i + 1] = shared->offsets[i] + round_up(bytes, OPREG_ALIGNMENT);
    }
}

opreg_status cpu_attention_run(opreg_context *ctx, attention_job *job) {
    cpu_attention_plan(ctx, job);
    team shared = {
        .ctx = ctx,
        .job = job,
        .copier = {.kernels = job->kernels.blocks, .copies = job->kernels.copies, .size = job->size}};
    lay_out_buffers(&shared);
    shared.scratch = opreg_scratch(ctx, job->parts, shared.offsets[BUFFERS]);
    if (!shared.scratch)
        return OPREG_OUT_OF_MEMORY;
    cpu_parallel(ctx, job->parts, run_share, &shared);
    return atomic_load(&shared.cancelled) ? OPREG_CANCELLED : OPREG_OK;
}

CPU_NO_KERNELS
