// Sparse matrices of several patterns in every format, with vectors, and a plain loop that multiplies them.
//
// Operands hold small whole numbers, whose sums are exact in any order, so results must be equal to the
// loop's. Places that a format does not use hold NaN.
#ifndef TESTS_CPU_SPARSE_PROBLEMS_H
#define TESTS_CPU_SPARSE_PROBLEMS_H

#include "lent_pool.h"

#include <complex.h>
#include <math.h>

typedef enum pattern {
    EVERY_LENGTH, ///< Rows of 0 to 40 entries, unsorted and with repeats.
    EVEN,         ///< The same, with 5 or 6 entries: a constant one is kept as gathered slices.
    STENCIL,      ///< Five diagonals with holes.
    MIXED,        ///< A stencil with stretches of the others: a constant one has slices of several kinds.
    GRID,         ///< The nine-point stencil, which is square: a constant one is kept as whole diagonals.
    LOPSIDED,     ///< One row has most of the entries.
    FEW_ROWS,     ///< One row in 29 has entries.
    PATTERNS,
} pattern;

enum { GRID_SIDE = 23 };

typedef struct problem {
    opreg_sparse a;     ///< In CSR.
    opreg_sparse other; ///< If it has a format, kernels get this in place of `a`.
    opreg_tensor x, y, out;
    double complex alpha, beta;
} problem;

/// Writes the columns of one row to `columns`, and returns how many there are.
static inline int64_t make_row(pattern kind, int64_t row, int64_t width, int64_t *columns) {
    static const int64_t diagonals[] = {-37, -1, 0, 1, 37};
    if (kind == MIXED)
        kind = row % 300 < 20 ? EVERY_LENGTH : row % 300 < 70 ? EVEN : STENCIL;
    int64_t count = 0;
    if (kind == STENCIL || kind == GRID) {
        for (int64_t i = 0; i < (kind == GRID ? 9 : OPREG_COUNT(diagonals)); i++) {
            const int64_t column = row + (kind == GRID ? (i / 3 - 1) * GRID_SIDE + i % 3 - 1 : diagonals[i]);
            if (column >= 0 && column < width && (kind == GRID || random_below(10) > 0))
                columns[count++] = column;
        }
        return count;
    }
    int64_t length = kind == EVEN           ? 5 + random_below(2)
                     : kind == EVERY_LENGTH ? row % 41
                     : kind == FEW_ROWS     ? (row % 29 == 7) * (1 + row % 11)
                     : row == 9             ? 8 * width
                                            : 1;
    for (; count < length; count++)
        columns[count] = random_below(width);
    return count;
}

static inline opreg_tensor make_vector(opreg_dtype dtype, int64_t count, const int64_t *values) {
    opreg_tensor x;
    assert_ok(opreg_tensor_create(dtype, 1, &count, &x));
    for (int64_t i = 0; i < count; i++) {
        double real = (double)(random_below(9) - 4), imaginary = (double)(random_below(9) - 4);
        opreg_element_set(dtype, x.memory, i,
                          values ? opreg_scalar_int(values[i]) : opreg_scalar_complex(real, imaginary));
    }
    return x;
}

static inline problem make_problem(pattern kind, int64_t rows, opreg_dtype dtype, opreg_dtype index) {
    int64_t width = kind == GRID ? rows : rows + 3, *starts = calloc((size_t)rows + 1, sizeof *starts);
    int64_t *columns =
        calloc((size_t)(kind == EVERY_LENGTH ? 40 : 20) * (size_t)width + 400, sizeof *columns);
    for (int64_t row = 0; row < rows; row++)
        starts[row + 1] = starts[row] + make_row(kind, row, width, columns + starts[row]);
    problem p = {.a = {.format = "csr", .shape = {rows, width}}, .alpha = 1};
    p.a.parts[OPREG_CSR_VALUES] = make_vector(dtype, starts[rows], NULL);
    p.a.parts[OPREG_CSR_COLUMNS] = make_vector(index, starts[rows], columns);
    p.a.parts[OPREG_CSR_STARTS] = make_vector(index, rows + 1, starts);
    p.x = make_vector(dtype, width, NULL);
    p.y = make_vector(dtype, rows, NULL);
    p.out = make_vector(dtype, rows, NULL);
    free(starts);
    free(columns);
    return p;
}

