// Runs a function over elements or lines.
#include "map.h"

#include <opreg/kit/shape.h>

opreg_status reference_map_unary(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out,
                                 opreg_scalar (*function)(opreg_scalar x)) {
    for (int64_t i = 0, count = opreg_tensor_count(out); i < count; i++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        opreg_tensor_set(out, i, function(opreg_tensor_get(x, i)));
    }
    return OPREG_OK;
}

opreg_status reference_map_lines(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axes,
                                 opreg_tensor *out,
                                 opreg_scalar (*function)(const reference_lines *lines, int64_t line)) {
    reference_lines lines = reference_lines_over(x, opreg_axes_mask(axes));
    for (int64_t line = 0; line < lines.count; line++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        opreg_tensor_set(out, line, function(&lines, line));
    }
    return OPREG_OK;
}
