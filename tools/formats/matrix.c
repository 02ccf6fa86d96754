// Keeps, sorts and merges a matrix's entries, and converts them to and from dense tensors.
#include "matrix.h"

#include "base/memory.h"
#include "dense.h"

#include <opreg/kit/shape.h>

#include <stdlib.h>

enum { FIRST_ROOM = 64 };

void opr_matrix_start(opr_matrix *matrix) {
    int32_t value_words = matrix->dtype == OPREG_COMPLEX128 ? 2 : !matrix->is_pattern;
    matrix->entries = opreg_entries_for(matrix->shape[0], matrix->shape[1], value_words);
}

void opr_matrix_free(opr_matrix *matrix) {
    free(matrix->entries.words);
    *matrix = (opr_matrix){0};
}

/// Gives `matrix` memory for its room, and forgets what it had.
static bool allocate(opr_matrix *matrix, opr_problem *problem) {
    double bytes = (double)matrix->room * matrix->entries.width * sizeof(uint64_t);
    if (!opr_memory_allows(bytes, problem))
        return opr_refuse(problem, "room for %" PRId64 " entries %s", matrix->room, problem->text);
    matrix->entries.words = opr_allocate_aligned((size_t)bytes);
    return matrix->entries.words || opr_refuse_memory(problem);
}

bool opr_matrix_reserve(opr_matrix *matrix, int64_t count, opr_problem *problem) {
    if (matrix->entries.words && count <= matrix->room)
        return true;
    opr_matrix grown = *matrix;
    grown.room = matrix->room ? 2 * matrix->room : FIRST_ROOM;
    grown.room = count > grown.room ? count : grown.room;
    if (!allocate(&grown, problem))
        return false;
    if (matrix->entries.words)
        memcpy(grown.entries.words, matrix->entries.words,
               (size_t)(matrix->entries.count * matrix->entries.width) * sizeof(uint64_t));
    free(matrix->entries.words);
    matrix->entries.words = grown.entries.words;
    matrix->room = grown.room;
    return true;
}

bool opr_matrix_keep_values(opr_matrix *matrix, opr_problem *problem) {
    if (opr_matrix_value_words(matrix) > 0)
        return true;
    opr_matrix wider = *matrix;
    wider.entries.width++;
    wider.room += wider.room == 0;
    if (!allocate(&wider, problem))
        return false;
    for (int64_t i = 0; i < matrix->entries.count; i++)
        opr_matrix_put(&wider, i, opr_matrix_entry(matrix, i));
    free(matrix->entries.words);
    matrix->entries.words = wider.entries.words;
    matrix->entries.width = wider.entries.width;
    return true;
}

bool opr_matrix_append(opr_matrix *matrix, opr_entry entry, opr_problem *problem) {
    if (!opr_matrix_reserve(matrix, matrix->entries.count + 1, problem))
        return false;
    opr_matrix_put(matrix, matrix->entries.count++, entry);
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

/// The first entry after `index` that repeats a place. Failing that within a block, the block's end.
static int64_t next_repeat(opreg_entries entries, int64_t index) {
    enum { BLOCK = 512 }; // It is still in the cache when it is moved.
    const int64_t end = entries.count - index < BLOCK ? entries.count : index + BLOCK;
    for (index++; index < end && !opreg_entries_repeats(&entries, index);)
        index++;
    return index;
}

/// Of sorted entries. Repeats are few in most files, so the stretches between them move whole.
static bool add_repeats(opr_matrix *matrix, opr_problem *problem) {
    opreg_entries *entries = &matrix->entries;
    int64_t kept = 0;
    for (int64_t i = 0; i < entries->count;) {
        const int64_t end = next_repeat(*entries, i);
        if (kept < i)
            memmove(entries->words + kept * entries->width, entries->words + i * entries->width,
                    (size_t)((end - i) * entries->width) * sizeof *entries->words);
        kept += end - i;
        for (i = end; i < entries->count && opreg_entries_repeats(entries, i); i++) {
            if (!opr_matrix_keep_values(matrix, problem))
                return false;
            opr_entry sum = opr_matrix_entry(matrix, kept - 1), term = opr_matrix_entry(matrix, i);
            if (!add_value(matrix->dtype, &sum, &term))
                return opr_refuse(problem,
                                  "the entries in row %" PRId64 ", column %" PRId64
                                  " add up to more than %s holds",
                                  sum.row + 1, sum.column + 1, opreg_dtype_name(matrix->dtype));
            opr_matrix_put(matrix, kept - 1, sum);
        }
    }
    entries->count = kept;
    return true;
}

bool opr_matrix_merge(opr_matrix *matrix, opr_problem *problem) {
    const opreg_entries *entries = &matrix->entries;
    opreg_entries_order order = opreg_entries_order_of(matrix->ctx, entries);
    if (order == OPREG_ENTRIES_UNSORTED) {
        uint64_t *spare =
            opr_allocate_aligned((size_t)opreg_entries_spare(matrix->ctx, entries) * sizeof *spare);
        if (!spare)
            return opr_refuse_memory(problem);
        opreg_entries_sort(matrix->ctx, entries, spare);
        free(spare);
        if (opreg_entries_parts(matrix->ctx, entries->count) > 1) // One thread looks no faster than it adds.
            order = opreg_entries_order_of(matrix->ctx, entries);
    }
    return order == OPREG_ENTRIES_CANONICAL || add_repeats(matrix, problem);
}

bool opr_matrix_of_dense(const opreg_tensor *tensor, opr_matrix *matrix, opr_problem *problem) {
    *matrix = (opr_matrix){0};
    if (tensor->rank != 1 && tensor->rank != 2)
        return opr_refuse(problem, "a sparse tensor is a matrix, but this has shape %s",
                          opreg_shape_text(tensor).text);
    int64_t width = tensor->rank == 2 ? tensor->shape[1] : 1, count = opreg_tensor_count(tensor);
    *matrix = (opr_matrix){.shape = {tensor->shape[0], width}, .dtype = opr_matrix_dtype_for(tensor->dtype)};
    opr_matrix_start(matrix);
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
    for (int64_t i = 0; i < matrix->entries.count; i++)
        opr_matrix_store(matrix, i, tensor,
                         opr_matrix_row(matrix, i) * matrix->shape[1] + opr_matrix_column(matrix, i));
    return true;
}
