// Checks sparse tensors, so that a kernel may follow their indices blindly.
#include "registry/tensors/arbiter.h"

#include <opreg/kit/shape.h>

#include <string.h>

/// The parts of one format, which for a half of a hybrid do not begin at the tensor's first.
typedef struct layout {
    const opreg_tensor *parts;
    int64_t rows, columns;
    bool reads_indices;
} layout;

static int64_t index_at(const opreg_tensor *part, int64_t i) {
    const void *data = opreg_tensor_data(part);
    return part->dtype == OPREG_INT32 ? ((const int32_t *)data)[i] : ((const int64_t *)data)[i];
}

/// Has no early exit and no comparison, so that it is vectorised on any processor.
static bool all_within(const opreg_tensor *part, int64_t count, int64_t least, int64_t most) {
    if (part->dtype == OPREG_INT64) {
        const uint64_t *indices = opreg_tensor_data(part);
        uint64_t signs = 0;
        for (int64_t i = 0; i < count; i++)
            signs |= (indices[i] - (uint64_t)least) | ((uint64_t)most - indices[i]);
        return signs >> 63 == 0;
    }
    const uint32_t *indices = opreg_tensor_data(part);
    uint32_t low = (uint32_t)(least < INT32_MIN ? INT32_MIN : least), signs = 0;
    uint32_t high = (uint32_t)(most > INT32_MAX ? INT32_MAX : most);
    for (int64_t i = 0; i < count; i++)
        signs |= (indices[i] - low) | (high - indices[i]);
    return signs >> 31 == 0;
}

static opreg_status check_range(const opreg_tensor *part, const char *name, int64_t least, int64_t most) {
    int64_t count = opreg_tensor_count(part);
    if (count == 0 || all_within(part, count, least, most))
        return OPREG_OK;
    for (int64_t i = 0; i < count; i++)
        if (index_at(part, i) < least || index_at(part, i) > most)
            return opr_fail(OPREG_INVALID_ARGUMENT,
                            "%s[%" PRId64 "] is %" PRId64 ", and must be from %" PRId64 " to %" PRId64, name,
                            i, index_at(part, i), least, most);
    return OPREG_OK;
}

static opreg_status check_part(const opreg_tensor *part, const char *name, int32_t rank, int64_t first,
                               int64_t second) {
    const int64_t shape[2] = {first, second};
    if (part->dtype == OPREG_NO_DTYPE)
        return opr_fail(OPREG_INVALID_ARGUMENT, "the part that holds its %s is blank", name);
    if (part->rank != rank || part->shape[0] != first || (rank == 2 && part->shape[1] != second))
        return opr_fail(OPREG_INVALID_ARGUMENT, "its %s have shape %s, and must have %s", name,
                        opreg_shape_text(part).text, opreg_sizes_text(rank, shape).text);
    return OPREG_OK;
}

/// Checks the two parts that CSR and COO share.
static opreg_status check_entries(layout matrix) {
    const opreg_tensor *values = &matrix.parts[0], *columns = &matrix.parts[1];
    int64_t count = opreg_tensor_count(values);
    OPREG_TRY(check_part(values, "values", 1, count, 0));
    OPREG_TRY(check_part(columns, "columns", 1, count, 0));
    return matrix.reads_indices ? check_range(columns, "columns", 0, matrix.columns - 1) : OPREG_OK;
}

static opreg_status check_csr(layout matrix) {
    const opreg_tensor *starts = &matrix.parts[OPREG_CSR_STARTS];
    OPREG_TRY(check_entries(matrix));
    OPREG_TRY(check_part(starts, "row starts", 1, matrix.rows + 1, 0));
    if (!matrix.reads_indices)
        return OPREG_OK;
    int64_t count = matrix.parts[OPREG_CSR_VALUES].shape[0];
    if (index_at(starts, 0) != 0 || index_at(starts, matrix.rows) != count)
        return opr_fail(OPREG_INVALID_ARGUMENT,
                        "its row starts run from %" PRId64 " to %" PRId64
                        ", and must run from 0 to the number of values, %" PRId64,
                        index_at(starts, 0), index_at(starts, matrix.rows), count);
    for (int64_t row = 0; row < matrix.rows; row++)
        if (index_at(starts, row + 1) < index_at(starts, row))
            return opr_fail(OPREG_INVALID_ARGUMENT,
                            "row %" PRId64 " starts at %" PRId64 " and ends before that, at %" PRId64, row,
                            index_at(starts, row), index_at(starts, row + 1));
    return OPREG_OK;
}

