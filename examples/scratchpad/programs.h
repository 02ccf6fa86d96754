// What the host tells the cores. Operations are grouped into three programs, and an opcode picks among them.
#ifndef SCRATCHPAD_PROGRAMS_H
#define SCRATCHPAD_PROGRAMS_H

#include "machine.h"

#include <opreg/kit/iterate.h>
#include <opreg/kit/product.h>

#include <math.h>
#include <stdalign.h>

typedef enum opcode {
    // elementwise_program
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    EXP,
    CONVERT,
    // reduction_program
    SUM,
    MAX,
    // product_program
    MATMUL,
} opcode;

/// A program's argument is the address of one of these. Tensors are contiguous, and float32 but for CONVERT.
typedef struct command {
    alignas(QUADWORD) opcode code;
    opreg_dtype from, to;
    address x, y, out;
    union {
        opreg_walk walk; ///< Of out, x and any y.
        /// Folds the middle axis. Where `out` is 0 there is one result, and each core mails its part of that
        /// as a double.
        struct {
            int64_t outer, length, inner;
        } fold;
        opreg_product product;
    };
} command;

core_program elementwise_program, reduction_program, product_program;

static inline double fold_start(opcode code) {
    return code == SUM ? 0 : -INFINITY;
}

static inline double fold_join(opcode code, double total, double term) {
    if (code == SUM)
        return total + term;
    return term > total || isnan(term) ? term : total;
}

#endif
