// Converts a matrix's entries to and from the built-in sparse formats.
#include "matrix.h"

#include "dense.h"

#include <opreg/kit/element.h>
#include <opreg/opreg.h>

#include <inttypes.h>
#include <stdlib.h>

/// Hybrid's ELL half is as wide as one row in this many is long (Bell and Garland, "Implementing sparse
/// matrix-vector multiplication on throughput-oriented processors", 2009).
enum { HYBRID_ROW_SHARE = 3 };

typedef enum layout { CSR, COO, ELL, HYBRID, BANDED, ROWS, LAYOUT_COUNT } layout;

static const struct {
    const char *name, *parts[OPREG_MAX_PARTS + 1];
} layouts[LAYOUT_COUNT] = {
    [CSR] = {"csr", {"values", "columns", "starts"}},
    [COO] = {"coo", {"values", "columns", "rows"}},
    [ELL] = {"ell", {"values", "columns"}},
    [HYBRID] = {"hybrid", {"ell_values", "ell_columns", "coo_values", "coo_columns", "coo_rows"}},
    [BANDED] = {"banded", {"values", "offsets"}},
    [ROWS] = {"rows", {"values", "ids"}},
};

static layout find_layout(const char *format) {
    layout found = CSR;
    while (found < LAYOUT_COUNT && strcmp(format, layouts[found].name) != 0)
        found++;
    return found;
}

static bool refuse_format(const char *format, opr_problem *problem) {
    return opr_refuse(problem,
                      "files and literals have no form for the format '%s', only for csr, coo, ell, hybrid, "
                      "banded and rows",
                      format);
}

const char *const *opr_sparse_part_names(const char *format) {
    layout found = find_layout(format);
    return found < LAYOUT_COUNT ? layouts[found].parts : NULL;
}

// Planning ------------------------------------------------------------------------------------------------

typedef struct builder {
    const opr_matrix *matrix;
    layout layout;
    opreg_dtype dtype, index_dtype;
    int64_t *offsets; ///< Banded only: those in use, in order.
} builder;

typedef struct row_census {
    int64_t longest;
    int64_t longer_rows, excess; ///< The rows that are longer than a width, and their entries beyond it.
} row_census;

static row_census take_census(const opr_matrix *matrix, int64_t width) {
    row_census census = {0};
    for (int64_t i = 0, length = 0; i < matrix->count; i++) {
        length = i > 0 && matrix->entries[i].row == matrix->entries[i - 1].row ? length + 1 : 1;
        census.longest = length > census.longest ? length : census.longest;
        census.longer_rows += length == width + 1;
        census.excess += length > width;
    }
    return census;
}

