// Describes jobs, splits those that are beyond the adapter's limits, and launches them.
#include "job.h"

#include <opreg/kit/product.h>

#include <stdlib.h>

enum { TILE = 32 }; // As in kernels/matmul.wgsl.

/// The uniform of kernels/job.wgsl.
typedef struct job_values {
    int32_t origins[8];
    uint32_t words[8];
    uint32_t outer, rank, lines, length, parts, lines_first, zero, unused;
    struct {
        int32_t strides[WEBGPU_STRIDED];
        uint32_t size, unused[3];
    } axes[WEBGPU_AXES];
} job_values;

static webgpu_operand operand_of(const opreg_tensor *tensor) {
    return (webgpu_operand){tensor->dtype, opreg_tensor_count(tensor) > 0 ? tensor->memory : NULL,
                            tensor->offset, 0};
}

webgpu_operand webgpu_whole(const opreg_tensor *tensor) {
    webgpu_operand operand = operand_of(tensor);
    operand.reach = opreg_tensor_count(tensor) - 1;
    return operand;
}

webgpu_job webgpu_job_of(opreg_dtype dtype, const opreg_tensor *over, uint32_t inner, int32_t count,
                         const opreg_tensor *const *tensors) {
    webgpu_job job = {.dtype = dtype};
    for (int32_t i = 0; i < count; i++)
        job.operands[i] = tensors[i] ? operand_of(tensors[i]) : (webgpu_operand){.dtype = dtype};
    for (uint32_t is_inner = 0; is_inner < 2; is_inner++) {
        job.outer = job.rank;
        for (int32_t axis = 0; axis < over->rank; axis++) {
            if ((inner >> axis & 1) != is_inner)
                continue;
            webgpu_axis *added = &job.axes[job.rank++];
            added->size = over->shape[axis];
            for (int32_t i = 0; i < count; i++)
                added->strides[i] = tensors[i] ? opreg_product_stride(tensors[i], over->rank - 1 - axis) : 0;
        }
    }
    if (inner != 0 && job.rank == job.outer) // A tensor without axes counts as one line.
        job.axes[job.rank++].size = 1;
    return job;
}

int64_t webgpu_count(const webgpu_job *job, int32_t first, int32_t end) {
    uint64_t count = 1;
    for (int32_t axis = first; axis < end; axis++)
        count *= (uint64_t)job->axes[axis].size;
    return (int64_t)count;
}

void webgpu_slice(webgpu_job *job, int32_t axis, int64_t start, int64_t size) {
    job->axes[axis].size = size;
    for (int i = 0; i < WEBGPU_STRIDED; i++)
        job->operands[i].offset +=
            start * job->axes[axis].strides[i] * opreg_dtype_size(job->operands[i].dtype);
}

/// The adapter's limit, or a lower one from the settings.
static int64_t limit_of(const opreg_context *ctx, const char *parameter, int64_t least, int64_t limit) {
    const int64_t wanted = opreg_parameter(ctx, parameter, limit);
    return wanted < least ? least : webgpu_min(wanted, limit);
}

static int64_t largest_binding(const opreg_context *ctx) {
    const opreg_webgpu_device *device = ctx->native_device;
    return limit_of(ctx, "binding", INT64_C(4) * device->binding_alignment, device->largest_binding);
}

int64_t webgpu_places_that_fit(const opreg_context *ctx, int64_t step) {
    return step == 0 ? INT32_MAX : largest_binding(ctx) / 2 / llabs(step) + 1;
}

opreg_status webgpu_scratch(opreg_context *ctx, webgpu_job *job, int32_t operand, opreg_dtype dtype,
                            int64_t length) {
    int64_t count = length;
    for (int32_t axis = job->rank - 1; axis >= 0; axis--) {
        job->axes[axis].strides[operand] = axis < job->outer ? count : 0;
        count *= axis < job->outer ? job->axes[axis].size : 1;
    }
    job->operands[operand] = (webgpu_operand){dtype, NULL, 0, length - 1};
    return opreg_device_scratch(ctx, count * opreg_dtype_size(dtype), &job->operands[operand].memory);
}

