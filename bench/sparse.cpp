// Cases of sparse linear algebra. A plain call may not study its matrix first, and a prepared one may.
#include "frame/case.h"
#include "frame/mkl_matrix.h"
#include "frame/torch.h"

#include <ATen/ops/addmv_ops.h>
#include <mkl_cblas.h>
#include <mkl_vml.h>
#include <opreg/ops.h>

#include <algorithm>
#include <cmath>
#include <complex>

namespace bench {
namespace {

using Use = MklMatrix::Use;

/// The side of the grid whose nine-point stencil has a million rows.
constexpr int large_side = 1000;

/// The arguments of a prepared call: the matrix, marked constant, and then the others.
std::vector<opreg_value> with_constant(opreg_sparse &a, std::vector<opreg_value> others) {
    a.flags |= OPREG_CONSTANT;
    others.insert(others.begin(), opreg_value_sparse(&a));
    return others;
}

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

void run_product(Case &c, const Csr &a, const Array &x, const Array &out) {
    Array magnitude = magnitude_of(a, x);
    c.run({out}, {2 * 16, &magnitude}); // The declared tolerance, for each side.
}

opreg_status multiply(opreg_context *ctx, const opreg_sparse &a, const Array &x, const Array &out) {
    return opreg_ops_spmv(ctx, &a, x, nullptr, opreg_scalar_int(1), opreg_scalar_int(0), out);
}

void spmv(Case &c, const Csr &a, bool prepared) {
    opreg_dtype dtype = a.values->dtype;
    Array x = Array::random({a.shape[1]}, dtype, -1, 1), out({a.shape[0]}, dtype);
    opreg_sparse ours = a.descriptor();
    Prepared call(nullptr, opreg_prepared_destroy);
    MklMatrix mkl(a, Use::unprepared), optimized(a, prepared ? Use::product : Use::unprepared);
    if (prepared) {
        call = prepare(c.ctx, "spmv", with_constant(ours, {opreg_value_tensor(x)}), out);
        c.ours([&] { return opreg_prepared_run(c.ctx, call.get()); });
        c.peer("MKL optimized", [&] { optimized.multiply(x, out); });
    } else {
        c.ours([&] { return multiply(c.ctx, ours, x, out); });
    }
    c.peer("MKL plain", [&] { mkl.multiply(x, out); });
    std::shared_ptr<at::Tensor> torch = torch_csr(a.values, a.columns, a.starts, a.shape);
    c.peer("libtorch addmv", [&] { aten::addmv_out::call(out, *torch, x, 0, 1, out); });
    run_product(c, a, x, out);
}

/// MKL's inspector takes no banded matrix, so it gets the same one in CSR.
void banded_spmv(Case &c, int side) {
    const Csr a = stencil9(side);
    const Banded banded = Banded::of(a, stencil9_offsets(side));
    const Array x = Array::random({a.shape[1]}, OPREG_FLOAT64, -1, 1), out({a.shape[0]}, OPREG_FLOAT64);
    const opreg_sparse ours = banded.descriptor();
    const MklMatrix mkl(a, Use::product);
    c.ours([&] { return multiply(c.ctx, ours, x, out); });
    c.peer("MKL optimized", [&] { mkl.multiply(x, out); });
    c.peer("MKL ddiagemv", [&] {
        const int rows = side * side, bands = static_cast<int>(banded.offsets.count());
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
        mkl_ddiagemv("N", &rows, banded.values.data<double>(), &rows, banded.offsets.data<int>(), &bands,
                     x.data<double>(), out.data<double>());
#pragma GCC diagnostic pop
    });
    run_product(c, a, x, out);
}

/// scaled_product_sum_norm, prepared, by the provider "cpu" or "composite".
void norm(Case &c, int side, bool is_banded, const char *provider) {
    constexpr double alpha = 0.75, beta = -1.5;
    const int rows = side * side;
    const Csr a = stencil9(side);
    const std::optional<Banded> banded =
        is_banded ? std::optional(Banded::of(a, stencil9_offsets(side))) : std::nullopt;
    const Array x = Array::random({rows}, OPREG_FLOAT64, -1, 1),
                y = Array::random({rows}, OPREG_FLOAT64, -1, 1);
    const Array out(Shape{}, OPREG_FLOAT64), spare({rows}, OPREG_FLOAT64);
    opreg_sparse ours = banded ? banded->descriptor() : a.descriptor();
    const Context pinned = make_context(opreg_context_registry(c.ctx), c.result.threads);
    check(opreg_context_pin(pinned.get(), provider));
    const Prepared call = prepare(pinned.get(), "scaled_product_sum_norm",
                                  with_constant(ours, {opreg_value_tensor(x), opreg_value_tensor(y),
                                                       opreg_value_real(alpha), opreg_value_real(beta)}),
                                  out);
    c.ours([&] { return opreg_prepared_run(c.ctx, call.get()); });

    const MklMatrix mkl(a, Use::product);
    double *sum = spare.data<double>();
    c.peer("MKL spmv, axpby, nrm2", [&] {
        mkl.multiply(1, x.data<double>(), 0, sum);
        cblas_daxpby(rows, alpha, y.data<double>(), 1, beta, sum, 1);
        *out.data<double>() = cblas_dnrm2(rows, sum, 1);
    });
    c.peer("MKL copy, spmv, nrm2", [&] {
        cblas_dcopy(rows, y.data<double>(), 1, sum, 1);
        mkl.multiply(beta, x.data<double>(), alpha, sum);
        *out.data<double>() = cblas_dnrm2(rows, sum, 1);
    });
    c.run({out}, {32 + std::sqrt(rows)}); // The error of MKL's sum may grow as the root of its length.
}

/// Conjugate gradients from 0 with Jacobi's preconditioner, on MKL. As cg does, it finds the norm of the
/// residual in each iteration, and the true one at the end. The inverse diagonal is made beforehand.
class MklSolver {
  public:
    explicit MklSolver(const Csr &a) : rows_(static_cast<int>(a.shape[0])) {
        const int *starts = a.starts.data<int>(), *columns = a.columns.data<int>();
        for (int row = 0; row < rows_; row++) {
            const int *diagonal = std::find(columns + starts[row], columns + starts[row + 1], row);
            inverse_.data<double>()[row] = 1 / a.values.data<double>()[diagonal - columns];
        }
    }

