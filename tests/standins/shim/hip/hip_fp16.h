// HIP's names for these are CUDA's.
#include "../cuda_fp16.h"
