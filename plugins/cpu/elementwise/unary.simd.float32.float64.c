// Elementwise arithmetic of one real tensor.
// @replaces negative abs square sqrt rsqrt reciprocal: floating
#include "elementwise/unary.h"

OPREG_INLINE vec vec_negative(vec x) {
    return -x;
}

OPREG_INLINE vec vec_square(vec x) {
    return x * x;
}

OPREG_INLINE vec vec_rsqrt(vec x) {
    return 1 / vec_sqrt(x);
}

OPREG_INLINE vec vec_reciprocal(vec x) {
    return 1 / x;
}

PLAIN_UNARY_KERNEL(negative, 1, vec_negative)
PLAIN_UNARY_KERNEL(absolute, 1, vec_abs)
PLAIN_UNARY_KERNEL(square, 1, vec_square)
PLAIN_UNARY_KERNEL(root, 3, vec_sqrt)
PLAIN_UNARY_KERNEL(reciprocal_root, 4, vec_rsqrt)
PLAIN_UNARY_KERNEL(reciprocal, 2, vec_reciprocal)

CPU_KERNELS(CPU_KERNEL(negative, CPU_ROW_DTYPES, negative, .flags = OPREG_STRIDED),
            CPU_KERNEL(abs, CPU_ROW_DTYPES, absolute, .flags = OPREG_STRIDED),
            CPU_KERNEL(square, CPU_ROW_DTYPES, square, .flags = OPREG_STRIDED),
            CPU_KERNEL(sqrt, CPU_ROW_DTYPES, root, .flags = OPREG_STRIDED),
            CPU_KERNEL(rsqrt, CPU_ROW_DTYPES, reciprocal_root, .flags = OPREG_STRIDED),
            CPU_KERNEL(reciprocal, CPU_ROW_DTYPES, reciprocal, .flags = OPREG_STRIDED))
