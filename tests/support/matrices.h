// One matrix in each sparse format, written out from docs/sparse.md:
//
//     1 0 2 0
//     0 0 0 0
//     0 3 0 0
#ifndef OPREG_TESTS_MATRICES_H
#define OPREG_TESTS_MATRICES_H

#include "support/testing.h"

#include <opreg/kit/element.h>

enum { CSR, COO, ELL, HYBRID, BANDED, ROWS, FORMATS };

/// The memory of a matrix's parts.
typedef struct matrix_memory {
    int64_t parts[OPREG_MAX_PARTS][9];
} matrix_memory;

/// The matrix with float32 values, in `memory`.
static inline opreg_sparse example_matrix(int format, opreg_dtype index_dtype, matrix_memory *memory) {
    static const struct {
        const char *format, *roles;
        struct {
            int64_t shape[2], items[9];
        } parts[OPREG_MAX_PARTS];
    } examples[FORMATS] = {
        {"csr", "vii", {{{3}, {1, 2, 3}}, {{3}, {0, 2, 1}}, {{4}, {0, 2, 2, 3}}}},
        {"coo", "vii", {{{3}, {1, 2, 3}}, {{3}, {0, 2, 1}}, {{3}, {0, 0, 2}}}},
        {"ell", "vi", {{{3, 2}, {1, 2, 0, 0, 3, 0}}, {{3, 2}, {0, 2, -1, -1, 1, -1}}}},
        {"hybrid", "vivii", {{{3, 1}, {1, 0, 3}}, {{3, 1}, {0, -1, 1}}, {{1}, {2}}, {{1}, {2}}, {{1}, {0}}}},
        {"banded", "vi", {{{3, 3}, {0, 0, 3, 1, 0, 0, 2, 0, 0}}, {{3}, {-1, 0, 2}}}},
        {"rows", "vi", {{{2, 4}, {1, 0, 2, 0, 0, 3, 0, 0}}, {{2}, {0, 2}}}},
    };
    opreg_sparse matrix = {.format = examples[format].format, .shape = {3, 4}};
    *memory = (matrix_memory){0};
    for (int i = 0; examples[format].roles[i]; i++) {
        const int64_t *shape = examples[format].parts[i].shape;
        opreg_dtype dtype = examples[format].roles[i] == 'v' ? OPREG_FLOAT32 : index_dtype;
        matrix.parts[i] = opreg_tensor_wrap(memory->parts[i], dtype, shape[1] ? 2 : 1, shape);
        for (int64_t at = 0; at < opreg_tensor_count(&matrix.parts[i]); at++)
            opreg_tensor_set(&matrix.parts[i], at, opreg_scalar_int(examples[format].parts[i].items[at]));
    }
    return matrix;
}

#endif
