// The vector layer for the dtype that a file is being compiled for.
//
// A `vec` holds LANES `number`s. vec_read and vec_write move `element`s, converting the half types;
// vec_load and vec_store move `number`s. <opreg/kit/vector.h> documents the rest, of which integers have
// only the operators and vec_broadcast.
#ifndef CPU_VEC_H
#define CPU_VEC_H

#include "element.h"

#include <opreg/kit/vector.h>

#if defined(CPU_FOR_INTEGER)
typedef element vec __attribute__((vector_size(OPREG_VECTOR_BYTES)));
#define LANES (OPREG_VECTOR_BYTES / (int)sizeof(element))
#define VEC(name) integer_##name

OPREG_INLINE vec integer_load_part(const element *from, int64_t count, vec fill) {
    memcpy(&fill, from, (size_t)count * sizeof *from);
    return fill;
}

OPREG_INLINE vec integer_load(const element *from) {
    return integer_load_part(from, LANES, (vec){0});
}

OPREG_INLINE void integer_store_part(element *to, int64_t count, vec v) {
    memcpy(to, &v, (size_t)count * sizeof *to);
}

OPREG_INLINE void integer_store(element *to, vec v) {
    integer_store_part(to, LANES, v);
}

OPREG_INLINE void integer_stream(element *to, vec v) {
    opreg_vf32_stream((float *)(void *)to, (opreg_vf32)v);
}

OPREG_INLINE vec integer_broadcast(element value) {
    return value + (vec){0};
}

#elif defined(CPU_FOR_DOUBLE)
typedef opreg_vf64 vec;
typedef opreg_vi64 vec_mask;
typedef opreg_vu64 vec_word;
#define LANES OPREG_VF64_LANES
#define VEC(name) opreg_vf64_##name
#define vec_bits opreg_vi64_bits
#else
typedef opreg_vf32 vec;
typedef opreg_vi32 vec_mask;
typedef opreg_vu32 vec_word;
#define LANES OPREG_VF32_LANES
#define VEC(name) opreg_vf32_##name
#define vec_bits opreg_vi32_bits
#endif

#define vec_load VEC(load)
#define vec_load_part VEC(load_part)
#define vec_store VEC(store)
#define vec_store_part VEC(store_part)
#define vec_broadcast VEC(broadcast)
#define vec_fma VEC(fma)
#define vec_max VEC(max)
#define vec_min VEC(min)
#define vec_abs VEC(abs)
#define vec_times_sign VEC(times_sign)
#define vec_sqrt VEC(sqrt)
#define vec_round VEC(round)
#define vec_scale VEC(scale)
#define vec_select VEC(select)
#define vec_is_nan VEC(is_nan)
#define vec_sum VEC(sum)
#define vec_largest VEC(largest)
#define vec_zip VEC(zip)
#define vec_swap_pairs VEC(swap_pairs)
#define vec_transpose VEC(transpose)

#ifdef CPU_FOR_HALF

#ifdef CPU_FOR_FLOAT16
#define vec_widen opreg_vf32_from_float16
#define vec_narrow opreg_vf32_to_float16
#else
#define vec_widen opreg_vf32_from_bfloat16
#define vec_narrow opreg_vf32_to_bfloat16
#endif

OPREG_INLINE vec vec_read(const element *from) {
    return vec_widen(opreg_vu16_load(from));
}

OPREG_INLINE vec vec_read_part(const element *from, int64_t count, vec fill) {
    return vec_widen(opreg_vu16_load_part(from, count, vec_narrow(fill)));
}

OPREG_INLINE void vec_write(element *to, vec v) {
    opreg_vu16_store(to, vec_narrow(v));
}

OPREG_INLINE void vec_write_part(element *to, int64_t count, vec v) {
    opreg_vu16_store_part(to, count, vec_narrow(v));
}

OPREG_INLINE void vec_stream(element *to, vec v) {
    opreg_vu16_stream(to, vec_narrow(v));
}

#else
#define vec_read vec_load
#define vec_read_part vec_load_part
#define vec_write vec_store
#define vec_write_part vec_store_part
#define vec_stream VEC(stream)
#endif

#endif
