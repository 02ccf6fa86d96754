// Sums products in more precision than their factors have.
#include "dot.h"

/// This many products are added plainly, which errs by under 1/32 of a float64 epsilon of their magnitude.
/// Compensating after each would be several times slower.
enum { PLAIN_TERMS = 64 };

static reference_wide plain_dot(opreg_dtype dtype, const opreg_scalar *a, const opreg_scalar *b,
                                int64_t count) {
    reference_wide sum = {0, 0};
    if (opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX)) {
        for (int64_t i = 0; i < count; i++) {
            reference_wide term = reference_product(dtype, reference_widen(a[i]), reference_widen(b[i]));
            sum.real += term.real;
            sum.imag += term.imag;
        }
    } else if (dtype == OPREG_FLOAT64) {
        for (int64_t i = 0; i < count; i++)
            sum.real += (long double)a[i].real * b[i].real;
    } else { // These products are exact in double, which is far quicker where long double is done in
             // software.
        double narrow_sum = 0;
        for (int64_t i = 0; i < count; i++)
            narrow_sum += a[i].real * b[i].real;
        sum.real = narrow_sum;
    }
    return sum;
}

reference_wide reference_dot(opreg_dtype dtype, const opreg_scalar *a, const opreg_scalar *b, int64_t count) {
    reference_sum sum = {0};
    for (int64_t i = 0; i < count; i += PLAIN_TERMS)
        reference_sum_add(&sum,
                          plain_dot(dtype, a + i, b + i, count - i < PLAIN_TERMS ? count - i : PLAIN_TERMS));
    return reference_sum_total(&sum);
}

void reference_read_line(const reference_lines *lines, int64_t line, opreg_scalar *elements) {
    for (int64_t i = 0; i < lines->length; i++)
        elements[i] = reference_line_get(lines, line, i);
}
