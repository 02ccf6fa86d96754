// Matrix Market files.
//
//     opr_matrix matrix;
//     bool ok = opr_mtx_load(path, &matrix, &problem) &&
//               opr_matrix_to_sparse(&matrix, "csr", OPREG_FLOAT64, OPREG_INT32, &sparse, &problem);
//     opr_matrix_free(&matrix);
#ifndef OPREG_FORMATS_MTX_H
#define OPREG_FORMATS_MTX_H

#include "tools/formats/matrix.h"
#include "tools/formats/source.h"

#include <stdio.h>

/// Reads a file, gzipped or not, with its symmetry expanded and its entries merged. A problem names the file
/// and the line, and leaves the matrix empty.
OPREG_EXTERN bool opr_mtx_load(const char *path, opr_matrix *matrix, opr_problem *problem);
OPREG_EXTERN bool opr_mtx_read(opr_source *source, opr_matrix *matrix, opr_problem *problem);

// Values are written so that, read as doubles or 64-bit integers, they are exact. The caller checks the
// stream.

/// Writes the array form of a host tensor of rank 2 or less. A vector is one column.
OPREG_EXTERN bool opr_mtx_write_dense(FILE *stream, const opreg_tensor *tensor, opr_problem *problem);
/// Writes the coordinate form.
OPREG_EXTERN void opr_mtx_write_entries(FILE *stream, const opr_matrix *matrix);

#endif
