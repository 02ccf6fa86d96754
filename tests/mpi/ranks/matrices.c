// A partitioned matrix's operations give what the whole matrix's would, wherever the rows are cut.
#include "ranks.h"

/// The cases take each rank as the empty one, and then none.
static int first_empty(void) {
    return size > 1 ? 0 : size;
}

static opreg_dtype dtype_for(int turn) {
    return only_dtype ? only_dtype : OPREG_FLOAT32 + (turn + size) % 4;
}

static opreg_scalar scalar_of(const system_part *s, double complex value) {
    return opreg_scalar_complex(creal(value), cimag(system_value(s, value)));
}

static void expect_product(const system_part *s, double complex factor) {
    for (int64_t i = 0; i < s->rows; i++)
        expect(element(&s->out, i) == factor * element(&s->b, i));
}

static void products_of_square_and_oblong_matrices(void) {
    static const int64_t widths[] = {ORDER, 2, 2 * ORDER};
    for (int empty = first_empty(); empty <= size; empty++) {
        for (int turn = 0; turn < 4; turn++) {
            system_part s;
            expect_ok(system_make(&s, scattered, dtype_for(empty + turn), widths[turn % 3], empty));
            expect(s.a.shape[0] == s.rows && s.a.shape[1] == s.columns);
            for (int64_t i = 0; i < s.rows; i++)
                opreg_tensor_set(&s.out, i, opreg_scalar_real(NAN));
            expect_ok(
                opreg_ops_spmv(ctx, &s.a, &s.x, &s.out, opreg_scalar_int(1), opreg_scalar_int(0), &s.out));
            expect_product(&s, 1);
            expect_ok(
                opreg_ops_spmv(ctx, &s.a, &s.x, &s.out, scalar_of(&s, 2 - I), opreg_scalar_int(3), &s.out));
            expect_product(&s, system_value(&s, 5 - I));
            opreg_sparse_release(&s.a);
        }
    }
}

static void a_prepared_product_follows_its_tensors(void) {
    enum { A, X, OUT = 5 };
    for (int constant = 0; constant < 2; constant++) {
        system_part s, other;
        expect_ok(system_make(&s, scattered, OPREG_FLOAT64, ORDER, size > 2 ? 1 : size));
        expect_ok(system_make(&other, scattered, OPREG_FLOAT64, ORDER, size > 2 ? 1 : size));
        expect_ok(opreg_sparse_unmanage(ctx, &s.a));
        expect_ok(opreg_sparse_unmanage(ctx, &other.a));
        s.a.flags |= constant ? OPREG_CONSTANT : 0;
        opreg_prepared *product;
        expect_ok(opreg_prepare(ctx, op_called("spmv"),
                                VALUES(opreg_value_sparse(&s.a), opreg_value_tensor(&s.x)),
                                VALUES(opreg_value_tensor(&s.out)), &product));
        expect_ok(opreg_prepared_run(ctx, product));
        expect_product(&s, 1);
        for (int64_t i = 0; i < s.own_columns; i++)
            ((double *)other.x.memory)[i] *= 2;
        expect_ok(opreg_prepared_bind(product, X, (opreg_value[]){opreg_value_tensor(&other.x)}));
        expect_ok(opreg_prepared_bind(product, OUT, (opreg_value[]){opreg_value_tensor(&other.out)}));
        expect_ok(opreg_prepared_run(ctx, product));
        expect_product(&other, 2);
        for (int part = 0; part <= OPREG_PARTITIONED_OFF_VALUES; part += OPREG_PARTITIONED_OFF_VALUES)
            for (int64_t i = 0; i < other.a.parts[part].shape[0]; i++)
                ((double *)opreg_tensor_data(&other.a.parts[part]))[i] *= -3;
        expect_ok(opreg_prepared_bind(product, A, (opreg_value[]){opreg_value_sparse(&other.a)}));
        expect_ok(opreg_prepared_run(ctx, product));
        expect_product(&other, -6);
        opreg_prepared_destroy(product);
        opreg_sparse_release(&s.a);
        opreg_sparse_release(&other.a);
    }
}

static void local_and_global_indices(void) {
    system_part s;
    expect_ok(system_make(&s, scattered, OPREG_FLOAT32, ORDER + 6, size > 2 ? 2 : size));
    expect_ok(opreg_sparse_unmanage(ctx, &s.a));
    const opreg_partition *plan = opreg_partition_of(&s.a.parts[OPREG_PARTITIONED_PLAN]);
    expect(plan->global_rows == ORDER && plan->first_row == s.first_row && plan->own_rows == s.rows);
    int64_t next_ghost = s.own_columns;
    for (int64_t global = 0; global < s.columns; global++) {
        bool is_used = false;
        for (int64_t row = s.first_row; row < s.first_row + s.rows; row++)
            is_used |= scattered(row, global) != 0;
        const int64_t own = global - s.first_column;
        const int64_t local = own >= 0 && own < s.own_columns ? own : is_used ? next_ghost++ : -1;
        expect(opreg_local_column(plan, global) == local);
        expect(opreg_global_column(plan, local) == (local < 0 ? -1 : global));
    }
    expect(opreg_global_column(plan, next_ghost) == -1 && opreg_local_column(plan, s.columns) == -1);
    opreg_sparse_release(&s.a);
}

