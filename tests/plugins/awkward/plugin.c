// The awkward device's few kernels, all for contiguous float32, and backends that have no devices.
#include "awkward.h"
#include "awkward_rules.h"
#include "device.h"

#include <stdlib.h>

static opreg_address at(const opreg_tensor *tensor) {
    return tensor ? (opreg_address){tensor->memory, tensor->offset} : (opreg_address){0};
}

static void add_step(const awkward_step *step, void *const *data) {
    for (int64_t i = 0; i < step->count; i++)
        ((float *)data[0])[i] = ((float *)data[1])[i] + step->factors[0] * ((float *)data[2])[i];
}

static opreg_status same_shapes(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                opreg_tensor *out) {
    (void)ctx;
    int64_t count = opreg_tensor_count(out);
    return opreg_tensor_count(x1) == count && opreg_tensor_count(x2) == count ? OPREG_OK : OPREG_DECLINED;
}

static opreg_status add(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                        opreg_tensor *out) {
    int64_t count = opreg_tensor_count(out) + awkward_strikes("overrun");
    return awkward_launch(ctx, &(awkward_step){add_step, {at(out), at(x1), at(x2)}, count, .factors = {1}});
}

static void negate_step(const awkward_step *step, void *const *data) {
    for (int64_t i = 0; i < step->count; i++)
        ((float *)data[0])[i] = -((float *)data[1])[i];
}

/// By way of scratch space, and a call of its own.
static opreg_status subtract(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                             opreg_tensor *out) {
    opreg_tensor negated = opreg_tensor_wrap(NULL, x2->dtype, x2->rank, x2->shape);
    int64_t count = opreg_tensor_count(x2);
    negated.device = ctx->device;
    OPREG_TRY(opreg_device_scratch(ctx, count * (int64_t)sizeof(float), &negated.memory));
    OPREG_TRY(
        awkward_launch(ctx, &(awkward_step){negate_step, {at(&negated), at(x2)}, count, .factors = {0}}));
    return opreg_ops_add(ctx, x1, &negated, out);
}

static opreg_status is_vector(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    (void)ctx, (void)out;
    return x->rank == 1 ? OPREG_OK : OPREG_DECLINED;
}

/// With no place for the indices, it counts them.
static void nonzero_step(const awkward_step *step, void *const *data) {
    int64_t found = 0;
    for (int64_t i = 0; i < step->count; i++) {
        if (((float *)data[1])[i] != 0 && data[2])
            ((int64_t *)data[2])[found] = i;
        found += ((float *)data[1])[i] != 0;
    }
    *(int64_t *)data[0] = found;
}

static opreg_status nonzero(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    awkward_step step = {nonzero_step, {{0}, at(x)}, opreg_tensor_count(x), .factors = {0}};
    OPREG_TRY(opreg_device_scratch(ctx, sizeof(int64_t), &step.addresses[0].memory));
    OPREG_TRY(awkward_launch(ctx, &step));
    int64_t found;
    opreg_reason reason;
    opreg_status status =
        awkward_backend.copy(ctx->native_device, ctx->stream, OPREG_TO_HOST, (opreg_address){&found, 0},
                             step.addresses[0], sizeof found, &reason);
    if (status != OPREG_OK)
        return opreg_fail(ctx, status, "%s", reason.text);
    OPREG_TRY(opreg_allocate_output(ctx, OPREG_INT64, 2, (int64_t[]){found, 1}, out));
    step.addresses[2] = at(out);
    return awkward_launch(ctx, &step);
}

static opreg_status split(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list sizes, int32_t axis,
                          opreg_tensor_list *out) {
    (void)sizes, (void)axis;
    opreg_address from = at(x);
    for (const opreg_tensor *piece = out->items; piece < out->items + out->count; piece++) {
        int64_t bytes = opreg_tensor_count(piece) * opreg_dtype_size(x->dtype);
        opreg_reason reason;
        opreg_status status = bytes == 0
                                  ? OPREG_OK
                                  : awkward_backend.copy(ctx->native_device, ctx->stream, OPREG_WITHIN_DEVICE,
                                                         at(piece), from, bytes, &reason);
        if (status != OPREG_OK)
            return opreg_fail(ctx, status, "%s", reason.text);
        from.offset += bytes;
    }
    return OPREG_OK;
}

