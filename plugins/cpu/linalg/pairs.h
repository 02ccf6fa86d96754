// Products of half types through the instructions that multiply pairs of bfloat16 and sum in float32.
//
// Operands are packed into 32-bit words, each a pair: two neighbours along k of a bfloat16 operand, or the
// leading and trailing bits of one float16. To the loops around the kernels, a word is like a float32.
//
// The instructions flush subnormals to zero. So packing also looks for the elements with which that could
// happen, and on meeting one the whole product is done again with widened operands.
#ifndef CPU_LINALG_PAIRS_H
#define CPU_LINALG_PAIRS_H

#include "block.h"

/// Some rows of a, or columns of b, that are to be packed.
typedef struct pair_lines {
    matrix from;   ///< A line is a row of this.
    int64_t count; ///< Of the lines.
    int64_t terms; ///< The elements that each line has from here on, which may be none.
    int64_t words; ///< To make of each line, with zeros after its elements.
    matrix to;     ///< Likewise, and in whole vectors: along the lines for a, and across them for b.
    /// For b: `to` is the first of panels of this many lines, which are `panel_step` apart.
    int64_t panel_width, panel_step;
} pair_lines;

typedef struct pairing {
    /// `tiles` may use the whole of each tile of a, b and c. There is no `dots`.
    const block_kernels *kernels;
    int64_t terms;      ///< Elements in a word.
    int64_t depth_unit; ///< The kernel's k is a multiple of this.
    /// With 2, the k words of each row of a are followed by the same with their halves exchanged.
    int64_t a_copies;
    /// Whether the instructions give the right sums with these elements.
    bool (*load)(const pair_lines *lines);
} pairing;

/// Gives NULL where the processor has no such instructions that are faster than widening.
typedef const pairing *pairing_finder(void);
pairing_finder CPU_TIERED(cpu_pairing_of_bfloat16), CPU_TIERED(cpu_pairing_of_float16);

// Only where pair_instructions.h defines CPU_HAS_PAIRS.
bool cpu_pairs_load_bfloat16(const pair_lines *lines);
bool cpu_pairs_load_float16(const pair_lines *lines);
const pairing *cpu_amx_pairing(opreg_dtype dtype);

#endif
