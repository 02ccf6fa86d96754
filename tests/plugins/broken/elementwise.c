// add, exp, astype, split and nonzero, with the faults that such kernels have.
#include "broken.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/// `x` with the shape of `out`.
static opreg_tensor operand(const opreg_tensor *x, const opreg_tensor *out) {
    opreg_tensor view = opreg_tensor_wrap(opreg_tensor_data(x), x->dtype, out->rank, out->shape);
    for (int32_t axis = 0; axis < out->rank; axis++) {
        int32_t own = axis - (out->rank - x->rank);
        view.strides[axis] = own < 0 || x->shape[own] == 1 ? 0 : x->strides[own];
    }
    return view;
}

/// Wrong ways to find an element, each of which stays inside the tensor.
static int64_t misplace(const opreg_tensor *x, const opreg_tensor *view, int64_t position) {
    bool negative = false, zero = false;
    for (int32_t axis = 0; axis < x->rank; axis++) {
        negative = negative || (x->strides[axis] < 0 && x->shape[axis] > 1);
        zero = zero || x->strides[axis] == 0;
    }
    if (has_fault("strides") && !negative && !zero && opreg_tensor_count(x) == opreg_tensor_count(view))
        return position;
    if (has_fault("negative-strides") && negative)
        return 0;
    if (has_fault("broadcast"))
        return opreg_element_index(x, position % opreg_tensor_count(x));
    if (has_fault("alignment") && (uintptr_t)opreg_tensor_data(x) % 16 != 0 && opreg_tensor_is_contiguous(x))
        return 0;
    return opreg_element_index(view, position);
}

static opreg_scalar add_elements(opreg_scalar a, opreg_scalar b) {
    if (a.dtype == OPREG_INT32)
        return has_fault("saturates") ? opreg_scalar_real(a.real + b.real)
                                      : opreg_scalar_int(a.integer + b.integer);
    double sum = a.real + b.real;
    if (has_fault("one-dtype"))
        sum = (float)sum;
    if (has_fault("nan") && isnan(sum))
        sum = 0;
    if (has_fault("infinity") && isinf(sum))
        sum = copysign(FLT_MAX, sum);
    if (has_fault("signed-zero") && sum == 0)
        sum = 0;
    if (has_fault("flushes") && fabs(sum) < (a.dtype == OPREG_FLOAT32 ? FLT_MIN : DBL_MIN))
        sum = copysign(0, sum);
    return opreg_scalar_real(sum);
}

static void misbehave(const opreg_tensor *x1, const opreg_tensor *out) {
    int64_t count = opreg_tensor_count(out), size = opreg_dtype_size(out->dtype);
    char *data = opreg_tensor_data(out);
    bool packed = opreg_tensor_is_contiguous(out);
    if (has_fault("writes-before") && packed)
        data[-1] = (char)0xff;
    if (has_fault("writes-after") && packed)
        data[count * size] = 0;
    if (has_fault("writes-between") && out->rank == 1 && count > 1 && out->strides[0] > 1)
        data[size] = 0;
    if (has_fault("changes-input") && opreg_tensor_data(x1) != data)
        opreg_tensor_set(x1, 0, opreg_scalar_int(1000));
    if (has_fault("reads-after") && opreg_tensor_is_contiguous(x1))
        (void)((volatile char *)opreg_tensor_data(x1))[opreg_tensor_count(x1) * size];
    if (has_fault("crash") && count == 17)
        raise(SIGABRT);
    if (has_fault("exit") && count == 17)
        exit(0);
    while (has_fault("hang") && count == 17)
        pause();
    if (has_fault("rounding-mode"))
        fesetround(FE_TOWARDZERO);
    if (has_fault("prints"))
        puts("a kernel's chatter");
}

static opreg_status add(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                        opreg_tensor *out) {
    int64_t count = opreg_tensor_count(out);
    if (has_fault("error") && count == 17)
        return opreg_fail(ctx, OPREG_FAILED, "the device is on fire");
    if (has_fault("declines-late") && count == 17)
        return OPREG_DECLINED;
    if (has_fault("declines-late-aloud") && count == 17)
        return opreg_fail(ctx, OPREG_DECLINED, "not today");
    if (has_fault("crashes-always"))
        raise(SIGABRT);
    opreg_tensor a = operand(x1, out), b = operand(x2, out);
    for (int64_t i = 0; i < count; i++) {
        if (has_fault("in-place"))
            opreg_tensor_set(out, i, opreg_scalar_int(0));
        opreg_scalar sum = add_elements(opreg_element_get(a.dtype, a.memory, misplace(x1, &a, i)),
                                        opreg_element_get(b.dtype, b.memory, misplace(x2, &b, i)));
        bool wrong =
            (has_fault("tail") && count % 64 == 61 && i == count - 1) ||
            (has_fault("0-d") && out->rank == 0) || (has_fault("rank-16") && out->rank == 16) ||
            (has_fault("threads") && ctx->threads > 1 && count > 100000 && i == count / ctx->threads);
        if (has_fault("output-strides") && out->rank == 1 && out->strides[0] < 0)
            opreg_tensor_set(out, count - 1 - i, sum);
        else if (!has_fault("unwritten") || i != 5)
            opreg_tensor_set(out, i, wrong ? opreg_scalar_int(1000) : sum);
    }
    misbehave(x1, out);
    return OPREG_OK;
}

