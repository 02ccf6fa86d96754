// The cores' programs for the primitives. Each is a planner, which cuts its operands into tiles, and a loop.
#include "programs.h"
#include "stream.h"

#include <opreg/kit/element.h>

#include <string.h>

enum { COMMAND_TAG = 2 };

typedef struct store {
    command job;
    stream tiles;
    double totals[SIDE][SIDE];
} store;
_Static_assert(sizeof(store) <= STORE_BYTES, "the programs do not fit the local store");

void *fetch_command(core *self, address argument) {
    dma_get(self, core_store(self), argument, sizeof(command), COMMAND_TAG);
    dma_wait(self, COMMAND_TAG);
    return core_store(self);
}

void mail_double(core *self, double number) {
    uint64_t word;
    memcpy(&word, &number, sizeof word);
    mailbox_write(self, word);
}

/// How many pieces of `size` hold `count` things. Nothing at all is one piece, so that it has a result.
static int64_t pieces(int64_t count, int64_t size) {
    return count > 0 ? (count + size - 1) / size : 1;
}

/// The things in one of those pieces.
static int64_t piece_size(int64_t count, int64_t size, int64_t piece) {
    return count - piece * size < size ? count - piece * size : size;
}

// Elementwise: an item is a piece of a run of the walk ---------------------------------------------------

static step plan_elementwise(const void *argument, int64_t number) {
    const command *job = argument;
    const opreg_walk *walk = &job->walk;
    const int64_t length = walk->shape[0], piece = number % pieces(length, RUN);
    const int64_t first = number / pieces(length, RUN) * length + piece * RUN;
    const opreg_run run = opreg_walk_range(walk, first, walk->count);
    tile tiles[3] = {0};
    for (int i = 0; i < walk->operands; i++) // Of an operand that is broadcast, one element is enough.
        tiles[i] = (tile){.start = (uintptr_t)run.data[i],
                          .rows = 1,
                          .columns = run.steps[i] ? piece_size(length, RUN, piece) : 1,
                          .size = opreg_dtype_size(i == 0 ? job->to : job->from)};
    return (step){.out = tiles[0], .x = tiles[1], .y = tiles[2]};
}

static float arithmetic(opcode code, float x, float y) {
    switch (code) {
    case ADD:
        return x + y;
    case SUBTRACT:
        return x - y;
    case MULTIPLY:
        return x * y;
    default:
        return x / y;
    }
}

void elementwise_program(core *self, address argument) {
    store *local = fetch_command(self, argument);
    const command *job = &local->job;
    const int64_t length = job->walk.shape[0];
    stream_open(&local->tiles, self, plan_elementwise, job, job->walk.count / length * pieces(length, RUN),
                1);
    for (const step *now; (now = stream_next(&local->tiles));) {
        const float *x = tile_row(&now->x, 0), *y = tile_row(&now->y, 0);
        float *out = tile_row(&now->out, 0);
        for (int64_t i = 0; i < now->out.columns; i++) {
            if (job->code == CONVERT)
                opreg_element_set(job->to, out, i, opreg_element_get(job->from, x, i));
            else if (job->code == EXP)
                out[i] = expf(x[i]);
            else
                out[i] = arithmetic(job->code, x[now->x.columns > 1 ? i : 0], y[now->y.columns > 1 ? i : 0]);
        }
    }
}

// Reductions: an item is up to SIDE results, and its turns go along the axis -----------------------------

static int64_t terms_in_a_turn(const command *job) {
    return job->fold.inner == 1 ? RUN : SIDE;
}

static step plan_reduction(const void *argument, int64_t number) {
    const command *job = argument;
    const int64_t length = job->fold.length, inner = job->fold.inner, most = terms_in_a_turn(job);
    const int64_t turns = pieces(length, most), turn = number % turns, item = number / turns;
    const int64_t outer = item / pieces(inner, SIDE), piece = item % pieces(inner, SIDE);
    const int64_t terms = piece_size(length, most, turn), results = piece_size(inner, SIDE, piece);
    const int64_t first = (outer * length + turn * most) * inner + piece * SIDE;
    return (step){
        .x = inner == 1 ? floats(job->x, first, 1, terms, 0) : floats(job->x, first, terms, results, inner),
        .out = floats(job->out, outer * inner + piece * SIDE, job->out && turn == turns - 1, results, 0)};
}

