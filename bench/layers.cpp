// Cases of linear and attention. linear/MxKxN has M rows of K features, and N outputs for each.
#include "frame/case.h"
#include "frame/onednn.h"
#include "frame/torch.h"

#include <ATen/core/Tensor.h>
#include <ATen/ops/addmm_ops.h>
#include <ATen/ops/scaled_dot_product_attention_ops.h>
#include <mkl_cblas.h>
#include <mkl_vml.h>
#include <opreg/ops.h>

#include <algorithm>
#include <cmath>
#include <omp.h>

namespace bench {
namespace {

/// With `prepared`, each side that can packs the weights before it is timed.
void linear(Case &c, int m, int k, int n, bool prepared) {
    Array x = Array::random({m, k}), weight = Array::random({n, k}), bias = Array::random({n}), out({m, n});
    Array columns = weight.transposed();
    opreg_tensor constant = weight.descriptor();
    constant.flags |= OPREG_CONSTANT;
    Prepared call =
        prepare(c.ctx, "linear",
                {opreg_value_tensor(x), opreg_value_tensor(&constant), opreg_value_tensor(bias)}, out);
    c.ours([&] {
        return prepared ? opreg_prepared_run(c.ctx, call.get())
                        : opreg_ops_linear(c.ctx, x, weight, bias, out);
    });
    c.peer("libtorch addmm", [&] { aten::addmm_out::call(bias, x, columns, 1, 1, out); });
    c.peer("oneDNN matmul", onednn::linear(x, columns, bias, out, prepared));
    auto start_with_bias = [&] {
        for (int64_t i = 0; i < m; i++)
            std::copy_n(bias.data(), n, out.data() + i * n);
    };
    c.peer("MKL sgemm", [&] {
        start_with_bias();
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, k, 1, x.data(), k, weight.data(), k, 1,
                    out.data(), n);
    });
    Array packed({static_cast<int64_t>(cblas_sgemm_pack_get_size(CblasBMatrix, m, n, k))}, OPREG_UINT8);
    if (prepared) {
        cblas_sgemm_pack(CblasRowMajor, CblasBMatrix, CblasTrans, m, n, k, 1, weight.data(), k,
                         packed.data());
        c.peer("MKL sgemm_compute", [&] {
            start_with_bias();
            cblas_sgemm_compute(CblasRowMajor, CblasNoTrans, CblasPacked, m, n, k, x.data(), k, packed.data(),
                                k, 1, out.data(), n);
        });
    }
    c.run({out}, {16 + std::sqrt(k)}); // As for matmul.
}

constexpr int heads = 12, features = 64;
constexpr float scale = 0.125F;

/// Turns the first `seen` of `count` scores into their softmax, and the others into zeros.
__attribute__((target_clones("avx512f", "avx2", "default"))) void mkl_softmax(float *scores, int seen,
                                                                              int count) {
    float largest = scores[0], total = 0;
#pragma omp simd reduction(max : largest)
    for (int j = 0; j < seen; j++)
        largest = largest > scores[j] ? largest : scores[j];
    for (int j = 0; j < seen; j++)
        scores[j] -= largest;
    vmsExp(seen, scores, scores, VML_LA | VML_ERRMODE_IGNORE);
#pragma omp simd reduction(+ : total)
    for (int j = 0; j < seen; j++)
        total += scores[j];
    const float share = 1 / total;
    for (int j = 0; j < seen; j++)
        scores[j] *= share;
    std::fill(scores + seen, scores + count, 0.0F);
}

/// MKL has no attention. Each thread takes whole heads, and `rows` queries at a time meet the keys that they
/// see.
void mkl_attention(const Array &query, const Array &key, const Array &value, const Array &room, int rows,
                   const Array &out) {
    const int64_t length = out->shape[2];
#pragma omp parallel for
    for (int64_t head = 0; head < heads; head++)
        for (int first = 0; first < length; first += rows) {
            float *scores = room.data() + omp_get_thread_num() * room->shape[1];
            const int64_t start = head * length * features, own = start + int64_t{first} * features;
            const int keys = first + rows;
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, keys, features, scale,
                        query.data() + own, features, key.data() + start, features, 0, scores, keys);
            for (int i = 0; i < rows; i++)
                mkl_softmax(scores + int64_t{i} * keys, first + i + 1, keys);
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, features, keys, 1, scores, keys,
                        value.data() + start, features, 0, out.data() + own, features);
        }
}

void causal_attention(Case &c, int length) {
    const Shape shape = {1, heads, length, features};
    Array query = Array::random(shape, OPREG_FLOAT32, -2, 2),
          key = Array::random(shape, OPREG_FLOAT32, -2, 2);
    Array value = Array::random(shape, OPREG_FLOAT32, 1, 2), out(shape), mask({1, 1, length, length});
    c.ours([&] { return opreg_ops_attention(c.ctx, query, key, value, nullptr, nullptr, true, out); });
    // libtorch allocates its result. Only the first, which is compared, is copied.
    bool compared = false;
    c.peer("libtorch scaled_dot_product_attention", [&] {
        at::Tensor result =
            aten::scaled_dot_product_attention::call(query, key, value, {}, 0, true, {}, false);
        if (!std::exchange(compared, true))
            static_cast<at::Tensor &>(out).copy_(result);
    });
    for (int64_t i = 0; i < mask.count(); i++)
        mask.data()[i] = i % length <= i / length ? 0 : -HUGE_VALF;
    c.peer("oneDNN graph", onednn::attention(query, key, value, mask, scale, out));
    Array room({omp_get_max_threads(), int64_t{128} * length});
    for (int rows : {32, 64, 128})
        c.peer("MKL sgemm and vmsExp", [&, rows] { mkl_attention(query, key, value, room, rows, out); });
    c.run({out}, {32 + std::sqrt(length)}); // As declared, and the peer's error from adding in order.
}

const Family family(dense_suite, [](Cases &cases) {
    for (int m : {1, 128}) {
        const std::string size = std::to_string(m) + "x768x3072";
        cases.add("linear/" + size, [m](Case &c) { linear(c, m, 768, 3072, false); });
        cases.add("linear/prepared/" + size, [m](Case &c) { linear(c, m, 768, 3072, true); });
    }
    for (int length : {128, 1024})
        cases.add("attention/" + std::to_string(length), [length](Case &c) { causal_attention(c, length); });
});

} // namespace
} // namespace bench
