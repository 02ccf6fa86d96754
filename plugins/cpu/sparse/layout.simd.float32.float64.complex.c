// Chooses the layout of each slice of a constant CSR matrix, and makes the copy.
#include "slices.h"

#include <stdlib.h>

enum {
    /// Longer chains of additions would lose accuracy. A slice has two chains, and a band one.
    MOST_STEPS = 256,
    MOST_BAND_STEPS = MOST_STEPS / 2,
    /// The copy is kept if it is expected to take no more than this percentage of the plain kernel's time.
    WORTHWHILE_PERCENT = 85,
};

/// What the parts of a product cost, in any one unit.
typedef struct prices {
    int64_t entry, slice, gathered_step, diagonal_step, band_step;
} prices;

/// In cache, instructions count, in quarters of a plain entry's time. Beyond it, bytes count.
static prices prices_of(const csr *a) {
    const int64_t value = PARTS * sizeof(number);
    if (csr_is_cached(a))
        return (prices){4, 8, 3 * SLICE_ROWS + 4, 8, 8 * BAND_SLICES};
    return (prices){value + (a->wide ? 8 : 4), sizeof(slice), SLICE_ROWS * (value + 4),
                    SLICE_ROWS * value + 4, BAND_ROWS * value + 4};
}

/// The next entry of each row of a slice or band, in a walk along its diagonals.
typedef struct cursor {
    int rows;
    int64_t entry[BAND_ROWS], end[BAND_ROWS];
} cursor;

static cursor cursor_at(const csr *a, int64_t first_row, int rows) {
    cursor at;
    at.rows = rows;
    for (int lane = 0; lane < rows; lane++) {
        at.entry[lane] = csr_start(a, first_row + lane);
        at.end[lane] = csr_start(a, first_row + lane + 1);
    }
    return at;
}

static void copy_value(const csr *a, int64_t entry, number *step, int lane) {
    for (int part = 0; part < PARTS; part++)
        step[lane * PARTS + part] = a->values[entry * PARTS + part];
}

/// Takes the entries on the leftmost diagonal that any row is at, into `step` unless that is NULL. Returns
/// the diagonal's column in the first row, or INT64_MAX at the end. Unsorted rows only make for more steps.
static int64_t take_diagonal(const csr *a, cursor *at, number *step) {
    int64_t column = INT64_MAX;
    for (int lane = 0; lane < at->rows; lane++)
        if (at->entry[lane] < at->end[lane])
            column = cpu_min(column, csr_column(a, at->entry[lane]) - lane);
    for (int lane = 0; lane < at->rows; lane++)
        if (at->entry[lane] < at->end[lane] && csr_column(a, at->entry[lane]) - lane == column) {
            if (step != NULL)
                copy_value(a, at->entry[lane], step, lane);
            at->entry[lane]++;
        }
    return column;
}

/// The diagonals of the cursor's rows, or -1 if there are more than `most` or one reaches outside x.
static int64_t count_diagonals(const csr *a, cursor *at, int64_t most) {
    for (int64_t count = 0; count <= most; count++) {
        int64_t column = take_diagonal(a, at, NULL);
        if (column == INT64_MAX)
            return count;
        if (column < 0 || column + at->rows > a->width)
            break;
    }
    return -1;
}

/// Sets the kind and steps of `part`, and returns its cost.
static int64_t choose_layout(const csr *a, int64_t first_row, prices price, slice *part) {
    cursor at = cursor_at(a, first_row, SLICE_ROWS);
    int64_t entries = at.end[SLICE_ROWS - 1] - at.entry[0], longest = 0;
    for (int lane = 0; lane < SLICE_ROWS; lane++)
        longest = cpu_max(longest, at.end[lane] - at.entry[lane]);
    int64_t least = (entries + ROW_ENTRIES * SLICE_ROWS) * price.entry;
    *part = (slice){.kind = SLICE_PLAIN};
    if (longest > MOST_STEPS)
        return price.slice + least;
    if (longest * price.gathered_step < least) {
        least = longest * price.gathered_step;
        *part = (slice){.steps = (int32_t)longest, .kind = SLICE_GATHERED};
    }
    int64_t diagonals = count_diagonals(a, &at, cpu_min(least / price.diagonal_step, MOST_STEPS));
    if (diagonals >= 0) {
        least = diagonals * price.diagonal_step;
        *part = (slice){.steps = (int32_t)diagonals, .kind = SLICE_DIAGONAL};
    }
    return price.slice + least;
}

