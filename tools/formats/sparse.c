// Converts a matrix's entries to and from the built-in sparse formats.
#include "matrix.h"

#include "dense.h"

#include <opreg/kit/sparse.h>
#include <opreg/opreg.h>

#include <inttypes.h>
#include <stdlib.h>

/// Up to OPREG_FORMAT_DENSE, in the order of opreg_format.
static const struct {
    const char *name, *parts[OPREG_MAX_PARTS + 1];
} layouts[OPREG_FORMAT_DENSE] = {
    {"csr", {"values", "columns", "starts"}},
    {"coo", {"values", "columns", "rows"}},
    {"ell", {"values", "columns"}},
    {"hybrid", {"ell_values", "ell_columns", "coo_values", "coo_columns", "coo_rows"}},
    {"banded", {"values", "offsets"}},
    {"rows", {"values", "ids"}},
};

static opreg_format find_layout(const char *format) {
    return opreg_format_of(&(opreg_sparse){.format = format});
}

static bool refuse_format(const char *format, opr_problem *problem) {
    return opr_refuse(problem,
                      "files and literals have no form for the format '%s', only for csr, coo, ell, hybrid, "
                      "banded and rows",
                      format);
}

const char *const *opr_sparse_part_names(const char *format) {
    opreg_format found = find_layout(format);
    return found < OPREG_FORMAT_DENSE ? layouts[found].parts : NULL;
}

// Planning ------------------------------------------------------------------------------------------------

typedef struct builder {
    const opr_matrix *matrix;
    opreg_format layout;
    opreg_dtype dtype, index_dtype;
    int64_t *offsets; ///< Banded only: those in use, in order.
} builder;

typedef struct row_census {
    int64_t longest;
    int64_t longer_rows, excess; ///< The rows that are longer than a width, and their entries beyond it.
} row_census;

