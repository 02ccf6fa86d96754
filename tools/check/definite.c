// Draws a Hermitian matrix that is positive definite and well conditioned, for a solver.
#include "case.h"

#include "tools/formats/matrix.h"

enum { REACH = 6 };

static double draw_fraction(check_random *random) {
    return (double)check_below(random, 1 << 20) / (1 << 20);
}

/// A row meets at most 2 REACH others, each by a modulus below 1 / REACH, so the diagonal dominates.
static bool draw_entries(check_case *c, bool is_complex, opr_matrix *matrix, opr_problem *problem) {
    bool drawn = true;
    for (int64_t row = 0; drawn && row < matrix->shape[0]; row++) {
        drawn = opr_matrix_append(matrix, (opr_entry){row, row, {.parts = {3 + draw_fraction(&c->random)}}},
                                  problem);
        for (int64_t column = row < REACH ? 0 : row - REACH; drawn && column < row; column++) {
            if (!check_one_in(&c->random, 2))
                continue;
            const double real = (draw_fraction(&c->random) - 0.5) / REACH,
                         imag = is_complex ? (draw_fraction(&c->random) - 0.5) / REACH : 0;
            drawn = opr_matrix_append(matrix, (opr_entry){row, column, {.parts = {real, imag}}}, problem) &&
                    opr_matrix_append(matrix, (opr_entry){column, row, {.parts = {real, -imag}}}, problem);
        }
    }
    return drawn && opr_matrix_merge(matrix, problem);
}

bool check_draw_definite(check_case *c, opreg_dtype dtype, opreg_dtype index_dtype, opreg_sparse *sparse) {
    const bool is_complex = opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX);
    opr_matrix matrix = {.shape = {sparse->shape[0], sparse->shape[1]},
                         .dtype = is_complex ? OPREG_COMPLEX128 : OPREG_FLOAT64};
    opr_matrix_start(&matrix);
    opr_problem problem;
    opreg_sparse made = {0};
    const bool drawn = sparse->shape[0] == sparse->shape[1] &&
                       draw_entries(c, is_complex, &matrix, &problem) &&
                       opr_matrix_to_sparse(&matrix, sparse->format, dtype, index_dtype, &made, &problem);
    for (int i = 0; drawn && i < OPREG_MAX_PARTS && made.parts[i].dtype; i++) {
        sparse->parts[i] =
            opreg_tensor_wrap(NULL, made.parts[i].dtype, made.parts[i].rank, made.parts[i].shape);
        check_give_memory(c->arena, &sparse->parts[i]);
        check_copy(&sparse->parts[i], &made.parts[i]);
    }
    opreg_sparse_release(&made);
    opr_matrix_free(&matrix);
    return drawn;
}
