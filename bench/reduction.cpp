// Cases of the reductions: of a matrix as a whole, of each row (inner) and of each column (outer).
#include "frame/case.h"
#include "frame/onednn.h"
#include "frame/torch.h"

#include <ATen/ops/amax_ops.h>
#include <ATen/ops/sum_ops.h>
#include <mkl_cblas.h>
#include <opreg/ops.h>

#include <cmath>

namespace bench {
namespace {

Shape reduced(Size size, const Shape &axes) {
    Shape shape = size.shape();
    for (int64_t axis : axes)
        shape[axis] = 1;
    return shape;
}

opreg_int64_list list_of(const Shape &axes) {
    return {axes.data(), static_cast<int64_t>(axes.size())};
}

void sum(Case &c, Size size, const Shape &axes) {
    Array x = Array::random(size.shape()), out(reduced(size, axes));
    Array ones = Array::random({std::max(size.rows, size.columns)}, OPREG_FLOAT32, 1, 1);
    opreg_int64_list list = list_of(axes);
    c.ours([&] { return opreg_ops_sum(c.ctx, x, &list, true, out); });
    c.peer("libtorch sum", [&] { aten::sum_IntList_out::call(x, axes, true, {}, out); });
    c.peer("oneDNN reduction", onednn::reduction(dnnl_reduction_sum, x, out));
    if (axes.size() == 1)
        c.peer("MKL sgemv with ones", [&] {
            cblas_sgemv(CblasRowMajor, axes[0] == 0 ? CblasTrans : CblasNoTrans, size.rows, size.columns, 1,
                        x.data(), size.columns, ones.data(), 1, 0, out.data(), 1);
        });
    // MKL and oneDNN add terms in order, so their error grows like the root of the number of terms.
    c.run({out}, {8 + std::sqrt(static_cast<double>(x.count()) / static_cast<double>(out.count()))});
}

void max(Case &c, Size size, const Shape &axes) {
    Array x = Array::random(size.shape(), OPREG_FLOAT32, -1, 1), out(reduced(size, axes));
    opreg_int64_list list = list_of(axes);
    c.ours([&] { return opreg_ops_max(c.ctx, x, &list, true, out); });
    c.peer("libtorch amax", [&] { aten::amax_out::call(x, axes, true, out); });
    c.peer("oneDNN reduction", onednn::reduction(dnnl_reduction_max, x, out));
    c.run({out});
}

const Family family(dense_suite, [](Cases &cases) {
    cases.add_sizes("sum/all", [](Case &c, Size size) { sum(c, size, {0, 1}); });
    cases.add_sizes("sum/inner", [](Case &c, Size size) { sum(c, size, {1}); });
    cases.add_sizes("sum/outer", [](Case &c, Size size) { sum(c, size, {0}); });
    cases.add_sizes("max/all", [](Case &c, Size size) { max(c, size, {0, 1}); });
    cases.add_sizes("max/inner", [](Case &c, Size size) { max(c, size, {1}); });
    cases.add_sizes("max/outer", [](Case &c, Size size) { max(c, size, {0}); });
});

} // namespace
} // namespace bench
