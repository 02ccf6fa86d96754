// What the cases that run on several ranks share. Every rank of a group runs each case.
#ifndef OPREG_TESTS_RANKS_H
#define OPREG_TESTS_RANKS_H

#include <opreg/communicator.h>
#include <opreg/kit/element.h>
#include <opreg/opreg.h>
#include <opreg/ops.h>
#include <opreg/partitioned.h>

#include <complex.h>
#include <mpi.h>

/// The context has the group as its communicator.
extern opreg_context *ctx;
extern MPI_Comm comm;
extern int rank, size;
/// Where it is set, the matrices take it in place of each dtype in turn, which spares a device's compiler.
extern opreg_dtype only_dtype;

typedef struct rank_case {
    const char *name;
    void (*run)(void);
    int least_size;
} rank_case;

/// A case without a name ends each.
extern const rank_case collective_cases[], matrix_cases[], fault_cases[], traffic_cases[];
// clang-format off
#define CASE(name, least_size) {#name, name, least_size}
// clang-format on

/// These end every rank at a failure.
#define expect(condition) expect_at(__FILE__, __LINE__, (condition), #condition)
#define expect_ok(call) expect_status_at(__FILE__, __LINE__, (call), OPREG_OK, "%s", "")
/// The message must contain the text that the arguments after `status` format.
#define expect_fails(call, status, ...) expect_status_at(__FILE__, __LINE__, (call), (status), __VA_ARGS__)
void expect_at(const char *file, int line, bool holds, const char *text);
OPREG_PRINTF(5, 6)
void expect_status_at(const char *file, int line, opreg_status got, opreg_status wanted, const char *words,
                      ...);

#define SHAPED(data, dtype, ...)                                                                             \
    ((opreg_tensor[]){opreg_tensor_wrap((data), (dtype), (int32_t)OPREG_COUNT(((int64_t[]){__VA_ARGS__})),   \
                                        (int64_t[]){__VA_ARGS__})})
#define VALUES(...) (opreg_value[]){__VA_ARGS__}, (int32_t)OPREG_COUNT(((opreg_value[]){__VA_ARGS__}))

static inline bool is_last(void) {
    return rank == size - 1;
}

static inline double complex element(const opreg_tensor *tensor, int64_t i) {
    const opreg_scalar value = opreg_tensor_get(tensor, i);
    return value.real + I * value.imag;
}

const opreg_op *op_called(const char *name);

// systems.c

enum { ORDER = 23 };

/// A matrix of ORDER rows whose entries are small Gaussian integers, so that products are exact.
typedef double complex formula(int64_t row, int64_t column);
/// Its pattern is not symmetric, and it couples every pair of ranks.
formula scattered;
/// Hermitian and positive definite, with two bands on each side.
formula definite;
/// The vector that the cases multiply, and solve for.
double complex known(int64_t i);

/// A rank's share of a matrix, and room for vectors.
typedef struct system_part {
    formula *entry;
    opreg_dtype dtype;
    int64_t columns, first_row, rows, first_column, own_columns;
    opreg_sparse a;
    opreg_tensor x, b, out; ///< x is the known vector, b is a x, and out is 0.
    double complex room[3][2 * ORDER];
} system_part;

/// Where `count` things begin for `of`, shared unevenly. The rank `empty` gets none.
int64_t first_of(int64_t count, int of, int empty);
/// Gives the status of mpi.partition_rows. The rows are given unsorted and with
/// repeats, as csr with int32 indices or as coo with int64 ones, by turns.
opreg_status system_make(system_part *s, formula *entry, opreg_dtype dtype, int64_t columns, int empty);
/// A real dtype drops the imaginary part.
double complex system_value(const system_part *s, double complex value);

typedef struct solution {
    int64_t iterations;
    double residual;
} solution;

opreg_status system_solve(system_part *s, const opreg_tensor *x0, double rtol, int64_t most,
                          const char *preconditioner, solution *found);

#endif