static inline void release(problem *p) {
    opreg_sparse_release(&p->a);
    opreg_sparse_release(&p->other);
    opreg_tensor_release(&p->x);
    opreg_tensor_release(&p->y);
    opreg_tensor_release(&p->out);
}

static inline double complex at(const opreg_tensor *x, int64_t place) {
    opreg_scalar value = opreg_element_get(x->dtype, x->memory, place);
    return value.real + value.imag * I;
}

/// A row of a x. With a real dtype the arithmetic is real, so that infinities stay so.
static inline double complex row_product(const problem *p, int64_t row) {
    const opreg_tensor *parts = p->a.parts;
    bool real = !opreg_dtype_in(p->x.dtype, OPREG_DTYPES_COMPLEX);
    int64_t end = (int64_t)at(&parts[OPREG_CSR_STARTS], row + 1);
    double complex sum = 0;
    for (int64_t i = (int64_t)at(&parts[OPREG_CSR_STARTS], row); i < end; i++) {
        double complex value = at(&parts[OPREG_CSR_VALUES], i);
        double complex other = at(&p->x, (int64_t)at(&parts[OPREG_CSR_COLUMNS], i));
        sum += real ? creal(value) * creal(other) : value * other;
    }
    return sum;
}

static inline opreg_value factor(double complex value) {
    return cimag(value) == 0 ? opreg_value_real(creal(value))
                             : opreg_value_complex(creal(value), cimag(value));
}

/// A prepared call of `name`, whose first argument is the problem's matrix, and others `rest`.
static inline opreg_status run_on_matrix(const char *name, const problem *p, bool constant,
                                         const opreg_value *rest, int32_t count, const opreg_tensor *out) {
    opreg_sparse a = p->other.format ? p->other : p->a;
    a.flags |= constant ? OPREG_CONSTANT : 0;
    opreg_value args[6] = {opreg_value_sparse(&a)};
    memcpy(args + 1, rest, (size_t)count * sizeof *rest);
    const opreg_op *op;
    opreg_prepared *call;
    assert_ok(opreg_op_find(registry, name, &op));
    assert_ok(opreg_prepare(ctx, op, args, count + 1, VALUES(opreg_value_tensor(out)), &call));
    opreg_status status = opreg_prepared_run(ctx, call);
    opreg_prepared_destroy(call);
    return status;
}

static inline int64_t start_of(const problem *p, int64_t row) {
    return (int64_t)at(&p->a.parts[OPREG_CSR_STARTS], row);
}

static inline int64_t column_of(const problem *p, int64_t entry) {
    return (int64_t)at(&p->a.parts[OPREG_CSR_COLUMNS], entry);
}

/// NaN, or as an index, -1.
static inline opreg_tensor unused(opreg_tensor tensor) {
    if (opreg_tensor_count(&tensor) > 0)
        memset(tensor.memory, 0xff, (size_t)(opreg_tensor_count(&tensor) * opreg_dtype_size(tensor.dtype)));
    return tensor;
}

/// Copies the first `count` parts of an entry, which are its value and its column, to a place in `parts`.
static inline void copy_entry(const problem *p, int64_t entry, const opreg_tensor *parts, int count,
                              int64_t place) {
    for (int i = 0; i < count; i++)
        opreg_element_set(parts[i].dtype, parts[i].memory, place,
                          opreg_element_get(parts[i].dtype, p->a.parts[i].memory, entry));
}

