// Conversions of the narrow floating-point types. Narrowing rounds to nearest even, once, and keeps NaN.
#ifndef OPREG_KIT_HALF_H
#define OPREG_KIT_HALF_H

#include <opreg/dtype.h>

#include <string.h>

static inline uint32_t opreg_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float opreg_float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/// Narrows to float by rounding to odd, after which rounding to a type at least two bits narrower gives what
/// rounding `value` directly would (Boldo and Melquiond, "Emulation of FMA and correctly rounded sums",
/// 2008).
static inline float opreg_round_to_odd(double value) {
    float nearest = (float)value;
    if ((double)nearest == value || value != value)
        return nearest;
    bool rounded_away = value > 0 ? (double)nearest > value : (double)nearest < value;
    return opreg_float_from_bits((opreg_float_bits(nearest) - rounded_away) | 1);
}

/// The bits of the float `magnitude`, which is not NaN, in a type with `mantissa` bits and the exponent bias
/// `bias`. A number too large for that type gives bits above those of its largest.
static inline uint32_t opreg_narrow_magnitude(uint32_t magnitude, uint32_t mantissa, uint32_t bias) {
    uint32_t dropped = 23 - mantissa;
    if (magnitude < (128 - bias) << 23) {
        // Added to this power of two, the number is rounded by the processor to a multiple of the least
        // subnormal.
        uint32_t pivot = (128 - bias + dropped) << 23;
        return opreg_float_bits(opreg_float_from_bits(magnitude) + opreg_float_from_bits(pivot)) - pivot;
    }
    uint32_t rebiased = magnitude - ((127 - bias) << 23);
    return (rebiased + (1U << (dropped - 1)) - 1 + ((rebiased >> dropped) & 1)) >> dropped;
}

/// The inverse of opreg_narrow_magnitude, for a finite number.
static inline uint32_t opreg_widen_magnitude(uint32_t magnitude, uint32_t mantissa, uint32_t bias) {
    if (magnitude >> mantissa)
        return (magnitude << (23 - mantissa)) + ((127 - bias) << 23);
    return opreg_float_bits((float)magnitude * opreg_float_from_bits((128 - bias - mantissa) << 23));
}

static inline float opreg_float16_to_float(uint16_t bits) {
    uint32_t magnitude = bits & 0x7fffU;
    uint32_t wide =
        magnitude >= 0x7c00 ? 0x7f800000 | magnitude << 13 : opreg_widen_magnitude(magnitude, 10, 15);
    return opreg_float_from_bits((bits & 0x8000U) << 16 | wide);
}

static inline uint16_t opreg_float16_from_float(float value) {
    uint32_t bits = opreg_float_bits(value), sign = bits >> 16 & 0x8000;
    if (value != value)
        return (uint16_t)(sign | 0x7e00);
    uint32_t narrow = opreg_narrow_magnitude(bits & 0x7fffffff, 10, 15);
    return (uint16_t)(sign | (narrow < 0x7c00 ? narrow : 0x7c00));
}

static inline float opreg_bfloat16_to_float(uint16_t bits) {
    return opreg_float_from_bits((uint32_t)bits << 16);
}

static inline uint16_t opreg_bfloat16_from_float(float value) {
    uint32_t bits = opreg_float_bits(value);
    return (uint16_t)(value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

static inline float opreg_float8_e5m2_to_float(uint8_t bits) {
    return opreg_float16_to_float((uint16_t)(bits << 8));
}

static inline uint8_t opreg_float8_e5m2_from_float(float value) {
    uint32_t bits = opreg_float_bits(value), sign = bits >> 24 & 0x80;
    if (value != value)
        return (uint8_t)(sign | 0x7f);
    uint32_t narrow = opreg_narrow_magnitude(bits & 0x7fffffff, 2, 15);
    return (uint8_t)(sign | (narrow < 0x7c ? narrow : 0x7c));
}

static inline float opreg_float8_e4m3fn_to_float(uint8_t bits) {
    uint32_t magnitude = bits & 0x7fU;
    uint32_t wide = magnitude == 0x7f ? 0x7fc00000 : opreg_widen_magnitude(magnitude, 3, 7);
    return opreg_float_from_bits((bits & 0x80U) << 24 | wide);
}

/// The type has no infinities, so a number that rounds beyond 448 becomes NaN.
static inline uint8_t opreg_float8_e4m3fn_from_float(float value) {
    uint32_t bits = opreg_float_bits(value), sign = bits >> 24 & 0x80;
    uint32_t narrow = value != value ? 0x7f : opreg_narrow_magnitude(bits & 0x7fffffff, 3, 7);
    return (uint8_t)(sign | (narrow < 0x7f ? narrow : 0x7f));
}

#endif
