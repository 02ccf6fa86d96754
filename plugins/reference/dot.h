// Dot products of lines that have been decoded, for the kernels that multiply matrices.
#ifndef OPREG_REFERENCE_DOT_H
#define OPREG_REFERENCE_DOT_H

#include "view.h"
#include "wide.h"

/// The sum of a[i] b[i], for elements of the floating or complex `dtype`.
reference_wide reference_dot(opreg_dtype dtype, const opreg_scalar *a, const opreg_scalar *b, int64_t count);

void reference_read_line(const reference_lines *lines, int64_t line, opreg_scalar *elements);

#endif
