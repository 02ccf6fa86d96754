// Cases of dense linear algebra. matmul/MxKxN multiplies an M by K matrix with a K by N one.
#include "frame/case.h"
#include "frame/onednn.h"
#include "frame/torch.h"

#include <ATen/ops/bmm_ops.h>
#include <ATen/ops/mm_ops.h>
#include <mkl_blas.h>
#include <mkl_cblas.h>
#include <opreg/ops.h>

#include <cmath>
#include <stdexcept>

namespace bench {
namespace {

/// Up to this size in every direction, MKL's kernel compiled for the one shape is a peer too.
constexpr int largest_jit_size = 128;

/// The declared tolerance, and the peer's error from adding k positive terms in order.
Tolerance tolerance_for(int k) {
    return {16 + std::sqrt(k)};
}

void add_mkl_jit(Case &c, const Array &a, const Array &b, const Array &out, CBLAS_TRANSPOSE b_order) {
    auto m = static_cast<int>(a->shape[0]), k = static_cast<int>(a->shape[1]),
         n = static_cast<int>(b->shape[1]);
    bool plain = b_order == CblasNoTrans;
    void *created = nullptr;
    if (mkl_jit_create_sgemm(&created, MKL_ROW_MAJOR, MKL_NOTRANS, plain ? MKL_NOTRANS : MKL_TRANS, m, n, k,
                             1, k, plain ? n : k, 0, n) == MKL_JIT_ERROR)
        throw std::runtime_error("MKL could not compile a kernel");
    std::shared_ptr<void> jitter(created, mkl_jit_destroy);
    sgemm_jit_kernel_t kernel = mkl_jit_get_sgemm_ptr(created);
    c.peer("MKL JIT sgemm", [=] { kernel(jitter.get(), a.data(), b.data(), out.data()); });
}

void matmul(Case &c, int m, int k, int n, CBLAS_TRANSPOSE b_order = CblasNoTrans) {
    bool plain = b_order == CblasNoTrans;
    Array a = Array::random({m, k}), b = plain ? Array::random({k, n}) : Array::random({n, k}).transposed();
    Array out({m, n});
    c.ours([&] { return opreg_ops_matmul(c.ctx, a, b, out); });
    c.peer("libtorch mm", [&] { aten::mm_out::call(a, b, out); });
    c.peer("oneDNN matmul", onednn::matmul(a, b, out));
    c.peer("MKL sgemm", [&] {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, b_order, m, n, k, 1, a.data(), k, b.data(), plain ? n : k, 0,
                    out.data(), n);
    });
    if (m == 1)
        c.peer("MKL sgemv", [&] {
            cblas_sgemv(plain ? CblasColMajor : CblasRowMajor, CblasNoTrans, n, k, 1, b.data(), plain ? n : k,
                        a.data(), 1, 0, out.data(), 1);
        });
    if (std::max({m, k, n}) <= largest_jit_size)
        add_mkl_jit(c, a, b, out, b_order);
    c.run({out}, tolerance_for(k));
}

void matmul_batched(Case &c, int batch, int m, int k, int n) {
    Array a = Array::random({batch, m, k}), b = Array::random({batch, k, n}), out({batch, m, n});
    c.ours([&] { return opreg_ops_matmul(c.ctx, a, b, out); });
    c.peer("libtorch bmm", [&] { aten::bmm_out::call(a, b, out); });
    c.peer("oneDNN matmul", onednn::matmul(a, b, out));
    c.peer("MKL sgemm_batch", [&] {
        cblas_sgemm_batch_strided(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a.data(), k, m * k,
                                  b.data(), n, k * n, 0, out.data(), n, m * n, batch);
    });
    c.run({out}, tolerance_for(k));
}

void matmul_float64(Case &c, int n) {
    Array a = Array::random({n, n}, OPREG_FLOAT64), b = Array::random({n, n}, OPREG_FLOAT64);
    Array out({n, n}, OPREG_FLOAT64);
    c.ours([&] { return opreg_ops_matmul(c.ctx, a, b, out); });
    c.peer("libtorch mm", [&] { aten::mm_out::call(a, b, out); });
    c.peer("MKL dgemm", [&] {
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data<double>(), n,
                    b.data<double>(), n, 0, out.data<double>(), n);
    });
    c.run({out}, tolerance_for(n));
}

/// MKL's routines for the half types write float32, and oneDNN has kernels only for some processors.
void matmul_of_halves(Case &c, int m, int k, int n, opreg_dtype dtype) {
    Array a = Array::random({m, k}, dtype), b = Array::random({k, n}, dtype), out({m, n}, dtype);
    c.ours([&] { return opreg_ops_matmul(c.ctx, a, b, out); });
    c.peer("libtorch mm", [&] { aten::mm_out::call(a, b, out); });
    if (onednn::multiplies(dtype))
        c.peer("oneDNN matmul", onednn::matmul(a, b, out));
    c.run({out}, {1}); // Sums in float32 may round to neighbours.
}

const Family family(dense_suite, [](Cases &cases) {
    for (int n : {64, 256, 1024, 2048})
        cases.add("matmul/" + std::to_string(n), [n](Case &c) { matmul(c, n, n, n); });
    cases.add("matmul/1x768x3072", [](Case &c) { matmul(c, 1, 768, 3072); });
    cases.add("matmul/128x768x3072", [](Case &c) { matmul(c, 128, 768, 3072); });
    cases.add("matmul/transposed/1x768x3072", [](Case &c) { matmul(c, 1, 768, 3072, CblasTrans); });
    cases.add("matmul/transposed/128x768x3072", [](Case &c) { matmul(c, 128, 768, 3072, CblasTrans); });
    cases.add("matmul/batched/12x128x64x128", [](Case &c) { matmul_batched(c, 12, 128, 64, 128); });
    cases.add("matmul/float64/1024", [](Case &c) { matmul_float64(c, 1024); });
    for (opreg_dtype dtype : {OPREG_BFLOAT16, OPREG_FLOAT16}) {
        const std::string name = std::string("matmul/") + opreg_dtype_name(dtype) + "/";
        for (int n : {256, 1024})
            cases.add(name + std::to_string(n), [=](Case &c) { matmul_of_halves(c, n, n, n, dtype); });
        cases.add(name + "128x768x3072", [=](Case &c) { matmul_of_halves(c, 128, 768, 3072, dtype); });
    }
});

} // namespace
} // namespace bench
