// A pooling, as the vector code of each instruction set takes it.
#ifndef CPU_CONVOLUTION_POOLING_H
#define CPU_CONVOLUTION_POOLING_H

#include "cpu.h"

#include <opreg/kit/window.h>

/// Each image of x and of the output is contiguous, in float32 or float64.
typedef opreg_status pool_function(opreg_context *ctx, const opreg_windows *w, bool interleaved,
                                   bool averages);

#endif
