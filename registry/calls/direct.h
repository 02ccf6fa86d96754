// The short way to a kernel, for the commonest call: elementwise, without attributes, on contiguous host
// tensors of one dtype and shape, with the output supplied.
//
// It proves all that the general way checks, in a few dozen instructions. It reports nothing: whatever it
// cannot prove, right or wrong, goes the general way.
#ifndef OPREG_REGISTRY_DIRECT_H
#define OPREG_REGISTRY_DIRECT_H

#include "registry/calls/call.h"

typedef opreg_status opr_unary(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out);
typedef opreg_status opr_binary(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                opreg_tensor *out);

/// Whether the tensors have one size along `axis` and, where it matters, this stride.
OPR_INLINE bool opr_direct_axis(const opreg_tensor *x1, const opreg_tensor *x2, const opreg_tensor *out,
                                uint64_t axis, int64_t stride) {
    int64_t size = out->shape[axis];
    if (OPR_UNLIKELY(x1->shape[axis] != size || x2->shape[axis] != size))
        return false;
    return !OPR_UNLIKELY(out->strides[axis] != stride || x1->strides[axis] != stride ||
                         x2->strides[axis] != stride) ||
           size == 1;
}

/// The number of elements where the tensors are contiguous and of one shape. Otherwise 0, or from a negative
/// size a number that is too large.
OPR_INLINE uint64_t opr_direct_count(const opreg_tensor *x1, const opreg_tensor *x2,
                                     const opreg_tensor *out) {
    uint64_t axis = (uint32_t)out->rank - UINT64_C(1);
    if (OPR_UNLIKELY(axis >= OPREG_MAX_RANK))
        return out->rank == 0;
    int64_t count = out->shape[axis];
    if (OPR_UNLIKELY(!opr_direct_axis(x1, x2, out, axis, 1)))
        return 0;
    while (OPR_UNLIKELY(axis-- > 0))
        if (OPR_UNLIKELY(count <= 0 || !opr_direct_axis(x1, x2, out, axis, count) ||
                         __builtin_mul_overflow(count, out->shape[axis], &count)))
            return 0;
    return (uint64_t)count;
}

/// Whether two stretches of `bytes` bytes are apart or, where that is allowed, the same.
OPR_INLINE bool opr_direct_apart(uintptr_t in, uintptr_t out, uint64_t bytes, bool may_be_same) {
    return __builtin_expect(in - out + bytes - 1 >= 2 * bytes - 1, 1) || (in == out && may_be_same);
}

/// The kernel to enter, or NULL. An operation with one input passes it twice.
OPR_INLINE const opr_target *opr_direct_target(const opr_snapshot *snapshot, const opreg_tensor *x1,
                                               const opreg_tensor *x2, const opreg_tensor *out,
                                               int64_t *flat) {
    const uint64_t most_elements = UINT64_C(1) << 56; // Their bytes, doubled, still fit.
    if (OPR_UNLIKELY(!x1 || !x2 || !out))
        return NULL;
    uint64_t dtype_and_rank = opr_pair(&out->dtype);
    uint64_t misfit = (opr_pair(&x1->dtype) ^ dtype_and_rank) | (opr_pair(&x2->dtype) ^ dtype_and_rank) |
                      opr_pair(&out->device) | (uint32_t)(x1->device | x2->device);
    if (OPR_UNLIKELY(misfit || (uint32_t)out->dtype >= OPREG_DTYPE_END))
        return NULL;
    const opr_target *target = &snapshot->direct[(uint32_t)out->dtype];
    uint64_t count = opr_direct_count(x1, x2, out), bytes = count * target->size;
    if (OPR_UNLIKELY(!target->function || count - 1 >= most_elements || !x1->memory || !x2->memory ||
                     !out->memory))
        return NULL;
    uintptr_t first = (uintptr_t)x1->memory + (uintptr_t)x1->offset,
              second = (uintptr_t)x2->memory + (uintptr_t)x2->offset,
              result = (uintptr_t)out->memory + (uintptr_t)out->offset;
    if (OPR_UNLIKELY(((first | second | result) & target->alignment_mask) ||
                     !opr_direct_apart(first, result, bytes, snapshot->in_place) ||
                     !opr_direct_apart(second, result, bytes, snapshot->in_place)))
        return NULL;
    *flat = (int64_t)count;
    return target;
}

#endif
