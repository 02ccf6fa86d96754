// Views a sparse matrix of any format, and keeps a better layout of a constant one.
#include "matrix.h"
#include "pages.h"

/// What a prepared call keeps. It has no pointer to the caller's arrays.
typedef struct kept {
    compression rows; ///< Of a COO, ELL or hybrid matrix.
    void *memory;     ///< Theirs, or the list of a banded matrix's bands.
    banded *diagonals;
    sliced *slices;
} kept;

static const opreg_tensor *ell_of(const opreg_sparse *a, opreg_format format) {
    return format == OPREG_FORMAT_ELL || format == OPREG_FORMAT_HYBRID ? &a->parts[OPREG_HYBRID_ELL] : NULL;
}

static const opreg_tensor *coo_of(const opreg_sparse *a, opreg_format format) {
    return format == OPREG_FORMAT_HYBRID ? &a->parts[OPREG_HYBRID_COO]
           : format == OPREG_FORMAT_COO  ? a->parts
                                         : NULL;
}

static csr list_of(const opreg_sparse *a, opreg_format format, const compression *rows) {
    if (rows->copies)
        return (csr){a->shape[0], a->shape[1], rows->values, rows->columns, rows->starts, rows->wide, 0};
    const bool is_csr = format == OPREG_FORMAT_CSR;
    csr list = entries_of_parts(a, &a->parts[format == OPREG_FORMAT_HYBRID ? OPREG_HYBRID_COO : 0]);
    list.starts = is_csr ? opreg_tensor_data(&a->parts[OPREG_CSR_STARTS]) : rows->starts;
    return list;
}

static banded bands_of(const opreg_sparse *a, const band *bands) {
    const opreg_tensor *values = &a->parts[OPREG_BANDED_VALUES];
    return (banded){a->shape[0], a->shape[1], values->shape[0], bands, opreg_tensor_data(values)};
}

static opreg_status view_bands(opreg_context *ctx, const opreg_sparse *a, const kept *own, matrix *view) {
    band *bands =
        own ? own->memory : opreg_scratch(ctx, a->parts[OPREG_BANDED_OFFSETS].shape[0], sizeof *bands);
    if (bands == NULL)
        return OPREG_OUT_OF_MEMORY;
    if (own == NULL)
        CPU_NAME(cpu_bands_list)(a, bands);
    view->bands = bands_of(a, bands);
    return OPREG_OK;
}

opreg_status CPU_NAME(cpu_matrix_view)(opreg_context *ctx, const opreg_sparse *a, matrix *view) {
    const opreg_format format = opreg_format_of(a);
    const kept *own = ctx->state;
    *view = (matrix){.list = {.rows = a->shape[0], .width = a->shape[1]}};
    if (format == OPREG_FORMAT_BANDED)
        return view_bands(ctx, a, own, view);
    if (own != NULL) {
        view->list = list_of(a, format, &own->rows);
        view->diagonals = own->diagonals;
        view->slices = own->slices;
        return OPREG_OK;
    }
    const opreg_tensor *ell = ell_of(a, format), *coo = coo_of(a, format);
    compression rows = {0};
    if (ell != NULL)
        view->table = entries_of_parts(a, ell);
    if (coo != NULL && coo->shape[0] > 0) {
        rows = cpu_compression_plan(ctx, a->shape[0], NULL, coo);
        void *memory = opreg_scratch(ctx, rows.bytes, 1);
        if (memory == NULL)
            return OPREG_OUT_OF_MEMORY;
        cpu_compress(ctx, NULL, coo, memory, &rows);
    }
    if (format == OPREG_FORMAT_CSR || rows.starts != NULL)
        view->list = list_of(a, format, &rows);
    return OPREG_OK;
}

static void release(void *state) {
    kept *own = state;
    free(own->memory);
    free(own->diagonals);
    free(own->slices);
    free(own);
}

static bool keep_bands(const opreg_context *ctx, const opreg_sparse *a, kept *own) {
    own->memory = allocate_pages(a->parts[OPREG_BANDED_OFFSETS].shape[0] * (int64_t)sizeof(band));
    if (own->memory == NULL)
        return false;
    CPU_NAME(cpu_bands_list)(a, own->memory);
    const banded whole = bands_of(a, own->memory);
    CPU_NAME(cpu_bands_share_mirrors)(ctx, &whole, own->memory);
    return true;
}

static bool keep_rows(const opreg_context *ctx, const opreg_sparse *a, int64_t block, kept *own) {
    const opreg_format format = opreg_format_of(a);
    if (format != OPREG_FORMAT_CSR) {
        own->rows = cpu_compression_plan(ctx, a->shape[0], ell_of(a, format), coo_of(a, format));
        own->memory = allocate_pages(own->rows.bytes);
        if (own->memory == NULL)
            return false;
        cpu_compress(ctx, ell_of(a, format), coo_of(a, format), own->memory, &own->rows);
    }
    const csr list = list_of(a, format, &own->rows);
    if (block > 0 && (own->diagonals = CPU_NAME(cpu_bands_create)(ctx, &list)) == NULL)
        own->slices = CPU_NAME(cpu_slices_create)(ctx, &list, block);
    return true;
}

void CPU_NAME(cpu_matrix_prepare)(opreg_context *ctx, const opreg_sparse *a, int64_t block) {
    kept *own = a->flags & OPREG_CONSTANT ? calloc(1, sizeof *own) : NULL;
    if (own == NULL)
        return;
    if (opreg_format_of(a) == OPREG_FORMAT_BANDED ? keep_bands(ctx, a, own) : keep_rows(ctx, a, block, own))
        opreg_keep(ctx, own, release);
    else
        release(own);
}

CPU_NO_KERNELS