static opreg_status accepts_add(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                opreg_tensor *out) {
    (void)ctx, (void)x2;
    if (has_fault("declines-work") && opreg_tensor_count(out) > 0)
        return OPREG_DECLINED;
    return has_fault("declines-all") || (has_fault("declines-some") && x1->rank == 2) ? OPREG_DECLINED
                                                                                      : OPREG_OK;
}

/// exp allows 3 epsilons of the result: always 1 step to the next float, and never 7.
static opreg_status exponential(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    static int calls;
    (void)ctx;
    int steps = has_fault("beyond-tolerance") ? 5 : has_fault("within-tolerance");
    if (has_fault("varies"))
        steps = calls++ % 2;
    for (int64_t i = 0; i < opreg_tensor_count(x); i++) {
        float argument = *float_at(x, i);
        float result =
            has_fault("clamps") && isfinite(argument) && argument < -87 ? 0 : (float)exp((double)argument);
        for (int step = 0; step < steps && isnormal(result); step++)
            result = nextafterf(result, 0);
        *float_at(out, i) = result;
    }
    return OPREG_OK;
}

static opreg_status convert(opreg_context *ctx, const opreg_tensor *x, opreg_dtype dtype, opreg_tensor *out) {
    (void)ctx;
    for (int64_t i = 0; i < opreg_tensor_count(x); i++) {
        opreg_scalar value = opreg_tensor_get(x, i);
        if (has_fault("rounds-twice") && dtype == OPREG_BFLOAT16)
            value.real = (float)value.real;
        opreg_tensor_set(out, i, value);
        if (has_fault("bool-bytes") && dtype == OPREG_BOOL)
            ((uint8_t *)opreg_tensor_data(out))[i] *= 2;
    }
    return OPREG_OK;
}

static opreg_status split(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list sizes, int32_t axis,
                          opreg_tensor_list *out) {
    (void)ctx;
    opreg_tensor piece = *x;
    for (int64_t item = 0; item < sizes.count; item++) {
        piece.shape[axis] = sizes.items[item];
        for (int64_t i = 0; i < opreg_tensor_count(&piece); i++)
            *float_at(&out->items[item], i) =
                has_fault("last-item") && item == 2 ? 1000 : *float_at(&piece, i);
        piece.offset += sizes.items[item] * x->strides[axis] * (int64_t)sizeof(float);
    }
    return OPREG_OK;
}

static opreg_status nonzero(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    int64_t count = opreg_tensor_count(x), shape[2] = {0, x->rank};
    for (int64_t i = 0; i < count; i++)
        shape[0] += *float_at(x, i) != 0 || has_fault("counts-zeros");
    OPREG_TRY(opreg_allocate_output(ctx, OPREG_INT64, 2, shape, out));
    for (int64_t i = 0, row = 0; i < count; i++) {
        if (*float_at(x, i) == 0)
            continue;
        for (int64_t axis = x->rank - 1, rest = i; axis >= 0; rest /= x->shape[axis--])
            opreg_tensor_set(out, row * x->rank + axis, opreg_scalar_int(rest % x->shape[axis]));
        row++;
    }
    return OPREG_OK;
}

opreg_status add_elementwise_kernels(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        OPREG_KERNELS(add, "cpu",
                      OPREG_DTYPE_RANGE(OPREG_FLOAT32, OPREG_FLOAT64) | OPREG_DTYPE_BIT(OPREG_INT32), add,
                      .flags = OPREG_STRIDED, .accepts = OPREG_HOOK(add, accepts_add)),
        OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, exponential),
        OPREG_KERNEL(astype, "cpu", OPREG_FLOAT64, convert),
        OPREG_KERNEL(split, "cpu", OPREG_FLOAT32, split),
        OPREG_KERNEL(nonzero, "cpu", OPREG_FLOAT32, nonzero),
    };
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}
