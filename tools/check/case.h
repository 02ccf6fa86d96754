// Cases: calls of an operation that are derived from its declaration.
//
// A case depends only on its key, its name and the seed, so every provider gets the same ones, and any one
// can be made again alone.
#ifndef OPREG_CHECK_CASE_H
#define OPREG_CHECK_CASE_H

#include "args.h"
#include "random.h"

#include <float.h>

/// What chooses a kernel on one device.
typedef struct check_key {
    const opreg_op *op;
    opreg_dtype dtype;
    const char *format;
    opreg_dtypes lacked; ///< By the device.
    bool flushes;        ///< The device does not keep subnormals.
} check_key;

/// The least normal number of the type that `dtype` is computed in.
static inline double check_least_computed(opreg_dtype dtype) {
    return opreg_dtype_real(dtype) == OPREG_FLOAT64 ? DBL_MIN : FLT_MIN;
}

typedef enum check_sizes {
    SIZES_SINGLE,   ///< No axes, or every size 1.
    SIZES_EMPTY,    ///< One size is 0.
    SIZES_SMALL,    ///< A few elements along each axis.
    SIZES_COUNTING, ///< One size is 1 in the group's first case, 2 in the next, and so on.
    SIZES_ODD,      ///< Around the widths of vectors and unrolled loops.
    SIZES_DEEP,     ///< Up to the most axes that a tensor may have.
    SIZES_LONG,     ///< One size is as large as the group allows.
    SIZES_LARGE,    ///< All sizes grow together.
    SIZES_EVEN,     ///< All sizes are one power of two, and attributes keep their defaults.
} check_sizes;

typedef enum check_values {
    VALUES_ORDINARY,  ///< From the input's `sample` range.
    VALUES_WHOLE,     ///< A few small whole numbers, so many zeros and ties.
    VALUES_ONE_SIGN,  ///< Nothing cancels, so the errors of a long sum add up.
    VALUES_LONE,      ///< One special value among ordinary ones.
    VALUES_SPECIAL,   ///< Many: NaN, infinities, zeros, subnormals and extremes.
    VALUES_FLOODED,   ///< One input is one special value throughout.
    VALUES_SUBNORMAL, ///< One input is all subnormal.
    VALUES_WIDE,      ///< Any exponent, and numbers at and beside ties of rounding.
    VALUES_ANY,       ///< One of the above.
    VALUES_UNUSED,    ///< One input is all NaN and one scalar is 0, which may mean that it must not be read.
    VALUES_STRAY,     ///< One index is out of its range, so the call must fail.
} check_values;

/// How tensors lie in memory.
enum {
    LAYOUT_TRANSPOSED = 1,
    LAYOUT_SLICED = 2,
    LAYOUT_REVERSED = 4,
    LAYOUT_MISALIGNED = 8,
    LAYOUT_EXPANDED = 16, ///< With strides of 0. For inputs only.
    LAYOUT_FENCED = 32,   ///< Against a page that cannot be touched.
    LAYOUT_ANY = LAYOUT_TRANSPOSED | LAYOUT_SLICED | LAYOUT_REVERSED | LAYOUT_MISALIGNED | LAYOUT_EXPANDED,
};

/// How the call is made.
enum {
    CALL_BROADCAST = 1, ///< The inputs' shapes differ.
    CALL_IN_PLACE = 2,
    CALL_PREPARED = 4,
    CALL_ALLOCATING = 8, ///< The outputs are left blank.
    CALL_MIXED = 16,     ///< Any of the above, at random.
};

typedef enum check_effort { EFFORT_QUICK, EFFORT_USUAL, EFFORT_THOROUGH, EFFORT_END } check_effort;

/// Cases that look for one kind of fault. The third of the group "odd" is called "odd-3".
typedef struct check_group {
    const char *name;
    int32_t counts[EFFORT_END];
    check_sizes sizes;
    int64_t elements; ///< About the most in one tensor.
    check_values values;
    uint32_t input_layouts, output_layouts, call;
} check_group;

/// How one input's tensor is to be laid out.
typedef struct check_layout {
    uint32_t flags;
    uint32_t expanded; ///< One bit for each axis whose stride is 0. Its values repeat along those.
    bool constant;     ///< For a prepared call.
} check_layout;

