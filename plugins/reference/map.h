// The loops of elementwise and reducing kernels, which then give only what happens to one element or line.
#ifndef OPREG_REFERENCE_MAP_H
#define OPREG_REFERENCE_MAP_H

#include "view.h"

#include <opreg/plugin.h>

opreg_status reference_map_unary(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out,
                                 opreg_scalar (*function)(opreg_scalar x));

/// Makes each element of `out` from one line of `x` over `axes`.
opreg_status reference_map_lines(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axes,
                                 opreg_tensor *out,
                                 opreg_scalar (*function)(const reference_lines *lines, int64_t line));

#endif