static opreg_status check_coo(layout matrix) {
    const opreg_tensor *rows = &matrix.parts[OPREG_COO_ROWS];
    OPREG_TRY(check_entries(matrix));
    OPREG_TRY(check_part(rows, "rows", 1, matrix.parts[OPREG_COO_VALUES].shape[0], 0));
    return matrix.reads_indices ? check_range(rows, "rows", 0, matrix.rows - 1) : OPREG_OK;
}

static opreg_status check_ell(layout matrix) {
    const opreg_tensor *values = &matrix.parts[OPREG_ELL_VALUES], *columns = &matrix.parts[OPREG_ELL_COLUMNS];
    int64_t width = values->rank > 1 ? values->shape[1] : 1;
    OPREG_TRY(check_part(values, "values", 2, matrix.rows, width));
    OPREG_TRY(check_part(columns, "columns", 2, matrix.rows, width));
    return matrix.reads_indices ? check_range(columns, "columns", -1, matrix.columns - 1) : OPREG_OK;
}

static opreg_status check_hybrid(layout matrix) {
    opreg_status status = check_ell(matrix);
    if (status != OPREG_OK)
        return opr_blame(status, "in its ELL half, ");
    matrix.parts += OPREG_HYBRID_COO;
    status = check_coo(matrix);
    return status == OPREG_OK ? OPREG_OK : opr_blame(status, "in its COO half, ");
}

static opreg_status check_banded(layout matrix) {
    const opreg_tensor *offsets = &matrix.parts[OPREG_BANDED_OFFSETS];
    int64_t bands = opreg_tensor_count(offsets);
    OPREG_TRY(check_part(offsets, "offsets", 1, bands, 0));
    OPREG_TRY(check_part(&matrix.parts[OPREG_BANDED_VALUES], "values", 2, bands, matrix.rows));
    return matrix.reads_indices ? check_range(offsets, "offsets", -matrix.rows, matrix.columns) : OPREG_OK;
}

static opreg_status check_rows(layout matrix) {
    const opreg_tensor *ids = &matrix.parts[OPREG_ROWS_IDS];
    int64_t count = opreg_tensor_count(ids);
    OPREG_TRY(check_part(ids, "ids", 1, count, 0));
    OPREG_TRY(check_part(&matrix.parts[OPREG_ROWS_VALUES], "values", 2, count, matrix.columns));
    return matrix.reads_indices ? check_range(ids, "ids", 0, matrix.rows - 1) : OPREG_OK;
}

static const struct format {
    char name[8];
    char parts[OPREG_MAX_PARTS]; ///< 'v' for each part of values, and 'i' for each of indices.
    opreg_status (*check)(layout matrix);
} formats[] = {
    {"csr", "vii", check_csr},         {"coo", "vii", check_coo},      {"ell", "vi", check_ell},
    {"hybrid", "vivii", check_hybrid}, {"banded", "vi", check_banded}, {"rows", "vi", check_rows},
};

static opreg_status check_descriptor(const opreg_sparse *sparse, int index, char role, bool needs_memory) {
    const opreg_tensor *part = &sparse->parts[index], *first = &sparse->parts[role == 'i'];
    OPREG_TRY(opr_tensor_check(part, needs_memory));
    if (!opreg_tensor_is_contiguous(part))
        return opr_fail(OPREG_INVALID_ARGUMENT, "it must be contiguous");
    if (role == 'i' && !opreg_dtype_in(part->dtype, OPREG_DTYPES_INDEX))
        return opr_fail(OPREG_WRONG_TYPE, "indices are int32 or int64, not %s",
                        opreg_dtype_name(part->dtype));
    if (role && part->dtype != first->dtype)
        return opr_fail(OPREG_WRONG_TYPE, "it is %s, and must be %s like part %d",
                        opreg_dtype_name(part->dtype), opreg_dtype_name(first->dtype), role == 'i');
    return OPREG_OK;
}

