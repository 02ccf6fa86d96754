// Writes Matrix Market files. The threads each turn a block of lines into text, which is then written in
// order.
#include "mtx.h"

#include "decimal.h"
#include "number.h"

#include <opreg/kit/element.h>
#include <opreg/kit/shape.h>

#include <stdlib.h>

/// A line has at most two indices of 19 digits and two reals of 24 letters, each with a letter after it.
enum { LINE_BYTES = 90, BLOCK_LINES = 4096 };

typedef struct writer {
    const opr_matrix *matrix; ///< Or, where that is NULL,
    const opreg_tensor *array;
    int64_t rows, lines;
    int64_t first; ///< The line that the first of the blocks starts with.
    char *blocks, *ends[OPREG_ENTRIES_MOST_PARTS];
} writer;

static opreg_scalar value_of_line(const writer *w, int64_t line) {
    if (w->matrix)
        return opr_matrix_value(w->matrix, line);
    const opreg_tensor *array = w->array;
    const int64_t down = array->rank > 0 ? line % w->rows * array->strides[0] : 0;
    const int64_t across = array->rank > 1 ? line / w->rows * array->strides[1] : 0;
    return opreg_element_get(array->dtype, opreg_tensor_data(array), down + across);
}

static char *write_real(char *text, double real) {
    char *end = opr_decimal_write(text, real);
    return end ? end : stpcpy(text, opr_number_text(opreg_scalar_real(real)).text);
}

static char *write_value(char *text, opreg_scalar value) {
    if (opreg_scalar_is_integer(value)) {
        const bool negative = value.dtype != OPREG_UINT64 && value.integer < 0;
        const uint64_t bits = (uint64_t)value.integer;
        *text = '-';
        return opr_decimal_write_whole(text + negative, negative ? 0 - bits : bits);
    }
    text = write_real(text, value.real);
    if (!opreg_dtype_in(value.dtype, OPREG_DTYPES_COMPLEX))
        return text;
    *text++ = ' ';
    return write_real(text, value.imag);
}

static char *write_index(char *text, int64_t index) {
    text = opr_decimal_write_whole(text, (uint64_t)index + 1);
    *text = ' ';
    return text + 1;
}

static char *block_of(const writer *w, int64_t part) {
    return w->blocks + part * BLOCK_LINES * LINE_BYTES;
}

static void write_block(void *argument, int64_t part) {
    writer *w = argument;
    char *text = block_of(w, part);
    const int64_t first = w->first + part * BLOCK_LINES;
    for (int64_t line = first; line < w->lines && line < first + BLOCK_LINES; line++) {
        if (w->matrix) {
            text = write_index(text, opr_matrix_row(w->matrix, line));
            text = write_index(text, opr_matrix_column(w->matrix, line));
        }
        text = write_value(text, value_of_line(w, line));
        *text++ = '\n';
    }
    w->ends[part] = text;
}

/// "unsigned-integer" is SciPy's and not the format's, so is only for values that need it.
static const char *field_of(const writer *w, opreg_dtype dtype) {
    for (int64_t line = 0; dtype == OPREG_UINT64 && line < w->lines; line++)
        if (value_of_line(w, line).integer < 0)
            return "unsigned-integer";
    if (opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER))
        return "integer";
    return dtype == OPREG_COMPLEX128 ? "complex" : "real";
}

static bool write_lines(const opreg_context *ctx, FILE *stream, writer *w, opr_problem *problem) {
    const int64_t parts = opreg_entries_parts(ctx, w->lines);
    w->blocks = malloc((size_t)parts * BLOCK_LINES * LINE_BYTES);
    if (!w->blocks)
        return opr_refuse_memory(problem);
    for (; w->first < w->lines && !ferror(stream); w->first += parts * BLOCK_LINES) {
        opreg_entries_share(ctx, parts, write_block, w);
        for (int64_t part = 0; part < parts; part++)
            fwrite(block_of(w, part), 1, (size_t)(w->ends[part] - block_of(w, part)), stream);
    }
    free(w->blocks);
    return true;
}

static bool write_array(const opreg_context *ctx, FILE *stream, const opreg_tensor *tensor,
                        opr_problem *problem) {
    if (tensor->rank > 2)
        return opr_refuse(problem,
                          "a Matrix Market file has two axes, and this tensor has shape %s; use .npy",
                          opreg_shape_text(tensor).text);
    int64_t rows = tensor->rank > 0 ? tensor->shape[0] : 1, columns = tensor->rank > 1 ? tensor->shape[1] : 1;
    writer w = {.array = tensor, .rows = rows, .lines = rows * columns};
    fprintf(stream, "%%%%MatrixMarket matrix array %s general\n%" PRId64 " %" PRId64 "\n",
            field_of(&w, opr_matrix_dtype_for(tensor->dtype)), rows, columns);
    return write_lines(ctx, stream, &w, problem);
}

static bool write_entries(const opreg_context *ctx, FILE *stream, const opr_matrix *matrix,
                          opr_problem *problem) {
    writer w = {.matrix = matrix, .lines = matrix->entries.count};
    fprintf(stream, "%%%%MatrixMarket matrix coordinate %s general\n%" PRId64 " %" PRId64 " %" PRId64 "\n",
            field_of(&w, matrix->dtype), matrix->shape[0], matrix->shape[1], w.lines);
    return write_lines(ctx, stream, &w, problem);
}

bool opr_mtx_write(const opreg_context *ctx, FILE *stream, const opreg_sparse *sparse, opr_problem *problem) {
    if (opreg_dense_of_sparse(sparse))
        return write_array(ctx, stream, sparse->parts, problem);
    opr_matrix matrix;
    bool written =
        opr_matrix_of_sparse(sparse, &matrix, problem) && write_entries(ctx, stream, &matrix, problem);
    opr_matrix_free(&matrix);
    return written;
}
