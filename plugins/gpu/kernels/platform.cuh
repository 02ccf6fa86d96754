// What the tuned kernels need of CUDA or HIP: element types, packs of them, and shuffles.
#pragma once

#include "arguments.h"

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>
#define WARP warpSize
#define SHUFFLE_XOR(value, mask) __shfl_xor(value, mask)
#else
#include <cuda_fp16.h>
#define WARP 32
#define SHUFFLE_XOR(value, mask) __shfl_xor_sync(0xffffffff, value, mask)
#endif

#define DEVICE static __device__ __forceinline__
#define KERNEL(...) extern "C" __global__ __launch_bounds__(__VA_ARGS__) void
#define FOR_FLOATING(DEFINE) DEFINE(float16) DEFINE(bfloat16) DEFINE(float32) DEFINE(float64)

enum { LARGEST_BLOCK = 1024, MOST_WARPS = LARGEST_BLOCK / 32 };

typedef long long index64;
typedef float float32;
typedef double float64;
struct float16 {
    unsigned short bits;
};
struct bfloat16 {
    unsigned short bits;
};

DEVICE float widen(float16 x) {
    return __half2float(__ushort_as_half(x.bits));
}

DEVICE float widen(bfloat16 x) {
    return __uint_as_float((unsigned)x.bits << 16);
}

DEVICE float widen(float x) {
    return x;
}

DEVICE double widen(double x) {
    return x;
}

/// The type that an element is computed in.
template <class T>
using wide = decltype(widen(T()));

DEVICE void put(float16 &to, float x) {
    to.bits = __half_as_ushort(__float2half_rn(x));
}

DEVICE void put(bfloat16 &to, float x) {
    const unsigned bits = __float_as_uint(x);
    to.bits = (unsigned short)(x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

template <class T>
DEVICE void put(T &to, T x) {
    to = x;
}

/// Its alignment makes the compiler move it with one instruction.
template <class T, int N>
struct alignas(sizeof(T) * N) pack {
    T at[N];
};

DEVICE bool is_aligned(const void *address) {
    return (unsigned long long)address % PACK_BYTES == 0;
}

DEVICE index64 item_id() {
    return (index64)blockIdx.x * blockDim.x + threadIdx.x;
}

DEVICE index64 item_count() {
    return (index64)gridDim.x * blockDim.x;
}

/// Joins the values of each `width` adjacent work-items, a power of two, and gives all of them the result.
/// The whole warp calls it.
template <class Fold, class W>
DEVICE W fold_lanes(W value, int width) {
    for (int mask = width / 2; mask > 0; mask /= 2)
        value = Fold::join(value, SHUFFLE_XOR(value, mask));
    return value;
}

struct fold_sum {
    DEVICE float start() {
        return 0;
    }
    template <class W>
    DEVICE W join(W a, W b) {
        return a + b;
    }
};

/// NaN exceeds all, and the sum of two zeros is the larger.
struct fold_largest {
    DEVICE float start() {
        return __uint_as_float(0xff800000);
    }
    template <class W>
    DEVICE W join(W a, W b) {
        return a == 0 && b == 0 ? a + b : a > b || a != a ? a : b;
    }
};
