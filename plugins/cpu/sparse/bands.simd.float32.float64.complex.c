// Multiplies a matrix that is stored by diagonals. Each lane of a vector sums one row.
#include "bands.h"

enum {
    /// The bands that are read side by side. With more, the hardware would lose track of their streams.
    GROUP_BANDS = 9,
    /// A cache line of each band is taken at a time.
    LINE_VECTORS = CPU_CACHE_LINE / sizeof(vec),
    LINE_ROWS = LINE_VECTORS * VECTOR_ITEMS,
    AHEAD_BYTES = 8 * CPU_CACHE_LINE,
};

/// Some bands times some rows.
typedef struct patch {
    const band *bands;
    int64_t count, first, end;
    bool adds; ///< To `sums`, which belong to the rows from `first` on. Otherwise they are set.
    number *sums;
} patch;

static patch rows_of(patch whole, int64_t first, int64_t end) {
    return (patch){whole.bands, whole.count, first,
                   end,         whole.adds,  whole.sums + (first - whole.first) * PARTS};
}

/// Adds the products of `count` numbers to `sums`.
static void add_band(const number *values, const number *x, int64_t count, number *sums) {
    const vec zero = {0};
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        partial product = {zero, zero};
        add_product(&product, vec_load(values + i), vec_load(x + i));
        vec_store(sums + i, vec_load(sums + i) + total_of(product));
    }
    if (i == count)
        return;
    partial product = {zero, zero};
    add_product(&product, vec_load_part(values + i, count - i, zero), vec_load_part(x + i, count - i, zero));
    vec_store_part(sums + i, count - i, vec_load_part(sums + i, count - i, zero) + total_of(product));
}

/// Rows in which a band may lie outside the matrix. Its values there are not read.
static void sum_edge(const banded *a, const number *x, patch part) {
    if (!part.adds)
        memset(part.sums, 0, (size_t)((part.end - part.first) * ITEM_BYTES));
    for (const band *one = part.bands; one < part.bands + part.count; one++) {
        const int64_t end = cpu_min(part.end, a->width - one->offset);
        const int64_t first = cpu_max(part.first, -one->offset);
        if (first < end)
            add_band(a->values + (one->place + first) * PARTS, x + (one->offset + first) * PARTS,
                     (end - first) * PARTS, part.sums + (first - part.first) * PARTS);
    }
}

/// Whole lines of rows in which every band lies inside. Where `count` is a constant, the pointers stay in
/// registers. Each `run` of bands have offsets in a row, and so share a pointer into x.
OPREG_INLINE void sum_inside(const banded *a, const number *x, patch part, int64_t count, int run, bool far) {
    const number *values[GROUP_BANDS], *others[GROUP_BANDS];
    for (int64_t j = 0; j < count; j++) {
        values[j] = a->values + (part.bands[j].place + part.first) * PARTS;
        others[j] = x + (part.bands[j].offset + part.first) * PARTS;
    }
    for (int64_t i = 0; i < (part.end - part.first) * PARTS; i += LINE_VECTORS * LANES) {
        partial sums[LINE_VECTORS] = {{{0}, {0}}};
#pragma GCC unroll 9
        for (int64_t j = 0; j < count; j++) {
            const number *other = others[j - j % run] + j % run * PARTS + i;
            if (far)
                prefetch(values[j] + i, AHEAD_BYTES);
            OPREG_UNROLL
            for (int k = 0; k < LINE_VECTORS; k++)
                add_product(&sums[k], vec_load(values[j] + i + k * LANES), vec_load(other + k * LANES));
        }
        OPREG_UNROLL
        for (int k = 0; k < LINE_VECTORS; k++) {
            number *to = part.sums + i + k * LANES;
            vec_store(to, part.adds ? vec_load(to) + total_of(sums[k]) : total_of(sums[k]));
        }
    }
}

/// Three times three neighbouring diagonals: the nine-point stencil of a grid, or a third of the 27-point
/// one.
static bool is_grid(patch part) {
    bool is = part.count == GROUP_BANDS;
    for (int j = 0; is && j < GROUP_BANDS; j += 3)
        is = part.bands[j + 1].offset == part.bands[j].offset + 1 &&
             part.bands[j + 2].offset == part.bands[j].offset + 2;
    return is;
}

/// At most GROUP_BANDS bands.
static void sum_group(const banded *a, const number *x, patch part) {
    int64_t low = part.first, high = part.end;
    for (int64_t j = 0; j < part.count; j++) {
        low = cpu_max(low, -part.bands[j].offset);
        high = cpu_min(high, a->width - part.bands[j].offset);
    }
    low = part.first + cpu_groups(low - part.first, LINE_ROWS) * LINE_ROWS;
    high = low + (high - low) / LINE_ROWS * LINE_ROWS;
    if (low >= high) {
        sum_edge(a, x, part);
        return;
    }
    const patch inside = rows_of(part, low, high);
    const bool far = a->count * a->rows > CACHED_ENTRIES;
    if (!is_grid(part))
        sum_inside(a, x, inside, part.count, 1, far);
    else if (far)
        sum_inside(a, x, inside, GROUP_BANDS, 3, true);
    else
        sum_inside(a, x, inside, GROUP_BANDS, 3, false);
    if (part.first < low)
        sum_edge(a, x, rows_of(part, part.first, low));
    if (high < part.end)
        sum_edge(a, x, rows_of(part, high, part.end));
}

static void sum_bands(const banded *a, const number *x, patch part);

/// Many bands are summed pairwise, so that the error grows as the log of their number.
__attribute__((noinline)) static void sum_halves(const banded *a, const number *x, patch part) {
    enum { STRIP_ROWS = 2048 / ITEM_BYTES }; // So that the recursion takes little stack.
    number other[STRIP_ROWS * PARTS];
    const int64_t half = part.count / 2;
    for (int64_t first = part.first; first < part.end; first += STRIP_ROWS) {
        const patch strip = rows_of(part, first, cpu_min(part.end, first + STRIP_ROWS));
        sum_bands(a, x, (patch){part.bands, half, first, strip.end, false, strip.sums});
        sum_bands(a, x, (patch){part.bands + half, part.count - half, first, strip.end, false, other});
        combine((factor){1, 0}, strip.sums, (factor){1, 0}, other, strip.end - first, strip.sums);
    }
}

static void sum_bands(const banded *a, const number *x, patch part) {
    if (part.count > MOST_STEPS) {
        sum_halves(a, x, part);
        return;
    }
    for (int64_t j = 0; j == 0 || j < part.count; j += GROUP_BANDS)
        sum_group(a, x,
                  (patch){part.bands + j, cpu_min(GROUP_BANDS, part.count - j), part.first, part.end, j > 0,
                          part.sums});
}

void CPU_NAME(cpu_bands_rows)(const banded *a, const number *x, int64_t first, int64_t count, number *sums) {
    sum_bands(a, x, (patch){a->bands, a->count, first, first + count, false, sums});
}

CPU_NO_KERNELS
