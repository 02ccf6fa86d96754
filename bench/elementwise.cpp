// Cases of the elementwise operations.
#include "frame/case.h"
#include "frame/onednn.h"
#include "frame/torch.h"

#include <ATen/ops/add_ops.h>
#include <ATen/ops/exp_ops.h>
#include <ATen/ops/mul_ops.h>
#include <ATen/ops/sub_ops.h>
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

/// exp may be 2 epsilons off, which lies between MKL's high accuracy (1 ulp) and its low one (4 ulps).
void exp(Case &c, int n) {
    Array x = Array::random({n}, OPREG_FLOAT32, -20, 20), out({n});
    auto vml = [&](MKL_INT64 accuracy) { vmsExp(n, x.data(), out.data(), accuracy | VML_ERRMODE_IGNORE); };
    c.ours([&] { return opreg_ops_exp(c.ctx, x, out); });
    c.peer("libtorch exp", [&] { aten::exp_out::call(x, out); });
    c.peer("MKL vmsExp HA", [&] { vml(VML_HA); });
    c.peer("MKL vmsExp LA", [&] { vml(VML_LA); });
    c.peer("oneDNN eltwise", onednn::unary(dnnl_eltwise_exp, x, out));
    c.run({out}, {2 + 4});
}

const Family family(dense_suite, [](Cases &cases) {
    cases.add_sizes("add", [](Case &c, Size size) { add(c, size.count()); });
    cases.add_sizes("add/row", [](Case &c, Size size) { add_broadcast(c, size.shape(), {size.columns}); });
    cases.add_sizes("add/column", [](Case &c, Size size) { add_broadcast(c, size.shape(), {size.rows, 1}); });
    cases.add_sizes("subtract", [](Case &c, Size size) { subtract(c, size.count()); });
    cases.add_sizes("multiply", [](Case &c, Size size) { multiply(c, size.count()); });
    cases.add_sizes("exp", [](Case &c, Size size) { exp(c, size.count()); });
});

} // namespace
} // namespace bench
