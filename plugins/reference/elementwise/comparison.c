// Elementwise tests, and choices by them.
#include "function.h"
#include "view.h"

#include <math.h>

static opreg_scalar has_nan(opreg_scalar x) {
    return opreg_scalar_int(isnan(x.real) || isnan(x.imag));
}

static opreg_scalar has_infinity(opreg_scalar x) {
    return opreg_scalar_int(isinf(x.real) || isinf(x.imag));
}

static opreg_scalar has_neither(opreg_scalar x) {
    return opreg_scalar_int(isfinite(x.real) && isfinite(x.imag));
}

/// A long double holds every integer of 64 bits.
static long double exact(opreg_scalar x) {
    if (!opreg_scalar_is_integer(x))
        return x.real;
    return x.dtype == OPREG_UINT64 ? (long double)(uint64_t)x.integer : (long double)x.integer;
}

static opreg_scalar is_equal(opreg_scalar a, opreg_scalar b) {
    return opreg_scalar_int(exact(a) == exact(b) && a.imag == b.imag);
}

static opreg_scalar differs(opreg_scalar a, opreg_scalar b) {
    return opreg_scalar_int(!is_equal(a, b).integer);
}

static opreg_scalar is_below(opreg_scalar a, opreg_scalar b) {
    return opreg_scalar_int(exact(a) < exact(b));
}

static opreg_scalar is_at_most(opreg_scalar a, opreg_scalar b) {
    return opreg_scalar_int(exact(a) <= exact(b));
}

static opreg_scalar is_above(opreg_scalar a, opreg_scalar b) {
    return is_below(b, a);
}

static opreg_scalar is_at_least(opreg_scalar a, opreg_scalar b) {
    return is_at_most(b, a);
}

/// -0 comes before +0.
static bool precedes(opreg_scalar a, opreg_scalar b) {
    return exact(a) < exact(b) || (exact(a) == exact(b) && signbit(a.real));
}

static opreg_scalar larger(opreg_scalar a, opreg_scalar b) {
    return isnan(b.real) || precedes(a, b) ? b : a;
}

static opreg_scalar smaller(opreg_scalar a, opreg_scalar b) {
    return isnan(b.real) || precedes(b, a) ? b : a;
}

static opreg_status clip(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *min,
                         const opreg_tensor *max, opreg_tensor *out) {
    const opreg_tensor values = reference_broadcast(x, out), lows = reference_broadcast(min ? min : x, out),
                       highs = reference_broadcast(max ? max : x, out);
    for (int64_t i = 0, count = opreg_tensor_count(out); i < count; i++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        const opreg_scalar raised = larger(opreg_tensor_get(&values, i), opreg_tensor_get(&lows, i));
        opreg_tensor_set(out, i, max ? smaller(raised, opreg_tensor_get(&highs, i)) : raised);
    }
    return OPREG_OK;
}

static char *address_of(const opreg_tensor *x, int64_t position) {
    return (char *)opreg_tensor_data(x) + opreg_element_index(x, position) * opreg_dtype_size(x->dtype);
}

/// It moves bytes, so a NaN keeps its payload.
static opreg_status where(opreg_context *ctx, const opreg_tensor *condition, const opreg_tensor *x1,
                          const opreg_tensor *x2, opreg_tensor *out) {
    const opreg_tensor tests = reference_broadcast(condition, out),
                       sides[] = {reference_broadcast(x2, out), reference_broadcast(x1, out)};
    for (int64_t i = 0, count = opreg_tensor_count(out); i < count; i++) {
        if (opreg_cancelled(ctx))
            return OPREG_CANCELLED;
        memmove(address_of(out, i), address_of(&sides[opreg_tensor_get(&tests, i).integer != 0], i),
                (size_t)opreg_dtype_size(out->dtype));
    }
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    REFERENCE_UNARY(isnan, .on_any = has_nan),
    REFERENCE_UNARY(isinf, .on_any = has_infinity),
    REFERENCE_UNARY(isfinite, .on_any = has_neither),
    REFERENCE_BINARY(equal, .on_any = is_equal),
    REFERENCE_BINARY(not_equal, .on_any = differs),
    REFERENCE_BINARY(less, .on_any = is_below),
    REFERENCE_BINARY(less_equal, .on_any = is_at_most),
    REFERENCE_BINARY(greater, .on_any = is_above),
    REFERENCE_BINARY(greater_equal, .on_any = is_at_least),
    REFERENCE_BINARY(maximum, .on_any = larger),
    REFERENCE_BINARY(minimum, .on_any = smaller),
    REFERENCE_BINARY(imax2, .on_any = larger),
    REFERENCE_BINARY(imin2, .on_any = smaller),
    REFERENCE_KERNEL(clip, clip),
    REFERENCE_KERNEL(where, where),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
