// Draws the structure of a sparse input: empty and long rows, and unsorted and repeated indices.
#include "case.h"

#include <opreg/kit/element.h>

enum { SHORT_ROW = 8, MEDIUM_ROW = 70, LONG_ROW = 3000, MOST_BANDS = 9 };

typedef enum row_lengths {
    ROWS_EQUAL,
    ROWS_SHORT,
    ROWS_MOSTLY_EMPTY,
    ROWS_ONE_LONG,
    ROWS_MEDIUM,
    ROWS_NONE
} row_lengths;

typedef struct drawing {
    check_case *c;
    opreg_dtype dtype, index_dtype;
    int64_t rows, columns;
    row_lengths lengths;
    int64_t long_row;
    bool sorted; ///< Each row's columns rise, and stay near the diagonal.
} drawing;

static opreg_tensor values_part(const drawing *d, int32_t rank, int64_t first, int64_t second) {
    opreg_tensor part = opreg_tensor_wrap(NULL, d->dtype, rank, (int64_t[]){first, second});
    check_give_memory(d->c->arena, &part);
    return part;
}

static opreg_tensor index_part(const drawing *d, int32_t rank, int64_t first, int64_t second) {
    opreg_tensor part = opreg_tensor_wrap(NULL, d->index_dtype, rank, (int64_t[]){first, second});
    check_give_memory(d->c->arena, &part);
    return part;
}

static void set_index(const opreg_tensor *part, int64_t position, int64_t index) {
    if (part->dtype == OPREG_INT32)
        ((int32_t *)part->memory)[position] = (int32_t)index;
    else
        ((int64_t *)part->memory)[position] = index;
}

static int64_t draw_length(const drawing *d, int64_t row) {
    check_random *random = &d->c->random;
    int64_t length = d->lengths == ROWS_EQUAL ? SHORT_ROW - 1 : check_below(random, SHORT_ROW + 1);
    if (d->lengths == ROWS_NONE || d->columns == 0 ||
        (d->lengths == ROWS_MOSTLY_EMPTY && !check_one_in(random, 4)))
        return 0;
    if (d->lengths == ROWS_MEDIUM && d->rows * SHORT_ROW < d->c->group->elements)
        length = check_below(random, MEDIUM_ROW);
    if (d->lengths == ROWS_ONE_LONG && row == d->long_row)
        length = d->columns < LONG_ROW ? 2 * d->columns : LONG_ROW;
    return d->sorted && length > d->columns ? d->columns : length;
}

/// Sets `length` columns of `row`, from `position` on.
static void draw_columns(const drawing *d, int64_t row, int64_t length, const opreg_tensor *part,
                         int64_t position) {
    check_random *random = &d->c->random;
    int64_t column = row * d->columns / d->rows - length;
    column = column < 0 ? -1 : column - 1;
    for (int64_t i = 0; i < length; i++) {
        if (d->sorted) {
            int64_t last = d->columns - (length - i);
            column += 1 + check_below(random, 3);
            column = column < last ? column : last;
        } else if (i == 0 || !check_one_in(random, 6)) {
            column = check_below(random, d->columns);
        }
        set_index(part, position + i, column);
    }
}

static void draw_csr(const drawing *d, opreg_tensor *parts) {
    int64_t *starts = check_allocate(d->c->arena, d->rows + 1, sizeof *starts);
    parts[OPREG_CSR_STARTS] = index_part(d, 1, d->rows + 1, 0);
    for (int64_t row = 0; row < d->rows; row++) {
        starts[row + 1] = starts[row] + draw_length(d, row);
        set_index(&parts[OPREG_CSR_STARTS], row + 1, starts[row + 1]);
    }
    parts[OPREG_CSR_VALUES] = values_part(d, 1, starts[d->rows], 0);
    parts[OPREG_CSR_COLUMNS] = index_part(d, 1, starts[d->rows], 0);
    for (int64_t row = 0; row < d->rows; row++)
        draw_columns(d, row, starts[row + 1] - starts[row], &parts[OPREG_CSR_COLUMNS], starts[row]);
}

