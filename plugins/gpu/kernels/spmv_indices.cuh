// The programs of spmv for one DTYPE: one for each type of index.
#define ENTRY_NAME JOINED(spmv_int32_, SPMV_DTYPE)
#define VARIANT 4
#include "spmv_program.cuh"

#define ENTRY_NAME JOINED(spmv_int64_, SPMV_DTYPE)
#define VARIANT 8
#include "spmv_program.cuh"

#undef SPMV_DTYPE
#undef DTYPE
