// sum, max, vecdot, softmax and log_softmax along contiguous rows. Work-items read packs, and join their
// totals by shuffles.
#pragma once

#include "platform.cuh"

/// A work-item's place in its team.
struct member {
    int rank, size;
};

/// Folds `term(x, y)` over the member's share of the packs from `begin` up to `end`.
template <class Fold, class T, int N, bool PAIRS, int LOADS, class Term>
DEVICE wide<T> fold_packs(const T *x, const T *y, index64 begin, index64 end, member me, Term term) {
    const pack<T, N> *first = (const pack<T, N> *)x, *second = (const pack<T, N> *)y;
    wide<T> high = Fold::start();
    for (index64 next = begin + me.rank; next < end;) {
        wide<T> middle = Fold::start();
#pragma unroll 1
        for (int j = 0; j < CHAIN && next < end; j++) {
            wide<T> low = Fold::start();
#pragma unroll 1
            for (int i = 0; i < CHAIN && next < end; i++, next += LOADS * me.size) {
                // A load beyond the end repeats the first, so that no branch keeps the loads apart.
                pack<T, N> xs[LOADS], ys[LOADS];
#pragma unroll
                for (int u = 0; u < LOADS; u++) {
                    const index64 at = next + u * me.size < end ? next + u * me.size : next;
                    xs[u] = first[at];
                    ys[u] = PAIRS ? second[at] : xs[u];
                }
                wide<T> all = Fold::start();
#pragma unroll
                for (int u = 0; u < LOADS; u++) {
                    wide<T> some = term(widen(xs[u].at[0]), widen(ys[u].at[0]));
#pragma unroll
                    for (int lane = 1; lane < N; lane++)
                        some = Fold::join(some, term(widen(xs[u].at[lane]), widen(ys[u].at[lane])));
                    all = next + u * me.size < end ? Fold::join(all, some) : all;
                }
                low = Fold::join(low, all);
            }
            middle = Fold::join(middle, low);
        }
        high = Fold::join(high, middle);
    }
    return high;
}

/// Every member of the team calls this, and gets the result.
template <class Fold, class W>
DEVICE W fold_team(W value, member me) {
    __shared__ W of_warps[MOST_WARPS];
    value = fold_lanes<Fold>(value, WARP);
    if (me.size == WARP)
        return value;
    const int lane = me.rank % WARP;
    __syncthreads(); // The last call's results have been read.
    if (lane == 0)
        of_warps[me.rank / WARP] = value;
    __syncthreads();
    return fold_lanes<Fold>(lane < me.size / WARP ? of_warps[lane] : (W)Fold::start(), WARP);
}

/// One part of a row: its share of the packs, and of the elements that are in none.
template <class Fold, class T, bool PAIRS, int LOADS = PAIRS ? UNROLL / 2 : UNROLL, class Term>
DEVICE wide<T> fold_part(const T *x, const T *y, index64 length, index64 part, index64 parts, member me,
                         Term term) {
    constexpr int N = PACK_BYTES / sizeof(T);
    const index64 packs = is_aligned(x) && is_aligned(y) ? length / N : 0, rest = length - packs * N;
    const wide<T> packed = fold_packs<Fold, T, N, PAIRS, LOADS>(x, y, packs * part / parts,
                                                                packs * (part + 1) / parts, me, term);
    return Fold::join(packed,
                      fold_packs<Fold, T, 1, PAIRS, LOADS>(x, y, packs * N + rest * part / parts,
                                                           packs * N + rest * (part + 1) / parts, me, term));
}

template <class Fold, class T, bool PAIRS>
DEVICE void fold_rows(const rows_arguments &a) {
    typedef wide<T> W;
    const member me = {(int)threadIdx.x % a.team, a.team};
    for (index64 job = item_id() / a.team; job < a.rows * a.parts; job += item_count() / a.team) {
        const index64 row = job / a.parts, part = job - row * a.parts, start = row * a.length;
        W all;
        if (a.reads_totals)
            all = fold_packs<Fold, W, 1, false, UNROLL>(
                (const W *)a.x + start, nullptr, a.length * part / a.parts, a.length * (part + 1) / a.parts,
                me, [](W x, W) { return x; });
        else
            all = fold_part<Fold, T, PAIRS>((const T *)a.x + start, PAIRS ? (const T *)a.y + start : nullptr,
                                            a.length, part, a.parts, me,
                                            [](W x, W y) { return PAIRS ? x * y : x; });
        all = fold_team<Fold>(all, me);
        if (me.rank == 0 && a.parts > 1)
            ((W *)a.out)[job] = all;
        else if (me.rank == 0)
            put(((T *)a.out)[job], all);
    }
}

