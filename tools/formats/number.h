// Reads and writes one number as text. The process's locale changes nothing.
#ifndef OPREG_FORMATS_NUMBER_H
#define OPREG_FORMATS_NUMBER_H

#include <opreg/value.h>

/// `opr_number_text(x).text` lasts to the end of the expression.
typedef struct opr_number_string {
    char text[96];
} opr_number_string;

/// Few digits that read back as the same element of `number.dtype`: "true", "-3", "0.1", "2.0", "nan",
/// "1.0-infj". opreg_element_get and opreg_tensor_get give such scalars.
OPREG_EXTERN opr_number_string opr_number_text(opreg_scalar number);

/// Reads the real number that `text` starts with, and returns its end, or NULL where there is none. Digits
/// alone give an int64, or a uint64 if only that holds them; all else gives a float64. `real` is always set.
/// The exponent may be Fortran's, with a D.
OPREG_EXTERN const char *opr_number_read(const char *text, opreg_scalar *number);

/// Whether `dtype` has exactly this number. NaN counts as held by floating and complex dtypes.
OPREG_EXTERN bool opr_number_is_held(opreg_scalar number, opreg_dtype dtype);

/// What `number` becomes as an element of `dtype`.
OPREG_EXTERN opreg_scalar opr_number_convert(opreg_scalar number, opreg_dtype dtype);

#endif
