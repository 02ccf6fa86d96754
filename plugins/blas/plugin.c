// The entry of the blas plugin.
#include "wrapper.h"

OPREG_PLUGIN(blas, blas_add_matmul)
