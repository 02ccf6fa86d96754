// The dtype that a file is being compiled for: its names, and how one element is read and written.
//
// `element` is what memory holds; for a complex dtype, one part. `number` is what arithmetic is done in:
// float for the half types, and otherwise `element`.
#ifndef CPU_ELEMENT_H
#define CPU_ELEMENT_H

#include "cpu.h"

#include <opreg/kit/half.h>

#if defined(CPU_FOR_BOOL)
#define CPU_DTYPE OPREG_BOOL
typedef uint8_t element;
#elif defined(CPU_FOR_INT8)
#define CPU_DTYPE OPREG_INT8
typedef int8_t element;
#elif defined(CPU_FOR_INT16)
#define CPU_DTYPE OPREG_INT16
typedef int16_t element;
#elif defined(CPU_FOR_INT32)
#define CPU_DTYPE OPREG_INT32
typedef int32_t element;
#elif defined(CPU_FOR_INT64)
#define CPU_DTYPE OPREG_INT64
typedef int64_t element;
#elif defined(CPU_FOR_UINT8)
#define CPU_DTYPE OPREG_UINT8
typedef uint8_t element;
#elif defined(CPU_FOR_UINT16)
#define CPU_DTYPE OPREG_UINT16
typedef uint16_t element;
#elif defined(CPU_FOR_UINT32)
#define CPU_DTYPE OPREG_UINT32
typedef uint32_t element;
#elif defined(CPU_FOR_UINT64)
#define CPU_DTYPE OPREG_UINT64
typedef uint64_t element;
#elif defined(CPU_FOR_FLOAT16)
#define CPU_DTYPE OPREG_FLOAT16
typedef uint16_t element;
#elif defined(CPU_FOR_BFLOAT16)
#define CPU_DTYPE OPREG_BFLOAT16
typedef uint16_t element;
#elif defined(CPU_FOR_FLOAT32)
#define CPU_DTYPE OPREG_FLOAT32
typedef float element;
#elif defined(CPU_FOR_FLOAT64)
#define CPU_DTYPE OPREG_FLOAT64
typedef double element;
#elif defined(CPU_FOR_COMPLEX64)
#define CPU_DTYPE OPREG_COMPLEX64
typedef float element;
#elif defined(CPU_FOR_COMPLEX128)
#define CPU_DTYPE OPREG_COMPLEX128
typedef double element;
#else
#error "the name of this file has no dtype tag"
#endif

#define CPU_DTYPES OPREG_DTYPE_BIT(CPU_DTYPE)

#if defined(CPU_FOR_FLOAT16) || defined(CPU_FOR_BFLOAT16)
#define CPU_FOR_HALF
typedef float number;
#else
typedef element number;
#endif

#if defined(CPU_FOR_COMPLEX64) || defined(CPU_FOR_COMPLEX128)
#define CPU_FOR_COMPLEX
#elif defined(CPU_FOR_HALF) || defined(CPU_FOR_FLOAT32) || defined(CPU_FOR_FLOAT64)
#define CPU_FOR_FLOATING
#else
#define CPU_FOR_INTEGER // bool too
#endif

/// The `element`s in one item of a tensor, and its bytes.
#ifdef CPU_FOR_COMPLEX
#define ITEM_PARTS 2
#else
#define ITEM_PARTS 1
#endif
#define ITEM_BYTES (ITEM_PARTS * (int64_t)sizeof(element))

#if defined(CPU_FOR_FLOAT64) || defined(CPU_FOR_COMPLEX128)
#define CPU_FOR_DOUBLE
#endif

static inline number to_number(element value) {
#if defined(CPU_FOR_FLOAT16)
    return opreg_float16_to_float(value);
#elif defined(CPU_FOR_BFLOAT16)
    return opreg_bfloat16_to_float(value);
#else
    return value;
#endif
}

static inline element to_element(number value) {
#if defined(CPU_FOR_FLOAT16)
    return opreg_float16_from_float(value);
#elif defined(CPU_FOR_BFLOAT16)
    return opreg_bfloat16_from_float(value);
#else
    return value;
#endif
}

#endif
