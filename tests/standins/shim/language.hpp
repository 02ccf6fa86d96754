// CUDA's and HIP's language in plain C++. Like their run-time compilers, it brings no standard header.
#pragma once

#include "kernel.h"

static const standin_item *running_item;

#define threadIdx (running_item->item)
#define blockIdx (running_item->group)
#define blockDim (running_item->block)
#define gridDim (running_item->grid)
#define warpSize (running_item->warp)

// compile.sh looks for these two, and then takes them out.
#define __global__ STANDIN_GLOBAL
#define __launch_bounds__(largest, ...) STANDIN_BOUND(largest)

#define __device__
#define __forceinline__ inline
// One group runs at a time.
#define __shared__ static

template <class To, class From>
static inline To standin_bits(From from) {
    To to = {};
    __builtin_memcpy(&to, &from, sizeof from < sizeof to ? sizeof from : sizeof to);
    return to;
}

#define __syncthreads() running_item->barrier()
#define __int_as_float standin_bits<float, int>
#define __uint_as_float standin_bits<float, unsigned>
#define __float_as_uint standin_bits<unsigned, float>

template <class T>
static inline T __shfl_xor(T value, int mask) {
    return standin_bits<T>(running_item->shuffle(standin_bits<unsigned long long>(value), mask));
}

template <class T>
static inline T __shfl_xor_sync(unsigned lanes, T value, int mask) {
    if (lanes != ~0U)
        __builtin_trap();
    return __shfl_xor(value, mask);
}

// The C library's maths, for both float and double.
#define OVERLOAD(name)                                                                                       \
    template <class... Rest>                                                                                 \
    static inline auto name(float x, Rest... rest) {                                                         \
        return __builtin_##name##f(x, rest...);                                                              \
    }                                                                                                        \
    template <class... Rest>                                                                                 \
    static inline auto name(double x, Rest... rest) {                                                        \
        return __builtin_##name(x, rest...);                                                                 \
    }
// clang-format off
OVERLOAD(ceil) OVERLOAD(copysign) OVERLOAD(cos) OVERLOAD(exp) OVERLOAD(fabs) OVERLOAD(floor) OVERLOAD(fma)
OVERLOAD(fmax) OVERLOAD(fmin) OVERLOAD(frexp) OVERLOAD(ilogb) OVERLOAD(ldexp) OVERLOAD(log) OVERLOAD(rint)
OVERLOAD(sin) OVERLOAD(sqrt) OVERLOAD(trunc)
OVERLOAD(acos) OVERLOAD(acosh) OVERLOAD(asin) OVERLOAD(asinh) OVERLOAD(atan) OVERLOAD(atan2) OVERLOAD(atanh)
OVERLOAD(cosh) OVERLOAD(erf) OVERLOAD(erfc) OVERLOAD(expm1) OVERLOAD(fmod) OVERLOAD(hypot) OVERLOAD(log10)
OVERLOAD(log1p) OVERLOAD(log2) OVERLOAD(pow) OVERLOAD(sinh) OVERLOAD(tan) OVERLOAD(tanh)
#undef OVERLOAD
#define isfinite __builtin_isfinite
#define isinf __builtin_isinf
#define isnan __builtin_isnan
#define signbit(x) (__builtin_signbit(x) != 0)
    // clang-format on

    template <int...>
    struct indices {
};

template <class... Args, int... INDEX>
static inline void unpack(void (*kernel)(Args...), void **args, indices<INDEX...>) {
    kernel(*(Args *)args[INDEX]...);
}

template <auto KERNEL, class... Args>
constexpr standin_kernel describe_kernel(void (*)(Args...), int largest_block) {
    auto run = [](const standin_item *item, void **args) {
        running_item = item;
        unpack(KERNEL, args, indices<__integer_pack(sizeof...(Args))...>());
    };
    return {run, largest_block, sizeof...(Args), {sizeof(Args)...}};
}
