// One call on its way: begun, bound, checked, planned, resolved, executed and ended.
//
// `args` start as a typed caller's slots, and are turned in place into a kernel's. What they come to point to
// is the caller's, or in the context's scratch.
#ifndef OPREG_REGISTRY_CALL_H
#define OPREG_REGISTRY_CALL_H

#include "registry/calls/context.h"
#include "registry/calls/kinds.h"

#define OPR_INLINE static inline __attribute__((always_inline))
#define OPR_UNLIKELY(condition) __builtin_expect((condition), 0)

typedef struct opr_call {
    opr_context *ctx;
    const opreg_op *op;
    const opr_snapshot *snapshot;
    const opreg_schema *schema;
    int32_t first_output, count;
    bool needs_memory;    ///< False where the call is only inferred or explained.
    bool has_blanks;      ///< An output is to be allocated.
    bool depends_on_data; ///< The kernel decides the size of an output.
    bool concluded;       ///< It is collective, and the ranks have settled its status.
    uint64_t heap_lists;  ///< One bit for each output list whose items the call has allocated.
    opreg_dtype variables[OPREG_MAX_VARIABLES];
    const char *format;
    opr_target target;
    opreg_device device; ///< Where the kernel runs: the context's, or the host after falling back.
    struct opr_constant **constants; ///< Those of the prepared call that this is a run of, or NULL.
    struct opr_detoured *detoured;   ///< Outputs that the kernel writes elsewhere.

    // What the context had when the call began.
    size_t outer_top;
    int64_t outer_flat;
    void *outer_state;
    opr_kept *outer_keeping;
    struct opr_placement *outer_placement;
    opreg_device outer_device;
    int64_t start;

    void *outputs[OPREG_MAX_PARAMS]; ///< The caller's, by parameter; NULL where left out.
    opreg_arg args[OPREG_MAX_PARAMS];
} opr_call;

/// A call's tagged arguments.
typedef struct opr_values {
    const opreg_value *args, *outputs;
    int32_t arg_count, output_count;
} opr_values;

/// Two neighbouring 32-bit fields, to be compared at once.
OPR_INLINE uint64_t opr_pair(const void *fields) {
    uint64_t pair;
    memcpy(&pair, fields, sizeof pair);
    return pair;
}

static inline const opreg_param *opr_param(const opr_call *call, int32_t index) {
    return call->schema->params[index];
}

static inline opr_items opr_call_items(const opr_call *call, int32_t index) {
    return opr_items_of(opr_param(call, index)->kind, call->args[index].pointer);
}

/// The only provider that may serve the call, or NULL.
static inline const char *opr_call_pin(const opr_call *call) {
    const opr_target *caller = call->target.caller;
    if (!caller)
        return call->ctx->pin;
    return caller->kernel && (caller->kernel->row.flags & OPREG_REFERENCE) ? OPR_REFERENCE : NULL;
}

// frame.c

/// Makes the call the context's innermost. Every call that is opened is ended.
void opr_call_open(opr_call *call, opr_context *ctx);
/// Opens a call of `op` as it is now declared. On failure the call is not open.
opreg_status opr_call_begin(opr_call *call, opreg_context *ctx, const opreg_op *op, bool needs_memory);
opreg_status opr_call_end(opr_call *call, opreg_status status);
/// Ends a call that a trace shows, under `category`.
opreg_status opr_call_end_traced(opr_call *call, const char *category, opreg_status status);

// bind.c

/// Fills the slots from tagged values. Outputs may be left out only with `outputs_optional`.
opreg_status opr_call_bind(opr_call *call, opr_values values, bool outputs_optional);

// convert.c. Messages have no subject.

/// Makes a typed caller's slot from a value that is not OPREG_TAG_NONE.
opreg_status opr_convert(opr_context *ctx, const opreg_param *param, const opreg_value *value,
                         opreg_arg *slot);
/// Stores the number `value` at `to` as one of `kind`.
opreg_status opr_convert_number(opreg_kind kind, const opreg_value *value, void *to);
/// Whether `value` is a number.
bool opr_convert_scalar(const opreg_value *value, opreg_scalar *scalar);

// inputs.c and attributes.c

/// Checks the inputs, binds the type variables, and finds the format.
opreg_status opr_call_check_inputs(opr_call *call);
/// Checks the indices of one input, unless they are marked with one of the flags `trusted`.
opreg_status opr_call_check_indices(const opr_call *call, int32_t index, uint32_t trusted);
opreg_status opr_call_check_attributes(opr_call *call);

// plan.c

/// Works out the outputs' dtypes and shapes, and holds those that were supplied to them.
opreg_status opr_call_plan(opr_call *call);
/// Checks inputs and attributes, finds the key, and plans.
opreg_status opr_call_check(opr_call *call);

// outputs.c