/// The first `most` entries of each row. Every fifth slot is unused.
static inline void make_table(const problem *p, int64_t most, opreg_tensor *parts) {
    const int64_t slots = most + most / 4;
    for (int i = 0; i < 2; i++)
        parts[i] = unused(NEW_TENSOR(p->a.parts[i].dtype, p->a.shape[0], slots));
    for (int64_t row = 0; row < p->a.shape[0]; row++)
        for (int64_t i = 0, first = start_of(p, row); i < most && first + i < start_of(p, row + 1); i++)
            copy_entry(p, first + i, parts, 2, row * slots + i + i / 4);
}

/// The entries of each row after the first `skipped`.
static inline void make_list(const problem *p, int64_t skipped, bool sorted, opreg_tensor *parts) {
    enum { PRIME = 1000003 };
    int64_t count = 0, next = 0;
    for (int64_t row = 0; row < p->a.shape[0]; row++)
        count += (int64_t)fdim((double)start_of(p, row + 1), (double)(start_of(p, row) + skipped));
    for (int i = 0; i < 3; i++)
        parts[i] = NEW_TENSOR(p->a.parts[i].dtype, count);
    for (int64_t row = 0; count > 0 && row < p->a.shape[0]; row++)
        for (int64_t entry = start_of(p, row) + skipped; entry < start_of(p, row + 1); entry++, next++) {
            const int64_t place = sorted ? next : next * PRIME % count;
            copy_entry(p, entry, parts, 2, place);
            opreg_tensor_set(&parts[OPREG_COO_ROWS], place, opreg_scalar_int(row));
        }
}

typedef enum storage { CSR, SORTED_COO, SHUFFLED_COO, ELL, HYBRID, STORAGES } storage;

/// ELL is only for rows of up to 40 entries.
static inline void store_as(problem *p, storage way) {
    static const char *const formats[] = {NULL, "coo", "coo", "ell", "hybrid"};
    opreg_sparse_release(&p->other);
    p->other = (opreg_sparse){.format = formats[way], .shape = {p->a.shape[0], p->a.shape[1]}};
    if (way == ELL || way == HYBRID)
        make_table(p, way == ELL ? 40 : 5, p->other.parts);
    if (way == HYBRID)
        make_list(p, 5, true, p->other.parts + OPREG_HYBRID_COO);
    if (way == SORTED_COO || way == SHUFFLED_COO)
        make_list(p, 0, way == SORTED_COO, p->other.parts);
}

/// Stores a matrix without repeats as bands, in a random order.
static inline void store_as_bands(problem *p) {
    const int64_t rows = p->a.shape[0], diagonals = rows + p->a.shape[1];
    int64_t *offsets = calloc((size_t)diagonals, sizeof *offsets), count = 0;
    int64_t *band_of = calloc((size_t)diagonals, sizeof *band_of); // By offset + rows.
    for (int64_t row = 0; row < rows; row++)
        for (int64_t entry = start_of(p, row); entry < start_of(p, row + 1); entry++)
            if (band_of[column_of(p, entry) - row + rows]++ == 0) {
                const int64_t place = random_below(count + 1);
                offsets[count++] = offsets[place];
                offsets[place] = column_of(p, entry) - row;
            }
    const opreg_tensor values = unused(NEW_TENSOR(p->x.dtype, count, rows));
    for (int64_t j = 0; j < count; j++) {
        band_of[offsets[j] + rows] = j;
        for (int64_t row = 0; row < rows; row++)
            if (row + offsets[j] >= 0 && row + offsets[j] < p->a.shape[1])
                opreg_element_set(values.dtype, values.memory, j * rows + row, opreg_scalar_int(0));
    }
    for (int64_t row = 0; row < rows; row++)
        for (int64_t entry = start_of(p, row); entry < start_of(p, row + 1); entry++)
            copy_entry(p, entry, &values, 1, band_of[column_of(p, entry) - row + rows] * rows + row);
    opreg_sparse_release(&p->other);
    p->other =
        (opreg_sparse){.format = "banded",
                       .shape = {rows, p->a.shape[1]},
                       .parts = {values, make_vector(p->a.parts[OPREG_CSR_COLUMNS].dtype, count, offsets)}};
    free(offsets);
    free(band_of);
}

#endif
