// Matrix Market files. A context lends its threads, and may be NULL.
#ifndef OPREG_FORMATS_MTX_H
#define OPREG_FORMATS_MTX_H

#include "tools/formats/matrix.h"
#include "tools/formats/source.h"

#include <stdio.h>

/// Reads a file, gzipped or not, with its symmetry expanded and its entries merged. A problem names the file
/// and the line, and leaves the matrix empty.
OPREG_EXTERN bool opr_mtx_load(const opreg_context *ctx, const char *path, opr_matrix *matrix,
                               opr_problem *problem);
OPREG_EXTERN bool opr_mtx_read(const opreg_context *ctx, opr_source *source, opr_matrix *matrix,
                               opr_problem *problem);

/// Writes a sparse host tensor in the coordinate form, and a "dense" one of rank 2 or less as an array, where
/// a vector is one column. Read as doubles or 64-bit integers, the values are exact. The caller checks the
/// stream.
OPREG_EXTERN bool opr_mtx_write(const opreg_context *ctx, FILE *stream, const opreg_sparse *sparse,
                                opr_problem *problem);

#endif