static row_census take_census(const opr_matrix *matrix, int64_t width) {
    row_census census = {0};
    for (int64_t i = 0, length = 0; i < matrix->entries.count; i++) {
        length = i > 0 && opr_matrix_row(matrix, i) == opr_matrix_row(matrix, i - 1) ? length + 1 : 1;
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
        if (take_census(matrix, middle).longer_rows * OPREG_HYBRID_ROW_SHARE >= matrix->shape[0])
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
    for (int64_t i = 0; i < matrix->entries.count; i++)
        offsets[i] = opr_matrix_column(matrix, i) - opr_matrix_row(matrix, i);
    qsort(offsets, (size_t)matrix->entries.count, sizeof *offsets, compare_offsets);
    int64_t count = 0;
    for (int64_t i = 0; i < matrix->entries.count; i++)
        if (count == 0 || offsets[i] != offsets[count - 1])
            offsets[count++] = offsets[i];
    return count;
}

static void plan_parts(const builder *b, opreg_sparse *sparse) {
    const opr_matrix *matrix = b->matrix;
    int64_t width = 0, listed = matrix->entries.count;
    if (b->layout == OPREG_FORMAT_BANDED)
        width = list_offsets(matrix, b->offsets);
    else if (b->layout == OPREG_FORMAT_ROWS)
        width = take_census(matrix, 0).longer_rows;
    else if (b->layout == OPREG_FORMAT_ELL)
        width = take_census(matrix, 0).longest;
    else if (b->layout == OPREG_FORMAT_HYBRID)
        width = hybrid_width(matrix);
    if (b->layout == OPREG_FORMAT_HYBRID)
        listed = take_census(matrix, width).excess;
    sparse->parts[0].dtype = b->dtype;
    sparse->parts[1].dtype = b->index_dtype;
    opreg_sparse_plan(sparse, width, listed, sparse->parts);
}

static void drop_zeros(opr_matrix *matrix) {
    int64_t kept = 0;
    for (int64_t i = 0; i < matrix->entries.count; i++) {
        opreg_scalar value = opr_matrix_value(matrix, i);
        if (value.real != 0 || value.imag != 0)
            opr_matrix_put(matrix, kept++, opr_matrix_entry(matrix, i));
    }
    matrix->entries.count = kept;
    matrix->is_full = false;
}

/// The caller frees the builder's offsets in any case.
static bool plan(opr_matrix *matrix, const char *format, builder *b, opreg_sparse *sparse,
                 opr_problem *problem) {
    *sparse = (opreg_sparse){0};
    b->matrix = matrix;
    b->layout = find_layout(format);
    if (b->layout >= OPREG_FORMAT_DENSE)
        return refuse_format(format, problem);
    if (matrix->is_full)
        drop_zeros(matrix);
    int64_t rows = matrix->shape[0], columns = matrix->shape[1];
    if (b->index_dtype != OPREG_INT64 &&
        (rows > INT32_MAX || columns > INT32_MAX || matrix->entries.count > INT32_MAX))
        return opr_refuse(
            problem, "a matrix of %" PRId64 " by %" PRId64 " with %" PRId64 " entries needs int64 indices",
            rows, columns, matrix->entries.count);
    if (rows == INT64_MAX)
        return opr_refuse(problem, "a sparse matrix needs fewer than %" PRId64 " rows", rows);
    b->offsets =
        calloc(b->layout == OPREG_FORMAT_BANDED ? (size_t)matrix->entries.count + 1 : 1, sizeof *b->offsets);
    if (!b->offsets)
        return opr_refuse_memory(problem);
    *sparse = (opreg_sparse){.format = layouts[b->layout].name, .shape = {rows, columns}};
    plan_parts(b, sparse);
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

// Filling parts, which start as zeros but for those of csr and coo ------------------------------------------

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

/// Each part has a loop of its own over this many entries, which the compiler can specialise for its dtype.
enum { FILL_BLOCK = 256 };

typedef struct list_job {
    const opr_matrix *matrix;
    const opreg_tensor *parts;
    bool is_csr;
    int64_t shares;
} list_job;

/// The first entry of a thread's share, which starts a row.
static int64_t share_begin(const list_job *job, int64_t share) {
    const opr_matrix *matrix = job->matrix;
    int64_t count = matrix->entries.count, at = opreg_entries_cut(count, job->shares, share);
    while (at > 0 && at < count && opr_matrix_row(matrix, at) == opr_matrix_row(matrix, at - 1))
        at++;
    return at;
}

/// Fills a share of csr or coo. It sets the ends of the rows that follow the entry before it, up to its own
/// last row. They are found with no branch that depends on a row's length.
static void fill_list(void *argument, int64_t share) {
    const list_job *job = argument;
    const opr_matrix matrix = *job->matrix;
    const opreg_tensor values = job->parts[0], columns = job->parts[1], rows = job->parts[2];
    const int64_t begin = share_begin(job, share), end = share_begin(job, share + 1);
    const int64_t first = begin > 0 ? opr_matrix_row(&matrix, begin - 1) + 2 : 0;
    const int64_t last = share + 1 < job->shares ? opr_matrix_row(&matrix, end - 1) + 1 : matrix.shape[0];
    const bool is_csr = job->is_csr;
    for (int64_t row = first; is_csr && row <= last; row++)
        set_index(&rows, row, 0);
    for (int64_t block = begin; block < end; block += FILL_BLOCK) {
        const int64_t stop = block + FILL_BLOCK < end ? block + FILL_BLOCK : end;
        for (int64_t i = block; i < stop; i++)
            opr_matrix_store(&matrix, i, &values, i);
        for (int64_t i = block; i < stop; i++)
            set_index(&columns, i, opr_matrix_column(&matrix, i));
        for (int64_t i = block; i < stop && is_csr; i++)
            set_index(&rows, opr_matrix_row(&matrix, i) + 1, i + 1);
        for (int64_t i = block; i < stop && !is_csr; i++)
            set_index(&rows, i, opr_matrix_row(&matrix, i));
    }
    for (int64_t row = first, start = begin; is_csr && row <= last; row++) {
        start = get_index(&rows, row) > start ? get_index(&rows, row) : start;
        set_index(&rows, row, start);
    }
}

/// Each row's first entries go to `ell`, and those that it has no room for to `coo`.
static void fill_hybrid(const opr_matrix *matrix, const opreg_tensor *ell, const opreg_tensor *coo) {
    int64_t width = ell->shape[1];
    for (int64_t at = 0; at < matrix->shape[0] * width; at++)
        set_index(&ell[OPREG_ELL_COLUMNS], at, -1);
    for (int64_t i = 0, slot = 0, listed = 0; i < matrix->entries.count; i++) {
        const int64_t row = opr_matrix_row(matrix, i), column = opr_matrix_column(matrix, i);
        slot = i > 0 && row == opr_matrix_row(matrix, i - 1) ? slot + 1 : 0;
        bool fits = slot < width;
        const opreg_tensor *parts = fits ? ell : coo;
        int64_t at = fits ? row * width + slot : listed++;
        opr_matrix_store(matrix, i, &parts[0], at);
        set_index(&parts[1], at, column);
        if (!fits)
            set_index(&coo[OPREG_COO_ROWS], at, row);
    }
}

static void fill_banded(const opr_matrix *matrix, const int64_t *offsets, const opreg_tensor *parts) {
    int64_t bands = parts[OPREG_BANDED_OFFSETS].shape[0];
    for (int64_t band = 0; band < bands; band++)
        set_index(&parts[OPREG_BANDED_OFFSETS], band, offsets[band]);
    for (int64_t i = 0; i < matrix->entries.count; i++) {
        int64_t row = opr_matrix_row(matrix, i), offset = opr_matrix_column(matrix, i) - row;
        const int64_t *band = bsearch(&offset, offsets, (size_t)bands, sizeof offset, compare_offsets);
        opr_matrix_store(matrix, i, &parts[OPREG_BANDED_VALUES], (band - offsets) * matrix->shape[0] + row);
    }
}

static void fill_rows(const opr_matrix *matrix, const opreg_tensor *parts) {
    for (int64_t i = 0, at = -1; i < matrix->entries.count; i++) {
        const int64_t row = opr_matrix_row(matrix, i), column = opr_matrix_column(matrix, i);
        if (i == 0 || row != opr_matrix_row(matrix, i - 1))
            set_index(&parts[OPREG_ROWS_IDS], ++at, row);
        opr_matrix_store(matrix, i, &parts[OPREG_ROWS_VALUES], at * matrix->shape[1] + column);
    }
}

static bool is_list(const builder *b) {
    return b->layout == OPREG_FORMAT_CSR || b->layout == OPREG_FORMAT_COO;
}

static void fill(const builder *b, const opreg_tensor *parts) {
    const opr_matrix *matrix = b->matrix;
    list_job job = {matrix, parts, b->layout == OPREG_FORMAT_CSR,
                    opreg_entries_parts(matrix->ctx, matrix->entries.count)};
    if (is_list(b))
        opreg_entries_share(matrix->ctx, job.shares, fill_list, &job);
    else if (b->layout == OPREG_FORMAT_BANDED)
        fill_banded(b->matrix, b->offsets, parts);
    else if (b->layout == OPREG_FORMAT_ROWS)
        fill_rows(b->matrix, parts);
    else
        fill_hybrid(b->matrix, parts, parts + OPREG_HYBRID_COO);
}

bool opr_matrix_to_sparse(opr_matrix *matrix, const char *format, opreg_dtype dtype, opreg_dtype index_dtype,
                          opreg_sparse *sparse, opr_problem *problem) {
    builder b = {.dtype = dtype, .index_dtype = index_dtype};
    bool built = plan(matrix, format, &b, sparse, problem);
    for (int i = 0; built && i < OPREG_MAX_PARTS && sparse->parts[i].dtype; i++)
        built = (is_list(&b) ? opr_dense_create : opr_dense_allocate)(&sparse->parts[i], problem);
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
static bool collect(opreg_format kind, const opreg_tensor *parts, opr_matrix *matrix, opr_problem *problem) {
    int64_t count = opreg_tensor_count(parts), width = parts->rank == 2 ? parts->shape[1] : 1, row = 0;
    for (int64_t at = 0; at < count; at++) {
        opreg_scalar value = opreg_element_get(parts->dtype, opreg_tensor_data(parts), at);
        bool is_table = kind == OPREG_FORMAT_BANDED || kind == OPREG_FORMAT_ROWS;
        int64_t index = get_index(&parts[1], is_table ? at / width : at), column = index;
        if (kind == OPREG_FORMAT_CSR) {
            while (get_index(&parts[OPREG_CSR_STARTS], row + 1) <= at)
                row++;
        } else if (kind == OPREG_FORMAT_BANDED) {
            row = at % width;
            column = index < matrix->shape[1] - row ? row + index : -1;
        } else if (kind == OPREG_FORMAT_ROWS) {
            row = index;
            column = at % width;
        } else {
            row = kind == OPREG_FORMAT_COO ? get_index(&parts[OPREG_COO_ROWS], at) : at / width;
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
    opreg_format kind = find_layout(sparse->format);
    if (kind >= OPREG_FORMAT_DENSE)
        return refuse_format(sparse->format, problem);
    opreg_sparse checked = *sparse;
    if (opreg_sparse_validate(&checked) != OPREG_OK)
        return opr_refuse(problem, "%s", opreg_last_error());
    opr_matrix_start(matrix);
    opr_problem ignored; // Padding may make this too much. The entries then grow as they come.
    (void)opr_matrix_reserve(matrix, opreg_tensor_count(sparse->parts), &ignored);
    return collect(kind == OPREG_FORMAT_HYBRID ? OPREG_FORMAT_ELL : kind, sparse->parts, matrix, problem) &&
           (kind != OPREG_FORMAT_HYBRID ||
            collect(OPREG_FORMAT_COO, sparse->parts + OPREG_HYBRID_COO, matrix, problem)) &&
           opr_matrix_merge(matrix, problem);
}
