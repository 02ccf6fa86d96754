// Helps a kernel that serves several sparse formats, or makes one. docs/sparse.md has the layouts.
#ifndef OPREG_KIT_SPARSE_H
#define OPREG_KIT_SPARSE_H

#include <opreg/plugin.h>

#include <inttypes.h>

/// As a row's format: those that `spmv` takes.
#define OPREG_MATRIX_FORMATS "csr coo ell hybrid banded"

typedef enum opreg_format {
    OPREG_FORMAT_CSR,
    OPREG_FORMAT_COO,
    OPREG_FORMAT_ELL,
    OPREG_FORMAT_HYBRID,
    OPREG_FORMAT_BANDED,
    OPREG_FORMAT_ROWS,
    OPREG_FORMAT_DENSE,
    OPREG_FORMAT_OTHER,
} opreg_format;

static inline opreg_format opreg_format_of(const opreg_sparse *a) {
    static const char names[OPREG_FORMAT_OTHER][8] = {"csr",    "coo",  "ell",  "hybrid",
                                                      "banded", "rows", "dense"};
    int format = 0;
    while (format < OPREG_FORMAT_OTHER && strcmp(a->format, names[format]) != 0)
        format++;
    return (opreg_format)format;
}

/// A view of the "ell" or the "coo" half of a hybrid matrix. Nothing is retained.
static inline opreg_sparse opreg_hybrid_half(const opreg_sparse *a, opreg_format half) {
    const bool is_ell = half == OPREG_FORMAT_ELL;
    opreg_sparse view = *a;
    view.format = is_ell ? "ell" : "coo";
    memset(view.parts, 0, sizeof view.parts);
    memcpy(view.parts, &a->parts[is_ell ? OPREG_HYBRID_ELL : OPREG_HYBRID_COO],
           (is_ell ? 2 : 3) * sizeof *view.parts);
    return view;
}

/// The ell half of a hybrid matrix has the greatest width that one row in this many fills (Bell and Garland,
/// "Implementing sparse matrix-vector multiplication on throughput-oriented processors", 2009).
enum { OPREG_HYBRID_ROW_SHARE = 3 };

/// Sets the dtypes and shapes of the parts of `out`, as opreg_sparse_allocate does. Returns their number.
static inline int opreg_sparse_plan(const opreg_sparse *out, int64_t width, int64_t listed,
                                    opreg_tensor parts[OPREG_MAX_PARTS]) {
    const opreg_format format = opreg_format_of(out);
    const opreg_dtype dtype = out->parts[0].dtype, index_dtype = out->parts[1].dtype;
    int count = 0;
    if (format == OPREG_FORMAT_BANDED || format == OPREG_FORMAT_ROWS) {
        const int64_t table[] = {width, out->shape[format == OPREG_FORMAT_ROWS]};
        parts[count++] = opreg_tensor_wrap(NULL, dtype, 2, table);
        parts[count++] = opreg_tensor_wrap(NULL, index_dtype, 1, &width);
        return count;
    }
    if (format == OPREG_FORMAT_ELL || format == OPREG_FORMAT_HYBRID) {
        const int64_t table[] = {out->shape[0], width};
        parts[count++] = opreg_tensor_wrap(NULL, dtype, 2, table);
        parts[count++] = opreg_tensor_wrap(NULL, index_dtype, 2, table);
    }
    if (format != OPREG_FORMAT_ELL) {
        const int64_t last = format == OPREG_FORMAT_CSR ? out->shape[0] + 1 : listed;
        parts[count++] = opreg_tensor_wrap(NULL, dtype, 1, &listed);
        parts[count++] = opreg_tensor_wrap(NULL, index_dtype, 1, &listed);
        parts[count++] = opreg_tensor_wrap(NULL, index_dtype, 1, &last);
    }
    return count;
}

/// Fails if `bytes` are over half of the host's memory, where Linux would grant them and then kill the
/// process, or over all of a device's.
static inline opreg_status opreg_sparse_check_room(opreg_context *ctx, const opreg_sparse *out, int64_t width,
                                                   double bytes) {
    const double gibibyte = 1 << 30, always_allowed = 1 << 26;
    const bool on_host = ctx->device == OPREG_HOST;
    if (on_host && bytes <= always_allowed)
        return OPREG_OK;
    const double memory = (double)ctx->host->memory_bytes(ctx);
    if (bytes <= (on_host ? memory / 2 : memory))
        return OPREG_OK;
    const opreg_format format = opreg_format_of(out);
    char cause[96] = "";
    if (format == OPREG_FORMAT_ELL)
        (void)snprintf(cause, sizeof cause, "; its longest row has %" PRId64 " entries, so use csr or hybrid",
                       width);
    if (format == OPREG_FORMAT_BANDED)
        (void)snprintf(cause, sizeof cause, "; it has entries on %" PRId64 " diagonals, so use csr or hybrid",
                       width);
    return opreg_fail(ctx, on_host ? OPREG_OUT_OF_MEMORY : OPREG_OUT_OF_DEVICE_MEMORY,
                      "as %s, this matrix of %" PRId64 " by %" PRId64
                      " needs %.3g GiB, over %s %.3g GiB of memory%s",
                      out->format, out->shape[0], out->shape[1], bytes / gibibyte,
                      on_host ? "half of the machine's" : "the device's", memory / gibibyte, cause);
}

/// Allocates every part of a sparse output in a built-in format. `width` is the slots of an ell row, the
/// bands, or the selected rows; `listed` is the entries of csr or coo. Hybrid has both. It refuses a matrix
/// that would not fit in memory, or whose indices would not fit their dtype.
///
/// The output is marked OPREG_VALIDATED, so the kernel must write every index, and none out of range.
static inline opreg_status opreg_sparse_allocate(opreg_context *ctx, int64_t width, int64_t listed,
                                                 opreg_sparse *out) {
    if (out->parts[1].dtype == OPREG_INT32 &&
        (out->shape[0] > INT32_MAX || out->shape[1] > INT32_MAX || listed > INT32_MAX))
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "as %s, this matrix of %" PRId64 " by %" PRId64 " needs int64 indices", out->format,
                          out->shape[0], out->shape[1]);
    opreg_tensor parts[OPREG_MAX_PARTS];
    const int count = opreg_sparse_plan(out, width, listed, parts);
    double bytes = 0;
    for (const opreg_tensor *part = parts; part < parts + count; part++)
        bytes += (double)opreg_dtype_size(part->dtype) * (double)part->shape[0] *
                 (part->rank == 2 ? (double)part->shape[1] : 1);
    OPREG_TRY(opreg_sparse_check_room(ctx, out, width, bytes));
    for (int i = 0; i < count; i++)
        OPREG_TRY(opreg_allocate_output(ctx, parts[i].dtype, parts[i].rank, parts[i].shape, &out->parts[i]));
    out->flags |= OPREG_VALIDATED;
    return OPREG_OK;
}

#endif
