// Makes host tensors for what is read, within the memory that the machine has.
#ifndef OPREG_FORMATS_DENSE_H
#define OPREG_FORMATS_DENSE_H

#include "tools/formats/problem.h"

#include <opreg/tensor.h>

/// Refuses more than half of the machine's memory, or of its container's. The system would promise it, and
/// kill the process that used it. The problem starts "needs".
OPREG_EXTERN bool opr_memory_allows(double bytes, opr_problem *problem);

/// The bytes of the elements, however many.
OPREG_EXTERN double opr_dense_bytes(const opreg_tensor *tensor);

/// Gives storage, and row-major strides, to a descriptor that has a dtype and a shape.
OPREG_EXTERN bool opr_dense_create(opreg_tensor *tensor, opr_problem *problem);
/// The same, zeroed.
OPREG_EXTERN bool opr_dense_allocate(opreg_tensor *tensor, opr_problem *problem);

/// Makes a contiguous copy, converting as astype does. The caller releases it.
OPREG_EXTERN bool opr_dense_convert(const opreg_tensor *tensor, opreg_dtype dtype, opreg_tensor *copy,
                                    opr_problem *problem);

#endif