static void the_diagonal_and_the_sums_of_whole_rows(void) {
    for (int empty = first_empty(); empty <= size; empty++) {
        system_part s;
        expect_ok(system_make(&s, scattered, dtype_for(empty), ORDER, empty));
        expect_ok(opreg_ops_diagonal(ctx, &s.a, &s.out));
        for (int64_t i = 0; i < s.rows; i++)
            expect(element(&s.out, i) == system_value(&s, scattered(s.first_row + i, s.first_row + i)));
        s.out.dtype = opreg_dtype_real(s.dtype);
        expect_ok(opreg_ops_row_wise_absolute_sum(ctx, &s.a, &s.out));
        for (int64_t i = 0; i < s.rows; i++) {
            double sum = 0;
            for (int64_t column = 0; column < ORDER; column++)
                sum += cabs(system_value(&s, scattered(s.first_row + i, column)));
            expect(cabs(element(&s.out, i) - sum) <= 1e-6 * sum);
        }
        opreg_sparse_release(&s.a);
    }
}

/// With y = a x, the vector is (alpha + beta) y. Its squares overflow or underflow in the last two turns.
static void the_norm_of_all_ranks(void) {
    for (int turn = 0; turn < 4; turn++) {
        const double scale = turn < 2 ? 1 : turn == 2 ? 0x1p700 : 0x1p-700;
        system_part s;
        expect_ok(
            system_make(&s, scattered, turn == 0 ? dtype_for(1) : OPREG_FLOAT64, ORDER, size > 1 ? turn : 1));
        double square = 0;
        for (int64_t i = 0; i < s.rows; i++)
            square += 25 * pow(cabs(element(&s.b, i)), 2);
        MPI_Allreduce(MPI_IN_PLACE, &square, 1, MPI_DOUBLE, MPI_SUM, comm);
        opreg_tensor out = opreg_tensor_wrap(s.out.memory, opreg_dtype_real(s.dtype), 0, NULL);
        expect_ok(opreg_ops_scaled_product_sum_norm(ctx, &s.a, &s.x, &s.b, opreg_scalar_real(2 * scale),
                                                    opreg_scalar_real(3 * scale), turn > 0, &out));
        expect(cabs(element(&out, 0) / (turn > 0 ? sqrt(square) * scale : square) - 1) <
               (turn ? 1e-14 : 1e-6));
        opreg_sparse_release(&s.a);
    }
}

static void cg_finds_the_known_solution(void) {
    static const char *const preconditioners[] = {"none", "jacobi", "l1"};
    for (int empty = first_empty(); empty <= size; empty++) {
        system_part s;
        solution found;
        expect_ok(system_make(&s, definite, dtype_for(empty), ORDER, empty));
        const double rtol = opreg_dtype_real(s.dtype) == OPREG_FLOAT32 ? 1e-6 : 1e-12;
        expect_ok(system_solve(&s, NULL, rtol, 200, preconditioners[(empty + size) % 3], &found));
        expect(found.iterations > 2 && found.iterations <= 2 * ORDER && found.residual <= rtol);
        for (int64_t i = 0; i < s.rows; i++)
            expect(cabs(element(&s.out, i) - element(&s.x, i)) < 300 * rtol);
        expect_ok(system_solve(&s, &s.x, rtol, 200, "l1", &found));
        expect(found.iterations == 0 && found.residual == 0);
        opreg_sparse_release(&s.a);
    }
}

/// The first step is x = (r z) / (z a z) z, where z is b divided by the absolute sums of whole rows.
static void l1_takes_in_the_off_rank_block(void) {
    double b[ORDER] = {0}, z[ORDER], r_z = 0, curvature = 0;
    for (int64_t i = 0; i < ORDER; i++) {
        double sum = 0;
        for (int64_t j = 0; j < ORDER; j++) {
            b[i] += creal(definite(i, j)) * creal(known(j));
            sum += fabs(creal(definite(i, j)));
        }
        z[i] = b[i] / sum;
        r_z += b[i] * z[i];
    }
    for (int64_t k = 0; k < ORDER * ORDER; k++)
        curvature += z[k / ORDER] * creal(definite(k / ORDER, k % ORDER)) * z[k % ORDER];
    system_part s;
    solution found;
    expect_ok(system_make(&s, definite, OPREG_FLOAT64, ORDER, size > 2 ? 1 : size));
    expect_ok(system_solve(&s, NULL, 0, 1, "l1", &found));
    for (int64_t i = 0; i < s.rows; i++)
        expect(cabs(element(&s.out, i) - r_z / curvature * z[s.first_row + i]) < 1e-13);
    opreg_sparse_release(&s.a);
}

const rank_case matrix_cases[] = {
    CASE(products_of_square_and_oblong_matrices, 1),
    CASE(a_prepared_product_follows_its_tensors, 1),
    CASE(local_and_global_indices, 1),
    CASE(the_diagonal_and_the_sums_of_whole_rows, 1),
    CASE(the_norm_of_all_ranks, 1),
    CASE(cg_finds_the_known_solution, 1),
    CASE(l1_takes_in_the_off_rank_block, 1),
    {0},
};
