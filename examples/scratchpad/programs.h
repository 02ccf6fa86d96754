// What the host tells the cores. Operations are grouped into a few programs, and an opcode picks among them.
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
        /// The sum of the squares of alpha y + beta a x, of which each core mails its part. The indices are a
        /// banded matrix's offsets, or else CSR's columns.
        struct {
            address values, indices, starts;
            int64_t rows, columns, bands, index_size;
            float alpha, beta;
        } norm;
    };
} command;

core_program elementwise_program, reduction_program, product_program, banded_norm_program, csr_norm_program;

/// For a program: copies its command to the start of the local store, and gives that.
void *fetch_command(core *self, address argument);
void mail_double(core *self, double number);

static inline double fold_start(opcode code) {
    return code == SUM ? 0 : -INFINITY;
}

static inline double fold_join(opcode code, double total, double term) {
    if (code == SUM)
        return total + term;
    return term > total || isnan(term) ? term : total;
}

#endif
