// An operation's declaration as data: what the declaration compiler writes, and introspection reads.
#ifndef OPREG_SCHEMA_H
#define OPREG_SCHEMA_H

#include <opreg/value.h>

#define OPREG_MAX_PARAMS 40
#define OPREG_MAX_VARIABLES 4

typedef struct opreg_context opreg_context;

/// A kernel of any signature. Only its operation's `unpack` may call it.
typedef void (*opreg_function)(void);

/// Flags of a signature.
enum {
    OPREG_SIGNATURE_DENSE_OR_SPARSE = 1, ///< The input that gives the key's format may be either.
};

/// What kernels and typed callers are built against.
typedef struct opreg_signature {
    uint32_t struct_size;
    uint32_t flags;
    uint64_t hash; ///< Of `op` and `text`.
    const char *op;
    const char *text;   ///< The kinds and order of the arguments.
    const char *format; ///< That of a kernel which names none.
    opreg_status (*unpack)(opreg_context *ctx, const opreg_arg *args, opreg_function kernel);
} opreg_signature;

/// The kind of an argument.
typedef int32_t opreg_kind;
enum {
    OPREG_KIND_TENSOR = 0,
    OPREG_KIND_SPARSE = 1,
    OPREG_KIND_TENSOR_LIST = 2,
    OPREG_KIND_SPARSE_LIST = 3,
    OPREG_KIND_BOOL = 4,
    OPREG_KIND_INT32 = 5,
    OPREG_KIND_INT64 = 6,
    OPREG_KIND_FLOAT16 = 7,
    OPREG_KIND_FLOAT32 = 8,
    OPREG_KIND_FLOAT64 = 9,
    OPREG_KIND_SCALAR = 10,
    OPREG_KIND_DTYPE = 11,
    OPREG_KIND_LAYOUT = 12,
    OPREG_KIND_PLACE = 13,
    OPREG_KIND_STRING = 14,
    OPREG_KIND_INT_ARRAY = 15,
    OPREG_KIND_BOOL_LIST = 16,
    OPREG_KIND_INT32_LIST = 17,
    OPREG_KIND_INT64_LIST = 18,
    OPREG_KIND_FLOAT32_LIST = 19,
    OPREG_KIND_FLOAT64_LIST = 20,
    OPREG_KIND_STRING_LIST = 21,
    OPREG_KIND_END = 22,
};

/// Flags of a parameter.
enum {
    OPREG_PARAM_OPTIONAL = 1,     ///< May be left out, and then the kernel sees that.
    OPREG_PARAM_DEFAULT = 2,      ///< May be left out, and then is `default_value`.
    OPREG_PARAM_COMPUTED = 4,     ///< May be left out, and then is worked out from the arguments before it.
    OPREG_PARAM_IN_PLACE = 8,     ///< An input that the first output may be, exactly.
    OPREG_PARAM_RANGE = 16,       ///< `low` and `high` are set.
    OPREG_PARAM_WIDEN = 32,       ///< Its dtype is opreg_dtype_widen of its variable's.
    OPREG_PARAM_REAL = 64,        ///< Its dtype is opreg_dtype_real of its variable's.
    OPREG_PARAM_FINITE = 128,     ///< An input that `opreg check` gives no NaN and no infinity.
    OPREG_PARAM_DENSE_TOO = 256,  ///< A sparse input that has the format "dense" among its choices.
    OPREG_PARAM_SUBTRACTED = 512, ///< A scalar that is negative in the magnitude of OPREG_SCHEMA_ACCUMULATES.
    OPREG_PARAM_DEFINITE = 1024, ///< A sparse input that `opreg check` makes Hermitian and positive definite.
    OPREG_PARAM_UNCOMPARED = 2048, ///< An output that rounding may change by any amount, as a count of steps.
    OPREG_PARAM_WHOLE = 4096,      ///< An input whose ordinary values in `opreg check` are whole numbers.
};

/// One input, attribute or output. Indices are -1 where they do not apply.
typedef struct opreg_param {
    uint32_t struct_size;
    uint32_t flags;
    const char *name;
    const char *type; ///< As declared, such as "tensor<T>?".
    opreg_kind kind;
    opreg_dtype dtype;       ///< Where the declaration fixes it.
    int32_t variable;        ///< The type variable of its elements, of a scalar, or of a dtype's default.
    int32_t index_variable;  ///< The type variable of a sparse tensor's indices.
    int32_t dtype_attribute; ///< The parameter that, when given, is this output's dtype.
    int32_t axis_of;         ///< The input whose axes this attribute names. Kernels get them from 0 up.
    opreg_dtypes dtypes;     ///< What a dtype attribute may be; 0 for any.
    /// An attribute's valid range; for an input, the range that conformance cases draw from.
    double low, high;
    /// NULL-terminated, or NULL: a sparse tensor's formats, or the valid texts of a string or a layout.
    const char *const *choices;
    const char *default_text; ///< As declared, or NULL.
    opreg_value default_value;
    /// A number's computed default.
    double (*compute)(const opreg_arg *args);
    /// For an input of indices: sets the least and the greatest that a kernel takes. Otherwise NULL.
    void (*index_range)(const opreg_arg *args, double range[2]);
} opreg_param;

typedef struct opreg_variable {
    uint32_t struct_size;
    uint32_t reserved;
    const char *name;
    opreg_dtypes dtypes; ///< For the variable that kernels are chosen by, a plugin may serve more.
} opreg_variable;

/// Flags of a schema.
enum {
    /// All inputs are dense, and the one output has their broadcast shape.
    OPREG_SCHEMA_ELEMENTWISE = 1,
    /// `tolerance` is relative to the result on the arguments' absolute values, since terms may cancel.
    OPREG_SCHEMA_ACCUMULATES = 2,
    /// With that: it is relative to the largest finite element of the inputs and the output instead.
    OPREG_SCHEMA_NORMWISE = 4,
};

typedef struct opreg_schema {
    uint32_t struct_size;
    uint32_t flags;
    const opreg_signature *signature; ///< Has the operation's name.
    const char *doc;
    const char *text; ///< The declaration as written, less its comments.
    const char *family;
    int32_t input_count, attribute_count, output_count, variable_count;
    const opreg_param *const *params; ///< Inputs, attributes, outputs.
    const opreg_variable *const *variables;
    int32_t dtype_param;  ///< The parameter whose dtype chooses the kernel.
    int32_t format_param; ///< The sparse input whose format chooses the kernel, or -1 for "dense".
    /// Checks the arguments against each other, and sets the outputs' shapes, with -1 for a size that depends
    /// on the data. Attributes are as a kernel gets them; the outputs' dtypes are set already.
    opreg_status (*infer)(opreg_context *ctx, const opreg_arg *args);
    double tolerance; ///< In epsilons of the type that the result is computed in; 0 for exact.
    /// Templates of conformance cases: for each case, one text or NULL for each input and attribute.
    const char *const *cases;
    int64_t case_count;
    /// A kernel's parameters after the context, in C: "const opreg_tensor *x, opreg_tensor *out". A name that
    /// C or C++ keeps for itself has an underscore added.
    const char *prototype;
    /// The arithmetic operations of a call whose key has `dtype`, once `infer` has run. NULL without a
    /// `flops:` clause.
    double (*flops)(const opreg_arg *args, opreg_dtype dtype);
    /// Unless it is 0, it takes the place of `tolerance` where the key's dtype is complex.
    double complex_tolerance;
    int64_t cost; ///< About the nanoseconds that an element takes on one core; 0 where that is not declared.
} opreg_schema;

#endif
