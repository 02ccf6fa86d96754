// How a file of reference kernels offers them: it ends with a table of rows, and
//
//     const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
//
// The build defines REFERENCE_TABLE as a name of the file's own, and lists those names for plugin.c.
#ifndef OPREG_REFERENCE_TABLE_H
#define OPREG_REFERENCE_TABLE_H

#include <opreg/ops.h>

typedef struct reference_table {
    const opreg_kernel *kernels;
    int64_t count;
} reference_table;

/// The row of a kernel for every declared dtype of `op`, and any strides.
#define REFERENCE_KERNEL(op, function)                                                                       \
    OPREG_KERNELS(op, "cpu", OPREG_DECLARED(op), function, .flags = OPREG_STRIDED)

#endif
