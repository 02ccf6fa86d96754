// Chooses the slices of a constant CSR matrix, and makes the copy. One pass measures it, and a second writes
// it.
#include "bands.h"
#include "pages.h"
#include "parallel.h"
#include "slices.h"

enum {
    /// Windows are small enough for threads to share evenly: about this many, within these bounds on their
    /// entries.
    WINDOWS = 32,
    LEAST_WINDOW_ENTRIES = 1024,
    MOST_WINDOW_ENTRIES = 1 << 15,
    /// A tall slice has at most this percentage of its rows' entries, with its zeros.
    TALL_FILL_PERCENT = 125,
    /// A row goes across the lanes if it is this much longer than the last that would share its slice.
    UNEVEN_ENTRIES = 2 * SLICE_ROWS,
    THREAD_ENTRIES = 1 << 14,
};

/// What the parts of a product cost, in any one unit.
typedef struct prices {
    int64_t entry, slice, gathered_step, diagonal_step;
} prices;

/// In cache, instructions count, in quarters of a plain entry's time. Beyond it, bytes count.
static prices prices_of(const csr *a) {
    if (csr_is_cached(a))
        return (prices){4, 8, 3 * SLICE_ROWS + 4, 8};
    return (prices){ITEM_BYTES + 4, sizeof(slice), SLICE_ROWS * (ITEM_BYTES + 4),
                    SLICE_ROWS * ITEM_BYTES + 4};
}

/// Lays out one window.
typedef struct writer {
    const csr *a;
    const sliced *copy; ///< Until it has values, nothing is written.
    prices price;
    window at; ///< Its `rows` stay, and the other counts grow.
    int loose; ///< How many `rows` wait to be sorted.
    uint16_t rows[MOST_BLOCK];
} writer;

static int64_t entries_of(const writer *to, int64_t row, int64_t count) {
    return csr_start(to->a, to->at.rows + row + count) - csr_start(to->a, to->at.rows + row);
}

static int64_t column_bytes(const writer *to) {
    return to->at.narrow ? sizeof(uint16_t) : sizeof(int32_t);
}

static void write_column(const writer *to, int64_t place, int64_t column) {
    void *columns = to->copy->columns + to->at.column_bytes;
    if (to->at.narrow)
        ((uint16_t *)columns)[place] = (uint16_t)(column - to->at.base);
    else
        ((int32_t *)columns)[place] = (int32_t)(column - to->at.base);
}

static void end_slice(writer *to, slice part, int64_t vectors, int64_t columns, int64_t cost) {
    if (to->copy->values != NULL)
        to->copy->slices[to->at.slices] = part;
    to->at.slices++;
    to->at.vectors += vectors;
    to->at.column_bytes += columns * column_bytes(to);
    to->at.cost += to->price.slice + cost;
}

/// Whether two neighbouring rows have half of their entries on the same diagonals. It rules out most slices
/// fast.
static bool share_diagonals(const csr *a, int64_t row) {
    const int64_t first = csr_start(a, row), middle = csr_start(a, row + 1), end = csr_start(a, row + 2);
    int64_t shared = 0;
    for (int64_t i = first, j = middle; i < middle && j < end;) {
        const int64_t lead = csr_column(a, i) + 1 - csr_column(a, j);
        shared += lead == 0;
        i += lead <= 0;
        j += lead >= 0;
    }
    return 2 * shared >= cpu_min(middle - first, end - middle);
}

/// Adds a diagonal or tall slice, unless it would have over `most` steps, or one that reaches outside x.
static bool add_diagonals(writer *to, int64_t row, int vectors, int64_t most) {
    const int64_t first = to->at.rows + row, count = vectors * SLICE_ROWS;
    int64_t offsets[MOST_STEPS];
    if (entries_of(to, row, 2) > 2 * MOST_STEPS || !share_diagonals(to->a, first))
        return false;
    const int64_t steps =
        CPU_NAME(cpu_diagonals_find)(to->a, first, count, cpu_min(most, MOST_STEPS), offsets);
    if (steps < 0)
        return false;
    for (int64_t j = 0; j < steps; j++)
        if (first + offsets[j] < 0 || first + offsets[j] + count > to->a->width)
            return false;
    if (to->copy->values != NULL) {
        CPU_NAME(cpu_diagonals_copy)
        (to->a, first, count, offsets, steps, to->copy->values + to->at.vectors * LANES, count);
        for (int64_t j = 0; j < steps; j++)
            write_column(to, j, first + offsets[j]);
    }
    const slice part = {vectors == 1 ? SLICE_DIAGONAL : SLICE_TALL, (uint8_t)steps, {(uint16_t)row}};
    end_slice(to, part, steps * vectors, steps, steps * vectors * to->price.diagonal_step);
    return true;
}