template <class T, int N, class Result>
DEVICE void map_row_packs(T *out, const T *x, index64 begin, index64 end, member me, Result result) {
    for (index64 i = begin + me.rank; i < end; i += me.size) {
        pack<T, N> values = ((const pack<T, N> *)x)[i];
#pragma unroll
        for (int lane = 0; lane < N; lane++)
            put(values.at[lane], result(widen(values.at[lane])));
        ((pack<T, N> *)out)[i] = values;
    }
}

DEVICE float log_of_sum(float sum) {
    return log(sum);
}

/// It corrects a float's logarithm by way of exp, to an absolute error of about an epsilon. The constants of
/// log and exp together would not fit in RDNA's scalar registers.
DEVICE double log_of_sum(double sum) {
    const double rough = log((float)sum), rest = fma(sum, exp(-rough), -1.0);
    return rough + (rest - rest * rest / 2);
}

/// The second and third readings of a row come from the caches. NaN, +inf or a row of -inf makes the sum NaN.
template <class T, bool LOGARITHM>
DEVICE void softmax_rows(const rows_arguments &a) {
    typedef wide<T> W;
    // exp of a double takes so many registers that few are left for loads.
    constexpr int N = PACK_BYTES / sizeof(T), LOADS = sizeof(T) == 8 ? 1 : UNROLL;
    const member me = {(int)threadIdx.x % a.team, a.team};
    for (index64 row = item_id() / a.team; row < a.rows; row += item_count() / a.team) {
        const T *x = (const T *)a.x + row * a.length;
        T *out = (T *)a.out + row * a.length;
        const W largest =
            fold_team<fold_largest>(fold_part<fold_largest, T, false>(x, nullptr, a.length, 0, 1, me,
                                                                      [](W value, W) { return value; }),
                                    me);
        const W sum = fold_team<fold_sum>(
            fold_part<fold_sum, T, false, LOADS>(x, nullptr, a.length, 0, 1, me,
                                                 [=](W value, W) { return exp(value - largest); }),
            me);
        const index64 packs = is_aligned(x) && is_aligned(out) ? a.length / N : 0;
        const auto result = [=, by = LOGARITHM ? log_of_sum(sum) : 1 / sum](W value) {
            return LOGARITHM ? value - largest - by : exp(value - largest) * by;
        };
        map_row_packs<T, N>(out, x, 0, packs, me, result);
        map_row_packs<T, 1>(out, x, packs * N, a.length, me, result);
    }
}

#define DEFINE_ROWS(T)                                                                                       \
    KERNEL(LARGEST_BLOCK, 1) sum_##T(const rows_arguments a) {                                               \
        fold_rows<fold_sum, T, false>(a);                                                                    \
    }                                                                                                        \
    KERNEL(LARGEST_BLOCK, 1) max_##T(const rows_arguments a) {                                               \
        fold_rows<fold_largest, T, false>(a);                                                                \
    }                                                                                                        \
    KERNEL(LARGEST_BLOCK, 1) vecdot_##T(const rows_arguments a) {                                            \
        fold_rows<fold_sum, T, true>(a);                                                                     \
    }                                                                                                        \
    KERNEL(LARGEST_BLOCK, 1) softmax_##T(const rows_arguments a) {                                           \
        softmax_rows<T, false>(a);                                                                           \
    }                                                                                                        \
    KERNEL(LARGEST_BLOCK, 1) log_softmax_##T(const rows_arguments a) {                                       \
        softmax_rows<T, true>(a);                                                                            \
    }

FOR_FLOATING(DEFINE_ROWS)
