// Cases of the neural operations.
#include "frame/case.h"
#include "frame/onednn.h"
#include "frame/torch.h"

#include <ATen/ops/_softmax_ops.h>
#include <opreg/ops.h>

namespace bench {
namespace {

void softmax(Case &c, const Shape &shape) {
    Array x = Array::random(shape, OPREG_FLOAT32, -8, 8), out(shape);
    int axis = x->rank - 1;
    c.ours([&] { return opreg_ops_softmax(c.ctx, x, axis, OPREG_NO_DTYPE, out); });
    c.peer("libtorch softmax", [&] { aten::_softmax_out::call(x, axis, false, out); });
    c.peer("oneDNN softmax", onednn::softmax(x, axis, out));
    c.run({out}, {2 * 16}); // The declared tolerance, for each side.
}

const Family family(dense_suite, [](Cases &cases) {
    cases.add("softmax/1024x1024", [](Case &c) { softmax(c, {1024, 1024}); });
    cases.add("softmax/12x128x128", [](Case &c) { softmax(c, {12, 128, 128}); });
});

} // namespace
} // namespace bench
