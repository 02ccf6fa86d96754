// Streams tiles through a core's local store with two sets of buffers: while a program computes on one, the
// next step's inputs arrive in the other, and the last step's output leaves it.
#ifndef SCRATCHPAD_STREAM_H
#define SCRATCHPAD_STREAM_H

#include "machine.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    RUN = 8192, ///< The most elements in a tile of one row. An element has up to 4 bytes.
    SIDE = 64,  ///< The most rows and columns in any other tile.
};

/// Part of a matrix in main memory, at any alignment. With no rows, nothing moves.
typedef struct tile {
    address start;
    int64_t rows, columns;
    int64_t size, pitch; ///< The bytes of an element, and those from one row to the next.
    char *buffer;        ///< The stream sets this.
} tile;

/// A tile of floats, which starts `first` of them after `base`, and has `stride` from one row to the next.
static inline tile floats(address base, int64_t first, int64_t rows, int64_t columns, int64_t stride) {
    const int64_t size = sizeof(float);
    return (tile){base + (address)(first * size), rows, columns, size, stride * size, NULL};
}

/// What a program reads and writes in one turn of its loop.
typedef struct step {
    tile x, y, out;
} step;

/// Gives the tiles of the step with this number.
typedef step planner(const void *job, int64_t number);

/// It lies in the local store.
typedef struct stream {
    alignas(QUADWORD) char buffers[2][3][RUN * 4 + QUADWORD];
    step steps[2];
    core *self;
    planner *plan;
    const void *job;
    int64_t first, next, end;
} stream;

/// The job is `items` times `turns` steps. The cores share the items, and each takes an item's turns in
/// order.
void stream_open(stream *it, core *self, planner *plan, const void *job, int64_t items, int64_t turns);

/// Sends off the last step's output, and gives the next step once its inputs are in. NULL at the end, when
/// all outputs have arrived.
const step *stream_next(stream *it);

/// Starts to fetch a tile that is no part of a stream, into its own `buffer`.
void tile_get(core *self, const tile *it, int tag);

/// Where a row lies in the local store.
void *tile_row(const tile *it, int64_t row);

#endif
