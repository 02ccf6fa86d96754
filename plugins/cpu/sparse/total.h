// A sum with its rounding errors carried along, so that they do not grow with the number of terms.
#ifndef CPU_SPARSE_TOTAL_H
#define CPU_SPARSE_TOTAL_H

#include <math.h>

typedef struct total {
    double sum, error;
} total;

static inline void add(total *to, double term) {
    const double sum = to->sum + term, kept = sum - to->sum;
    to->error += (to->sum - (sum - kept)) + (term - kept);
    to->sum = sum;
}

static inline double value_of(total of) {
    return isfinite(of.sum) ? of.sum + of.error : of.sum;
}

#endif
