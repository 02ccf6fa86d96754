// A matrix as a list of its entries: the form between files, dense tensors and the sparse formats.
#ifndef OPREG_FORMATS_MATRIX_H
#define OPREG_FORMATS_MATRIX_H

#include "tools/formats/problem.h"

#include <opreg/kit/element.h>
#include <opreg/kit/entries.h>

typedef struct opr_entry {
    int64_t row, column; ///< From 0.
    union {
        int64_t integer; ///< Also the bits of a uint64.
        double parts[2];
    } value;
} opr_entry;

/// All zeros is an empty matrix, which needs no freeing.
typedef struct opr_matrix {
    int64_t shape[2];
    opreg_dtype dtype; ///< int64, uint64, float64 or complex128.
    bool is_vector;    ///< Its one column is a tensor of rank 1.
    bool is_pattern;   ///< The file had no values.
    bool is_full;      ///< The entries are those of a dense array, so the sparse formats leave zeros out.
    const opreg_context *ctx; ///< Whose threads work on it, or NULL.
    opreg_entries entries;    ///< Those of a pattern have no values for as long as all are 1.
    int64_t room;
} opr_matrix;

static inline int64_t opr_matrix_row(const opr_matrix *matrix, int64_t index) {
    return opreg_entries_row(&matrix->entries, index);
}

static inline int64_t opr_matrix_column(const opr_matrix *matrix, int64_t index) {
    return opreg_entries_column(&matrix->entries, index);
}

static inline int32_t opr_matrix_value_words(const opr_matrix *matrix) {
    return matrix->entries.width - matrix->entries.place_words;
}

static inline opr_entry opr_matrix_entry(const opr_matrix *matrix, int64_t index) {
    opr_entry entry = {opr_matrix_row(matrix, index), opr_matrix_column(matrix, index), {0}};
    const uint64_t *value = opreg_entries_value(&matrix->entries, index);
    entry.value.parts[0] = 1;
    entry.value.parts[1] = 0;
    if (opr_matrix_value_words(matrix) > 0)
        memcpy(&entry.value.parts[0], value, sizeof *value);
    if (opr_matrix_value_words(matrix) > 1)
        memcpy(&entry.value.parts[1], value + 1, sizeof *value);
    return entry;
}

static inline void opr_matrix_put(const opr_matrix *matrix, int64_t index, opr_entry entry) {
    uint64_t *value = opreg_entries_value(&matrix->entries, index);
    opreg_entries_place(&matrix->entries, index, entry.row, entry.column);
    if (opr_matrix_value_words(matrix) > 0)
        memcpy(value, &entry.value.parts[0], sizeof *value);
    if (opr_matrix_value_words(matrix) > 1)
        memcpy(value + 1, &entry.value.parts[1], sizeof *value);
}

static inline opreg_scalar opr_matrix_value(const opr_matrix *matrix, int64_t index) {
    const opr_entry entry = opr_matrix_entry(matrix, index);
    return opreg_element_get(matrix->dtype, &entry.value, 0);
}

/// Converts the value of an entry to the element `at` of a contiguous tensor.
static inline void opr_matrix_store(const opr_matrix *matrix, int64_t index, const opreg_tensor *tensor,
                                    int64_t at) {
    const opr_entry entry = opr_matrix_entry(matrix, index);
    if (tensor->dtype != matrix->dtype)
        opreg_element_set(tensor->dtype, tensor->memory, at, opr_matrix_value(matrix, index));
    else if (matrix->dtype == OPREG_COMPLEX128)
        memcpy((double *)tensor->memory + 2 * at, entry.value.parts, sizeof entry.value.parts);
    else
        memcpy((double *)tensor->memory + at, entry.value.parts, sizeof(double));
}

// matrix.c

/// Readies a matrix that has its shape, dtype and flags for its entries.
OPREG_EXTERN void opr_matrix_start(opr_matrix *matrix);
OPREG_EXTERN void opr_matrix_free(opr_matrix *matrix);
/// Makes room for `count` entries in all. Room that is not written takes no memory.
OPREG_EXTERN bool opr_matrix_reserve(opr_matrix *matrix, int64_t count, opr_problem *problem);
/// Lets the entries of a pattern have other values than 1.
OPREG_EXTERN bool opr_matrix_keep_values(opr_matrix *matrix, opr_problem *problem);
OPREG_EXTERN bool opr_matrix_append(opr_matrix *matrix, opr_entry entry, opr_problem *problem);
/// The dtype of a matrix that holds elements of `dtype` exactly.
OPREG_EXTERN opreg_dtype opr_matrix_dtype_for(opreg_dtype dtype);
/// Appends an element of a dtype that the matrix's is for.
OPREG_EXTERN bool opr_matrix_append_element(opr_matrix *matrix, int64_t row, int64_t column,
                                            opreg_scalar value, opr_problem *problem);

/// Sorts the entries by row and then column, and adds those that share a place.
OPREG_EXTERN bool opr_matrix_merge(opr_matrix *matrix, opr_problem *problem);

// The rest take and give merged matrices, and host tensors that the caller releases. Values are converted as
// by astype. What would not fit in memory is refused.

/// The elements of a tensor of rank 1 or 2 that are not zero. Free the matrix in any case.
OPREG_EXTERN bool opr_matrix_of_dense(const opreg_tensor *tensor, opr_matrix *matrix, opr_problem *problem);
OPREG_EXTERN bool opr_matrix_to_dense(const opr_matrix *matrix, opreg_dtype dtype, opreg_tensor *tensor,
                                      opr_problem *problem);

// sparse.c

/// The names of a built-in format's parts, up to a NULL; NULL for any other format.
OPREG_EXTERN const char *const *opr_sparse_part_names(const char *format);

/// `format` is "csr", "coo", "ell", "hybrid", "banded" or "rows", and `index_dtype` int32 or int64.
OPREG_EXTERN bool opr_matrix_to_sparse(opr_matrix *matrix, const char *format, opreg_dtype dtype,
                                       opreg_dtype index_dtype, opreg_sparse *sparse, opr_problem *problem);

/// The descriptor that opr_matrix_to_sparse would give, with no memory.
OPREG_EXTERN bool opr_matrix_plan_sparse(opr_matrix *matrix, const char *format, opreg_dtype dtype,
                                         opreg_dtype index_dtype, opreg_sparse *sparse, opr_problem *problem);

/// The entries of a sparse tensor in a built-in format. Free the matrix in any case.
OPREG_EXTERN bool opr_matrix_of_sparse(const opreg_sparse *sparse, opr_matrix *matrix, opr_problem *problem);

#endif