void reduction_program(core *self, address argument) {
    store *local = fetch_command(self, argument);
    const command *job = &local->job;
    double *totals = local->totals[0];
    for (int i = 0; i < SIDE; i++)
        totals[i] = fold_start(job->code);
    const int64_t items = job->fold.outer * pieces(job->fold.inner, SIDE);
    const int64_t turns = pieces(job->fold.length, terms_in_a_turn(job));
    if (job->out)
        stream_open(&local->tiles, self, plan_reduction, job, items, turns);
    else // There is one item, so the cores share its turns.
        stream_open(&local->tiles, self, plan_reduction, job, turns, 1);

    for (const step *now; (now = stream_next(&local->tiles));) {
        for (int64_t row = 0; row < now->x.rows; row++) {
            const float *x = tile_row(&now->x, row);
            for (int64_t i = 0; i < now->x.columns; i++) {
                double *total = &totals[job->fold.inner == 1 ? 0 : i];
                *total = fold_join(job->code, *total, x[i]);
            }
        }
        float *out = tile_row(&now->out, 0);
        for (int64_t i = 0; now->out.rows > 0 && i < now->out.columns; i++) {
            out[i] = (float)totals[i];
            totals[i] = fold_start(job->code);
        }
    }
    if (!job->out)
        mail_double(self, totals[0]);
}

// Products: an item is a tile of the result, and its turns go along k ------------------------------------

static step plan_product(const void *argument, int64_t number) {
    const command *job = argument;
    const opreg_product *p = &job->product;
    const int64_t turns = pieces(p->k, SIDE), across = pieces(p->n, SIDE), down = pieces(p->m, SIDE);
    const int64_t turn = number % turns, item = number / turns;
    const int64_t j = item % across, i = item / across % down, matrix = item / across / down;
    const int64_t m = piece_size(p->m, SIDE, i), n = piece_size(p->n, SIDE, j),
                  k = piece_size(p->k, SIDE, turn);
    const opreg_product_batch *batch = p->batches, round = opreg_product_round(p, matrix / batch->size);
    const int64_t index = matrix % batch->size;
    return (step){
        .x = floats(job->x, round.a + index * batch->a + (i * p->a.row + turn) * SIDE, m, k, p->a.row),
        .y = floats(job->y, round.b + index * batch->b + (turn * p->b.row + j) * SIDE, k, n, p->b.row),
        .out = floats(job->out, round.c + index * batch->c + (i * p->c.row + j) * SIDE,
                      turn == turns - 1 ? m : 0, n, p->c.row)};
}

void product_program(core *self, address argument) {
    store *local = fetch_command(self, argument);
    const opreg_product *p = &local->job.product;
    const int64_t items = p->rounds * p->batches[0].size * pieces(p->m, SIDE) * pieces(p->n, SIDE);
    memset(local->totals, 0, sizeof local->totals);
    stream_open(&local->tiles, self, plan_product, &local->job, items, pieces(p->k, SIDE));
    for (const step *now; (now = stream_next(&local->tiles));) {
        for (int64_t i = 0; i < now->x.rows; i++) {
            const float *a = tile_row(&now->x, i);
            for (int64_t k = 0; k < now->y.rows; k++) {
                const float *b = tile_row(&now->y, k);
                for (int64_t j = 0; j < now->y.columns; j++)
                    local->totals[i][j] += (double)a[k] * b[j];
            }
        }
        for (int64_t i = 0; i < now->out.rows; i++) {
            float *c = tile_row(&now->out, i);
            for (int64_t j = 0; j < now->out.columns; j++) {
                c[j] = (float)local->totals[i][j];
                local->totals[i][j] = 0;
            }
        }
    }
}
