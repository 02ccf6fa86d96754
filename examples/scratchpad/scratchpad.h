// What the two halves of the plugin share: the backend, and its kernels.
#ifndef SCRATCHPAD_H
#define SCRATCHPAD_H

#include <opreg/plugin.h>

#define SCRATCHPAD "scratchpad"

/// It computes in float32, and converts to and from the half types. It holds indices too.
#define SCRATCHPAD_FLOATS OPREG_DTYPE_RANGE(OPREG_FLOAT16, OPREG_FLOAT32)
#define SCRATCHPAD_DTYPES (SCRATCHPAD_FLOATS | OPREG_DTYPE_RANGE(OPREG_INT32, OPREG_INT64))

opreg_plugin_entry_function scratchpad_add_kernels;

#endif