static opreg_status along_rows(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list sizes,
                               int32_t axis, opreg_tensor_list *out) {
    (void)ctx, (void)x, (void)sizes, (void)out;
    return axis == 0 ? OPREG_OK : OPREG_DECLINED;
}

static void spmv_step(const awkward_step *step, void *const *data) {
    const float *values = data[1], *x = data[4];
    const int32_t *columns = data[2], *starts = data[3];
    for (int64_t row = 0; row < step->count; row++) {
        double sum = 0;
        for (int32_t entry = starts[row]; entry < starts[row + 1]; entry++)
            sum += (double)values[entry] * x[columns[entry]];
        ((float *)data[0])[row] = (float)(step->factors[0] * sum);
    }
}

static opreg_status spmv(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                         const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta, opreg_tensor *out) {
    (void)y, (void)beta;
    const opreg_tensor *parts = a->parts;
    return awkward_launch(ctx, &(awkward_step){spmv_step,
                                               {at(out), at(&parts[0]), at(&parts[1]), at(&parts[2]), at(x)},
                                               a->shape[0],
                                               .factors = {(float)alpha.real}});
}

static opreg_status is_plain(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                             const opreg_tensor *y, opreg_scalar alpha, opreg_scalar beta,
                             opreg_tensor *out) {
    (void)ctx, (void)x, (void)alpha, (void)beta, (void)out;
    return !y && a->parts[1].dtype == OPREG_INT32 ? OPREG_OK : OPREG_DECLINED;
}

/// `user` is the status to give.
static opreg_status enumerate_none(void *user, int32_t index, opreg_device_properties *properties,
                                   opreg_reason *reason) {
    (void)index, (void)properties;
    opreg_status status = *(opreg_status *)user;
    if (status == OPREG_NOT_FOUND)
        return status;
    return opreg_because(reason, status, "%s",
                         status == OPREG_NOT_COMPILED ? "configure with -DUNBUILT=ON"
                                                      : "libdriver.so is missing");
}

#define ROW(op, function, test)                                                                              \
    OPREG_KERNEL(op, "awkward", OPREG_FLOAT32, function, .accepts = OPREG_HOOK(op, test))

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {ROW(add, add, same_shapes), ROW(subtract, subtract, same_shapes),
                                           ROW(nonzero, nonzero, is_vector), ROW(split, split, along_rows),
                                           ROW(spmv, spmv, is_plain)};
    static const opreg_kernel control = OPREG_KERNEL(awkward_control, "cpu", OPREG_INT64, awkward_control);
    static opreg_status statuses[] = {OPREG_UNAVAILABLE, OPREG_NOT_FOUND, OPREG_NOT_COMPILED};
    static const char *const names[] = {"driverless", "vacant", "unbuilt"};
    const char *mib = host->option(plugin, "mib"), *fault = host->option(plugin, "fault");
    if (mib)
        awkward_memory_bytes = strtoll(mib, NULL, 10) << 20;
    if (fault) {
        int64_t counts[3];
        opreg_tensor out = opreg_tensor_wrap(counts, OPREG_INT64, 1, (int64_t[]){3});
        OPREG_TRY(awkward_control(NULL, fault, &out));
    }
    for (int64_t i = 0; i < OPREG_COUNT(names); i++)
        OPREG_TRY(host->add_backend(plugin, &(opreg_backend){.struct_size = sizeof(opreg_backend),
                                                             .name = names[i],
                                                             .user = &statuses[i],
                                                             .enumerate = enumerate_none}));
    OPREG_TRY(host->add_backend(plugin, &awkward_backend));
    OPREG_TRY(opreg_declare_awkward(host, plugin));
    OPREG_TRY(host->add_kernels(plugin, &control, 1));
    return host->option(plugin, "primitives") ? awkward_add_primitives(host, plugin)
                                              : host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(awkward, load)
