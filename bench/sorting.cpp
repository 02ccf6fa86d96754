// Cases of sorting and selection, along the last axis.
#include "frame/case.h"
#include "frame/torch.h"

#include <ATen/ops/sort_ops.h>
#include <ATen/ops/topk_ops.h>
#include <opreg/ops.h>

namespace bench {
namespace {

/// libtorch has no sort that leaves out the indices.
void sort(Case &c, const Shape &shape) {
    Array x = Array::random(shape, OPREG_FLOAT32, -1, 1), out(shape), indices(shape, OPREG_INT64);
    c.ours([&] { return opreg_ops_sort(c.ctx, x, -1, false, out); });
    c.peer("libtorch sort", [&] { aten::sort_values_stable::call(x, true, -1, false, out, indices); });
    c.peer("libtorch unstable sort", [&] { aten::sort_values::call(x, -1, false, out, indices); });
    c.run({out});
}

/// Only the values are compared, for libtorch breaks ties in any way.
void top_k(Case &c, int64_t rows, int64_t length, int64_t k) {
    Array x = Array::random({rows, length}, OPREG_FLOAT32, -1, 1), values({rows, k}),
          indices({rows, k}, OPREG_INT64);
    c.ours([&] { return opreg_ops_top_k(c.ctx, x, k, -1, true, values, indices); });
    c.peer("libtorch topk", [&] { aten::topk_values::call(x, k, -1, true, true, values, indices); });
    c.run({values});
}

const Family family(dense_suite, [](Cases &cases) {
    cases.add("sort/1e5", [](Case &c) { sort(c, {100000}); });
    cases.add("sort/250x400", [](Case &c) { sort(c, {250, 400}); });
    cases.add("top_k/50-of-8x50000", [](Case &c) { top_k(c, 8, 50000, 50); });
    cases.add("top_k/2-of-1024x64", [](Case &c) { top_k(c, 1024, 64, 2); });
});

} // namespace
} // namespace bench
