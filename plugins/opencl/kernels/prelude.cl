// The portable language in OpenCL C.
typedef char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;

#define KERNEL __kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void
#define FUNCTION static inline
#define ROUTINE static __attribute__((noinline))
#define NO_CONTRACTION _Pragma("OPENCL FP_CONTRACT OFF")
#define CONSTANT __constant
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define GROUP_ID ((long)get_group_id(0))
#define GROUP_COUNT ((long)get_num_groups(0))
#define LOCAL_ID ((long)get_local_id(0))
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety) interleave_count(4)")
// PoCL unrolls no loop unless it is asked to.
#define UNROLLED _Pragma("unroll")
#endif
