// Converts between dtypes as `astype` does.
//
// Loops exist only to and from float32, float64 and int64. Other pairs take a route through these, a few
// hundred items at a time, on which only the last step rounds to nearest.
#ifndef CPU_MOVEMENT_CONVERT_H
#define CPU_MOVEMENT_CONVERT_H

#include "cpu.h"

/// Converts `count` contiguous items. `dtype` is the side that the function's name leaves open.
typedef void cpu_cast(void *restrict to, const void *restrict from, int64_t count, opreg_dtype dtype);

typedef struct cpu_route {
    int32_t count;
    struct {
        cpu_cast *cast;
        opreg_dtype dtype;
    } steps[4];
    int64_t from_size, to_size;
} cpu_route;

#define cpu_find_route CPU_TIERED(cpu_find_route)
#define cpu_follow_route CPU_TIERED(cpu_follow_route)
#define cpu_convert CPU_TIERED(cpu_convert)

/// A complex dtype goes only to another, or to bool.
void cpu_find_route(opreg_dtype to, opreg_dtype from, cpu_route *route);
void cpu_follow_route(const cpu_route *route, char *to, const char *from, int64_t count);

/// Copies or converts between tensors of one shape and any strides, which are the same or do not overlap.
void cpu_convert(const opreg_context *ctx, const opreg_tensor *to, const opreg_tensor *from);

// cast.simd.float32.float64.c: `real` is float32 or float64.
#define CPU_CAST(name, real) CPU_JOIN(name##_##real, CPU_TIER)
cpu_cast CPU_CAST(cpu_integer_to, float32), CPU_CAST(cpu_integer_to, float64);
cpu_cast CPU_CAST(cpu_integer_from, float32), CPU_CAST(cpu_integer_from, float64);
cpu_cast CPU_CAST(cpu_complex_from, float32), CPU_CAST(cpu_complex_from, float64);
cpu_cast CPU_CAST(cpu_bool_from_pairs, float32), CPU_CAST(cpu_bool_from_pairs, float64);
cpu_cast CPU_CAST(cpu_other_real_to, float32), CPU_CAST(cpu_other_real_to, float64);

// cast.simd.c
cpu_cast CPU_TIERED(cpu_integer_to_int64), CPU_TIERED(cpu_integer_from_int64),
    CPU_TIERED(cpu_integer_to_bool);
cpu_cast CPU_TIERED(cpu_narrow_to_float32), CPU_TIERED(cpu_narrow_from_float32);
cpu_cast CPU_TIERED(cpu_integer_to_odd_float64), CPU_TIERED(cpu_float64_to_odd_float32);

#endif