static int64_t hybrid_width(const opr_matrix *matrix) {
    int64_t low = 0, high = take_census(matrix, 0).longest;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (take_census(matrix, middle).longer_rows * HYBRID_ROW_SHARE >= matrix->shape[0])
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int compare_offsets(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/// Returns how many there are.
static int64_t list_offsets(const opr_matrix *matrix, int64_t *offsets) {
    for (int64_t i = 0; i < matrix->count; i++)
        offsets[i] = matrix->entries[i].column - matrix->entries[i].row;
    qsort(offsets, (size_t)matrix->count, sizeof *offsets, compare_offsets);
    int64_t count = 0;
    for (int64_t i = 0; i < matrix->count; i++)
        if (count == 0 || offsets[i] != offsets[count - 1])
            offsets[count++] = offsets[i];
    return count;
}

static opreg_tensor vector_part(opreg_dtype dtype, int64_t count) {
    return opreg_tensor_wrap(NULL, dtype, 1, &count);
}

static opreg_tensor table_part(opreg_dtype dtype, int64_t rows, int64_t columns) {
    return opreg_tensor_wrap(NULL, dtype, 2, (int64_t[]){rows, columns});
}

static void plan_parts(const builder *b, opreg_tensor *parts) {
    const opr_matrix *matrix = b->matrix;
    int64_t height = matrix->shape[0], listed = matrix->count;
    if (b->layout == BANDED || b->layout == ROWS) {
        int64_t count =
            b->layout == ROWS ? take_census(matrix, 0).longer_rows : list_offsets(matrix, b->offsets);
        parts[0] = table_part(b->dtype, count, b->layout == ROWS ? matrix->shape[1] : height);
        parts[1] = vector_part(b->index_dtype, count);
        return;
    }
    if (b->layout == ELL || b->layout == HYBRID) {
        int64_t width = b->layout == ELL ? take_census(matrix, 0).longest : hybrid_width(matrix);
        parts[OPREG_ELL_VALUES] = table_part(b->dtype, height, width);
        parts[OPREG_ELL_COLUMNS] = table_part(b->index_dtype, height, width);
        if (b->layout == ELL)
            return;
        listed = take_census(matrix, width).excess;
        parts += OPREG_HYBRID_COO;
    }
    parts[0] = vector_part(b->dtype, listed);
    parts[1] = vector_part(b->index_dtype, listed);
    parts[2] = vector_part(b->index_dtype, b->layout == CSR ? height + (height < INT64_MAX) : listed);
}

static void drop_zeros(opr_matrix *matrix) {
    int64_t kept = 0;
    for (int64_t i = 0; i < matrix->count; i++) {
        opreg_scalar value = opr_matrix_value(matrix, i);
        if (value.real != 0 || value.imag != 0)
            matrix->entries[kept++] = matrix->entries[i];
    }
    matrix->count = kept;
    matrix->is_full = false;
}

/// The caller frees the builder's offsets in any case.
static bool plan(opr_matrix *matrix, const char *format, builder *b, opreg_sparse *sparse,
                 opr_problem *problem) {
    *sparse = (opreg_sparse){0};
    b->matrix = matrix;
    b->layout = find_layout(format);
    if (b->layout == LAYOUT_COUNT)
        return refuse_format(format, problem);
    if (matrix->is_full)
        drop_zeros(matrix);
    int64_t rows = matrix->shape[0], columns = matrix->shape[1];
    if (b->index_dtype != OPREG_INT64 &&
        (rows > INT32_MAX || columns > INT32_MAX || matrix->count > INT32_MAX))
        return opr_refuse(
            problem, "a matrix of %" PRId64 " by %" PRId64 " with %" PRId64 " entries needs int64 indices",
            rows, columns, matrix->count);
    b->offsets = calloc(b->layout == BANDED ? (size_t)matrix->count + 1 : 1, sizeof *b->offsets);
    if (!b->offsets)
        return opr_refuse_memory(problem);
    *sparse = (opreg_sparse){.format = layouts[b->layout].name, .shape = {rows, columns}};
    plan_parts(b, sparse->parts);
    double bytes = 0;
    for (int i = 0; i < OPREG_MAX_PARTS; i++)
        bytes += opr_dense_bytes(&sparse->parts[i]);
    return opr_memory_allows(bytes, problem) ||
           opr_refuse(problem, "as %s, this matrix of %" PRId64 " by %" PRId64 " %s", format, rows, columns,
                      problem->text);
}

bool opr_matrix_plan_sparse(opr_matrix *matrix, const char *format, opreg_dtype dtype,
                            opreg_dtype index_dtype, opreg_sparse *sparse, opr_problem *problem) {
    builder b = {.dtype = dtype, .index_dtype = index_dtype};
    bool planned = plan(matrix, format, &b, sparse, problem);
    free(b.offsets);
    return planned;
}

// Filling parts that start as zeros -------------------------------------------------------------------------

static int64_t get_index(const opreg_tensor *part, int64_t at) {
    const void *data = opreg_tensor_data(part);
    return part->dtype == OPREG_INT32 ? ((const int32_t *)data)[at] : ((const int64_t *)data)[at];
}

static void set_index(const opreg_tensor *part, int64_t at, int64_t index) {
    if (part->dtype == OPREG_INT32)
        ((int32_t *)part->memory)[at] = (int32_t)index;
    else
        ((int64_t *)part->memory)[at] = index;
}

static void set_value(const opreg_tensor *part, int64_t at, const opr_matrix *matrix, int64_t entry) {
    opreg_element_set(part->dtype, part->memory, at, opr_matrix_value(matrix, entry));
}

static void fill_csr(const opr_matrix *matrix, const opreg_tensor *parts) {
    for (int64_t row = 0, i = 0; row < matrix->shape[0]; row++) {
        for (; i < matrix->count && matrix->entries[i].row == row; i++) {
            set_value(&parts[OPREG_CSR_VALUES], i, matrix, i);
            set_index(&parts[OPREG_CSR_COLUMNS], i, matrix->entries[i].column);
        }
        set_index(&parts[OPREG_CSR_STARTS], row + 1, i);
    }
}

/// Each row's first entries go to `ell`, which may be NULL, and those that it has no room for to `coo`.
static void fill_hybrid(const opr_matrix *matrix, const opreg_tensor *ell, const opreg_tensor *coo) {
    int64_t width = ell ? ell->shape[1] : 0;
    for (int64_t at = 0; at < matrix->shape[0] * width; at++)
        set_index(&ell[OPREG_ELL_COLUMNS], at, -1);
    for (int64_t i = 0, slot = 0, listed = 0; i < matrix->count; i++) {
        const opr_entry *entry = &matrix->entries[i];
        slot = i > 0 && entry->row == entry[-1].row ? slot + 1 : 0;
        bool fits = ell && slot < width;
        const opreg_tensor *parts = fits ? ell : coo;
        int64_t at = fits ? entry->row * width + slot : listed++;
        set_value(&parts[0], at, matrix, i);
        set_index(&parts[1], at, entry->column);
        if (!fits)
            set_index(&coo[OPREG_COO_ROWS], at, entry->row);
    }
}

static void fill_banded(const opr_matrix *matrix, const int64_t *offsets, const opreg_tensor *parts) {
    int64_t bands = parts[OPREG_BANDED_OFFSETS].shape[0];
    for (int64_t band = 0; band < bands; band++)
        set_index(&parts[OPREG_BANDED_OFFSETS], band, offsets[band]);
    for (int64_t i = 0; i < matrix->count; i++) {
        int64_t row = matrix->entries[i].row, offset = matrix->entries[i].column - row;
        const int64_t *band = bsearch(&offset, offsets, (size_t)bands, sizeof offset, compare_offsets);
        set_value(&parts[OPREG_BANDED_VALUES], (band - offsets) * matrix->shape[0] + row, matrix, i);
    }
}

static void fill_rows(const opr_matrix *matrix, const opreg_tensor *parts) {
    for (int64_t i = 0, at = -1; i < matrix->count; i++) {
        const opr_entry *entry = &matrix->entries[i];
        if (i == 0 || entry->row != entry[-1].row)
            set_index(&parts[OPREG_ROWS_IDS], ++at, entry->row);
        set_value(&parts[OPREG_ROWS_VALUES], at * matrix->shape[1] + entry->column, matrix, i);
    }
}

static void fill(const builder *b, const opreg_tensor *parts) {
    if (b->layout == CSR)
        fill_csr(b->matrix, parts);
    else if (b->layout == COO)
        fill_hybrid(b->matrix, NULL, parts);
    else if (b->layout == BANDED)
        fill_banded(b->matrix, b->offsets, parts);
    else if (b->layout == ROWS)
        fill_rows(b->matrix, parts);
    else
        fill_hybrid(b->matrix, parts, parts + OPREG_HYBRID_COO);
}

bool opr_matrix_to_sparse(opr_matrix *matrix, const char *format, opreg_dtype dtype, opreg_dtype index_dtype,
                          opreg_sparse *sparse, opr_problem *problem) {
    builder b = {.dtype = dtype, .index_dtype = index_dtype};
    bool built = plan(matrix, format, &b, sparse, problem);
    for (int i = 0; built && i < OPREG_MAX_PARTS && sparse->parts[i].dtype; i++)
        built = opr_dense_allocate(&sparse->parts[i], problem);
    if (built)
        fill(&b, sparse->parts);
    else
        opreg_sparse_release(sparse);
    free(b.offsets);
    return built;
}

// Back to entries -------------------------------------------------------------------------------------------

/// Lists the elements of `parts[0]`, for a layout other than hybrid. Banded and rows cannot tell a zero from
/// a gap, so their zeros are left out.
static bool collect(layout kind, const opreg_tensor *parts, opr_matrix *matrix, opr_problem *problem) {
    int64_t count = opreg_tensor_count(parts), width = parts->rank == 2 ? parts->shape[1] : 1, row = 0;
    for (int64_t at = 0; at < count; at++) {
        opreg_scalar value = opreg_element_get(parts->dtype, opreg_tensor_data(parts), at);
        bool is_table = kind == BANDED || kind == ROWS;
        int64_t index = get_index(&parts[1], is_table ? at / width : at), column = index;
        if (kind == CSR) {
            while (get_index(&parts[OPREG_CSR_STARTS], row + 1) <= at)
                row++;
        } else if (kind == BANDED) {
            row = at % width;
            column = index < matrix->shape[1] - row ? row + index : -1;
        } else if (kind == ROWS) {
            row = index;
            column = at % width;
        } else {
            row = kind == COO ? get_index(&parts[OPREG_COO_ROWS], at) : at / width;
        }
        bool is_gap = column < 0 || (is_table && value.real == 0 && value.imag == 0);
        if (!is_gap && !opr_matrix_append_element(matrix, row, column, value, problem))
            return false;
    }
    return true;
}

bool opr_matrix_of_sparse(const opreg_sparse *sparse, opr_matrix *matrix, opr_problem *problem) {
    *matrix = (opr_matrix){.shape = {sparse->shape[0], sparse->shape[1]},
                           .dtype = opr_matrix_dtype_for(sparse->parts[0].dtype)};
    layout kind = find_layout(sparse->format);
    if (kind == LAYOUT_COUNT)
        return refuse_format(sparse->format, problem);
    opreg_sparse checked = *sparse;
    if (opreg_sparse_validate(&checked) != OPREG_OK)
        return opr_refuse(problem, "%s", opreg_last_error());
    return collect(kind == HYBRID ? ELL : kind, sparse->parts, matrix, problem) &&
           (kind != HYBRID || collect(COO, sparse->parts + OPREG_HYBRID_COO, matrix, problem)) &&
           opr_matrix_merge(matrix, problem);
}
