// The kernels, on the host's side: each fills in a command, and runs a program on it. None takes strides,
// so the registry hands them contiguous tensors. The composites give the device its other operations.
#include "programs.h"
#include "scratchpad.h"

#include <opreg/kit/shape.h>
#include <opreg/ops.h>

static address address_of(const opreg_tensor *tensor) {
    return (uintptr_t)tensor->memory + (address)tensor->offset;
}

static opreg_status run(opreg_context *ctx, core_program *program, const command *job, uint64_t *mail) {
    const char *fault = machine_run(opreg_device_of(ctx, SCRATCHPAD), program, (uintptr_t)job, mail);
    return fault ? opreg_fail(ctx, OPREG_FAILED, "a core was halted: %s", fault) : OPREG_OK;
}

/// One function serves several rows, each of which has its opcode as `user`.
static opcode opcode_of(const opreg_context *ctx) {
    return *(const opcode *)opreg_user_data(ctx);
}

static opreg_status binary(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                           opreg_tensor *out) {
    command job = {.code = opcode_of(ctx), .from = x->dtype, .to = out->dtype};
    opreg_walk_init(&job.walk, y ? 3 : 2, (const opreg_tensor *[]){out, x, y});
    return run(ctx, elementwise_program, &job, NULL);
}

static opreg_status unary(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return binary(ctx, x, NULL, out);
}

static opreg_status astype(opreg_context *ctx, const opreg_tensor *x, opreg_dtype dtype, opreg_tensor *out) {
    (void)dtype; // It is the output's.
    return unary(ctx, x, out);
}

static opreg_status gives_floats(opreg_context *ctx, const opreg_tensor *x, opreg_dtype dtype,
                                 opreg_tensor *out) {
    (void)ctx, (void)x, (void)out;
    return opreg_dtype_in(dtype, SCRATCHPAD_FLOATS) ? OPREG_OK : OPREG_DECLINED;
}

/// One result needs no transfer: the cores mail their parts, and the host joins them in a fixed order.
static opreg_status run_for_total(opreg_context *ctx, core_program *program, const command *job,
                                  double *total) {
    uint64_t mail[CORES];
    OPREG_TRY(run(ctx, program, job, mail));
    *total = fold_start(job->code);
    for (int i = 0; i < CORES; i++) {
        double part;
        memcpy(&part, &mail[i], sizeof part);
        *total = fold_join(job->code, *total, part);
    }
    return OPREG_OK;
}

static opreg_status reduce_all(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    const command job = {.code = opcode_of(ctx), .x = address_of(x), .fold = {1, opreg_tensor_count(x), 1}};
    double total;
    OPREG_TRY(run_for_total(ctx, reduction_program, &job, &total));
    *(float *)opreg_tensor_data(out) = (float)total;
    return OPREG_OK;
}

static int64_t size_of_axes(const opreg_tensor *x, int32_t first, int32_t end) {
    int64_t size = 1;
    for (int32_t axis = first; axis < end; axis++)
        size *= x->shape[axis];
    return size;
}

/// Makes one pass for each run of neighbouring axes, from the last to the first.
static opreg_status reduce(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                           opreg_tensor *out) {
    (void)keepdims;
    if (opreg_tensor_count(out) == 1)
        return reduce_all(ctx, x, out);
    command job = {.code = opcode_of(ctx), .x = address_of(x), .out = address_of(out), .fold.inner = 1};
    if (opreg_tensor_count(x) == 0) { // Every result is a sum of nothing.
        job.fold.outer = opreg_tensor_count(out);
        return run(ctx, reduction_program, &job, NULL);
    }
    uint32_t left = opreg_axes_mask(axis);
    int32_t next = x->rank;
    do {
        for (; next > 0 && !(left >> (next - 1) & 1); next--)
            job.fold.inner *= x->shape[next - 1];
        const int32_t end = next;
        for (; next > 0 && left >> (next - 1) & 1; next--)
            left ^= 1U << (next - 1);
        job.fold.outer = size_of_axes(x, 0, next);
        job.fold.length = size_of_axes(x, next, end);
        void *partial = NULL;
        if (left)
            OPREG_TRY(opreg_device_scratch(ctx, job.fold.outer * job.fold.inner * (int64_t)sizeof(float),
                                           &partial));
        job.out = left ? (uintptr_t)partial : address_of(out);
        OPREG_TRY(run(ctx, reduction_program, &job, NULL));
        job.x = job.out;
    } while (left);
    return OPREG_OK;
}

static opreg_status matmul(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *y,
                           opreg_tensor *out) {
    const command job = {.code = MATMUL,
                         .x = address_of(x),
                         .y = address_of(y),
                         .out = address_of(out),
                         .product = opreg_product_of(x, y, out)};
    return run(ctx, product_program, &job, NULL);
}

/// It is no primitive, but fused: the device has no spmv, and so not the composite.
static opreg_status norm(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, bool root,
                         opreg_tensor *out) {
    const bool is_csr = strcmp(a->format, "csr") == 0;
    const command job = {.code = SUM,
                         .x = address_of(x),
                         .y = address_of(y),
                         .norm = {.values = address_of(&a->parts[0]),
                                  .indices = address_of(&a->parts[1]),
                                  .starts = is_csr ? address_of(&a->parts[OPREG_CSR_STARTS]) : 0,
                                  .rows = a->shape[0],
                                  .columns = a->shape[1],
                                  .bands = is_csr ? 0 : a->parts[OPREG_BANDED_OFFSETS].shape[0],
                                  .index_size = opreg_dtype_size(a->parts[1].dtype),
                                  .alpha = (float)alpha.real,
                                  .beta = (float)beta.real}};
    double squares;
    OPREG_TRY(run_for_total(ctx, is_csr ? csr_norm_program : banded_norm_program, &job, &squares));
    *(float *)opreg_tensor_data(out) = (float)(root ? sqrt(squares) : squares);
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    OPREG_KERNEL(add, SCRATCHPAD, OPREG_FLOAT32, binary, .user = &(opcode){ADD}),
    OPREG_KERNEL(subtract, SCRATCHPAD, OPREG_FLOAT32, binary, .user = &(opcode){SUBTRACT}),
    OPREG_KERNEL(multiply, SCRATCHPAD, OPREG_FLOAT32, binary, .user = &(opcode){MULTIPLY}),
    OPREG_KERNEL(divide, SCRATCHPAD, OPREG_FLOAT32, binary, .user = &(opcode){DIVIDE}),
    OPREG_KERNEL(exp, SCRATCHPAD, OPREG_FLOAT32, unary, .user = &(opcode){EXP}),
    OPREG_KERNELS(astype, SCRATCHPAD, SCRATCHPAD_FLOATS, astype, .user = &(opcode){CONVERT},
                  .accepts = OPREG_HOOK(astype, gives_floats)),
    OPREG_KERNEL(sum, SCRATCHPAD, OPREG_FLOAT32, reduce, .user = &(opcode){SUM}),
    OPREG_KERNEL(max, SCRATCHPAD, OPREG_FLOAT32, reduce, .user = &(opcode){MAX}),
    OPREG_KERNEL(matmul, SCRATCHPAD, OPREG_FLOAT32, matmul),
    OPREG_KERNEL(scaled_product_sum_norm, SCRATCHPAD, OPREG_FLOAT32, norm, .format = "csr banded"),
};

opreg_status scratchpad_add_kernels(const opreg_host *host, opreg_plugin *plugin) {
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