/// Checks the indices on the host, where those that are managed are locked meanwhile.
static opreg_status check_indices(const opreg_sparse *sparse, const struct format *format) {
    opreg_tensor parts[OPREG_MAX_PARTS];
    memcpy(parts, sparse->parts, sizeof parts);
    opreg_status status = OPREG_OK;
    for (int index = 0; index < OPREG_MAX_PARTS && status == OPREG_OK; index++) {
        const opreg_tensor *part = &sparse->parts[index];
        if (format->parts[index] != 'i' || part->device == OPREG_HOST || opr_tensor_is_blank(part))
            continue;
        status = part->device == OPREG_MANAGED
                     ? opr_managed_view(part, &(opr_queue){0}, true, OPREG_READ, &parts[index])
                     : opr_fail(OPREG_INVALID_ARGUMENT,
                                "indices in a device's memory cannot be checked; set OPREG_VALIDATED");
        if (status != OPREG_OK)
            opr_error_prepend("part %d: ", index);
    }
    if (status == OPREG_OK)
        status = format->check((layout){parts, sparse->shape[0], sparse->shape[1], true});
    for (int index = 0; index < OPREG_MAX_PARTS; index++)
        if (parts[index].device != sparse->parts[index].device)
            opr_arbiter_unlock(opr_managed_of(&parts[index]));
    return status;
}

static opreg_status check_dense(const opreg_sparse *sparse, bool needs_memory) {
    for (int index = 1; index < OPREG_MAX_PARTS; index++)
        if (sparse->parts[index].dtype != OPREG_NO_DTYPE)
            return opr_fail(OPREG_INVALID_ARGUMENT, "part %d: dense has no such part, so it must be blank",
                            index);
    return opr_tensor_check(&sparse->parts[0], needs_memory);
}

opreg_status opr_sparse_check(const opreg_sparse *sparse, bool needs_memory, bool reads_indices) {
    // What the parts of a plugin's own format mean is that plugin's to check.
    static const struct format foreign = {"", "vi", NULL};
    if (!sparse->format)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it has no format: is the descriptor blank, or released?");
    if (opreg_dense_of_sparse(sparse))
        return check_dense(sparse, needs_memory);
    if (sparse->shape[0] < 0 || sparse->shape[1] < 0 || sparse->shape[0] == INT64_MAX)
        return opr_fail(OPREG_INVALID_ARGUMENT, "its shape %s is out of range",
                        opreg_sizes_text(2, sparse->shape).text);
    const struct format *format = &foreign;
    for (int64_t i = 0; format == &foreign && i < OPREG_COUNT(formats); i++)
        if (strcmp(formats[i].name, sparse->format) == 0)
            format = &formats[i];
    for (int index = 0; index < OPREG_MAX_PARTS; index++) {
        if (sparse->parts[index].dtype == OPREG_NO_DTYPE && index > 1)
            continue;
        if (sparse->parts[index].dtype == OPREG_NO_DTYPE)
            return opr_fail(OPREG_INVALID_ARGUMENT,
                            "part %d is blank; in every format, part 0 holds values and part 1 indices",
                            index);
        if (format->check && !format->parts[index])
            return opr_fail(OPREG_INVALID_ARGUMENT, "part %d: %s has no such part, so it must be blank",
                            index, format->name);
        opreg_status status = check_descriptor(sparse, index, format->parts[index], needs_memory);
        if (status != OPREG_OK)
            return opr_blame(status, "part %d: ", index);
    }
    if (!format->check)
        return OPREG_OK;
    return reads_indices ? check_indices(sparse, format)
                         : format->check((layout){sparse->parts, sparse->shape[0], sparse->shape[1], false});
}

opreg_status opreg_sparse_validate(opreg_sparse *sparse) {
    OPR_REQUIRE(sparse);
    sparse->flags &= ~(uint32_t)OPREG_VALIDATED;
    opreg_status status = opr_sparse_check(sparse, true, true);
    if (status != OPREG_OK)
        return opr_blame(status, "the sparse tensor is malformed: ");
    sparse->flags |= OPREG_VALIDATED;
    return OPREG_OK;
}
