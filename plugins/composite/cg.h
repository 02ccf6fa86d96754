// The state of a run of conjugate gradients, which cg.c iterates and cg_setup.c starts.
//
// For a Hermitian matrix every coefficient of the method is real. So only spmv sees complex vectors, and all
// else works on their parts. The vectors stay on the device, and the host reads a few dot products an
// iteration.
//
// A partitioned matrix's ranks take the same steps, since each decision rests on sums that they share. One
// that fails just returns, and the communicator tells the others.
#ifndef OPREG_COMPOSITE_CG_H
#define OPREG_COMPOSITE_CG_H

#include "composite.h"

enum { CG_MOST_NUMBERS = 4 };

typedef struct cg_run {
    opreg_context *ctx;
    opreg_sparse a;
    opreg_communicator *communicator; ///< NULL unless `a` is partitioned.
    opreg_prepared *product;          ///< q = a p
    /// Parts of vectors. Between two products, `q` holds the preconditioned residual.
    opreg_tensor b, x, r, p, q, correction;
    opreg_tensor weights; ///< The preconditioner multiplies by them. Blank where there is none.
    opreg_tensor numbers; ///< Room for results, before they are downloaded together.
    /// A power of two that the residual is scaled to, so that no dot product overflows or underflows.
    int balance;
    opreg_progress progress;
} cg_run;

/// A place in `numbers`, as an output.
static inline opreg_tensor cg_number(const cg_run *run, int64_t place) {
    opreg_tensor number = composite_slice(run->numbers, 0, place, 1, 1);
    number.rank = 0;
    return number;
}

/// Downloads the first `count` of `numbers`, which waits for the device.
opreg_status cg_download(const cg_run *run, int32_t count, double *numbers);

/// Sums `count` numbers over the ranks.
opreg_status cg_share(const cg_run *run, int32_t count, double *numbers);

/// Gives the norm of all ranks' `parts`.
opreg_status cg_norm(const cg_run *run, const opreg_tensor *parts, double *norm);

/// Checks the diagonal, and sets `weights` and `balance`.
opreg_status cg_precondition(cg_run *run, const char *preconditioner);

#endif
