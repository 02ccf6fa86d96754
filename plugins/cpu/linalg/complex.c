// Copies between complex operands and the real product that stands for theirs: see complex_form.
// @replaces matmul: complex
#include "product.h"

static inline double get(const product *work, matrix x, int64_t row, int64_t column, int64_t part) {
    int64_t index = row * x.down + column * x.across + part;
    return work->size == sizeof(float) ? ((const float *)x.data)[index] : ((const double *)x.data)[index];
}

static inline void put(const product *work, matrix x, int64_t row, int64_t column, int64_t part,
                       double value) {
    int64_t index = row * x.down + column * x.across + part;
    if (work->size == sizeof(float))
        ((float *)x.data)[index] = (float)value;
    else
        ((double *)x.data)[index] = value;
}

void cpu_complex_load_a(const product *work, matrix a, window part, matrix to) {
    int64_t width = work->form == PARTS_DOWN ? 2 : 1, columns = part.columns / width;
    a = matrix_at(a, part.row / 2, part.column / width, work->size);
    to.across = width;
    for (int64_t i = 0; i < part.rows; i += 2)
        for (int64_t j = 0; j < columns; j++) {
            double real = get(work, a, i / 2, j, 0), imaginary = get(work, a, i / 2, j, 1);
            put(work, to, i, j, 0, real);
            put(work, to, i + 1, j, 0, imaginary);
            if (width == 2) {
                put(work, to, i, j, 1, -imaginary);
                put(work, to, i + 1, j, 1, real);
            }
        }
}

void cpu_complex_load_b(const product *work, matrix b, window part, matrix to) {
    b = matrix_at(b, part.row, part.column / 2, work->size);
    for (int64_t i = 0; i < part.rows; i++)
        for (int64_t j = 0; j < part.columns; j += 2) {
            put(work, to, i, j, 0, get(work, b, i, j / 2, 0));
            put(work, to, i, j, 1, get(work, b, i, j / 2, 1));
        }
}

void cpu_complex_store_c(const product *work, matrix from, window part, matrix c) {
    int64_t width = work->form == PARTS_ACROSS ? 2 : 1, columns = part.columns / width;
    c = matrix_at(c, part.row / 2, part.column / width, work->size);
    from.across = width;
    for (int64_t i = 0; i < part.rows; i += 2)
        for (int64_t j = 0; j < columns; j++) {
            double real = get(work, from, i, j, 0), imaginary = get(work, from, i + 1, j, 0);
            if (width == 2) {
                real -= get(work, from, i + 1, j, 1);
                imaginary += get(work, from, i, j, 1);
            }
            put(work, c, i / 2, j, 0, real);
            put(work, c, i / 2, j, 1, imaginary);
        }
}

CPU_NO_KERNELS
