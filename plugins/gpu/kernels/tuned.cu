// The hand-tuned kernels of the cuda and hip plugins, as one module.
#include "elementwise.cuh"
#include "matmul.cuh"
#include "rows.cuh"
#include "spmv.cuh"
