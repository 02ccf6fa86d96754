// Keeps, sorts and merges a matrix's entries, and converts them to and from dense tensors.
#include "matrix.h"

#include "dense.h"

#include <opreg/kit/element.h>
#include <opreg/kit/shape.h>

#include <stdlib.h>

enum { FIRST_ROOM = 64, RADIX_BITS = 11, RADIX = 1 << RADIX_BITS };

void opr_matrix_free(opr_matrix *matrix) {
    free(matrix->entries);
    *matrix = (opr_matrix){0};
}

bool opr_matrix_append(opr_matrix *matrix, opr_entry entry, opr_problem *problem) {
    if (matrix->count == matrix->room) {
        int64_t room = matrix->room ? 2 * matrix->room : FIRST_ROOM;
        if (!opr_memory_allows((double)room * sizeof entry, problem))
            return opr_refuse(problem, "room for more than %" PRId64 " entries %s", matrix->count,
                              problem->text);
        opr_entry *grown = realloc(matrix->entries, (size_t)room * sizeof entry);
        if (!grown)
            return opr_refuse_memory(problem);
        matrix->entries = grown;
        matrix->room = room;
    }
    matrix->entries[matrix->count++] = entry;
    return true;
}

opreg_dtype opr_matrix_dtype_for(opreg_dtype dtype) {
    if (opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX))
        return OPREG_COMPLEX128;
    if (dtype == OPREG_UINT64)
        return OPREG_UINT64;
    return dtype == OPREG_BOOL || opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER) ? OPREG_INT64 : OPREG_FLOAT64;
}

bool opr_matrix_append_element(opr_matrix *matrix, int64_t row, int64_t column, opreg_scalar value,
                               opr_problem *problem) {
    opr_entry entry = {row, column, {.parts = {value.real, value.imag}}};
    if (opreg_scalar_is_integer(value))
        entry.value.integer = value.integer;
    return opr_matrix_append(matrix, entry, problem);
}

opreg_scalar opr_matrix_value(const opr_matrix *matrix, int64_t index) {
    return opreg_element_get(matrix->dtype, &matrix->entries[index].value, 0);
}

static int64_t key_of(const opr_entry *entry, int axis) {
    return axis == 0 ? entry->row : entry->column;
}

/// A stable radix sort, whose memory does not depend on the shape. It may swap the two arrays.
static void sort_by(opr_matrix *matrix, int axis, opr_entry **spare) {
    bool sorted = true;
    for (int64_t i = 1; i < matrix->count && sorted; i++)
        sorted = key_of(&matrix->entries[i - 1], axis) <= key_of(&matrix->entries[i], axis);
    for (int shift = 0; !sorted && shift < 63 && (matrix->shape[axis] - 1) >> shift; shift += RADIX_BITS) {
        opr_entry *from = matrix->entries, *to = *spare;
        int64_t starts[RADIX + 1] = {0};
        for (int64_t i = 0; i < matrix->count; i++)
            starts[(key_of(&from[i], axis) >> shift) % RADIX + 1]++;
        for (int digit = 0; digit < RADIX; digit++)
            starts[digit + 1] += starts[digit];
        for (int64_t i = 0; i < matrix->count; i++)
            to[starts[(key_of(&from[i], axis) >> shift) % RADIX]++] = from[i];
        matrix->entries = to;
        *spare = from;
    }
}

/// Returns false where an integer overflows.
static bool add_value(opreg_dtype dtype, opr_entry *sum, const opr_entry *term) {
    if (dtype == OPREG_INT64)
        return !__builtin_add_overflow(sum->value.integer, term->value.integer, &sum->value.integer);
    if (dtype == OPREG_UINT64)
        return !__builtin_add_overflow((uint64_t)sum->value.integer, (uint64_t)term->value.integer,
                                       (uint64_t *)&sum->value.integer);
    sum->value.parts[0] += term->value.parts[0];
    sum->value.parts[1] += term->value.parts[1];
    return true;
}

bool opr_matrix_merge(opr_matrix *matrix, opr_problem *problem) {
    if (matrix->count < 2)
        return true;
    opr_entry *spare = calloc((size_t)matrix->count, sizeof *spare);
    if (!spare)
        return opr_refuse_memory(problem);
    matrix->room = matrix->count;
    sort_by(matrix, 1, &spare);
    sort_by(matrix, 0, &spare);
    free(spare);
    opr_entry *last = matrix->entries;
    for (const opr_entry *entry = last + 1; entry < matrix->entries + matrix->count; entry++) {
        if (entry->row != last->row || entry->column != last->column)
            *++last = *entry;
        else if (!add_value(matrix->dtype, last, entry))
            return opr_refuse(
                problem, "the entries in row %" PRId64 ", column %" PRId64 " add up to more than %s holds",
                last->row + 1, last->column + 1, opreg_dtype_name(matrix->dtype));
    }
    matrix->count = last + 1 - matrix->entries;
    return true;
}

bool opr_matrix_of_dense(const opreg_tensor *tensor, opr_matrix *matrix, opr_problem *problem) {
    *matrix = (opr_matrix){0};
    if (tensor->rank != 1 && tensor->rank != 2)
        return opr_refuse(problem, "a sparse tensor is a matrix, but this has shape %s",
                          opreg_shape_text(tensor).text);
    int64_t width = tensor->rank == 2 ? tensor->shape[1] : 1, count = opreg_tensor_count(tensor);
    *matrix = (opr_matrix){.shape = {tensor->shape[0], width}, .dtype = opr_matrix_dtype_for(tensor->dtype)};
    for (int64_t i = 0; i < count; i++) {
        opreg_scalar value = opreg_tensor_get(tensor, i);
        if ((value.real != 0 || value.imag != 0) &&
            !opr_matrix_append_element(matrix, i / width, i % width, value, problem))
            return false;
    }
    return true;
}

bool opr_matrix_to_dense(const opr_matrix *matrix, opreg_dtype dtype, opreg_tensor *tensor,
                         opr_problem *problem) {
    *tensor = opreg_tensor_wrap(NULL, dtype, matrix->is_vector ? 1 : 2, matrix->shape);
    if (!opr_dense_allocate(tensor, problem))
        return false;
    for (int64_t i = 0; i < matrix->count; i++)
        opreg_element_set(dtype, tensor->memory,
                          matrix->entries[i].row * matrix->shape[1] + matrix->entries[i].column,
                          opr_matrix_value(matrix, i));
    return true;
}
