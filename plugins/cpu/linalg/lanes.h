// The vectors that products are summed in: vec.h for floating types, and the same names for unsigned ones.
#ifndef CPU_LINALG_LANES_H
#define CPU_LINALG_LANES_H

#include "element.h"
#include "prefetch.h"

#ifndef CPU_FOR_INTEGER
#include "vec.h"
#else
#include <opreg/kit/vector.h>

typedef number vec __attribute__((vector_size(OPREG_VECTOR_BYTES)));
#define LANES (OPREG_VECTOR_BYTES / (int)sizeof(number))

OPREG_INLINE vec vec_load(const number *from) {
    vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

OPREG_INLINE void vec_store(number *to, vec v) {
    memcpy(to, &v, sizeof v);
}

static inline vec vec_load_part(const number *from, int64_t count, vec fill) {
    memcpy(&fill, from, (size_t)count * sizeof *from);
    return fill;
}

static inline void vec_store_part(number *to, int64_t count, vec v) {
    memcpy(to, &v, (size_t)count * sizeof *to);
}

OPREG_INLINE vec vec_broadcast(number value) {
    return value + (vec){0};
}

OPREG_INLINE vec vec_fma(vec a, vec b, vec c) {
    return a * b + c;
}

static inline number vec_sum(vec v) {
    number sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += v[lane];
    return sum;
}

#define vec_read vec_load
#define vec_read_part vec_load_part
#define vec_write vec_store
#define vec_write_part vec_store_part
#endif

/// A whole vector, or else its first `count` lanes and zeros.
OPREG_INLINE vec vec_load_either(bool whole, const number *from, int64_t count) {
    return whole ? vec_load(from) : vec_load_part(from, count, (vec){0});
}

OPREG_INLINE vec vec_read_either(bool whole, const element *from, int64_t count) {
    return whole ? vec_read(from) : vec_read_part(from, count, (vec){0});
}

#endif