void webgpu_borrow(webgpu_job *job, int32_t operand, const webgpu_job *other, int32_t its) {
    job->operands[operand] = other->operands[its];
    for (int32_t axis = 0; axis < job->rank; axis++)
        job->axes[axis].strides[operand] = axis < job->outer ? other->axes[axis].strides[its] : 0;
}

/// Appends the axes of `from` from `first` up to `end` as few as their strides allow, and at least one.
static void merge_axes(webgpu_job *job, const webgpu_job *from, int32_t first, int32_t end) {
    job->axes[job->rank++] = (webgpu_axis){.size = 1};
    for (const webgpu_axis *axis = &from->axes[first]; axis < &from->axes[end]; axis++) {
        if (axis->size == 1)
            continue;
        webgpu_axis *last = &job->axes[job->rank - 1];
        bool merges = true;
        for (int i = 0; i < WEBGPU_STRIDED; i++)
            merges = merges && last->strides[i] == axis->strides[i] * axis->size;
        const int64_t size = merges || last->size == 1 ? last->size * axis->size : axis->size;
        if (!merges && last->size != 1)
            last = &job->axes[job->rank++];
        *last = *axis;
        last->size = size;
    }
}

/// The binding of what an operand touches along the axes from `first` on.
static opreg_webgpu_binding binding_of(const opreg_context *ctx, const webgpu_job *job, int32_t operand,
                                       int32_t first) {
    const webgpu_operand *own = &job->operands[operand];
    const int64_t size = opreg_dtype_size(own->dtype);
    int64_t ends[2] = {0, 1};
    ends[own->reach > 0] += own->reach;
    for (int32_t axis = first; operand < WEBGPU_STRIDED && axis < job->rank; axis++) {
        const int64_t move =
            job->axes[axis].size > 0 ? (job->axes[axis].size - 1) * job->axes[axis].strides[operand] : 0;
        ends[move > 0] += move;
    }
    return opreg_webgpu_range(ctx->native_device, own->memory, own->offset + ends[0] * size,
                              own->offset + ends[1] * size);
}

static int64_t groups_of(const webgpu_job *job) {
    const int32_t rows = job->outer - 2;
    const int64_t lines = webgpu_count(job, 0, job->outer);
    if (job->form != WEBGPU_TILES)
        return job->form == WEBGPU_LINES ? lines : webgpu_divide_up(lines * job->parts, WEBGPU_GROUP);
    return webgpu_count(job, 0, rows) * webgpu_divide_up(job->axes[rows].size, TILE) *
           webgpu_divide_up(job->axes[rows + 1].size, TILE);
}

/// The outer axis along which `operand` moves furthest, or for -1 the longest. It is -1 where none moves.
static int32_t axis_to_halve(const webgpu_job *job, int32_t operand) {
    int32_t best = -1;
    int64_t furthest = 0;
    for (int32_t axis = 0; axis < job->outer; axis++) {
        const int64_t move =
            (job->axes[axis].size - 1) * (operand < 0 ? 1 : llabs(job->axes[axis].strides[operand]));
        if (move > furthest) {
            furthest = move;
            best = axis;
        }
    }
    return best;
}

static size_t describe(const webgpu_job *job, job_values *values) {
    memcpy(values->words, job->words, sizeof job->words);
    values->outer = (uint32_t)job->outer;
    values->rank = (uint32_t)job->rank;
    values->lines = (uint32_t)webgpu_count(job, 0, job->outer);
    values->length = (uint32_t)webgpu_count(job, job->outer, job->rank);
    values->parts = (uint32_t)job->parts;
    // Neighbouring work-items should read neighbouring elements.
    values->lines_first = llabs(job->axes[job->outer - 1].strides[1]) == 1;
    for (int32_t axis = 0; axis < job->rank; axis++) {
        values->axes[axis].size = (uint32_t)job->axes[axis].size;
        for (int i = 0; i < WEBGPU_STRIDED; i++)
            values->axes[axis].strides[i] = (int32_t)job->axes[axis].strides[i];
    }
    return offsetof(job_values, axes) + (size_t)job->rank * sizeof values->axes[0];
}