/// Adds a slice of `count` rows with a column for each value. Its padding reads the window's first column.
static void add_gathered(writer *to, slice_kind kind, const uint16_t *rows, int count, int64_t steps) {
    slice part = {(uint8_t)kind, (uint8_t)steps, {0}};
    for (int lane = 0; lane < SLICE_ROWS; lane++)
        part.rows[lane] = rows[lane < count ? lane : 0];
    if (to->copy->values != NULL) {
        number *values = to->copy->values + to->at.vectors * LANES;
        memset(values, 0, (size_t)steps * sizeof(vec));
        memset(to->copy->columns + to->at.column_bytes, 0, (size_t)(steps * SLICE_ROWS * column_bytes(to)));
        for (int lane = 0; lane < count; lane++) {
            const int64_t row = to->at.rows + rows[lane], end = csr_start(to->a, row + 1);
            const int64_t stride = kind == SLICE_ACROSS ? 1 : SLICE_ROWS;
            for (int64_t entry = csr_start(to->a, row), place = lane; entry < end; entry++, place += stride) {
                memcpy(values + place * PARTS, to->a->values + entry * PARTS, ITEM_BYTES);
                write_column(to, place, csr_column(to->a, entry));
            }
        }
    }
    end_slice(to, part, steps, steps * SLICE_ROWS,
              (steps + (kind != SLICE_GATHERED)) * to->price.gathered_step);
}

static void add_long_row(writer *to, uint16_t row) {
    const int64_t length = entries_of(to, row, 1), steps = cpu_groups(length, SLICE_ROWS);
    if (steps <= MOST_STEPS)
        add_gathered(to, SLICE_ACROSS, &row, 1, steps);
    else
        end_slice(to, (slice){SLICE_PLAIN, 0, {row}}, 0, 0, length * to->price.entry);
}

/// Adds neighbouring rows as one slice, if that is cheaper than sorting them. Otherwise they wait.
static void add_neighbours(writer *to, int64_t row, int count) {
    const int64_t entries = entries_of(to, row, count), sorted_steps = entries / SLICE_ROWS + 1;
    if (count == SLICE_ROWS &&
        add_diagonals(to, row, 1, sorted_steps * to->price.gathered_step / to->price.diagonal_step))
        return;
    uint16_t *rows = to->rows + to->loose;
    int64_t longest = 0;
    for (int lane = 0; lane < count; lane++) {
        rows[lane] = (uint16_t)(row + lane);
        longest = cpu_max(longest, entries_of(to, row + lane, 1));
    }
    if (count == SLICE_ROWS && longest <= cpu_min(sorted_steps, MOST_STEPS))
        add_gathered(to, SLICE_GATHERED, rows, count, longest);
    else
        to->loose += count;
}

/// Sorts the rows that wait, by counting, with the longest first. Those with too many steps count as equal.
static void sort_loose_rows(const writer *to, uint16_t *sorted) {
    enum { CLASSES = MOST_STEPS + 2 };
    uint16_t places[CLASSES + 1] = {0};
    uint8_t classes[MOST_BLOCK];
    for (int i = 0; i < to->loose; i++) {
        classes[i] = (uint8_t)cpu_max(0, CLASSES - 1 - entries_of(to, to->rows[i], 1));
        places[classes[i] + 1]++;
    }
    for (int i = 1; i < CLASSES; i++)
        places[i] += places[i - 1];
    for (int i = 0; i < to->loose; i++)
        sorted[places[classes[i]]++] = to->rows[i];
}

static void add_loose_rows(writer *to) {
    uint16_t sorted[MOST_BLOCK] = {0};
    sort_loose_rows(to, sorted);
    for (int i = 0, count; i < to->loose; i += count) {
        count = (int)cpu_min(SLICE_ROWS, to->loose - i);
        const int64_t longest = entries_of(to, sorted[i], 1);
        const int64_t shortest = count == SLICE_ROWS ? entries_of(to, sorted[i + count - 1], 1) : 0;
        if (longest > cpu_min(MOST_STEPS, shortest + UNEVEN_ENTRIES)) {
            add_long_row(to, sorted[i]);
            count = 1;
        } else {
            add_gathered(to, SLICE_SORTED, sorted + i, count, longest);
        }
    }
}

/// Returns `part`, with its counts advanced by those of its own `count` rows.
static window lay_out(const csr *a, const sliced *copy, window part, int64_t count) {
    writer to = {a, copy, prices_of(a), part, 0, {0}};
    for (int64_t row = 0; row < count; row += TALL_ROWS) {
        const int64_t end = cpu_min(count, row + TALL_ROWS);
        if (end - row == TALL_ROWS &&
            add_diagonals(&to, row, TALL_VECTORS,
                          entries_of(&to, row, TALL_ROWS) * TALL_FILL_PERCENT / 100 / TALL_ROWS))
            continue;
        for (int64_t first = row; first < end; first += SLICE_ROWS)
            add_neighbours(&to, first, (int)cpu_min(SLICE_ROWS, end - first));
    }
    add_loose_rows(&to);
    to.at.column_bytes += to.at.column_bytes % 4; // The next window's columns may be int32.
    return to.at;
}

