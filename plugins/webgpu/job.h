// A job: one of the built-in shaders, with the tensors that it walks. Every kernel is made of jobs.
//
// A job's outer axes count its lines, which are independent, so a job that is beyond the adapter's limits is
// split along them. Its inner axes run along a line.
//
// No work-item may loop 65,535 times in all: lavapipe then leaves the loop, and says nothing.
#ifndef OPREG_PLUGIN_WEBGPU_JOB_H
#define OPREG_PLUGIN_WEBGPU_JOB_H

#include "backend.h"

#include <opreg/ops.h>

enum {
    WEBGPU_STRIDED = 4,  ///< The first operands, which have strides.
    WEBGPU_OPERANDS = 7, ///< The first is written.
    WEBGPU_AXES = OPREG_MAX_RANK + 4,
    WEBGPU_STATE = OPREG_COMPLEX128, ///< Stands for a vec4u, in which jobs pass results on.
};

/// What a work-item is given.
typedef enum webgpu_form {
    WEBGPU_ITEMS, ///< One of the `parts` of a line.
    WEBGPU_FLAT,  ///< The same, for a job that webgpu_run has merged into one axis: it walks no others.
    WEBGPU_LINES, ///< A line, with its group.
    WEBGPU_TILES, ///< A tile of the last two outer axes, with its group.
} webgpu_form;

typedef struct webgpu_operand {
    opreg_dtype dtype;
    void *memory; ///< NULL for one that is empty or left out, which reads as zeros.
    int64_t offset;
    int64_t reach; ///< How far the shader may step from where the strides lead, in elements, up or down.
} webgpu_operand;

typedef struct webgpu_axis {
    int64_t size, strides[WEBGPU_STRIDED];
} webgpu_axis;

typedef struct webgpu_job {
    webgpu_form form;
    opreg_dtype dtype;    ///< Of the values that it computes with.
    const char *texts[4]; ///< Lasting pieces of WGSL, or NULL.
    webgpu_operand operands[WEBGPU_OPERANDS];
    int32_t outer, rank; ///< The outer axes come first.
    webgpu_axis axes[WEBGPU_AXES];
    int64_t parts; ///< 0 for one.
    uint32_t words[8];
} webgpu_job;

/// The text of a job of items. `p` has each operand's place at the start of the line, and `q` at `part`.
#define WEBGPU_EACH(statements) "fn each(p: vec4i, part: u32) { let q = p + inner(part); " statements " }\n"

#define WEBGPU_KERNELS(op, dtypes, ...)                                                                      \
    OPREG_KERNELS(op, "webgpu", OPREG_DECLARED(op) & (dtypes), __VA_ARGS__, .flags = OPREG_STRIDED)
#define WEBGPU_KERNEL(op, ...) WEBGPU_KERNELS(op, WEBGPU_DTYPES, __VA_ARGS__)

static inline bool webgpu_is_real(opreg_dtype dtype) {
    return opreg_dtype_in(dtype, WEBGPU_REAL);
}

static inline int64_t webgpu_elements(int64_t bytes, opreg_dtype dtype) {
    const int64_t size = opreg_dtype_size(dtype);
    return size > 0 ? bytes / size : 0;
}

opreg_plugin_entry_function webgpu_add_elementwise, webgpu_add_linalg, webgpu_add_movement, webgpu_add_neural,
    webgpu_add_reduction, webgpu_add_sorting, webgpu_add_sparse;

// job.c

/// A job over the axes of `over`, of which those in the mask `inner` are inner. The `count` first operands
/// are `tensors`, which broadcast to it. One that is NULL is left out, and has the job's dtype.
webgpu_job webgpu_job_of(opreg_dtype dtype, const opreg_tensor *over, uint32_t inner, int32_t count,
                         const opreg_tensor *const *tensors);
/// All of a contiguous tensor, for an operand without strides.
webgpu_operand webgpu_whole(const opreg_tensor *tensor);
/// The product of the sizes of the axes from `first` up to `end`.
int64_t webgpu_count(const webgpu_job *job, int32_t first, int32_t end);
/// Narrows an axis to `size` places from `start` on.
void webgpu_slice(webgpu_job *job, int32_t axis, int64_t start, int64_t size);
/// How many places along an axis with this step, in bytes, fill half a binding.
int64_t webgpu_places_that_fit(const opreg_context *ctx, int64_t step);
/// Makes an operand new memory of the device, with `length` elements for each line, one after another.
opreg_status webgpu_scratch(opreg_context *ctx, webgpu_job *job, int32_t operand, opreg_dtype dtype,
                            int64_t length);
/// Gives `job` an operand of `other`, which has the same lines. It has no inner strides.
void webgpu_borrow(webgpu_job *job, int32_t operand, const webgpu_job *other, int32_t its);
opreg_status webgpu_run(opreg_context *ctx, const webgpu_job *job);

// text.c

opreg_status webgpu_program_of(opreg_context *ctx, const webgpu_job *job,
                               const opreg_webgpu_program **program);

// fold.c

/// How a line becomes one result, or its running results. See kernels/fold.wgsl.
typedef struct webgpu_rule {
    const char *term, *join, *result;
} webgpu_rule;

#define WEBGPU_TERM(state) "fn term(p: vec4i, q: vec4i, i: u32) -> vec4u { return " state "; }\n"
#define WEBGPU_JOIN(function) "fn join(a: vec4u, b: vec4u) -> vec4u { return " function "(a, b); }\n"
#define WEBGPU_RESULT(value) "fn finish(at: i32, s: vec4u) { put0(at, " value "); }\n"
#define WEBGPU_SUM_OF(value)                                                                                 \
    { WEBGPU_TERM("addend(" value ")"), WEBGPU_JOIN("add_sums"), WEBGPU_RESULT("total(s)") }

/// Both take a job with its output and up to two inputs. The rule has the words from the fifth on.
opreg_status webgpu_reduce(opreg_context *ctx, webgpu_job job, const webgpu_rule *rule);
opreg_status webgpu_scan(opreg_context *ctx, webgpu_job job, const webgpu_rule *rule);

// sorting.c

/// Runs `job`, which has one inner axis and writes a `ranked` state for each place on it, and sorts those.
/// They are then its operand 0.
opreg_status webgpu_sort(opreg_context *ctx, webgpu_job *job);

#endif
