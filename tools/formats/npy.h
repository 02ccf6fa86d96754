// NumPy's .npy files.
#ifndef OPREG_FORMATS_NPY_H
#define OPREG_FORMATS_NPY_H

#include "tools/formats/source.h"

#include <opreg/tensor.h>

#include <stdio.h>

/// Whether the source starts as NumPy's files do, archives and pickles among them.
OPREG_EXTERN bool opr_npy_is_next(const opr_source *source);

/// Reads a tensor, which the caller releases. Fortran order shows in its strides. A problem names the file.
OPREG_EXTERN bool opr_npy_read(opr_source *source, opreg_tensor *tensor, opr_problem *problem);

/// Writes a host tensor. NumPy has no bfloat16 or 8-bit floats, so these become float32, which is exact.
/// The caller checks the stream.
OPREG_EXTERN bool opr_npy_write(FILE *stream, const opreg_tensor *tensor, opr_problem *problem);

#endif
