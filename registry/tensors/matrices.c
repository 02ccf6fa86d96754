// Makes sparse tensors of the caller's arrays, and moves them between the host and the arbiter.
#include "registry/tensors/tensor.h"

#include <opreg/kit/shape.h>
#include <opreg/opreg.h>

/// The indices of one that is marked as validated are not read again.
static opreg_status validate_once(opreg_sparse *sparse) {
    if (!(sparse->flags & OPREG_VALIDATED))
        return opreg_sparse_validate(sparse);
    const opreg_status status = opr_sparse_check(sparse, true, false);
    return status == OPREG_OK ? OPREG_OK : opr_blame(status, "the sparse tensor is malformed: ");
}

/// `made` has all but the counts of its parts.
static opreg_status finish(opreg_sparse *made, opreg_sparse *result) {
    const opreg_status status = validate_once(made);
    for (int part = 0; status == OPREG_OK && part < OPREG_MAX_PARTS; part++)
        opreg_tensor_retain(&made->parts[part]);
    *result = status == OPREG_OK ? *made : (opreg_sparse){0};
    return status;
}

static opreg_status assemble(const char *format, int64_t row_count, int64_t column_count, int count,
                             const opreg_tensor *const *parts, opreg_sparse *result) {
    if (!result)
        return opr_fail(OPREG_INVALID_ARGUMENT, "the place for the %s tensor is NULL", format);
    opreg_sparse made = {.format = format, .shape = {row_count, column_count}};
    for (int part = 0; part < count; part++)
        made.parts[part] = parts[part] ? *parts[part] : (opreg_tensor){0};
    return finish(&made, result);
}

opreg_status opreg_sparse_csr(int64_t row_count, int64_t column_count, const opreg_tensor *values,
                              const opreg_tensor *columns, const opreg_tensor *starts, opreg_sparse *csr) {
    return assemble("csr", row_count, column_count, 3, (const opreg_tensor *[]){values, columns, starts},
                    csr);
}

opreg_status opreg_sparse_coo(int64_t row_count, int64_t column_count, const opreg_tensor *values,
                              const opreg_tensor *columns, const opreg_tensor *rows, opreg_sparse *coo) {
    return assemble("coo", row_count, column_count, 3, (const opreg_tensor *[]){values, columns, rows}, coo);
}

opreg_status opreg_sparse_ell(int64_t row_count, int64_t column_count, const opreg_tensor *values,
                              const opreg_tensor *columns, opreg_sparse *ell) {
    return assemble("ell", row_count, column_count, 2, (const opreg_tensor *[]){values, columns}, ell);
}

opreg_status opreg_sparse_banded(int64_t row_count, int64_t column_count, const opreg_tensor *values,
                                 const opreg_tensor *offsets, opreg_sparse *banded) {
    return assemble("banded", row_count, column_count, 2, (const opreg_tensor *[]){values, offsets}, banded);
}

static opreg_status check_halves(const opreg_sparse *ell, const opreg_sparse *coo) {
    if (!ell->format || !coo->format || strcmp(ell->format, "ell") != 0 || strcmp(coo->format, "coo") != 0)
        return opr_fail(OPREG_WRONG_TYPE, "the halves of a hybrid are ell and coo, and these are %s and %s",
                        ell->format ? ell->format : "blank", coo->format ? coo->format : "blank");
    if (ell->shape[0] != coo->shape[0] || ell->shape[1] != coo->shape[1])
        return opr_fail(OPREG_INVALID_ARGUMENT,
                        "the halves of a hybrid have one shape, and these have %s and %s",
                        opreg_sizes_text(2, ell->shape).text, opreg_sizes_text(2, coo->shape).text);
    return OPREG_OK;
}

opreg_status opreg_sparse_hybrid(const opreg_sparse *ell, const opreg_sparse *coo, opreg_sparse *hybrid) {
    OPR_REQUIRE(ell);
    OPR_REQUIRE(coo);
    OPR_REQUIRE(hybrid);
    if (hybrid == ell || hybrid == coo)
        return opr_fail(OPREG_INVALID_ARGUMENT, "the hybrid needs its own descriptor");
    *hybrid = (opreg_sparse){0};
    OPREG_TRY(check_halves(ell, coo));
    opreg_sparse made = {
        .format = "hybrid",
        .flags = ell->flags & coo->flags & (OPREG_VALIDATED | OPREG_CONSTANT),
        .shape = {ell->shape[0], ell->shape[1]},
        .parts = {ell->parts[0], ell->parts[1], coo->parts[0], coo->parts[1], coo->parts[2]}};
    return finish(&made, hybrid);
}

opreg_status opreg_sparse_manage(const opreg_sparse *sparse, opreg_sparse *managed) {
    OPR_REQUIRE(sparse);
    OPR_REQUIRE(managed);
    if (managed == sparse)
        return opr_fail(OPREG_INVALID_ARGUMENT,
                        "cannot manage the tensor: the result needs its own descriptor");
    *managed = (opreg_sparse){0};
    opreg_sparse made = *sparse;
    OPREG_TRY(validate_once(&made));
    memset(made.parts, 0, sizeof made.parts);
    opreg_status status = OPREG_OK;
    for (int i = 0; status == OPREG_OK && i < OPREG_MAX_PARTS; i++) {
        opreg_tensor part = sparse->parts[i];
        part.flags |= sparse->flags & OPREG_CONSTANT;
        if (part.dtype != OPREG_NO_DTYPE)
            status = opreg_tensor_manage(&part, &made.parts[i]);
    }
    if (status != OPREG_OK)
        opreg_sparse_release(&made);
    *managed = made;
    return status;
}

opreg_status opreg_sparse_unmanage(opreg_context *ctx, opreg_sparse *sparse) {
    OPR_REQUIRE(sparse);
    for (int part = 0; part < OPREG_MAX_PARTS; part++)
        OPREG_TRY(opreg_tensor_unmanage(ctx, &sparse->parts[part]));
    return OPREG_OK;
}
