// The entry of the cublas plugin.
#include "wrapper.h"

OPREG_PLUGIN(cublas, cublas_add_matmul)
