// The cores' programs for scaled_product_sum_norm. No element of alpha y + beta a x leaves the local store:
// each core mails the sum of its rows' squares. That is a double, in which nothing that floats make can
// overflow.
#include "programs.h"
#include "stream.h"

#include <string.h>

enum {
    ROWS = 4096,    ///< Of a banded matrix, in one item.
    ENTRIES = 1024, ///< Of a CSR matrix, in one batch. Each takes a transfer.
    /// The stream has the tags 0 and 1.
    OWN_TAG = 2,
};

/// Brings `count` elements of an array into `buffer`, and waits for them.
static void *fetch_elements(core *self, void *buffer, address array, int64_t size, int64_t first,
                            int64_t count) {
    const tile piece = {array + (address)(first * size), 1, count, size, 0, buffer};
    tile_get(self, &piece, OWN_TAG);
    dma_wait(self, OWN_TAG);
    return tile_row(&piece, 0);
}

static int64_t index_at(const command *job, const void *indices, int64_t i) {
    return job->norm.index_size == 4 ? ((const int32_t *)indices)[i] : ((const int64_t *)indices)[i];
}

static double square_of(const command *job, float y, double product) {
    const double element = (double)job->norm.alpha * y + job->norm.beta * product;
    return element * element;
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

// Banded: an item is a piece of the rows. Its turns are the bands, and then y ----------------------------

typedef struct banded_store {
    command job;
    stream tiles;
    double products[ROWS];
    alignas(QUADWORD) char offset[2 * QUADWORD];
    /// For the step of each parity: the first of the item's rows that its band has.
    int64_t skipped[2];
} banded_store;
_Static_assert(sizeof(banded_store) <= STORE_BYTES, "the program does not fit the local store");

/// A band's step has the band as x and the vector as y. The last step has y as x, and no y.
static step plan_banded(const void *argument, int64_t number) {
    banded_store *local = (banded_store *)argument;
    const command *job = &local->job;
    const int64_t band = number % (job->norm.bands + 1), first = number / (job->norm.bands + 1) * ROWS,
                  end = least(first + ROWS, job->norm.rows);
    if (band == job->norm.bands)
        return (step){.x = floats(job->y, first, 1, end - first, 0)};
    const int64_t offset = index_at(
        job,
        fetch_elements(local->tiles.self, local->offset, job->norm.indices, job->norm.index_size, band, 1),
        0);
    const int64_t from = first > -offset ? first : -offset,
                  count = least(end, job->norm.columns - offset) - from;
    if (count <= 0)
        return (step){0};
    local->skipped[number % 2] = from - first;
    return (step){.x = floats(job->norm.values, band * job->norm.rows + from, 1, count, 0),
                  .y = floats(job->x, from + offset, 1, count, 0)};
}

void banded_norm_program(core *self, address argument) {
    banded_store *local = fetch_command(self, argument);
    const command *job = &local->job;
    memset(local->products, 0, sizeof local->products);
    stream_open(&local->tiles, self, plan_banded, local, (job->norm.rows + ROWS - 1) / ROWS,
                job->norm.bands + 1);
    double sum = 0;
    int64_t number = local->tiles.first;
    for (const step *now; (now = stream_next(&local->tiles)); number++) {
        const float *first = tile_row(&now->x, 0), *second = tile_row(&now->y, 0);
        for (int64_t i = 0; i < now->y.columns; i++)
            local->products[local->skipped[number % 2] + i] += (double)first[i] * second[i];
        for (int64_t i = 0; now->y.rows == 0 && i < now->x.columns; i++) {
            sum += square_of(job, first[i], local->products[i]);
            local->products[i] = 0;
        }
    }
    mail_double(self, sum);
}

// CSR: a core takes a range of the rows, and gathers the elements of x that a batch of entries needs -------

typedef struct csr_store {
    command job;
    alignas(QUADWORD) char starts[(ROWS + 1) * sizeof(int64_t) + QUADWORD];
    alignas(QUADWORD) char y[ROWS * sizeof(float) + QUADWORD];
    alignas(QUADWORD) char columns[ENTRIES * sizeof(int64_t) + QUADWORD];
    alignas(QUADWORD) char values[ENTRIES * sizeof(float) + QUADWORD];
    alignas(QUADWORD) char x[ENTRIES][QUADWORD];
    double products[ENTRIES];
    int64_t first, end; ///< The entries that `products` has.
} csr_store;
_Static_assert(sizeof(csr_store) <= STORE_BYTES, "the program does not fit the local store");

static void multiply_batch(core *self, csr_store *local, int64_t first, int64_t count) {
    const command *job = &local->job;
    const void *columns =
        fetch_elements(self, local->columns, job->norm.indices, job->norm.index_size, first, count);
    for (int64_t i = 0; i < count; i++) {
        const address from = job->x + (address)index_at(job, columns, i) * sizeof(float);
        dma_get(self, local->x[i] + from % QUADWORD, from, sizeof(float), OWN_TAG);
    }
    // Its wait is that of x too.
    const float *values = fetch_elements(self, local->values, job->norm.values, sizeof(float), first, count);
    for (int64_t i = 0; i < count; i++) {
        const address from = job->x + (address)index_at(job, columns, i) * sizeof(float);
        local->products[i] = (double)values[i] * *(const float *)(local->x[i] + from % QUADWORD);
    }
    local->first = first;
    local->end = first + count;
}

void csr_norm_program(core *self, address argument) {
    csr_store *local = fetch_command(self, argument);
    const command *job = &local->job;
    const int64_t end = job->norm.rows * (core_number(self) + 1) / CORES;
    double sum = 0;
    local->end = 0;
    for (int64_t row = job->norm.rows * core_number(self) / CORES; row < end; row += ROWS) {
        const int64_t rows = least(end - row, ROWS);
        const void *starts =
            fetch_elements(self, local->starts, job->norm.starts, job->norm.index_size, row, rows + 1);
        const float *y = fetch_elements(self, local->y, job->y, sizeof(float), row, rows);
        for (int64_t i = 0; i < rows; i++) {
            double product = 0;
            for (int64_t entry = index_at(job, starts, i); entry < index_at(job, starts, i + 1); entry++) {
                if (entry >= local->end)
                    multiply_batch(self, local, entry, least(index_at(job, starts, rows) - entry, ENTRIES));
                product += local->products[entry - local->first];
            }
            sum += square_of(job, y[i], product);
        }
    }
    mail_double(self, sum);
}
