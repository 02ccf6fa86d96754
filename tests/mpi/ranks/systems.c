// Makes a rank's share of matrices that formulas define.
#include "ranks.h"

double complex scattered(int64_t row, int64_t column) {
    if ((row * 7 + column * column * 3) % 5 > 1 || row == 4)
        return 0;
    return (double)((row + 2 * column) % 7 - 3) + I * (double)((row * column) % 3 + 1);
}

double complex definite(int64_t row, int64_t column) {
    const int64_t gap = column - row;
    if (gap == 0)
        return (double)(9 + row % 4 * 20);
    return gap < -2 || gap > 2 ? 0 : (double)(-1 - (row + column) % 2) + I * (gap > 0 ? 1 : -1);
}

double complex known(int64_t i) {
    return (double)(i % 5 - 2 + (i >> 3)) + I * (double)(i % 3);
}

double complex system_value(const system_part *s, double complex value) {
    return opreg_dtype_in(s->dtype, OPREG_DTYPES_COMPLEX) ? value : creal(value);
}

int64_t first_of(int64_t count, int of, int empty) {
    int64_t before = 0, all = 0;
    for (int each = 0; each < size; each++) {
        all += each == empty ? 0 : 3 + each;
        before = each < of ? all : before;
    }
    return count * before / all;
}

static void set(const opreg_tensor *tensor, int64_t i, double complex value) {
    opreg_tensor_set(tensor, i, opreg_scalar_complex(creal(value), cimag(value)));
}

static opreg_status partition(system_part *s) {
    enum { MOST = 4 * ORDER * ORDER };
    static double complex values[MOST];
    static int64_t columns[MOST], rows[MOST];
    static int turn;
    const bool is_csr = turn++ % 2 == 0;
    const opreg_dtype index = is_csr ? OPREG_INT32 : OPREG_INT64;
    opreg_sparse own = {is_csr ? "csr" : "coo", .shape = {s->rows, s->columns},
                        .parts = {*SHAPED(values, s->dtype, MOST), *SHAPED(columns, index, MOST),
                                  *SHAPED(rows, index, MOST)}};
    int64_t count = 0;
    set(&own.parts[2], 0, 0);
    for (int64_t step = 0; step < s->rows; step++) {
        const int64_t row = is_csr ? step : s->rows - 1 - step;
        // Each entry comes as 5 and the rest.
        for (int64_t k = 2 * s->columns - 1; k >= 0; k--) {
            const double complex value = s->entry(s->first_row + row, k % s->columns);
            if (value == 0)
                continue;
            set(&own.parts[0], count, k < s->columns ? value - 5 : 5);
            set(&own.parts[1], count, (double)(k % s->columns));
            if (!is_csr)
                set(&own.parts[2], count, (double)row);
            count++;
        }
        if (is_csr)
            set(&own.parts[2], row + 1, (double)count);
    }
    own.parts[0].shape[0] = own.parts[1].shape[0] = count;
    own.parts[2].shape[0] = is_csr ? s->rows + 1 : count;
    const opreg_value args[] = {opreg_value_sparse(&own), opreg_value_int(s->own_columns)};
    return opreg_call(ctx, "mpi.partition_rows", args, s->columns == ORDER ? 1 : 2,
                      VALUES(opreg_value_sparse(&s->a)));
}

opreg_status system_make(system_part *s, formula *entry, opreg_dtype dtype, int64_t columns, int empty) {
    *s = (system_part){entry, dtype, columns, .first_row = first_of(ORDER, rank, empty)};
    s->rows = first_of(ORDER, rank + 1, empty) - s->first_row;
    const int without_columns = columns == ORDER ? empty : -1;
    s->first_column = first_of(columns, rank, without_columns);
    s->own_columns = first_of(columns, rank + 1, without_columns) - s->first_column;
    s->x = *SHAPED(s->room[0], dtype, s->own_columns);
    s->b = *SHAPED(s->room[1], dtype, s->rows);
    s->out = *SHAPED(s->room[2], dtype, s->rows);
    for (int64_t i = 0; i < s->own_columns; i++)
        set(&s->x, i, known(s->first_column + i));
    for (int64_t i = 0; i < s->rows; i++) {
        double complex sum = 0;
        for (int64_t column = 0; column < columns; column++)
            sum += system_value(s, entry(s->first_row + i, column)) * system_value(s, known(column));
        set(&s->b, i, sum);
    }
    return partition(s);
}

opreg_status system_solve(system_part *s, const opreg_tensor *x0, double rtol, int64_t most,
                          const char *preconditioner, solution *found) {
    opreg_tensor iterations = opreg_tensor_wrap(&found->iterations, OPREG_INT64, 0, NULL),
                 residual = opreg_tensor_wrap(&(double){0}, opreg_dtype_real(s->dtype), 0, NULL);
    OPREG_TRY(
        opreg_ops_cg(ctx, &s->a, &s->b, x0, rtol, &most, preconditioner, &s->out, &iterations, &residual));
    found->residual = creal(element(&residual, 0));
    return OPREG_OK;
}