/// Makes lists for blank outputs, and where the call needs memory, allocates the tensors of known size.
opreg_status opr_call_allocate(opr_call *call);
/// Fails if the kernel left an output without memory, or a sparse one without its parts.
opreg_status opr_call_check_allocated(const opr_call *call);
/// Gives what was allocated to the caller if `status` is OPREG_OK, and otherwise frees it. Returns `status`.
opreg_status opr_call_deliver(opr_call *call, opreg_status status);

// resolve.c

typedef enum opr_verdict {
    OPR_OTHER_KEY,
    OPR_CHOSEN,
    OPR_OUTRANKED,
    OPR_DECLINES,
    OPR_IS_UNAVAILABLE,
    OPR_NOT_PINNED,
    OPR_IS_CALLER,
    OPR_LACKS_NEEDS,
} opr_verdict;

/// Chooses the kernel. `accepts` hooks are asked only with `has_args`. `verdicts` is NULL, or is given one
/// for each of the snapshot's choices.
opreg_status opr_call_resolve(opr_call *call, bool has_args, opr_verdict *verdicts);

// miss.c

OPR_COLD opreg_status opr_call_miss(const opr_call *call, const opr_verdict *verdicts);
/// Says that the context's device lacks `dtype`.
OPR_COLD opreg_status opr_call_refuse_dtype(const opr_call *call, opreg_dtype dtype);

// overlap.c

/// Fails if two elements of the outputs share memory.
opreg_status opr_call_check_apart(const opr_call *call);

// stage.c

/// Whether `in`, the parameter at `index`, could be at the very address of the first output, `out`.
bool opr_may_share(const opr_call *call, int32_t index, const opreg_tensor *in, const opreg_tensor *out);
/// Whether the kernel can be given the tensors as they are.
bool opr_call_fits_kernel(const opr_call *call);
/// Puts contiguous copies in place of the tensors that the kernel cannot be given.
opreg_status opr_call_stage(opr_call *call);
/// Copies staged outputs to where they belong.
opreg_status opr_call_unstage(const opr_call *call);

// execute.c

/// What `ctx->flat` is for this call.
int64_t opr_call_flat(const opr_call *call);
/// Whether the kernel has anything to write, or other ranks wait for it.
bool opr_call_has_work(const opr_call *call);
/// Runs a kernel or a hook on the call's arguments, and completes the message if it fails.
opreg_status opr_call_enter(opr_call *call, opreg_function function);
/// Places, stages, allocates, runs and delivers a call that is planned and resolved.
opreg_status opr_call_execute(opr_call *call);

// collective.c

/// Whether this begins the context's outermost collective call, which opr_collective_end must then end.
bool opr_collective_begin(opreg_context *ctx, const opreg_op *op);
/// Gives the status that every rank returns.
opreg_status opr_collective_end(opreg_context *ctx, opreg_status status);
/// Both, for a call that is not executed, if it is collective and not concluded. Otherwise gives `status`.
OPR_COLD opreg_status opr_conclude_slots(const opr_call *call, const opreg_arg *args, opreg_status status);
opreg_status opr_conclude_values(const opr_call *call, opr_values values, opreg_status status);

// describe.c. These return `status`.

/// Puts the operation and one argument before a message that has no subject. `item` is -1 outside a list.
OPR_COLD opreg_status opr_blame_argument(opreg_status status, const opr_call *call, int32_t index,
                                         int64_t item);
/// Completes the message of a kernel, or with `kernel` NULL a shape rule, that failed.
OPR_COLD opreg_status opr_blame_kernel(opreg_status status, opr_context *ctx, const opr_kernel *kernel,
                                       const opreg_schema *schema, const opreg_arg *args);
/// Says that an argument is missing.
OPR_COLD opreg_status opr_refuse_missing(const opr_call *call, int32_t index);
/// Appends a line with the operation's arguments as they are declared.
OPR_COLD void opr_error_append_usage(const opreg_schema *schema);
/// Appends a line with a call's inputs and attributes.
OPR_COLD void opr_error_append_arguments(const opreg_schema *schema, const opreg_arg *args);

// invoke.c

opreg_status opr_host_invoke(opreg_context *ctx, const opreg_signature *signature, const opreg_arg *args);

// borrow.c

opreg_status opr_host_infer_as(opreg_context *ctx, const opreg_schema *own, const opreg_arg *args,
                               const char *op, const int32_t *params, int32_t count);

/// Bracket a kernel that is entered from a clear context, without a frame.
static inline void opr_direct_enter(opr_context *ctx, const opr_target *target, int64_t flat) {
    ctx->running = target;
    ctx->visible.flat = flat;
    ctx->explained = false;
}

static inline void opr_direct_leave(opr_context *ctx) {
    ctx->running = NULL;
    ctx->scratch.top = 0;
}

#endif