static void draw_coo(const drawing *d, opreg_tensor *parts) {
    draw_csr(d, parts);
    opreg_tensor starts = parts[OPREG_CSR_STARTS];
    int64_t count = parts[OPREG_COO_VALUES].shape[0];
    parts[OPREG_COO_ROWS] = index_part(d, 1, count, 0);
    for (int64_t i = 0, row = 0; i < count; i++) {
        while (opreg_tensor_get(&starts, row + 1).integer <= i)
            row++;
        int64_t place = d->sorted ? i : check_below(&d->c->random, i + 1);
        set_index(&parts[OPREG_COO_ROWS], i, opreg_tensor_get(&parts[OPREG_COO_ROWS], place).integer);
        set_index(&parts[OPREG_COO_ROWS], place, row);
    }
}

static void draw_ell(const drawing *d, opreg_tensor *parts) {
    int64_t width = d->lengths == ROWS_EQUAL ? SHORT_ROW - 1 : check_below(&d->c->random, SHORT_ROW + 2);
    parts[OPREG_ELL_VALUES] = values_part(d, 2, d->rows, width);
    parts[OPREG_ELL_COLUMNS] = index_part(d, 2, d->rows, width);
    for (int64_t row = 0; row < d->rows; row++) {
        int64_t length = draw_length(d, row);
        draw_columns(d, row, length < width ? length : width, &parts[OPREG_ELL_COLUMNS], row * width);
        for (int64_t i = length; i < width; i++)
            set_index(&parts[OPREG_ELL_COLUMNS], row * width + i, -1);
    }
}

static void draw_hybrid(const drawing *d, opreg_tensor *parts) {
    draw_ell(d, parts + OPREG_HYBRID_ELL);
    draw_coo(d, parts + OPREG_HYBRID_COO);
}

static void draw_banded(const drawing *d, opreg_tensor *parts) {
    int64_t bands = d->lengths == ROWS_EQUAL ? MOST_BANDS : 1 + check_below(&d->c->random, MOST_BANDS);
    int64_t diagonals = d->rows + d->columns - 1;
    if (d->lengths == ROWS_NONE || d->rows == 0 || d->columns == 0)
        bands = 0;
    if (d->sorted && bands > d->columns)
        bands = d->columns;
    parts[OPREG_BANDED_VALUES] = values_part(d, 2, bands, d->rows);
    parts[OPREG_BANDED_OFFSETS] = index_part(d, 1, bands, 0);
    int64_t lowest = bands / 2 < d->rows ? -(bands / 2) : 1 - d->rows;
    for (int64_t band = 0; band < bands; band++)
        set_index(&parts[OPREG_BANDED_OFFSETS], band,
                  d->sorted ? lowest + band : check_below(&d->c->random, diagonals) - (d->rows - 1));
}

static void draw_rows(const drawing *d, opreg_tensor *parts) {
    int64_t most = d->c->group->elements / (d->columns + 1) + 1;
    most = most < d->rows ? most : d->rows;
    int64_t count = d->lengths == ROWS_EQUAL ? most : check_below(&d->c->random, most + 1);
    parts[OPREG_ROWS_VALUES] = values_part(d, 2, count, d->columns);
    parts[OPREG_ROWS_IDS] = index_part(d, 1, count, 0);
    for (int64_t i = 0; i < count; i++)
        set_index(&parts[OPREG_ROWS_IDS], i,
                  d->sorted ? i * d->rows / count : check_below(&d->c->random, d->rows));
}

typedef void draw_function(const drawing *d, opreg_tensor *parts);

static draw_function *find_format(const char *format) {
    static const struct {
        const char *name;
        draw_function *draw;
    } formats[] = {{"csr", draw_csr},       {"coo", draw_coo},       {"ell", draw_ell},
                   {"hybrid", draw_hybrid}, {"banded", draw_banded}, {"rows", draw_rows}};
    for (int64_t i = 0; i < OPREG_COUNT(formats); i++)
        if (strcmp(formats[i].name, format) == 0)
            return formats[i].draw;
    return NULL;
}

bool check_knows_format(const char *format) {
    return find_format(format) != NULL;
}

void check_draw_sparse(check_case *c, opreg_dtype dtype, opreg_dtype index_dtype, opreg_sparse *sparse) {
    drawing d = {c, dtype, index_dtype, sparse->shape[0], sparse->shape[1], ROWS_EQUAL, 0, true};
    if (c->group->sizes != SIZES_EVEN) {
        bool none = c->group->sizes <= SIZES_ODD && check_one_in(&c->random, 16);
        d.lengths = none ? ROWS_NONE : (row_lengths)check_below(&c->random, ROWS_NONE);
        d.long_row = check_below(&c->random, d.rows);
        d.sorted = check_one_in(&c->random, 2);
    }
    find_format(sparse->format)(&d, sparse->parts);
}
