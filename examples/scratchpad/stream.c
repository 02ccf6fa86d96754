// Double buffering, and the cutting of rows into legal transfers. A step's parity is its buffers and its tag.
#include "stream.h"

typedef void mover(core *self, void *local, address far, int64_t bytes, int tag);

/// Each row has a quadword to spare, so that it can lie at the same place in one as it does in main memory.
void *tile_row(const tile *it, int64_t row) {
    const int64_t quadwords = (it->columns * it->size + QUADWORD - 1) / QUADWORD + 1;
    return it->buffer + row * quadwords * QUADWORD + (it->start + (address)(row * it->pitch)) % QUADWORD;
}

/// The largest legal transfer at `far`, of the bytes that are left.
static int64_t legal_size(address far, int64_t left) {
    int64_t size = QUADWORD;
    while (size > left || far % (address)size != 0)
        size /= 2;
    if (size < QUADWORD)
        return size;
    return left < DMA_MOST_BYTES ? left - left % QUADWORD : DMA_MOST_BYTES;
}

/// Moves a tile's own bytes and no others, since another core or another tensor may have those beside them.
static void move_tile(core *self, mover *move, const tile *it, int tag) {
    for (int64_t row = 0; row < it->rows; row++) {
        char *local = tile_row(it, row);
        address far = it->start + (address)(row * it->pitch);
        for (int64_t left = it->columns * it->size, size; left > 0; left -= size) {
            size = legal_size(far, left);
            move(self, local, far, size, tag);
            local += size;
            far += (address)size;
        }
    }
}

void tile_get(core *self, const tile *it, int tag) {
    move_tile(self, dma_get, it, tag);
}

static void fetch(stream *it, int64_t number) {
    if (number >= it->end)
        return;
    const int side = (int)(number % 2);
    step *next = &it->steps[side];
    *next = it->plan(it->job, number);
    next->x.buffer = it->buffers[side][0];
    next->y.buffer = it->buffers[side][1];
    next->out.buffer = it->buffers[side][2];
    tile_get(it->self, &next->x, side);
    tile_get(it->self, &next->y, side);
}

void stream_open(stream *it, core *self, planner *plan, const void *job, int64_t items, int64_t turns) {
    it->self = self;
    it->plan = plan;
    it->job = job;
    it->first = it->next = items * core_number(self) / CORES * turns;
    it->end = items * (core_number(self) + 1) / CORES * turns;
    fetch(it, it->first);
}

const step *stream_next(stream *it) {
    const int64_t number = it->next++;
    const int side = (int)(number % 2), other = 1 - side;
    if (number > it->first)
        move_tile(it->self, dma_put, &it->steps[other].out, other);
    fetch(it, number + 1);
    dma_wait(it->self, side); // For this step's inputs, and for the output that was in its buffer.
    if (number < it->end)
        return &it->steps[side];
    dma_wait(it->self, other);
    return NULL;
}
