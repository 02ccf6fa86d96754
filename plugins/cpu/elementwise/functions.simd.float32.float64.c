// The transcendental functions of a real tensor.
// @replaces exp log tanh erf sin cos: floating
#include "elementwise/log.h"
#include "elementwise/saturating.h"
#include "elementwise/sine.h"
#include "elementwise/unary.h"

#ifdef OPREG_VECTOR_HAS_SCALE // Then bounding the argument costs less than testing it.
PLAIN_UNARY_KERNEL(exponential, 4, vec_exp)
#else
UNARY_KERNEL(exponential, 4, vec_exp, vec_exp_normal, exp_is_rare)
#endif
UNARY_KERNEL(logarithm, 5, vec_log, vec_log_normal, log_is_rare)
PLAIN_UNARY_KERNEL(hyperbolic_tangent, 5, vec_tanh)
PLAIN_UNARY_KERNEL(error_function, 8, vec_erf)
UNARY_KERNEL(sine, 5, vec_sin, vec_sin_near, sine_is_rare)
UNARY_KERNEL(cosine, 5, vec_cos, vec_cos_near, sine_is_rare)

CPU_KERNELS(CPU_KERNEL(exp, CPU_ROW_DTYPES, exponential, .flags = OPREG_STRIDED),
            CPU_KERNEL(log, CPU_ROW_DTYPES, logarithm, .flags = OPREG_STRIDED),
            CPU_KERNEL(tanh, CPU_ROW_DTYPES, hyperbolic_tangent, .flags = OPREG_STRIDED),
            CPU_KERNEL(erf, CPU_ROW_DTYPES, error_function, .flags = OPREG_STRIDED),
            CPU_KERNEL(sin, CPU_ROW_DTYPES, sine, .flags = OPREG_STRIDED),
            CPU_KERNEL(cos, CPU_ROW_DTYPES, cosine, .flags = OPREG_STRIDED))
