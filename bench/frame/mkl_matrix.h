// MKL's handle of a CSR matrix, for its inspector-executor routines.
#ifndef OPREG_BENCH_MKL_MATRIX_H
#define OPREG_BENCH_MKL_MATRIX_H

#include "matrices.h"

#include <mkl_spblas.h>

namespace bench {

class MklMatrix {
  public:
    /// What the inspector prepares for. `symmetric` reads the upper triangle alone.
    enum class Use { unprepared, product, symmetric, product_and_dot };

    MklMatrix(const Csr &a, Use use);

    void multiply(const Array &x, const Array &out) const;
    /// out = alpha a x + beta out, in float64.
    void multiply(double alpha, const double *x, double beta, double *out) const;
    /// out = a x, in float64. Gives the dot product of x and out.
    double multiply_and_dot(const double *x, double *out) const;

  private:
    Csr a_;
    Use use_;
    matrix_descr kind_;
    std::shared_ptr<sparse_matrix> handle_;
};

} // namespace bench

#endif
