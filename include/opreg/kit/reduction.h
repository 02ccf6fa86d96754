// What the means and variances of every device divide by.
#ifndef OPREG_KIT_REDUCTION_H
#define OPREG_KIT_REDUCTION_H

#include <opreg/kit/shape.h>

/// The elements of `x` that go into each result of a reduction over `axes`, where there is a result.
static inline int64_t opreg_reduced_count(const opreg_tensor *x, opreg_int64_list axes) {
    uint64_t count = 1; // It may wrap where another axis is empty.
    for (int64_t i = 0; i < axes.count; i++)
        count *= (uint64_t)x->shape[axes.items[i]];
    return (int64_t)count;
}

/// That count less `correction`, or NaN where a variance has no value.
static inline double opreg_variance_divisor(const opreg_tensor *x, opreg_int64_list axes, double correction) {
    const double count = (double)opreg_reduced_count(x, axes);
    return count > 0 && count > correction ? count - correction : NAN;
}

#endif
