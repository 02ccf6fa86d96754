// The hand-tuned kernels of the cuda and hip plugins, as one module.
#include "attention.cuh"
#include "elementwise.cuh"
#include "matmul.cuh"
#include "normalisation.cuh"
#include "rows.cuh"
#include "spmv.cuh"
