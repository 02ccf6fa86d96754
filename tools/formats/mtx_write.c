// Writes Matrix Market files.
#include "mtx.h"

#include "number.h"

#include <opreg/kit/element.h>
#include <opreg/kit/shape.h>

/// "unsigned-integer" is SciPy's and not the format's, so is only for values that need it.
static void write_banner(FILE *stream, const char *form, opreg_dtype dtype, bool beyond_int64) {
    const char *field = dtype == OPREG_COMPLEX128 ? "complex" : "real";
    if (opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER))
        field = beyond_int64 ? "unsigned-integer" : "integer";
    fprintf(stream, "%%%%MatrixMarket matrix %s %s general\n", form, field);
}

static void write_value(FILE *stream, opreg_scalar value) {
    if (opreg_scalar_is_integer(value))
        fputs(opr_number_text(value.dtype == OPREG_BOOL ? opreg_scalar_int(value.integer) : value).text,
              stream);
    else
        fputs(opr_number_text(opreg_scalar_real(value.real)).text, stream);
    if (opreg_dtype_in(value.dtype, OPREG_DTYPES_COMPLEX))
        fprintf(stream, " %s", opr_number_text(opreg_scalar_real(value.imag)).text);
    fputc('\n', stream);
}

static bool write_array(FILE *stream, const opreg_tensor *tensor, opr_problem *problem) {
    if (tensor->rank > 2)
        return opr_refuse(problem,
                          "a Matrix Market file has two axes, and this tensor has shape %s; use .npy",
                          opreg_shape_text(tensor).text);
    int64_t rows = tensor->rank > 0 ? tensor->shape[0] : 1, columns = tensor->rank > 1 ? tensor->shape[1] : 1;
    bool beyond_int64 = false;
    for (int64_t i = 0; tensor->dtype == OPREG_UINT64 && i < rows * columns; i++)
        beyond_int64 = beyond_int64 || opreg_tensor_get(tensor, i).integer < 0;
    write_banner(stream, "array", opr_matrix_dtype_for(tensor->dtype), beyond_int64);
    fprintf(stream, "%" PRId64 " %" PRId64 "\n", rows, columns);
    for (int64_t i = 0; i < rows * columns; i++)
        write_value(stream, opreg_tensor_get(tensor, i % rows * columns + i / rows));
    return true;
}

static void write_entries(FILE *stream, const opr_matrix *matrix) {
    bool beyond_int64 = false;
    for (int64_t i = 0; matrix->dtype == OPREG_UINT64 && i < matrix->count; i++)
        beyond_int64 = beyond_int64 || matrix->entries[i].value.integer < 0;
    write_banner(stream, "coordinate", matrix->dtype, beyond_int64);
    fprintf(stream, "%" PRId64 " %" PRId64 " %" PRId64 "\n", matrix->shape[0], matrix->shape[1],
            matrix->count);
    for (int64_t i = 0; i < matrix->count; i++) {
        fprintf(stream, "%" PRId64 " %" PRId64 " ", matrix->entries[i].row + 1,
                matrix->entries[i].column + 1);
        write_value(stream, opr_matrix_value(matrix, i));
    }
}

bool opr_mtx_write(FILE *stream, const opreg_sparse *sparse, opr_problem *problem) {
    if (opreg_dense_of_sparse(sparse))
        return write_array(stream, sparse->parts, problem);
    opr_matrix matrix;
    bool listed = opr_matrix_of_sparse(sparse, &matrix, problem);
    if (listed)
        write_entries(stream, &matrix);
    opr_matrix_free(&matrix);
    return listed;
}
