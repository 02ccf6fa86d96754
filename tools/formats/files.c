// The functions of <opreg/files.h>.
#include <opreg/files.h>

#include "base/file.h"
#include "mtx.h"
#include "npy.h"

/// Sets the reason, where the caller wants one, and gives `status`.
#define because(reason, ...) opreg_because((reason) ? (reason) : &(opreg_reason){""}, __VA_ARGS__)

static opreg_status status_of(const opr_problem *problem, opreg_status otherwise) {
    return problem->is_of_memory ? OPREG_OUT_OF_MEMORY : otherwise;
}

static opreg_status check_request(const char *format, opreg_dtype dtype, opreg_dtype index_dtype,
                                  opreg_reason *reason) {
    bool is_dense = strcmp(format, "dense") == 0;
    if (!is_dense && !opr_sparse_part_names(format))
        return because(reason, OPREG_INVALID_ARGUMENT,
                       "the format is '%s', not csr, coo, ell, hybrid, banded, rows or dense", format);
    if (dtype != OPREG_NO_DTYPE && opreg_dtype_size(dtype) == 0)
        return because(reason, OPREG_WRONG_TYPE, "%d is no dtype", (int)dtype);
    if (!is_dense && index_dtype != OPREG_INT32 && index_dtype != OPREG_INT64)
        return because(reason, OPREG_WRONG_TYPE, "indices are int32 or int64, not %s",
                       opreg_dtype_name(index_dtype));
    return OPREG_OK;
}

static opreg_status build(opr_matrix *entries, const char *format, opreg_dtype dtype, opreg_dtype index_dtype,
                          opreg_sparse *matrix, opr_problem *problem) {
    if (entries->dtype == OPREG_COMPLEX128 && dtype != OPREG_BOOL &&
        !opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX)) {
        opr_problem_set(problem, "it is complex, and as %s would lose its imaginary parts",
                        opreg_dtype_name(dtype));
        return OPREG_WRONG_TYPE;
    }
    if (strcmp(format, "dense") != 0)
        return opr_matrix_to_sparse(entries, format, dtype, index_dtype, matrix, problem)
                   ? OPREG_OK
                   : status_of(problem, OPREG_INVALID_ARGUMENT);
    opreg_tensor dense;
    if (!opr_matrix_to_dense(entries, dtype, &dense, problem))
        return status_of(problem, OPREG_INVALID_ARGUMENT);
    *matrix = opreg_sparse_of_dense(&dense);
    return OPREG_OK;
}

opreg_status opreg_mtx_read(opreg_context *ctx, const char *path, const char *format, opreg_dtype dtype,
                            opreg_dtype index_dtype, opreg_sparse *matrix, opreg_reason *reason) {
    if (matrix)
        *matrix = (opreg_sparse){0};
    if (!path || !format || !matrix)
        return because(reason, OPREG_INVALID_ARGUMENT, "the path, the format and the matrix may not be NULL");
    OPREG_TRY(check_request(format, dtype, index_dtype, reason));
    opr_matrix entries;
    opr_problem problem = {0};
    if (!opr_mtx_load(ctx, path, &entries, &problem))
        return because(reason, status_of(&problem, OPREG_BAD_FILE), "%s", problem.text);
    opreg_status status =
        build(&entries, format, dtype ? dtype : entries.dtype, index_dtype, matrix, &problem);
    opr_matrix_free(&entries);
    if (status != OPREG_OK) {
        *matrix = (opreg_sparse){0};
        return because(reason, status, "%s: %s", path, problem.text);
    }
    matrix->flags |= OPREG_VALIDATED; // Each index was checked as it was read.
    return OPREG_OK;
}

opreg_status opreg_npy_read(const char *path, opreg_tensor *tensor, opreg_reason *reason) {
    if (tensor)
        *tensor = (opreg_tensor){0};
    if (!path || !tensor)
        return because(reason, OPREG_INVALID_ARGUMENT, "the path and the tensor may not be NULL");
    opr_source source;
    opr_problem problem = {0};
    bool read = opr_source_open(&source, path, &problem);
    if (read) {
        read = opr_npy_read(&source, tensor, &problem);
        opr_source_close(&source);
    }
    return read ? OPREG_OK : because(reason, status_of(&problem, OPREG_BAD_FILE), "%s", problem.text);
}

// Writing ---------------------------------------------------------------------------------------------------

/// Replaces each managed part by a view of it on the host, which the caller unlocks in any case.
static opreg_status view_on_host(opreg_context *ctx, const opreg_sparse *matrix, opreg_sparse *view,
                                 opr_problem *problem) {
    opreg_status status = OPREG_OK;
    for (int i = 0; i < OPREG_MAX_PARTS && status == OPREG_OK; i++) {
        const opreg_tensor *part = &matrix->parts[i];
        opreg_tensor locked;
        if (part->device == OPREG_HOST)
            continue;
        if (part->device != OPREG_MANAGED) {
            opr_problem_set(problem, "it is in a device's memory; copy it to the host, or manage it");
            return OPREG_INVALID_ARGUMENT;
        }
        status = opreg_tensor_lock(ctx, part, OPREG_HOST, OPREG_READ, &locked);
        if (status == OPREG_OK)
            view->parts[i] = locked;
    }
    if (status == OPREG_OK)
        status = opreg_sparse_validate(view);
    if (status != OPREG_OK)
        opr_problem_set(problem, "%s", opreg_last_error());
    return status;
}

static opreg_status write_file(const opreg_context *ctx, const char *path, const opreg_sparse *matrix,
                               bool as_npy, opr_problem *problem) {
    opr_output file;
    int cause = opr_output_open(&file, path);
    if (!cause && !(as_npy ? opr_npy_write(file.stream, matrix->parts, problem)
                           : opr_mtx_write(ctx, file.stream, matrix, problem))) {
        opr_output_abandon(&file);
        return status_of(problem, OPREG_INVALID_ARGUMENT);
    }
    if (!cause)
        cause = opr_output_commit(&file);
    if (!cause)
        return OPREG_OK;
    opr_problem_set(problem, "%s", strerror(cause));
    return OPREG_BAD_FILE;
}

static opreg_status write_any(opreg_context *ctx, const char *path, const opreg_sparse *matrix, bool as_npy,
                              opreg_reason *reason) {
    opreg_sparse view = *matrix;
    opr_problem problem = {0};
    opreg_status status = view_on_host(ctx, matrix, &view, &problem);
    if (status == OPREG_OK)
        status = write_file(ctx, path, &view, as_npy, &problem);
    for (int i = 0; i < OPREG_MAX_PARTS; i++)
        if (view.parts[i].device != matrix->parts[i].device)
            opreg_tensor_unlock(&view.parts[i]);
    return status == OPREG_OK ? OPREG_OK : because(reason, status, "cannot write %s: %s", path, problem.text);
}

opreg_status opreg_mtx_write(opreg_context *ctx, const char *path, const opreg_sparse *matrix,
                             opreg_reason *reason) {
    if (!path || !matrix)
        return because(reason, OPREG_INVALID_ARGUMENT, "the path and the matrix may not be NULL");
    return write_any(ctx, path, matrix, false, reason);
}

opreg_status opreg_npy_write(opreg_context *ctx, const char *path, const opreg_tensor *tensor,
                             opreg_reason *reason) {
    if (!path || !tensor)
        return because(reason, OPREG_INVALID_ARGUMENT, "the path and the tensor may not be NULL");
    const opreg_sparse dense = opreg_sparse_of_dense(tensor);
    return write_any(ctx, path, &dense, true, reason);
}
