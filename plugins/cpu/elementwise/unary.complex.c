// Elementwise operations of one complex tensor: libm's functions, in double precision.
#include "element.h"
#include "elementwise/map.h"

#include <complex.h>

enum { LIBM_COST = 64 };

typedef struct libm_call {
    double complex (*function)(double complex);
} libm_call;

static void libm_loop(const cpu_tile *tile) {
    const libm_call *call = tile->argument;
    const cpu_block *out = &tile->operands[0], *x = &tile->operands[1];
    for (int64_t row = 0; row < tile->rows; row++) {
        element *to = (element *)(out->data + row * out->row_step);
        for (int64_t i = 0; i < tile->length; i++) {
            const element *from = (const element *)(x->data + row * x->row_step + i * x->step);
            union {
                double parts[2];
                double complex whole;
            } value = {{from[0], from[1]}};
            value.whole = call->function(value.whole);
            to[2 * i] = (element)value.parts[0];
            to[2 * i + 1] = (element)value.parts[1];
        }
    }
}

static opreg_status exponential(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    cpu_map(ctx, &(cpu_mapping){libm_loop, &(libm_call){cexp}, 1, LIBM_COST, {out, x}});
    return OPREG_OK;
}

CPU_KERNELS(CPU_KERNEL(exp, CPU_DTYPES, exponential, .flags = OPREG_STRIDED))
