// MKL's handle of a CSR matrix, for its inspector-executor routines.
#include "mkl_matrix.h"

#include <mkl_cblas.h>

#include <stdexcept>

namespace bench {
namespace {

/// What the inspector is told, so that it finds any preparation worth its cost.
constexpr int expected_calls = 1000000;
constexpr sparse_operation_t plain = SPARSE_OPERATION_NON_TRANSPOSE;

void require(sparse_status_t status) {
    if (status != SPARSE_STATUS_SUCCESS)
        throw std::runtime_error("MKL's sparse BLAS failed with status " + std::to_string(status));
}

template <class Value, class Create>
sparse_matrix_t create(Create create_csr, const Csr &a) {
    sparse_matrix_t created = nullptr;
    int *starts = a.starts.data<int>();
    require(create_csr(&created, SPARSE_INDEX_BASE_ZERO, static_cast<int>(a.shape[0]),
                       static_cast<int>(a.shape[1]), starts, starts + 1, a.columns.data<int>(),
                       a.values.data<Value>()));
    return created;
}

sparse_matrix_t create(const Csr &a) {
    if (a.values->dtype == OPREG_FLOAT32)
        return create<float>(mkl_sparse_s_create_csr, a);
    if (a.values->dtype == OPREG_FLOAT64)
        return create<double>(mkl_sparse_d_create_csr, a);
    return create<MKL_Complex16>(mkl_sparse_z_create_csr, a);
}

} // namespace

MklMatrix::MklMatrix(const Csr &a, Use use)
    : a_(a), use_(use), kind_{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL, SPARSE_DIAG_NON_UNIT},
      handle_(create(a), mkl_sparse_destroy) {
    if (use == Use::unprepared)
        return;
    if (use == Use::symmetric)
        kind_ = {SPARSE_MATRIX_TYPE_SYMMETRIC, SPARSE_FILL_MODE_UPPER, SPARSE_DIAG_NON_UNIT};
    const auto hint = use == Use::product_and_dot ? mkl_sparse_set_dotmv_hint : mkl_sparse_set_mv_hint;
    require(hint(handle_.get(), plain, kind_, expected_calls));
    require(mkl_sparse_set_memory_hint(handle_.get(), SPARSE_MEMORY_AGGRESSIVE));
    require(mkl_sparse_optimize(handle_.get()));
}

void MklMatrix::multiply(const Array &x, const Array &out) const {
    if (x->dtype == OPREG_FLOAT32)
        require(mkl_sparse_s_mv(plain, 1, handle_.get(), kind_, x.data(), 0, out.data()));
    else if (x->dtype == OPREG_FLOAT64)
        multiply(1, x.data<double>(), 0, out.data<double>());
    else
        require(mkl_sparse_z_mv(plain, {1, 0}, handle_.get(), kind_, x.data<MKL_Complex16>(), {0, 0},
                                out.data<MKL_Complex16>()));
}

void MklMatrix::multiply(double alpha, const double *x, double beta, double *out) const {
    require(mkl_sparse_d_mv(plain, alpha, handle_.get(), kind_, x, beta, out));
}

double MklMatrix::multiply_and_dot(const double *x, double *out) const {
    if (use_ != Use::product_and_dot) {
        multiply(1, x, 0, out);
        return cblas_ddot(static_cast<int>(a_.shape[0]), x, 1, out, 1);
    }
    double dot = 0;
    require(mkl_sparse_d_dotmv(plain, 1, handle_.get(), kind_, x, 0, out, &dot));
    return dot;
}

} // namespace bench
