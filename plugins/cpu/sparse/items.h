// Arithmetic on vectors of real or complex items. A complex one takes two lanes.
#ifndef CPU_SPARSE_ITEMS_H
#define CPU_SPARSE_ITEMS_H

#include "reduction/lanes.h"
#include "rows.h"

enum { VECTOR_ITEMS = LANES / PARTS };

/// A sum of products. For complex items, `crossed` has those of real with imaginary parts.
typedef struct partial {
    vec straight, crossed;
} partial;

OPREG_INLINE void add_product(partial *sum, vec a, vec b) {
    sum->straight = vec_fma(a, b, sum->straight);
    if (PARTS == 2)
        sum->crossed = vec_fma(a, vec_swap_pairs(b), sum->crossed);
}

/// `real` in the lanes of real parts, and `imaginary` in the others.
OPREG_INLINE vec by_part(vec real, vec imaginary) {
    return vec_select(-(lane_indices() & 1), imaginary, real);
}

OPREG_INLINE vec total_of(partial sum) {
    if (PARTS == 1)
        return sum.straight;
    return by_part(sum.straight - vec_swap_pairs(sum.straight), sum.crossed + vec_swap_pairs(sum.crossed));
}

/// alpha or beta.
typedef struct factor {
    number real, imaginary;
} factor;

static inline factor factor_of(opreg_scalar value) {
    return (factor){(number)value.real, (number)value.imag};
}

static inline bool is_one(factor by) {
    return by.real == 1 && by.imaginary == 0;
}

/// A real factor scales each part alone, so that an infinity in one does not make NaN of the other.
OPREG_INLINE vec scaled(factor by, vec v) {
    if (PARTS == 1 || by.imaginary == 0)
        return by.real * v;
    return by.real * v +
           by_part(vec_broadcast(-by.imaginary), vec_broadcast(by.imaginary)) * vec_swap_pairs(v);
}

/// Sets `count` items of `out` to a u + b v, or to a u where `v` is NULL. `out` may be either.
static inline void combine(factor a, const number *u, factor b, const number *v, int64_t count, number *out) {
    const vec zero = {0};
    const int64_t rest = count * PARTS % LANES, whole = count * PARTS - rest;
    for (int64_t i = 0; i < whole; i += LANES) {
        const vec first = scaled(a, vec_load(u + i));
        vec_store(out + i, v ? first + scaled(b, vec_load(v + i)) : first);
    }
    if (rest == 0)
        return;
    const vec first = scaled(a, vec_load_part(u + whole, rest, zero));
    vec_store_part(out + whole, rest, v ? first + scaled(b, vec_load_part(v + whole, rest, zero)) : first);
}

#endif
