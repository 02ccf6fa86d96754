// Cases of the elementwise operations.
#include "frame/case.h"
#include "frame/onednn.h"
#include "frame/torch.h"

#include <c10/util/string_view.h> // gelu_ops.h needs it.

#include <ATen/ops/add_ops.h>
#include <ATen/ops/exp_ops.h>
#include <ATen/ops/gelu_ops.h>
#include <ATen/ops/mul_ops.h>
#include <ATen/ops/sub_ops.h>
#include <ATen/ops/tanh_ops.h>
#include <mkl_vml.h>
#include <opreg/ops.h>

namespace bench {
namespace {

void add(Case &c, int n) {
    Array x = Array::random({n}), y = Array::random({n}), out({n});
    c.ours([&] { return opreg_ops_add(c.ctx, x, y, out); });
    c.peer("libtorch add", [&] { aten::add_out::call(x, y, 1, out); });
    c.peer("MKL vsAdd", [&] { vsAdd(n, x.data(), y.data(), out.data()); });
    c.peer("oneDNN binary", onednn::binary(dnnl_binary_add, x, y, out));
    c.run({out});
}

void add_broadcast(Case &c, const Shape &shape, const Shape &smaller) {
    Array x = Array::random(shape), y = Array::random(smaller), out(shape);
    c.ours([&] { return opreg_ops_add(c.ctx, x, y, out); });
    c.peer("libtorch add", [&] { aten::add_out::call(x, y, 1, out); });
    c.peer("oneDNN binary", onednn::binary(dnnl_binary_add, x, y, out));
    c.run({out});
}

void subtract(Case &c, int n) {
    Array x = Array::random({n}), y = Array::random({n}), out({n});
    c.ours([&] { return opreg_ops_subtract(c.ctx, x, y, out); });
    c.peer("libtorch sub", [&] { aten::sub_out::call(x, y, 1, out); });
    c.peer("MKL vsSub", [&] { vsSub(n, x.data(), y.data(), out.data()); });
    c.peer("oneDNN binary", onednn::binary(dnnl_binary_sub, x, y, out));
    c.run({out});
}

void multiply(Case &c, int n) {
    Array x = Array::random({n}), y = Array::random({n}), out({n});
    c.ours([&] { return opreg_ops_multiply(c.ctx, x, y, out); });
    c.peer("libtorch mul", [&] { aten::mul_out::call(x, y, out); });
    c.peer("MKL vsMul", [&] { vsMul(n, x.data(), y.data(), out.data()); });
    c.peer("oneDNN binary", onednn::binary(dnnl_binary_mul, x, y, out));
    c.run({out});
}

using VmlFunction = void(MKL_INT, const float *, float *, MKL_INT64);

/// Our errors lie between MKL's high accuracy (1 ulp) and its low one (4 ulps), so both take part.
void vml_peers(Case &c, const std::string &name, VmlFunction *function, const Array &x, const Array &out) {
    auto at = [&](MKL_INT64 accuracy) {
        return [function, accuracy, n = static_cast<MKL_INT>(x.count()), from = x.data(), to = out.data()] {
            function(n, from, to, accuracy | VML_ERRMODE_IGNORE);
        };
    };
    c.peer("MKL " + name + " HA", at(VML_HA));
    c.peer("MKL " + name + " LA", at(VML_LA));
}

void exp(Case &c, int n) {
    Array x = Array::random({n}, OPREG_FLOAT32, -20, 20), out({n});
    c.ours([&] { return opreg_ops_exp(c.ctx, x, out); });
    c.peer("libtorch exp", [&] { aten::exp_out::call(x, out); });
    vml_peers(c, "vmsExp", vmsExp, x, out);
    c.peer("oneDNN eltwise", onednn::unary(dnnl_eltwise_exp, x, out));
    c.run({out}, {2 + 4});
}

void tanh(Case &c, int n) {
    Array x = Array::random({n}, OPREG_FLOAT32, -5, 5), out({n});
    c.ours([&] { return opreg_ops_tanh(c.ctx, x, out); });
    c.peer("libtorch tanh", [&] { aten::tanh_out::call(x, out); });
    vml_peers(c, "vmsTanh", vmsTanh, x, out);
    c.peer("oneDNN eltwise", onednn::unary(dnnl_eltwise_tanh, x, out));
    c.run({out}, {3 + 4});
}

/// MKL has no gelu, so it multiplies x by the distribution function. Errors are relative to x.
void gelu(Case &c, int n, const char *form) {
    Array x = Array::random({n}, OPREG_FLOAT32, -5, 5), out({n});
    bool exact = std::string(form) == "none";
    c.ours([&] { return opreg_ops_gelu(c.ctx, x, form, out); });
    c.peer("libtorch gelu", [&] { aten::gelu_out::call(x, form, out); });
    if (exact)
        c.peer("MKL vmsCdfNorm LA", [&] {
            vmsCdfNorm(n, x.data(), out.data(), VML_LA | VML_ERRMODE_IGNORE);
            vsMul(n, x.data(), out.data(), out.data());
        });
    c.peer("oneDNN eltwise", onednn::unary(exact ? dnnl_eltwise_gelu_erf : dnnl_eltwise_gelu_tanh, x, out));
    c.run({out}, {4 + 4, &x});
}

const Family family(dense_suite, [](Cases &cases) {
    cases.add_sizes("add", [](Case &c, Size size) { add(c, size.count()); });
    cases.add_sizes("add/row", [](Case &c, Size size) { add_broadcast(c, size.shape(), {size.columns}); });
    cases.add_sizes("add/column", [](Case &c, Size size) { add_broadcast(c, size.shape(), {size.rows, 1}); });
    cases.add_sizes("subtract", [](Case &c, Size size) { subtract(c, size.count()); });
    cases.add_sizes("multiply", [](Case &c, Size size) { multiply(c, size.count()); });
    cases.add_sizes("exp", [](Case &c, Size size) { exp(c, size.count()); });
    cases.add_sizes("tanh", [](Case &c, Size size) { tanh(c, size.count()); });
    cases.add_sizes("gelu", [](Case &c, Size size) { gelu(c, size.count(), "none"); });
    cases.add_sizes("gelu/tanh", [](Case &c, Size size) { gelu(c, size.count(), "tanh"); });
});

} // namespace
} // namespace bench
