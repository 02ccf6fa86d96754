// The program's dtype. Memory holds an `element`, arithmetic is done on a `number`, and `real` is the type of
// a floating-point number's parts.
// @provides element number real to_number to_element is_nonzero
// @depends dtypes narrow_to_float

#if IS_DOUBLE
typedef double real;
#else
typedef float real;
#endif

#if DTYPE == DTYPE_INT8
typedef int8_t element;
#elif DTYPE == DTYPE_INT16
typedef int16_t element;
#elif DTYPE == DTYPE_INT32
typedef int32_t element;
#elif DTYPE == DTYPE_INT64
typedef int64_t element;
#elif DTYPE == DTYPE_BOOL || DTYPE == DTYPE_UINT8 || DTYPE >= DTYPE_FLOAT8_E4M3FN
typedef uint8_t element;
#elif DTYPE == DTYPE_UINT16 || DTYPE == DTYPE_FLOAT16 || DTYPE == DTYPE_BFLOAT16
typedef uint16_t element;
#elif DTYPE == DTYPE_UINT32
typedef uint32_t element;
#elif DTYPE == DTYPE_UINT64
typedef uint64_t element;
#elif IS_COMPLEX
typedef struct element {
    real re, im;
} element;
#else
typedef real element;
#endif

#if DTYPE == DTYPE_FLOAT16 || DTYPE == DTYPE_BFLOAT16 || DTYPE >= DTYPE_FLOAT8_E4M3FN
typedef float number;

FUNCTION number to_number(element x) {
    return narrow_to_float(x, DTYPE);
}

FUNCTION element to_element(number x) {
    return (element)narrow_from_float(x, DTYPE);
}
#else
typedef element number;

FUNCTION number to_number(element x) {
#if DTYPE == DTYPE_BOOL
    return x != 0;
#else
    return x;
#endif
}

FUNCTION element to_element(number x) {
    return x;
}
#endif

FUNCTION bool is_nonzero(number x) {
#if IS_COMPLEX
    return x.re != 0 || x.im != 0;
#else
    return x != 0;
#endif
}
