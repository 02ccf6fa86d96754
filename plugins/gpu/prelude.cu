// The portable language in CUDA and in HIP. Their run-time compilers have no standard headers, and define
// some of these names in ways of their own.
typedef signed char opreg_int8;
typedef unsigned char opreg_uint8;
typedef unsigned short opreg_uint16;
typedef long long opreg_int64;
typedef unsigned long long opreg_uint64;
#define int8_t opreg_int8
#define int16_t short
#define int32_t int
#define int64_t opreg_int64
#define uint8_t opreg_uint8
#define uint16_t opreg_uint16
#define uint32_t unsigned
#define uint64_t opreg_uint64

#undef INFINITY
#undef NAN
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)

#define KERNEL extern "C" __global__ __launch_bounds__(BLOCK) void
#define FUNCTION static __device__ inline __attribute__((always_inline))
#define ROUTINE static __device__ __attribute__((noinline))
#ifdef __clang__
#define NO_CONTRACTION _Pragma("clang fp contract(off)")
#else
#define NO_CONTRACTION // NVRTC has no such pragma, so the plugin passes it an option.
#endif
#define CONSTANT static __device__ const
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define BARRIER() __syncthreads()
#define GROUP_ID ((int64_t)blockIdx.x)
#define GROUP_COUNT ((int64_t)gridDim.x)
#define LOCAL_ID ((int64_t)threadIdx.x)
