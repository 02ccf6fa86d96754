// layer_norm and rms_norm along contiguous rows. Only the first reading of a row goes beyond the caches.
//
// A row is usually read three times: for its mean, for its variance, and for its results. Where the mean
// dwarfs the spread, it becomes a pivot, x - pivot is exact, and the rest of the mean is found again. Where a
// square overflows or underflows, all is done again with a power of two that brings the row near to 1.
#pragma once

#include "rows.cuh"

/// After this many, the pivot is the number nearest to the mean.
enum { MEAN_ROUNDS = 3 };

template <class W>
struct row_state {
    W scale, pivot, offset, factor;

    __device__ __forceinline__ W deviation(W x) const {
        return x * scale - pivot - offset;
    }
};

template <class Fold, class T, class Term>
DEVICE wide<T> fold_row(const T *x, index64 length, member me, Term term) {
    return fold_team<Fold>(fold_part<Fold, T, false, UNROLL / 2>(x, nullptr, length, 0, 1, me, term), me);
}

/// Finds the pivot and the offset for the state's scale, and gives the variance.
template <class T, class W>
DEVICE W find_variance(const norm_arguments &a, const T *x, member me, row_state<W> &state) {
    state.pivot = state.offset = 0;
    W variance;
    // Even steps find the offset, and odd ones the variance. Sharing one fold keeps the kernel small.
#pragma unroll 1
    for (int step = a.centres ? 0 : 1; step < 2 * MEAN_ROUNDS; step++) {
        const bool squares = step % 2;
        if (!squares) {
            state.pivot += state.offset;
            state.offset = 0;
        }
        variance = fold_row<fold_sum>(x, a.length, me,
                                      [=](W value, W) {
                                          const W d = state.deviation(value);
                                          return d * (squares ? d : 1);
                                      }) /
                   (W)a.length;
        if (!squares)
            state.offset = variance;
        else if (!(state.offset * state.offset > variance))
            break;
    }
    return variance;
}

/// The whole team has the same totals, so it takes each branch together.
template <class T, class W = wide<T>>
DEVICE row_state<W> study_row(const norm_arguments &a, const T *x, member me) {
    constexpr bool IS_DOUBLE = sizeof(W) == sizeof(double);
    constexpr W LEAST = IS_DOUBLE ? 0x1p-900 : 0x1p-100, MOST = 1 / LEAST;
    constexpr int WIDEST_EXPONENT = IS_DOUBLE ? 1022 : 126;
    const W root = (W)a.root;
    row_state<W> state = {1, 0, 0, 1};
#pragma unroll 1
    for (bool is_scaled = false;; is_scaled = true) {
        const W lift = root * state.scale, square = find_variance(a, x, me, state) + lift * lift;
        if (is_scaled || (square >= LEAST && square <= MOST)) {
            // An epsilon that underflows beside a huge and constant row must still keep 0 / 0 away.
            state.factor = square == 0 && a.root > 0 ? 1 : 1 / sqrt(square);
            return state;
        }
        const W size = fold_row<fold_largest>(x, a.length, me, [](W value, W) { return fabs(value); });
        const int exponent = ilogb(fmax(size, root));
        state.scale = ldexp((W)1, exponent > WIDEST_EXPONENT    ? -WIDEST_EXPONENT
                                  : exponent < -WIDEST_EXPONENT ? WIDEST_EXPONENT
                                                                : -exponent);
    }
}

template <class T, int N>
DEVICE void normalise_packs(const norm_arguments &a, T *out, const T *x, index64 begin, index64 end,
                            member me, row_state<wide<T>> state) {
    typedef pack<T, N> some;
#pragma unroll 1
    for (index64 i = begin + me.rank; i < end; i += me.size) {
        some values = ((const some *)x)[i];
        const some weights = ((const some *)(a.weight ? a.weight : x))[i];
        const some biases = ((const some *)(a.bias ? a.bias : x))[i];
#pragma unroll
        for (int lane = 0; lane < N; lane++)
            put(values.at[lane], fma(state.deviation(widen(values.at[lane])) * state.factor,
                                     a.weight ? widen(weights.at[lane]) : (wide<T>)1,
                                     a.bias ? widen(biases.at[lane]) : (wide<T>)-0.0));
        ((some *)out)[i] = values;
    }
}

template <class T>
DEVICE void normalise_rows(const norm_arguments &a) {
    constexpr int N = PACK_BYTES / sizeof(T);
    const member me = {(int)threadIdx.x % a.team, a.team};
    for (index64 row = item_id() / a.team; row < a.rows; row += item_count() / a.team) {
        const T *x = (const T *)a.x + row * a.length;
        const row_state<wide<T>> state = study_row(a, x, me);
        T *out = (T *)a.out + row * a.length;
        const bool has_packs = is_aligned(x) && is_aligned(out) && is_aligned(a.weight) && is_aligned(a.bias);
        const index64 packs = has_packs ? a.length / N : 0;
        normalise_packs<T, N>(a, out, x, 0, packs, me, state);
        normalise_packs<T, 1>(a, out, x, packs * N, a.length, me, state);
    }
}

#define DEFINE_NORMALISE(T)                                                                                  \
    KERNEL(LARGEST_BLOCK, 1) normalise_##T(const norm_arguments a) {                                         \
        normalise_rows<T>(a);                                                                                \
    }

FOR_FLOATING(DEFINE_NORMALISE)
