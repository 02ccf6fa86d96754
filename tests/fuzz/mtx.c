// Matrix Market files, after a byte that picks the format and the dtypes: each is refused with its name, or
// gives a valid matrix that can be written and read again.
#include "fuzz.h"

#include "tools/formats/mtx.h"

#include <opreg/files.h>

static bool is_small(const opreg_sparse *matrix) {
    int64_t count = 0;
    for (int part = 0; part < OPREG_MAX_PARTS; part++)
        count += opreg_tensor_count(&matrix->parts[part]);
    return count < 10000;
}

static void check_copy(opreg_sparse *matrix) {
    matrix->flags = 0;
    insist(opreg_sparse_validate(matrix) == OPREG_OK);
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    opr_problem problem = {0};
    insist(opr_mtx_write(NULL, out, matrix, &problem) && fclose(out) == 0);
    opr_matrix copy;
    insist(opr_mtx_load(NULL, file_of((uint8_t *)bytes, size), &copy, &problem) || problem.is_of_memory);
    opr_matrix_free(&copy);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const formats[] = {"csr", "coo", "ell", "hybrid", "banded", "rows", "dense", "coo"};
    static const opreg_dtype dtypes[] = {OPREG_NO_DTYPE, OPREG_FLOAT32, OPREG_INT8, OPREG_COMPLEX64};
    if (size == 0)
        return 0;
    const char *path = file_of(data + 1, size - 1);
    opreg_sparse matrix;
    opreg_reason reason;
    if (opreg_mtx_read(NULL, path, formats[*data % 8], dtypes[*data / 8 % 4],
                       *data & 32 ? OPREG_INT32 : OPREG_INT64, &matrix, &reason) != OPREG_OK)
        insist(strstr(reason.text, path) && !matrix.format);
    else if (is_small(&matrix))
        check_copy(&matrix);
    opreg_sparse_release(&matrix);
    return 0;
}
