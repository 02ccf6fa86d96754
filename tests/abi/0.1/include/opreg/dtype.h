// Element types: their numbers, sets, sizes and names.
#ifndef OPREG_DTYPE_H
#define OPREG_DTYPE_H

#include <opreg/status.h>

typedef int32_t opreg_dtype;
enum {
    OPREG_NO_DTYPE = 0,
    OPREG_BOOL = 1, ///< One byte, 0 or 1.
    OPREG_INT8 = 2,
    OPREG_INT16 = 3,
    OPREG_INT32 = 4,
    OPREG_INT64 = 5,
    OPREG_UINT8 = 6,
    OPREG_UINT16 = 7,
    OPREG_UINT32 = 8,
    OPREG_UINT64 = 9,
    OPREG_FLOAT16 = 10,
    OPREG_BFLOAT16 = 11,
    OPREG_FLOAT32 = 12,
    OPREG_FLOAT64 = 13,
    OPREG_COMPLEX64 = 14,
    OPREG_COMPLEX128 = 15,
    OPREG_FLOAT8_E4M3FN = 16, ///< For storage and casts. It has no infinities.
    OPREG_FLOAT8_E5M2 = 17,   ///< For storage and casts.
    OPREG_DTYPE_END = 18,     ///< One past the last dtype of this release.
};

/// The bits of an IEEE binary16 number. kit/half.h converts them.
typedef uint16_t opreg_float16;

/// A set of dtypes, one bit for each.
typedef uint64_t opreg_dtypes;
#define OPREG_DTYPE_BIT(dtype) ((opreg_dtypes)1 << (dtype))
#define OPREG_DTYPE_RANGE(first, last) (OPREG_DTYPE_BIT((last) + 1) - OPREG_DTYPE_BIT(first))
#define OPREG_DTYPES_SIGNED OPREG_DTYPE_RANGE(OPREG_INT8, OPREG_INT64)
#define OPREG_DTYPES_UNSIGNED OPREG_DTYPE_RANGE(OPREG_UINT8, OPREG_UINT64)
#define OPREG_DTYPES_INTEGER (OPREG_DTYPES_SIGNED | OPREG_DTYPES_UNSIGNED)
#define OPREG_DTYPES_INDEX OPREG_DTYPE_RANGE(OPREG_INT32, OPREG_INT64)
#define OPREG_DTYPES_FLOATING OPREG_DTYPE_RANGE(OPREG_FLOAT16, OPREG_FLOAT64)
#define OPREG_DTYPES_COMPLEX OPREG_DTYPE_RANGE(OPREG_COMPLEX64, OPREG_COMPLEX128)
#define OPREG_DTYPES_FLOAT8 OPREG_DTYPE_RANGE(OPREG_FLOAT8_E4M3FN, OPREG_FLOAT8_E5M2)
#define OPREG_DTYPES_NUMERIC (OPREG_DTYPES_INTEGER | OPREG_DTYPES_FLOATING | OPREG_DTYPES_COMPLEX)
#define OPREG_DTYPES_ALL OPREG_DTYPE_RANGE(OPREG_BOOL, OPREG_DTYPE_END - 1)

/// Whether `set` holds `dtype`, which may be any number.
static inline bool opreg_dtype_in(opreg_dtype dtype, opreg_dtypes set) {
    return dtype > 0 && dtype < OPREG_DTYPE_END && (set & OPREG_DTYPE_BIT(dtype)) != 0;
}

/// Bytes in one element; 0 for a number that is no dtype.
static inline int64_t opreg_dtype_size(opreg_dtype dtype) {
    static const uint8_t sizes[OPREG_DTYPE_END] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16, 1, 1};
    return dtype >= 0 && dtype < OPREG_DTYPE_END ? sizes[dtype] : 0;
}

/// "float32" and so on; "none" for a number that is no dtype.
static inline const char *opreg_dtype_name(opreg_dtype dtype) {
    static const char names[OPREG_DTYPE_END][16] = {
        "none",    "bool",    "int8",      "int16",      "int32",         "int64",
        "uint8",   "uint16",  "uint32",    "uint64",     "float16",       "bfloat16",
        "float32", "float64", "complex64", "complex128", "float8_e4m3fn", "float8_e5m2"};
    return names[dtype >= 0 && dtype < OPREG_DTYPE_END ? dtype : 0];
}

/// The dtype of a complex number's parts; any other dtype is its own.
static inline opreg_dtype opreg_dtype_real(opreg_dtype dtype) {
    if (dtype == OPREG_COMPLEX64)
        return OPREG_FLOAT32;
    return dtype == OPREG_COMPLEX128 ? (opreg_dtype)OPREG_FLOAT64 : dtype;
}

/// The dtype in which sums are given: 64 bits for integers and bool; any other dtype is its own.
static inline opreg_dtype opreg_dtype_widen(opreg_dtype dtype) {
    if (opreg_dtype_in(dtype, OPREG_DTYPES_SIGNED | OPREG_DTYPE_BIT(OPREG_BOOL)))
        return OPREG_INT64;
    return opreg_dtype_in(dtype, OPREG_DTYPES_UNSIGNED) ? (opreg_dtype)OPREG_UINT64 : dtype;
}

#endif
