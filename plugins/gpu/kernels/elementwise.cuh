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

template <class W>
DEVICE W logistic(W x) {
    const W small = exp(-fabs(x));
    return (x < 0 ? small : 1) / (1 + small);
}

/// x logistic(u). exp(u) may be subnormal although the result is not, so it comes in two halves.
template <class W>
DEVICE W gated(W x, W u) {
    const W root = exp(-fabs(u) / 2), below = fma(root, root, (W)1);
    return (u < 0 ? x * root * root : x) / below;
}

template <class W>
DEVICE W exact_gelu(W x) {
    return x / 2 * erfc(x * (W)-0.70710678118654752440);
}

/// (1 + tanh(u / 2)) / 2 = logistic(u), with u = sqrt(8 / pi) (x + 0.044715 x^3).
template <class W>
DEVICE W tanh_gelu(W x) {
    constexpr double linear = 1.59576912160573071176;
    return gated(x, x * fma(x * x, (W)(0.044715 * linear), (W)linear));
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
    DEFINE_MAP(scale, T, false, (alpha * x))                                                                 \
    DEFINE_MAP(tanh, T, false, tanh(x))                                                                      \
    DEFINE_MAP(relu, T, false, x <= 0 ? 0 : x)                                                               \
    DEFINE_MAP(sigmoid, T, false, logistic(x))                                                               \
    DEFINE_MAP(silu, T, false, gated(x, x))                                                                  \
    DEFINE_MAP(gelu, T, false, exact_gelu(x))                                                                \
    DEFINE_MAP(gelu_tanh, T, false, tanh_gelu(x))                                                            \
    DEFINE_MAP(scaled_sum, T, true, fma(alpha, y, x))

FOR_FLOATING(DEFINE_MAPS)
