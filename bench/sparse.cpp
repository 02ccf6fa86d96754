// Cases of sparse linear algebra. A plain call may not study its matrix first, and a prepared one may.
#include "frame/case.h"
#include "frame/matrices.h"
#include "frame/torch.h"

#include <ATen/ops/addmv_ops.h>
#include <mkl_spblas.h>
#include <opreg/ops.h>

#include <complex>
#include <stdexcept>

namespace bench {
namespace {

/// What MKL's inspector is told, so that it finds any preparation worth its cost.
constexpr int expected_calls = 1000000;

/// MKL's handle of a matrix.
class MklMatrix {
  public:
    explicit MklMatrix(const Csr &a) : dtype_(a.values->dtype) {
        if (dtype_ == OPREG_FLOAT32)
            create(mkl_sparse_s_create_csr, a, a.values.data<float>());
        else if (dtype_ == OPREG_FLOAT64)
            create(mkl_sparse_d_create_csr, a, a.values.data<double>());
        else
            create(mkl_sparse_z_create_csr, a, a.values.data<MKL_Complex16>());
    }

    void optimize() const {
        require(mkl_sparse_set_mv_hint(handle_.get(), plain, general, expected_calls));
        require(mkl_sparse_set_memory_hint(handle_.get(), SPARSE_MEMORY_AGGRESSIVE));
        require(mkl_sparse_optimize(handle_.get()));
    }

    void multiply(const Array &x, const Array &out) const {
        if (dtype_ == OPREG_FLOAT32)
            require(mkl_sparse_s_mv(plain, 1, handle_.get(), general, x.data(), 0, out.data()));
        else if (dtype_ == OPREG_FLOAT64)
            require(
                mkl_sparse_d_mv(plain, 1, handle_.get(), general, x.data<double>(), 0, out.data<double>()));
        else
            require(mkl_sparse_z_mv(plain, {1, 0}, handle_.get(), general, x.data<MKL_Complex16>(), {0, 0},
                                    out.data<MKL_Complex16>()));
    }

  private:
    static constexpr sparse_operation_t plain = SPARSE_OPERATION_NON_TRANSPOSE;
    static constexpr matrix_descr general = {SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL,
                                             SPARSE_DIAG_NON_UNIT};

    static void require(sparse_status_t status) {
        if (status != SPARSE_STATUS_SUCCESS)
            throw std::runtime_error("MKL's sparse BLAS failed with status " + std::to_string(status));
    }

    template <class Create, class Value>
    void create(Create create_csr, const Csr &a, Value *values) {
        sparse_matrix_t created = nullptr;
        int *starts = a.starts.data<int>();
        require(create_csr(&created, SPARSE_INDEX_BASE_ZERO, static_cast<int>(a.shape[0]),
                           static_cast<int>(a.shape[1]), starts, starts + 1, a.columns.data<int>(), values));
        handle_.reset(created, mkl_sparse_destroy);
    }

    opreg_dtype dtype_;
    std::shared_ptr<sparse_matrix> handle_;
};

/// |a| |x|, in both parts of a complex number: what the errors of a product are relative to.
Array magnitude_of(const Csr &a, const Array &x) {
    using Complex = std::complex<double>;
    Array values = a.values.converted(OPREG_COMPLEX128), vector = x.converted(OPREG_COMPLEX128);
    bool is_complex = x->dtype == OPREG_COMPLEX128;
    Array magnitude({a.shape[0]}, is_complex ? OPREG_COMPLEX128 : OPREG_FLOAT64);
    double *next = magnitude.data<double>();
    const int *starts = a.starts.data<int>(), *columns = a.columns.data<int>();
    auto size = [](Complex z) { return std::abs(z.real()) + std::abs(z.imag()); };
    for (int64_t row = 0; row < a.shape[0]; row++) {
        double sum = 0;
        for (int i = starts[row]; i < starts[row + 1]; i++)
            sum += size(values.data<Complex>()[i]) * size(vector.data<Complex>()[columns[i]]);
        next = std::fill_n(next, is_complex ? 2 : 1, sum);
    }
    return magnitude.converted(x->dtype);
}

void spmv(Case &c, const Csr &a, bool prepared) {
    opreg_dtype dtype = a.values->dtype;
    Array x = Array::random({a.shape[1]}, dtype, -1, 1), out({a.shape[0]}, dtype);
    opreg_sparse ours = a.descriptor();
    Prepared call(nullptr, opreg_prepared_destroy);
    MklMatrix mkl(a), optimized(a);
    if (prepared) {
        ours.flags |= OPREG_CONSTANT;
        call = prepare(c.ctx, "spmv", {opreg_value_sparse(&ours), opreg_value_tensor(x)}, out);
        c.ours([&] { return opreg_prepared_run(c.ctx, call.get()); });
        optimized.optimize();
        c.peer("MKL optimized", [&] { optimized.multiply(x, out); });
    } else {
        opreg_scalar one = opreg_scalar_int(1), zero = opreg_scalar_int(0);
        c.ours([&, one, zero] { return opreg_ops_spmv(c.ctx, &ours, x, nullptr, one, zero, out); });
    }
    c.peer("MKL plain", [&] { mkl.multiply(x, out); });
    std::shared_ptr<at::Tensor> torch = torch_csr(a.values, a.columns, a.starts, a.shape);
    c.peer("libtorch addmv", [&] { aten::addmv_out::call(out, *torch, x, 0, 1, out); });
    Array magnitude = magnitude_of(a, x);
    c.run({out}, {2 * 16, &magnitude}); // The declared tolerance, for each side.
}

const Family family(sparse_suite, [](Cases &cases) {
    for (const NamedMatrix &matrix : matrices()) {
        cases.add("spmv/plain/" + matrix.name, [matrix](Case &c) { spmv(c, matrix.make(), false); });
        cases.add("spmv/prepared/" + matrix.name, [matrix](Case &c) { spmv(c, matrix.make(), true); });
    }
});

} // namespace
} // namespace bench
