// oneDNN's primitives as peers. Each is planned here, once, and the result only executes it.
#ifndef OPREG_BENCH_ONEDNN_H
#define OPREG_BENCH_ONEDNN_H

#include "array.h"

#include <dnnl_types.h>

#include <functional>

namespace bench::onednn {

using Call = std::function<void()>;

Call unary(dnnl_alg_kind_t algorithm, const Array &x, const Array &out);
/// `x2` may have fewer axes, and broadcasts.
Call binary(dnnl_alg_kind_t algorithm, const Array &x1, const Array &x2, const Array &out);
/// `out` keeps the reduced axes.
Call reduction(dnnl_alg_kind_t algorithm, const Array &x, const Array &out);

/// Which of a convolution's images oneDNN gets in a form of its choice. Reordering those is part of the call.
struct ImageForm {
    bool own_x, own_out;
};
inline const std::pair<std::string, ImageForm> image_forms[] = {
    {"", {false, false}}, {", reordered out", {false, true}}, {", reordered", {true, true}}};

/// Images have their channels first, with any strides. The filters are reordered here, once.
Call convolution(const Array &x, const Array &weight, const Array &bias, int64_t stride, int64_t padding,
                 ImageForm form, const Array &out);
Call pooling(dnnl_alg_kind_t algorithm, const Array &x, int64_t taps, int64_t stride, int64_t padding,
             const Array &out);

Call reorder(const Array &x, const Array &out);
Call concat(const std::vector<Array> &xs, int axis, const Array &out);
Call softmax(dnnl_alg_kind_t algorithm, const Array &x, int axis, const Array &out);
/// Whether it has a matmul of that dtype for this processor.
bool multiplies(opreg_dtype dtype);
/// Over the last axis.
Call layer_norm(const Array &x, const Array &weight, const Array &bias, double epsilon, const Array &out);
Call matmul(const Array &x1, const Array &x2, const Array &out);
/// x times `columns`, plus `bias`. With `packs`, those are reordered here to the layout that oneDNN prefers.
Call linear(const Array &x, const Array &columns, const Array &bias, const Array &out, bool packs);
/// The graph that oneDNN fuses. `mask` is added to the scores.
Call attention(const Array &query, const Array &key, const Array &value, const Array &mask, float scale,
               const Array &out);

} // namespace bench::onednn

#endif
