// The short way to a kernel, for the commonest call: elementwise, without attributes, on contiguous host
// tensors of one shape, with inputs of one dtype and the output supplied.
//
// It proves all that the general way checks, in a few dozen instructions. It reports nothing: whatever it
// cannot prove, right or wrong, goes the general way.
#ifndef OPREG_REGISTRY_DIRECT_H
#define OPREG_REGISTRY_DIRECT_H

#include "registry/calls/call.h"

typedef opreg_status opr_unary(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out);
typedef opreg_status opr_binary(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                                opreg_tensor *out);

/// The most bits of a count, so that its bytes cannot overflow.
enum { OPR_DIRECT_COUNT_BITS = 56 };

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

/// Whether the tensors are contiguous and of one shape, and then their number of elements. A size that is not
/// positive gives false, or such a number.
OPR_INLINE bool opr_direct_count(const opreg_tensor *x1, const opreg_tensor *x2, const opreg_tensor *out,
                                 int64_t *count) {
    if (!OPR_UNLIKELY(out->rank != 1)) {
        *count = out->shape[0];
        return opr_direct_axis(x1, x2, out, 0, 1);
    }
    *count = 1;
    if (OPR_UNLIKELY((uint32_t)out->rank > OPREG_MAX_RANK))
        return false;
    for (uint64_t axis = (uint32_t)out->rank; axis-- > 0;)
        if (OPR_UNLIKELY(*count <= 0 || !opr_direct_axis(x1, x2, out, axis, *count) ||
                         __builtin_mul_overflow(*count, out->shape[axis], count)))
            return false;
    return true;
}

/// Whether an input has aligned memory that is apart from the output's or, where that is allowed, the same.
/// `last` is the offset of the last byte of each.
OPR_INLINE bool opr_direct_apart(const opr_target *target, const opreg_tensor *in, uintptr_t out,
                                 uint64_t last) {
    if (OPR_UNLIKELY(!in->memory))
        return false;
    uintptr_t address = opr_tensor_address(in);
    if (OPR_UNLIKELY((uint8_t)(address | out) & target->alignment_mask))
        return false;
    return !OPR_UNLIKELY(address - out + last <= 2 * last) || (address == out && target->in_place);
}

/// The kernel to enter, or NULL. An operation with one input passes it twice.
OPR_INLINE const opr_target *opr_direct_target(const opr_snapshot *snapshot, int inputs,
                                               const opreg_tensor *x1, const opreg_tensor *x2,
                                               const opreg_tensor *out, int64_t *flat) {
    if (OPR_UNLIKELY(!x1 || !x2 || !out))
        return NULL;
    uint64_t dtype_and_rank = opr_pair(&out->dtype);
    if (OPR_UNLIKELY(opr_pair(&x1->dtype) != dtype_and_rank || opr_pair(&x2->dtype) != dtype_and_rank ||
                     (opr_pair(&out->device) | (uint32_t)(x1->device | x2->device)) ||
                     (uint32_t)out->dtype >= OPREG_DTYPE_END))
        return NULL;
    const opr_target *target = &snapshot->direct[(uint32_t)out->dtype];
    if (OPR_UNLIKELY(!opr_direct_count(x1, x2, out, flat) || (uint64_t)*flat >> OPR_DIRECT_COUNT_BITS))
        return NULL;
    int64_t last = *flat * target->size - 1;
    if (OPR_UNLIKELY(last < 0 || !out->memory))
        return NULL;
    uintptr_t result = opr_tensor_address(out);
    if (OPR_UNLIKELY(!opr_direct_apart(target, x1, result, (uint64_t)last) ||
                     (inputs == 2 && !opr_direct_apart(target, x2, result, (uint64_t)last))))
        return NULL;
    return target;
}

/// As opr_direct_apart, for an output of another dtype, which is never the input.
OPR_INLINE bool opr_converting_apart(const opr_target *target, const opreg_tensor *in, opr_extent written,
                                     int64_t count) {
    const uintptr_t address = opr_tensor_address(in);
    return in->memory && !(address & target->alignment_mask) &&
           !opr_extents_meet(written, (opr_extent){address, address + (uintptr_t)count * target->size});
}

/// As opr_direct_target, where the output has another dtype than the inputs, as that of a comparison has.
/// The snapshot has `converting`.
OPR_INLINE const opr_target *opr_converting_target(const opr_snapshot *snapshot, const opreg_tensor *x1,
                                                   const opreg_tensor *x2, const opreg_tensor *out,
                                                   int64_t *flat) {
    if (!x1 || !x2 || !out || opr_pair(&x1->dtype) != opr_pair(&x2->dtype) || out->rank != x1->rank ||
        (opr_pair(&out->device) | (uint32_t)(x1->device | x2->device)) ||
        (uint32_t)x1->dtype >= OPREG_DTYPE_END)
        return NULL;
    const opr_target *target = &snapshot->converting[(uint32_t)x1->dtype];
    if (!target->function || out->dtype != target->out_dtype || !opr_direct_count(x1, x2, out, flat) ||
        *flat == 0 || (uint64_t)*flat >> OPR_DIRECT_COUNT_BITS)
        return NULL;
    const uintptr_t result = opr_tensor_address(out);
    const opr_extent written = {result, result + (uintptr_t)(*flat * opreg_dtype_size(out->dtype))};
    const bool suits = out->memory && !(result & (opr_dtype_alignment(out->dtype) - 1)) &&
                       opr_converting_apart(target, x1, written, *flat) &&
                       opr_converting_apart(target, x2, written, *flat);
    return suits ? target : NULL;
}

#endif
