// The short way to a kernel, for the commonest call: elementwise, without attributes, on contiguous host
// tensors of one dtype and shape, with the output supplied.
//
// It proves all that the general way checks, in a few dozen instructions. It reports nothing: whatever it
// cannot prove, right or wrong, goes the general way.
#ifndef OPREG_REGISTRY_DIRECT_H
#define OPREG_REGISTRY_DIRECT_H

#include "registry/calls/call.h"

#define OPR_INLINE static inline __attribute__((always_inline))
#define OPR_UNLIKELY(condition) __builtin_expect((condition), 0)

typedef opreg_status opr_unary(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out);
typedef opreg_status opr_binary(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                opreg_tensor *out);

/// Two neighbouring 32-bit fields, to be compared at once.
OPR_INLINE uint64_t opr_pair(const void *fields) {
    uint64_t pair;
    memcpy(&pair, fields, sizeof pair);
    return pair;
}

/// The number of elements where the tensors are contiguous and of one shape, which has some. Otherwise 0.
OPR_INLINE uint64_t opr_direct_count(const opreg_tensor *x1, const opreg_tensor *x2,
                                     const opreg_tensor *out) {
    int64_t count = 1;
    if (OPR_UNLIKELY((uint32_t)out->rank > OPREG_MAX_RANK))
        return 0;
    for (uint64_t axis = (uint32_t)out->rank; axis-- > 0;) {
        int64_t size = out->shape[axis];
        if (OPR_UNLIKELY(x1->shape[axis] != size || x2->shape[axis] != size || size <= 0))
            return 0;
        if (OPR_UNLIKELY(((out->strides[axis] ^ count) | (x1->strides[axis] ^ count) |
                          (x2->strides[axis] ^ count)) != 0) &&
            size != 1)
            return 0;
        if (OPR_UNLIKELY(__builtin_mul_overflow(count, size, &count)))
            return 0;
    }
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
