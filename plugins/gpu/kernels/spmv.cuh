// alpha a x + beta y for CSR. Adjacent work-items read a row's adjacent entries, and add up by shuffles.
#pragma once

#include "platform.cuh"

/// A work-item sums in stretches of this many terms, which keeps the error of a long row small.
enum { STRETCH = 64 };

template <class T, class Index>
DEVICE void multiply_rows(const spmv_arguments &a) {
    const T *values = (const T *)a.values, *x = (const T *)a.x;
    const Index *columns = (const Index *)a.columns, *starts = (const Index *)a.starts;
    const int lane = threadIdx.x % WARP, rank = lane % a.team;
    // A warp goes round as one, since all of it takes part in a shuffle.
    for (index64 first = (item_id() - lane) / a.team; first < a.rows; first += item_count() / a.team) {
        const index64 row = first + lane / a.team, end = row < a.rows ? starts[row + 1] : 0;
        T sum = 0;
        for (index64 next = row < a.rows ? (index64)starts[row] + rank : 0; next < end;) {
            T part = 0;
            for (int i = 0; i < STRETCH && next < end; i++, next += a.team)
                part = fma(values[next], x[columns[next]], part);
            sum += part;
        }
        sum = (T)a.alpha * fold_lanes<fold_sum>(sum, a.team);
        if (row < a.rows && rank == 0)
            ((T *)a.out)[row] = a.y ? sum + (T)a.beta * ((const T *)a.y)[row] : sum;
    }
}

#define DEFINE_SPMV(T)                                                                                       \
    KERNEL(LARGEST_BLOCK, 1) spmv_int32_##T(const spmv_arguments a) {                                        \
        multiply_rows<T, int>(a);                                                                            \
    }                                                                                                        \
    KERNEL(LARGEST_BLOCK, 1) spmv_int64_##T(const spmv_arguments a) {                                        \
        multiply_rows<T, long long>(a);                                                                      \
    }

DEFINE_SPMV(float32)
DEFINE_SPMV(float64)
