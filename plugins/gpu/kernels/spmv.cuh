// spmv on CSR, from the portable text that the opencl plugin has too. It comes last, since its prelude takes
// names that the other kernels use.
#pragma once

#include "platform.cuh"

#undef KERNEL
#include "../prelude.cu"

#define PASTED(a, b) a##b
#define JOINED(a, b) PASTED(a, b)

// Without the second bound, ptxas spills to make room for another group.
#undef KERNEL
#define KERNEL extern "C" __global__ __launch_bounds__(BLOCK, 1) void
#define BLOCK SPMV_BLOCK
#define MERGE_ITEMS ((int)blockDim.x)
#define UNROLLED _Pragma("unroll")

#define SPMV_DTYPE float32
#define DTYPE DTYPE_FLOAT32
#include "spmv_indices.cuh"

#define SPMV_DTYPE float64
#define DTYPE DTYPE_FLOAT64
#include "spmv_indices.cuh"

#define SPMV_DTYPE complex64
#define DTYPE DTYPE_COMPLEX64
#include "spmv_indices.cuh"

#define SPMV_DTYPE complex128
#define DTYPE DTYPE_COMPLEX128
#include "spmv_indices.cuh"