typedef struct launcher {
    opreg_context *ctx;
    const opreg_webgpu_program *program;
    int64_t largest_binding, most_groups;
} launcher;

static opreg_status launch_or_split(const launcher *by, const webgpu_job *job);

static opreg_status halve(const launcher *by, const webgpu_job *job, int32_t axis) {
    const int64_t size = job->axes[axis].size;
    for (int64_t start = 0, count = size / 2; start < size; start += count, count = size - count) {
        webgpu_job half = *job;
        webgpu_slice(&half, axis, start, count);
        OPREG_TRY(launch_or_split(by, &half));
    }
    return OPREG_OK;
}

static opreg_status launch_or_split(const launcher *by, const webgpu_job *job) {
    opreg_webgpu_binding bindings[WEBGPU_OPERANDS], *binding = bindings;
    job_values values = {0};
    for (int32_t i = 0; i < WEBGPU_OPERANDS; i++) {
        const webgpu_operand *operand = &job->operands[i];
        if (!operand->memory)
            continue;
        *binding = binding_of(by->ctx, job, i, 0);
        if (binding->bytes > by->largest_binding) {
            const int64_t line = binding_of(by->ctx, job, i, job->outer).bytes;
            if (line <= by->largest_binding)
                return halve(by, job, axis_to_halve(job, i));
            return opreg_fail(by->ctx, OPREG_UNSUPPORTED,
                              "it needs %" PRId64 " bytes in one binding, and the adapter's "
                              "maxStorageBufferBindingSize is %" PRId64,
                              line, by->largest_binding);
        }
        values.origins[i] = (int32_t)webgpu_elements(operand->offset - binding++->offset, operand->dtype);
    }
    // Work-items are counted in a u32, with room for those that fill the grid.
    const int64_t groups = groups_of(job),
                  most = webgpu_min(by->most_groups * by->most_groups, INT32_MAX / WEBGPU_GROUP);
    if (groups > most && axis_to_halve(job, -1) >= 0)
        return halve(by, job, axis_to_halve(job, -1));
    const int64_t rows = webgpu_divide_up(groups, by->most_groups);
    const opreg_webgpu_launch launch = {sizeof launch,
                                        (int32_t)describe(job, &values),
                                        &values,
                                        bindings,
                                        {webgpu_divide_up(groups, rows), rows, 1}};
    return webgpu_launch(by->ctx, by->program, &launch);
}

opreg_status webgpu_run(opreg_context *ctx, const webgpu_job *job) {
    if (webgpu_count(job, 0, job->outer) == 0)
        return OPREG_OK;
    if (webgpu_count(job, job->outer, job->rank) > INT32_MAX)
        return opreg_fail(ctx, OPREG_UNSUPPORTED, "on webgpu a line has at most 2^31 - 1 elements");
    const opreg_webgpu_device *device = ctx->native_device;
    launcher by = {ctx, NULL, largest_binding(ctx), limit_of(ctx, "side", 1, device->most_groups)};
    webgpu_job merged = *job;
    const int32_t batch = job->form == WEBGPU_TILES ? job->outer - 2 : job->outer;
    merged.parts += job->parts == 0;
    merged.rank = 0;
    merge_axes(&merged, job, 0, batch);
    for (int32_t axis = batch; axis < job->outer; axis++)
        merged.axes[merged.rank++] = job->axes[axis];
    merged.outer = merged.rank;
    merge_axes(&merged, job, job->outer, job->rank);
    if (job->form == WEBGPU_ITEMS && job->rank == job->outer && merged.outer == 1 && merged.parts == 1)
        merged.form = WEBGPU_FLAT;
    OPREG_TRY(webgpu_program_of(ctx, &merged, &by.program));
    return launch_or_split(&by, &merged);
}
