// Cases of the neural operations.
#include "frame/allocating.h"
#include "frame/onednn.h"
#include "frame/torch.h"

#include <ATen/ops/_log_softmax_ops.h>
#include <ATen/ops/_softmax_ops.h>
#include <ATen/ops/native_layer_norm_ops.h>
#include <opreg/ops.h>

namespace bench {
namespace {

void softmax(Case &c, const Shape &shape) {
    Array x = Array::random(shape, OPREG_FLOAT32, -8, 8), out(shape);
    int axis = x->rank - 1;
    c.ours([&] { return opreg_ops_softmax(c.ctx, x, axis, OPREG_NO_DTYPE, out); });
    c.peer("libtorch softmax", [&] { aten::_softmax_out::call(x, axis, false, out); });
    c.peer("oneDNN softmax", onednn::softmax(dnnl_softmax_accurate, x, axis, out));
    c.run({out}, {2 * 16}); // The declared tolerance, for each side.
}

void log_softmax(Case &c, const Shape &shape) {
    Array x = Array::random(shape, OPREG_FLOAT32, -8, 8), out(shape);
    c.ours([&] { return opreg_ops_log_softmax(c.ctx, x, -1, OPREG_NO_DTYPE, out); });
    c.peer("libtorch log_softmax", [&] { aten::_log_softmax_out::call(x, -1, false, out); });
    c.peer("oneDNN softmax", onednn::softmax(dnnl_softmax_log, x, static_cast<int>(shape.size()) - 1, out));
    c.run({out}, {2 * 4}); // No result is near 0.
}

/// The `out` form of libtorch's operator calls the one that allocates, and copies the result.
void layer_norm(Case &c, const Shape &shape) {
    const double epsilon = 1e-5;
    Array x = Array::random(shape, OPREG_FLOAT32, -4, 4), out(shape);
    Array weight = Array::random({shape.back()}), bias = Array::random({shape.back()});
    c.ours([&] { return opreg_ops_layer_norm(c.ctx, x, weight, bias, -1, epsilon, out); });
    const std::optional<at::Tensor> gamma = static_cast<at::Tensor &>(weight),
                                    beta = static_cast<at::Tensor &>(bias);
    const std::vector<c10::SymInt> line(1, shape.back());
    add_libtorch(c, "libtorch layer_norm", out,
                 [&] { return std::get<0>(aten::native_layer_norm::call(x, line, gamma, beta, epsilon)); });
    c.peer("oneDNN layer_normalization", onednn::layer_norm(x, weight, bias, epsilon, out));
    const Array terms = Array::random(shape, OPREG_FLOAT32, 2, 2); // The size of what may cancel.
    c.run({out}, {2 * 8, &terms});
}

const Family family(dense_suite, [](Cases &cases) {
    cases.add("softmax/1024x1024", [](Case &c) { softmax(c, {1024, 1024}); });
    cases.add("softmax/12x128x128", [](Case &c) { softmax(c, {12, 128, 128}); });
    cases.add("log_softmax/1024x1024", [](Case &c) { log_softmax(c, {1024, 1024}); });
    cases.add("layer_norm/1024x1024", [](Case &c) { layer_norm(c, {1024, 1024}); });
    cases.add("layer_norm/12x128x128", [](Case &c) { layer_norm(c, {12, 128, 128}); });
});

} // namespace
} // namespace bench
