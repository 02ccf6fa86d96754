// Runs a plain function of arrays over tensors that broadcast. One function of floats serves the half types
// too, and none needs a variant for an input that repeats, so these kernels are quick to compile.
#ifndef CPU_ELEMENTWISE_ROWS_H
#define CPU_ELEMENTWISE_ROWS_H

#include "elementwise/map.h"

/// Computes `count` items from as many of each input. `out` may be an input, and otherwise overlaps none.
/// `stream` is cpu_tile's, and may be ignored.
typedef void cpu_row(void *out, const void *const *x, int64_t count, bool stream);

typedef struct cpu_row_job {
    cpu_row *row;
    int32_t inputs;
    int32_t cost;    ///< As in cpu_mapping.
    bool keeps_bits; ///< Otherwise `row` reads and writes floats in place of the half types.
    const opreg_tensor
        *tensors[CPU_MAP_OPERANDS]; ///< The output, then the inputs, with items of up to 8 bytes.
} cpu_row_job;

/// The dtypes that a row of this file's numbers serves.
#ifdef CPU_FOR_FLOAT32
#define CPU_ROW_DTYPES (CPU_DTYPES | OPREG_DTYPE_BIT(OPREG_FLOAT16) | OPREG_DTYPE_BIT(OPREG_BFLOAT16))
#else
#define CPU_ROW_DTYPES CPU_DTYPES
#endif

/// Before a loop over a row, so that the compiler uses vectors without testing for overlap.
#ifdef __clang__
#define CPU_INDEPENDENT
#else
#define CPU_INDEPENDENT _Pragma("GCC ivdep")
#endif

#define cpu_map_rows CPU_TIERED(cpu_map_rows)

/// `flat` is the context's, or 0 where the job has other tensors than the call.
void cpu_map_rows(const opreg_context *ctx, int64_t flat, const cpu_row_job *job);

#endif
