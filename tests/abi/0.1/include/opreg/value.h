// The arguments of a call: attribute types, untagged slots and tagged values. These structs never grow.
#ifndef OPREG_VALUE_H
#define OPREG_VALUE_H

#include <opreg/tensor.h>

/// The order of an image's axes.
typedef int32_t opreg_layout;
enum {
    OPREG_NO_LAYOUT = 0,
    OPREG_NCHW = 1,
    OPREG_NHWC = 2,
    OPREG_NCL = 3,
    OPREG_NLC = 4,
    OPREG_NCDHW = 5,
    OPREG_NDHWC = 6,
    OPREG_LAYOUT_END = 7,
};

/// "NCHW" and so on; "none" for a number that is no layout.
static inline const char *opreg_layout_name(opreg_layout layout) {
    static const char names[OPREG_LAYOUT_END][6] = {"none", "NCHW", "NHWC", "NCL", "NLC", "NCDHW", "NDHWC"};
    return names[layout >= 0 && layout < OPREG_LAYOUT_END ? layout : 0];
}

/// A number of any dtype. A caller sets `integer` for bool and integers (uint64 by its bits), else `real`
/// and `imag`. A kernel finds `real` and `imag` set always, and `integer` whenever the number is whole.
typedef struct opreg_scalar {
    opreg_dtype dtype;
    int64_t integer;
    double real, imag;
} opreg_scalar;

static inline opreg_scalar opreg_scalar_int(int64_t integer) {
    opreg_scalar scalar = {OPREG_INT64, integer, (double)integer, 0};
    return scalar;
}

static inline opreg_scalar opreg_scalar_real(double real) {
    opreg_scalar scalar = {OPREG_FLOAT64, 0, real, 0};
    return scalar;
}

static inline opreg_scalar opreg_scalar_complex(double real, double imag) {
    opreg_scalar scalar = {OPREG_COMPLEX128, 0, real, imag};
    return scalar;
}

// clang-format off
typedef struct opreg_bool_list    { const bool *items;        int64_t count; } opreg_bool_list;
typedef struct opreg_int32_list   { const int32_t *items;     int64_t count; } opreg_int32_list;
typedef struct opreg_int64_list   { const int64_t *items;     int64_t count; } opreg_int64_list;
typedef struct opreg_float32_list { const float *items;       int64_t count; } opreg_float32_list;
typedef struct opreg_float64_list { const double *items;      int64_t count; } opreg_float64_list;
typedef struct opreg_string_list  { const char *const *items; int64_t count; } opreg_string_list;
// clang-format on

/// Integers given as values or, where `tensor` is set, as a vector. The kernel gets an opreg_int64_list.
typedef struct opreg_int_array {
    const int64_t *items;
    int64_t count;
    const opreg_tensor *tensor;
} opreg_int_array;

/// One untagged argument. The operation's declaration says which member is meant: see docs/calling.md.
typedef union opreg_arg {
    const void *pointer; ///< Tensors, lists, scalars, strings, and numbers that may be left out.
    bool boolean;
    int32_t int32; ///< Also a dtype, a layout or a device.
    int64_t int64;
    opreg_float16 float16;
    float float32;
    double float64;
} opreg_arg;

/// What an opreg_value holds, and in which member of `as`.
typedef int32_t opreg_tag;
enum {
    OPREG_TAG_NONE = 0,         ///< The argument is left out.
    OPREG_TAG_TENSOR = 1,       ///< pointer: an opreg_tensor
    OPREG_TAG_SPARSE = 2,       ///< pointer: an opreg_sparse
    OPREG_TAG_TENSOR_LIST = 3,  ///< pointer: an opreg_tensor_list
    OPREG_TAG_SPARSE_LIST = 4,  ///< pointer: an opreg_sparse_list
    OPREG_TAG_BOOL = 5,         ///< integer
    OPREG_TAG_INT = 6,          ///< integer
    OPREG_TAG_UINT = 7,         ///< integer: the bits of a uint64
    OPREG_TAG_REAL = 8,         ///< real
    OPREG_TAG_COMPLEX = 9,      ///< parts
    OPREG_TAG_STRING = 10,      ///< pointer: text, which may also name a dtype, a layout or a device
    OPREG_TAG_DTYPE = 11,       ///< integer
    OPREG_TAG_LAYOUT = 12,      ///< integer
    OPREG_TAG_PLACE = 13,       ///< integer: an opreg_device
    OPREG_TAG_BOOL_LIST = 14,   ///< list of bool
    OPREG_TAG_INT_LIST = 15,    ///< list of int64_t
    OPREG_TAG_REAL_LIST = 16,   ///< list of double
    OPREG_TAG_STRING_LIST = 17, ///< list of const char *
};

/// One tagged argument. It owns nothing.
typedef struct opreg_value {
    const char *name; ///< NULL for a positional argument.
    opreg_tag tag;
    union {
        const void *pointer;
        int64_t integer;
        double real;
        double parts[2];
        struct {
            const void *items;
            int64_t count;
        } list;
    } as;
} opreg_value;

static inline opreg_value opreg_value_pointer(opreg_tag tag, const void *pointer) {
    opreg_value value = {NULL, tag, {pointer}};
    return value;
}

static inline opreg_value opreg_value_integer(opreg_tag tag, int64_t integer) {
    opreg_value value = {NULL, tag, {NULL}};
    value.as.integer = integer;
    return value;
}

static inline opreg_value opreg_value_list(opreg_tag tag, const void *items, int64_t count) {
    opreg_value value = {NULL, tag, {NULL}};
    value.as.list.items = items;
    value.as.list.count = count;
    return value;
}

static inline opreg_value opreg_value_tensor(const opreg_tensor *tensor) {
    return opreg_value_pointer(OPREG_TAG_TENSOR, tensor);
}

static inline opreg_value opreg_value_sparse(const opreg_sparse *sparse) {
    return opreg_value_pointer(OPREG_TAG_SPARSE, sparse);
}

static inline opreg_value opreg_value_string(const char *string) {
    return opreg_value_pointer(OPREG_TAG_STRING, string);
}

static inline opreg_value opreg_value_bool(bool boolean) {
    return opreg_value_integer(OPREG_TAG_BOOL, boolean);
}

static inline opreg_value opreg_value_int(int64_t integer) {
    return opreg_value_integer(OPREG_TAG_INT, integer);
}

static inline opreg_value opreg_value_real(double real) {
    opreg_value value = {NULL, OPREG_TAG_REAL, {NULL}};
    value.as.real = real;
    return value;
}

static inline opreg_value opreg_value_complex(double real, double imag) {
    opreg_value value = {NULL, OPREG_TAG_COMPLEX, {NULL}};
    value.as.parts[0] = real;
    value.as.parts[1] = imag;
    return value;
}

static inline opreg_value opreg_named(const char *name, opreg_value value) {
    value.name = name;
    return value;
}

#endif
