// language.hpp has what the kernels use of this, but for the one name that HIP 5 lacks.
#define __shfl_xor_sync is_not_in_hip
