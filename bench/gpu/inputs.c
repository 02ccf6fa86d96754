// Draws the tensors and matrices of opreg-bench-gpu, the same in each run.
#include "inputs.h"

#include <opreg/kit/element.h>

enum { STENCIL_POINTS = 9 };

static uint32_t next_random(void) {
    static uint32_t state = 1;
    return state = state * 1664525 + 1013904223;
}

static void fill(const opreg_tensor *host) {
    for (int64_t i = 0, count = opreg_tensor_count(host); i < count; i++)
        opreg_element_set(host->dtype, opreg_tensor_data(host), i,
                          opreg_scalar_real(0.5 + next_random() * 0x1p-32));
}

opreg_status draw_tensor(opreg_dtype dtype, int32_t rank, const int64_t *shape, opreg_tensor *tensor) {
    opreg_tensor view;
    OPREG_TRY(opreg_tensor_create_managed(dtype, rank, shape, tensor));
    OPREG_TRY(opreg_tensor_lock(NULL, tensor, OPREG_HOST, OPREG_WRITE, &view));
    fill(&view);
    opreg_tensor_unlock(&view);
    return OPREG_OK;
}

static int64_t stencil_offset(int64_t point, int64_t width) {
    return (point / 3 - 1) * width + point % 3 - 1;
}

/// Gives the length of a row, and writes its columns unless that is NULL.
static int64_t list_row(matrix_kind kind, int64_t order, int64_t width, int64_t row, int32_t *columns) {
    if (kind == CSR_POWER_LAW) {
        const int64_t place = row * 40503 % order + 1; // An odd factor permutes the rows.
        const int64_t length = place < order / 4 ? order / 4 / place : 1;
        for (int64_t k = 0; columns && k < length; k++)
            columns[k] = (int32_t)(next_random() * order >> 32);
        return length;
    }
    int64_t length = 0;
    for (int64_t point = 0; point < STENCIL_POINTS; point++) {
        const int64_t column = row + stencil_offset(point, width);
        if (column < 0 || column >= order)
            continue;
        if (columns)
            columns[length] = (int32_t)column;
        length++;
    }
    return length;
}

static opreg_status index_csr(matrix_kind kind, opreg_dtype dtype, int64_t width, opreg_sparse *a) {
    const int64_t order = a->shape[0];
    OPREG_TRY(opreg_tensor_create(OPREG_INT32, 1, (int64_t[]){order + 1}, &a->parts[OPREG_CSR_STARTS]));
    int32_t *starts = opreg_tensor_data(&a->parts[OPREG_CSR_STARTS]);
    starts[0] = 0;
    for (int64_t row = 0; row < order; row++)
        starts[row + 1] = starts[row] + (int32_t)list_row(kind, order, width, row, NULL);
    const int64_t entries = starts[order];
    OPREG_TRY(opreg_tensor_create(OPREG_INT32, 1, &entries, &a->parts[OPREG_CSR_COLUMNS]));
    int32_t *columns = opreg_tensor_data(&a->parts[OPREG_CSR_COLUMNS]);
    for (int64_t row = 0; row < order; row++)
        list_row(kind, order, width, row, columns + starts[row]);
    return opreg_tensor_create(dtype, 1, &entries, &a->parts[0]);
}

static opreg_status index_bands(opreg_dtype dtype, int64_t width, opreg_sparse *a) {
    const int64_t shape[] = {STENCIL_POINTS, a->shape[0]};
    OPREG_TRY(opreg_tensor_create(OPREG_INT32, 1, shape, &a->parts[OPREG_BANDED_OFFSETS]));
    int32_t *offsets = opreg_tensor_data(&a->parts[OPREG_BANDED_OFFSETS]);
    for (int64_t point = 0; point < STENCIL_POINTS; point++)
        offsets[point] = (int32_t)stencil_offset(point, width);
    return opreg_tensor_create(dtype, 2, shape, &a->parts[0]);
}

opreg_status draw_matrix(matrix_kind kind, opreg_dtype dtype, int64_t height, int64_t width,
                         opreg_sparse *a) {
    const bool is_banded = kind == BANDED_STENCIL;
    opreg_sparse host = {.format = is_banded ? "banded" : "csr", .shape = {height * width, height * width}};
    opreg_status status = is_banded ? index_bands(dtype, width, &host) : index_csr(kind, dtype, width, &host);
    if (status == OPREG_OK) {
        fill(&host.parts[0]);
        status = opreg_sparse_manage(&host, a);
    }
    opreg_sparse_release(&host);
    return status;
}