/// Sets `base` and `narrow`. A diagonal's column may be left of all its entries, by less than its rows.
static void choose_columns(const csr *a, int64_t end_row, window *part) {
    int64_t least = a->width, most = 0;
    part->narrow = a->width <= UINT16_MAX;
    if (part->narrow)
        return;
    for (int64_t entry = csr_start(a, part->rows), end = csr_start(a, end_row); entry < end; entry++) {
        least = cpu_min(least, csr_column(a, entry));
        most = cpu_max(most, csr_column(a, entry));
        if (most - least > UINT16_MAX - TALL_ROWS)
            return;
    }
    part->narrow = true;
    part->base = (int32_t)cpu_max(0, least - TALL_ROWS);
}

typedef struct job {
    const csr *a;
    const sliced *copy;
} job;

/// Until they are summed, the counts of a window are its own.
static void measure_windows(void *argument, int64_t begin, int64_t end) {
    const job *work = argument;
    for (window *part = work->copy->windows + begin; part < work->copy->windows + end; part++) {
        choose_columns(work->a, part[1].rows, part);
        const window size = lay_out(work->a, work->copy, *part, part[1].rows - part->rows);
        part->slices = size.slices;
        part->vectors = size.vectors;
        part->column_bytes = size.column_bytes;
        part->cost = size.cost / prices_of(work->a).entry;
    }
}

static void write_windows(void *argument, int64_t begin, int64_t end) {
    const job *work = argument;
    for (const window *part = work->copy->windows + begin; part < work->copy->windows + end; part++)
        lay_out(work->a, work->copy, *part, part[1].rows - part->rows);
}

static void run_pass(const opreg_context *ctx, const csr *a, const sliced *copy, cpu_range_task *pass) {
    const int64_t parts = cpu_parts(ctx, csr_start(a, a->rows), THREAD_ENTRIES);
    cpu_parallel_range(ctx, parts, copy->count, 1, pass, &(job){a, copy});
}

/// Returns how many windows there are, and sets their first rows unless `windows` is NULL.
static int64_t cut_windows(const csr *a, int64_t block, window *windows) {
    const int64_t most =
        cpu_min(cpu_max(csr_start(a, a->rows) / WINDOWS, LEAST_WINDOW_ENTRIES), MOST_WINDOW_ENTRIES);
    int64_t count = 0;
    for (int64_t first = 0, end = 0; first < a->rows; first = end) {
        do
            end = cpu_min(a->rows, end + TALL_ROWS);
        while (end < a->rows && end + TALL_ROWS - first <= block &&
               csr_start(a, end) - csr_start(a, first) < most);
        count++;
        if (windows != NULL)
            windows[count].rows = end;
    }
    return count;
}

static sliced *make_copy(const opreg_context *ctx, const csr *a, const sliced *plan) {
    const window total = plan->windows[plan->count];
    const int64_t value_bytes = total.vectors * (int64_t)sizeof(vec),
                  window_bytes = (plan->count + 1) * (int64_t)sizeof(window);
    const int64_t slice_bytes = total.slices * (int64_t)sizeof(slice),
                  spare_bytes = AHEAD_COLUMNS * sizeof(int32_t);
    sliced *copy = allocate_pages(OPREG_ALIGNMENT + value_bytes + window_bytes + total.column_bytes +
                                  slice_bytes + spare_bytes);
    if (copy == NULL)
        return NULL;
    char *values = (char *)copy + OPREG_ALIGNMENT, *columns = values + value_bytes + window_bytes;
    *copy = (sliced){plan->count, (window *)(values + value_bytes), (slice *)(columns + total.column_bytes),
                     (number *)values, columns};
    memcpy(copy->windows, plan->windows, (size_t)window_bytes);
    memset(copy->slices + total.slices, 0, (size_t)spare_bytes);
    run_pass(ctx, a, copy, write_windows);
    return copy;
}

sliced *CPU_NAME(cpu_slices_create)(const opreg_context *ctx, const csr *a, int64_t block) {
    if (SLICE_ROWS == 1 || a->rows < 2 * SLICE_ROWS || a->width > INT32_MAX)
        return NULL;
    sliced plan = {.count = cut_windows(a, block, NULL)};
    plan.windows = calloc((size_t)plan.count + 1, sizeof *plan.windows);
    if (plan.windows == NULL)
        return NULL;
    cut_windows(a, block, plan.windows);
    run_pass(ctx, a, &plan, measure_windows);
    window before = {0};
    for (window *part = plan.windows; part <= plan.windows + plan.count; part++) {
        const window own = *part;
        *part = (window){own.rows,    before.slices, before.vectors, before.column_bytes,
                         before.cost, own.base,      own.narrow};
        before.slices += own.slices;
        before.vectors += own.vectors;
        before.column_bytes += own.column_bytes;
        before.cost += own.cost;
    }
    sliced *copy = make_copy(ctx, a, &plan);
    free(plan.windows);
    return copy;
}

CPU_NO_KERNELS
