// The dtypes, numbered as in <opreg/dtype.h>, and what kind the program's DTYPE is.
// @provides dtypes

#define DTYPE_BOOL 1
#define DTYPE_INT8 2
#define DTYPE_INT16 3
#define DTYPE_INT32 4
#define DTYPE_INT64 5
#define DTYPE_UINT8 6
#define DTYPE_UINT16 7
#define DTYPE_UINT32 8
#define DTYPE_UINT64 9
#define DTYPE_FLOAT16 10
#define DTYPE_BFLOAT16 11
#define DTYPE_FLOAT32 12
#define DTYPE_FLOAT64 13
#define DTYPE_COMPLEX64 14
#define DTYPE_COMPLEX128 15
#define DTYPE_FLOAT8_E4M3FN 16
#define DTYPE_FLOAT8_E5M2 17

#define IS_SIGNED (DTYPE <= DTYPE_INT64) // bool too, whose sum is an int64
#define IS_INTEGER (DTYPE <= DTYPE_UINT64)
#define IS_COMPLEX (DTYPE == DTYPE_COMPLEX64 || DTYPE == DTYPE_COMPLEX128)
#define IS_DOUBLE (DTYPE == DTYPE_FLOAT64 || DTYPE == DTYPE_COMPLEX128)
