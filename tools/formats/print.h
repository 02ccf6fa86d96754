// Prints host tensors as literals, and as JSON.
#ifndef OPREG_FORMATS_PRINT_H
#define OPREG_FORMATS_PRINT_H

#include "base/json.h"

#include <opreg/tensor.h>

/// Prints a literal that reads back as the same elements, with no last newline. With an `indent`, the column
/// that the literal starts in, each row gets a line; with -1, all are on one.
void opr_print_tensor(FILE *stream, const opreg_tensor *tensor, int indent);

/// Writes the keys "dtype" and "shape" of the open object and, if `with_data`, "data": nested arrays in which
/// a complex number is a pair, and NaN and the infinities are strings.
void opr_print_tensor_json(opr_json *json, const opreg_tensor *tensor, bool with_data);

#endif
