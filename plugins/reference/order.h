// The order of real elements.
#ifndef OPREG_REFERENCE_ORDER_H
#define OPREG_REFERENCE_ORDER_H

#include <opreg/kit/element.h>

#include <math.h>

/// -1, 0 or 1 as `a` comes before, with or after `b`. -0 equals +0, and every NaN comes last.
static inline int reference_compare(opreg_scalar a, opreg_scalar b) {
    if (a.dtype == OPREG_UINT64)
        return ((uint64_t)a.integer > (uint64_t)b.integer) - ((uint64_t)a.integer < (uint64_t)b.integer);
    if (opreg_scalar_is_integer(a))
        return (a.integer > b.integer) - (a.integer < b.integer);
    if (isnan(a.real) || isnan(b.real))
        return !isnan(b.real) - !isnan(a.real);
    return (a.real > b.real) - (a.real < b.real);
}

#endif