    double solve(const MklMatrix &a, const double *b, int iterations, double *x) const {
        double *r = r_.data<double>(), *p = p_.data<double>(), *q = q_.data<double>();
        std::fill_n(x, rows_, 0);
        cblas_dcopy(rows_, b, 1, r, 1);
        const double initial = dot(r, r);
        double squares = initial, previous = 0;
        for (int i = 0; i < iterations && squares > 0; i++) {
            double *z = i == 0 ? p : q;
            vdMul(rows_, inverse_.data<double>(), r, z);
            const double rho = dot(r, z);
            if (i > 0)
                cblas_daxpby(rows_, 1, z, 1, rho / previous, p, 1);
            const double step = rho / a.multiply_and_dot(p, q);
            cblas_daxpy(rows_, step, p, 1, x, 1);
            cblas_daxpy(rows_, -step, q, 1, r, 1);
            squares = dot(r, r);
            previous = rho;
        }
        cblas_dcopy(rows_, b, 1, r, 1);
        a.multiply(-1, x, 1, r);
        return std::sqrt(dot(r, r) / initial);
    }

  private:
    double dot(const double *x, const double *y) const {
        return cblas_ddot(rows_, x, 1, y, 1);
    }

    int rows_;
    Array inverse_{{rows_}, OPREG_FLOAT64}, r_{{rows_}, OPREG_FLOAT64}, p_{{rows_}, OPREG_FLOAT64},
        q_{{rows_}, OPREG_FLOAT64};
};

/// The time of one iteration, with its share of what comes before and after them.
void cg(Case &c, int side) {
    constexpr int iterations = 20;
    const int rows = side * side;
    const Csr a = definite_stencil9(side);
    const Array b = Array::random({rows}, OPREG_FLOAT64), x({rows}, OPREG_FLOAT64);
    const Array done(Shape{}, OPREG_INT64), residual(Shape{}, OPREG_FLOAT64);
    opreg_sparse ours = a.descriptor();
    const Prepared call =
        prepare(c.ctx, "cg",
                with_constant(ours, {opreg_value_tensor(b), opreg_value{}, opreg_value_real(0),
                                     opreg_value_int(iterations)}),
                {opreg_value_tensor(x), opreg_value_tensor(done), opreg_value_tensor(residual)});
    c.ours([&] { return opreg_prepared_run(c.ctx, call.get()); });

    const MklSolver solver(a);
    for (auto [name, use] : {std::pair("MKL spmv", Use::product),
                             {"MKL dotmv", Use::product_and_dot},
                             {"MKL symmetric spmv", Use::symmetric}})
        c.peer(name, [&, mkl = MklMatrix(a, use)] {
            *residual.data<double>() = solver.solve(mkl, b.data<double>(), iterations, x.data<double>());
        });
    // b is positive, so x is too. Each iteration has dot products, whose errors grow as in `norm`.
    c.run({x, residual}, {iterations * std::sqrt(rows)});
    c.result.ours_ns /= iterations;
    c.result.peer_ns /= iterations;
}

const Family family(sparse_suite, [](Cases &cases) {
    for (const NamedMatrix &matrix : matrices()) {
        cases.add("spmv/plain/" + matrix.name, [matrix](Case &c) { spmv(c, matrix.make(), false); });
        cases.add("spmv/prepared/" + matrix.name, [matrix](Case &c) { spmv(c, matrix.make(), true); });
    }
    for (int side : {100, large_side}) {
        const std::string grid = "/stencil9-" + std::to_string(side);
        cases.add("spmv/banded" + grid, [=](Case &c) { banded_spmv(c, side); });
        for (bool is_banded : {true, false}) {
            const std::string matrix = (is_banded ? "/banded" : "/csr") + grid;
            cases.add("norm/fused" + matrix, [=](Case &c) { norm(c, side, is_banded, "cpu"); });
            cases.add("norm/composite" + matrix, [=](Case &c) {
                c.result.goal = 0;
                norm(c, side, is_banded, "composite");
            });
        }
        cases.add("cg" + grid, [=](Case &c) { cg(c, side); });
    }
});

} // namespace
} // namespace bench