/// Sets the kinds and steps of `count` slices, which start a band, and returns their cost.
static int64_t choose_band_layout(const csr *a, int64_t first_row, int64_t count, prices price,
                                  slice *parts) {
    int64_t cost = 0;
    for (int64_t i = 0; i < count; i++)
        cost += choose_layout(a, first_row + i * SLICE_ROWS, price, &parts[i]);
    if (count < BAND_SLICES)
        return cost;
    cursor at = cursor_at(a, first_row, BAND_ROWS);
    int64_t diagonals =
        count_diagonals(a, &at, cpu_min((cost - price.slice) / price.band_step, MOST_BAND_STEPS));
    if (diagonals < 0)
        return cost;
    parts[0] = (slice){.steps = (int32_t)diagonals, .kind = SLICE_BAND};
    for (int64_t i = 1; i < count; i++)
        parts[i] = (slice){.kind = SLICE_PLAIN};
    return price.slice + diagonals * price.band_step;
}

static int vectors_in_step(const slice *part) {
    return part->kind == SLICE_BAND ? BAND_SLICES : 1;
}

static void fill_slice(const csr *a, int64_t first_row, const slice *part, const sliced *copy) {
    int vectors = vectors_in_step(part);
    cursor at = cursor_at(a, first_row, vectors * SLICE_ROWS);
    number *step = copy->values + part->first_vector * LANES;
    int32_t *columns = copy->columns + part->first_column;
    int64_t column = 0; // Padding reads the element of x that was read last.
    for (int64_t i = 0; i < part->steps; i++, step += vectors * LANES) {
        memset(step, 0, (size_t)vectors * sizeof(vec));
        if (part->kind != SLICE_GATHERED) {
            *columns++ = (int32_t)take_diagonal(a, &at, step);
            continue;
        }
        for (int lane = 0; lane < SLICE_ROWS; lane++) {
            if (at.entry[lane] + i < at.end[lane]) {
                column = csr_column(a, at.entry[lane] + i);
                copy_value(a, at.entry[lane] + i, step, lane);
            }
            *columns++ = (int32_t)column;
        }
    }
}

/// Copies the matrix in the layouts of `slices`, which have `vectors` vectors and `columns` columns in all.
static sliced *make_copy(const csr *a, const slice *slices, int64_t count, int64_t vectors, int64_t columns) {
    size_t value_bytes = (size_t)vectors * sizeof(vec), slice_bytes = (size_t)count * sizeof *slices;
    void *memory;
    if (posix_memalign(&memory, OPREG_ALIGNMENT,
                       OPREG_ALIGNMENT + value_bytes + slice_bytes + (size_t)columns * sizeof(int32_t)) != 0)
        return NULL;
    char *values = (char *)memory + OPREG_ALIGNMENT;
    sliced *copy = memory;
    *copy = (sliced){0, (slice *)(values + value_bytes), (number *)values,
                     (int32_t *)(values + value_bytes + slice_bytes)};
    memcpy(copy->slices, slices, slice_bytes);
    for (int64_t i = 0; i < count; i++)
        fill_slice(a, i * SLICE_ROWS, &slices[i], copy);
    return copy;
}

sliced *CPU_NAME(cpu_slices_create)(const csr *a) {
    int64_t count = a->rows / SLICE_ROWS, vectors = 0, columns = 0, cost = 0;
    if (count == 0 || SLICE_ROWS == 1 || a->width > INT32_MAX)
        return NULL;
    slice *slices = calloc((size_t)count, sizeof *slices);
    if (slices == NULL)
        return NULL;
    prices price = prices_of(a);
    for (int64_t i = 0; i < count; i += BAND_SLICES)
        cost += choose_band_layout(a, i * SLICE_ROWS, cpu_min(count - i, BAND_SLICES), price, &slices[i]);
    for (int64_t i = 0; i < count; i++) {
        slice *part = &slices[i];
        part->first_vector = vectors;
        part->first_column = columns;
        vectors += (int64_t)part->steps * vectors_in_step(part);
        columns += part->steps * (part->kind == SLICE_GATHERED ? SLICE_ROWS : 1);
    }
    int64_t plain = (csr_start(a, count * SLICE_ROWS) + ROW_ENTRIES * count * SLICE_ROWS) * price.entry;
    sliced *copy =
        100 * cost <= WORTHWHILE_PERCENT * plain ? make_copy(a, slices, count, vectors, columns) : NULL;
    if (copy != NULL)
        copy->cost = cost / price.entry;
    free(slices);
    return copy;
}

CPU_NO_KERNELS