typedef struct check_case {
    opr_arena *arena; ///< Holds all that the case and its trials allocate.
    check_key key;
    const opreg_schema *schema;
    const check_group *group;
    int32_t index; ///< In the group, from 0.
    check_random random;
    opreg_dtype variables[OPREG_MAX_VARIABLES];
    check_args inputs;     ///< With the attributes. Tensors are contiguous, in host memory.
    check_args outputs;    ///< Blank.
    check_layout *layouts; ///< One for each slot of `inputs`.
    uint32_t call;         ///< Without CALL_MIXED.
    int32_t in_place;      ///< The slot of `inputs` that is also the first output, or -1.
    int32_t focus;         ///< The axis that attributes should name, or -1 for any.
    int32_t threads;
    bool lends_pool;
    bool pointwise; ///< Each element of the output depends on one element of each input.
} check_case;

/// The declaration's, for the case's dtype.
static inline double check_tolerance(const check_case *c) {
    const bool has_own =
        c->schema->complex_tolerance > 0 && opreg_dtype_in(c->key.dtype, OPREG_DTYPES_COMPLEX);
    return has_own ? c->schema->complex_tolerance : c->schema->tolerance;
}

// groups.c

/// Up to one with no name.
extern const check_group check_groups[];
/// How many of the first `end` parameters are scalars.
int32_t check_count_scalars(const opreg_schema *schema, int32_t end);
/// Whether an input is declared `definite`. Such an operation gets only ordinary values.
bool check_is_solver(const opreg_schema *schema);
/// How many cases of `group` the operation gets.
int32_t check_group_count(const check_group *group, const opreg_schema *schema, check_effort effort);

// case.c

/// Notes in the key what the context's device cannot do.
void check_fit_device(check_key *key, const opreg_context *ctx);
/// Returns false where the operation has no such case. `ctx` serves to infer shapes.
bool check_case_make(opreg_context *ctx, opr_arena *arena, check_key key, const check_group *group,
                     int32_t index, uint64_t seed, check_case *made);
/// Some of the `allowed` layouts; at least one if `surely`.
uint32_t check_draw_layout(check_random *random, uint32_t allowed, bool surely);

// sizes.c

enum { CHECK_MAX_SIZES = 64 };

/// A `case:` clause, or its like for an operation that has none, with a value for each size that it names.
typedef struct check_template {
    const char *texts[OPREG_MAX_PARAMS];
    int32_t count;
    const char *names[CHECK_MAX_SIZES]; ///< Each ends where its letters do.
    int64_t sizes[CHECK_MAX_SIZES];
} check_template;

/// Chooses a template and its sizes, for tensors of about `elements` at most. `turn` goes through them in
/// order.
void check_draw_template(check_case *c, int64_t turn, int64_t elements, check_template *drawn);
/// Whether a template's text for an attribute is made of sizes, and is no literal.
bool check_holds_sizes(const opreg_param *param, const char *text);
/// Reads a sum such as "a+2", and moves `text` past it.
int64_t check_read_size(check_template *drawn, const char **text);
/// Reads sizes in brackets, and the comma after them. Returns how many there are, or -1 if no bracket is
/// next.
int32_t check_read_shape(check_template *drawn, const char **text, int64_t shape[OPREG_MAX_RANK]);

// attributes.c

/// The `turn`th dtype of a set that is not empty, going round.
opreg_dtype check_nth_dtype(opreg_dtypes set, int64_t turn);
/// The dtypes that an attribute may name.
opreg_dtypes check_dtype_choices(const opreg_param *param);
/// One of the param's `choices`, which must exist.
const char *check_draw_choice(check_random *random, const opreg_param *param);
/// Gives the attribute at `index` the template's value, or else a valid one. The inputs must be there.
opreg_value check_draw_attribute(check_case *c, check_template *drawn, int32_t index, int64_t turn);

// values.c

/// Fills every tensor of the inputs, save indices.
void check_fill_inputs(check_case *c);
/// The inputs and attributes with absolute values in place of their own.
check_args check_absolute_inputs(const check_case *c);

// indices.c

/// Whether the input is declared with a range of valid indices.
bool check_holds_indices(const opreg_param *param);
/// Fills those inputs. Returns false where a stray index is wanted, and the case has no room for one.
bool check_fill_indices(opreg_context *ctx, check_case *c);

// sparse.c

/// Whether check knows the format's layout.
bool check_knows_format(const char *format);
/// Gives `sparse`, whose format and shape are set, indices and room for values.
void check_draw_sparse(check_case *c, opreg_dtype dtype, opreg_dtype index_dtype, opreg_sparse *sparse);

// definite.c

/// As check_draw_sparse, but with the values too. Returns false where it is not square.
bool check_draw_definite(check_case *c, opreg_dtype dtype, opreg_dtype index_dtype, opreg_sparse *sparse);

#endif
