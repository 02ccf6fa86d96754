// Elementwise operations of contiguous tensors, 16 bytes at a time where all are aligned to that.
#pragma once

#include "platform.cuh"

template <class T, int N, bool BINARY, class Function>
DEVICE void map_packs(const map_arguments &a, index64 begin, index64 end, Function function) {
    for (index64 i = begin + item_id(); i < end; i += item_count()) {
        const pack<T, N> x = ((const pack<T, N> *)a.x)[i], y = BINARY ? ((const pack<T, N> *)a.y)[i] : x;
        pack<T, N> out;
#pragma unroll
        for (int lane = 0; lane < N; lane++)
            put(out.at[lane], function(widen(x.at[lane]), widen(y.at[lane])));
        ((pack<T, N> *)a.out)[i] = out;
    }
}

template <class T, bool BINARY, class Function>
DEVICE void map(const map_arguments &a, Function function) {
    constexpr int N = PACK_BYTES / sizeof(T);
    const index64 packs = is_aligned(a.out) && is_aligned(a.x) && is_aligned(a.y) ? a.count / N : 0;
    map_packs<T, N, BINARY>(a, 0, packs, function);
    map_packs<T, 1, BINARY>(a, packs * N, a.count, function);
}

#define DEFINE_MAP(name, T, BINARY, result)                                                                  \
    KERNEL(LARGEST_BLOCK, 1) name##_##T(const map_arguments a) {                                             \
        const wide<T> alpha = (wide<T>)a.alpha;                                                              \
        map<T, BINARY>(a, [=](wide<T> x, wide<T> y) { return (void)y, (void)alpha, (result); });             \
    }

#define DEFINE_MAPS(T)                                                                                       \
    DEFINE_MAP(add, T, true, x + y)                                                                          \
    DEFINE_MAP(subtract, T, true, x - y)                                                                     \
    DEFINE_MAP(multiply, T, true, (x * y))                                                                   \
    DEFINE_MAP(divide, T, true, x / y)                                                                       \
    DEFINE_MAP(exp, T, false, exp(x))                                                                        \
    DEFINE_MAP(scaled_sum, T, true, fma(alpha, y, x))

FOR_FLOATING(DEFINE_MAPS)
