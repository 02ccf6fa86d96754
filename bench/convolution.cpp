// Cases of convolution and pooling: layers of ResNet-50 and MobileNet, on one image.
#include "frame/allocating.h"
#include "frame/onednn.h"
#include "frame/torch.h"

#include <ATen/ops/avg_pool2d_ops.h>
#include <ATen/ops/convolution_ops.h>
#include <ATen/ops/max_pool2d_ops.h>
#include <opreg/ops.h>

#include <cmath>

namespace bench {
namespace {

/// Images and windows are square.
struct Layer {
    int64_t channels, side, filters, taps, stride, padding, groups = 1;

    int64_t out_side() const {
        return (side + 2 * padding - taps) / stride + 1;
    }
};

/// One image in `layout`, and the view of it with the channels first that the peers take.
struct Image {
    Array ours, theirs;

    Image(int64_t channels, int64_t side, opreg_layout layout)
        : ours(Array::random(layout == OPREG_NHWC ? Shape{1, side, side, channels}
                                                  : Shape{1, channels, side, side})),
          theirs(layout == OPREG_NHWC ? ours.permuted({0, 3, 1, 2}) : ours) {}
};

/// oneDNN has its filters reordered beforehand, so ours are constant in a prepared call.
void conv2d(Case &c, const Layer &l, opreg_layout layout) {
    Image x(l.channels, l.side, layout), out(l.filters, l.out_side(), layout);
    Array weight = Array::random({l.filters, l.channels / l.groups, l.taps, l.taps});
    Array bias = Array::random({l.filters});
    opreg_tensor constant = weight.descriptor();
    constant.flags |= OPREG_CONSTANT;
    const int64_t dilation = 1;
    auto list = [](const int64_t &item) { return opreg_value_list(OPREG_TAG_INT_LIST, &item, 1); };
    Prepared call = prepare(c.ctx, "conv2d",
                            {opreg_value_tensor(x.ours), opreg_value_tensor(&constant),
                             opreg_value_tensor(bias), list(l.stride), list(l.padding), list(dilation),
                             opreg_value_int(l.groups), opreg_value_string(opreg_layout_name(layout))},
                            out.ours);
    c.ours([&] { return opreg_prepared_run(c.ctx, call.get()); });

    const at::Tensor &given = weight;
    const at::Tensor filters = given.contiguous(layout == OPREG_NHWC ? at::MemoryFormat::ChannelsLast
                                                                     : at::MemoryFormat::Contiguous);
    const std::optional<at::Tensor> offsets = static_cast<at::Tensor &>(bias);
    const std::vector<c10::SymInt> stride(2, l.stride), padding(2, l.padding), ones(2, 1), zeros(2, 0);
    add_libtorch(c, "libtorch convolution", out.theirs, [&] {
        return aten::convolution::call(x.theirs, filters, offsets, stride, padding, ones, false, zeros,
                                       l.groups);
    });
    for (const auto &[name, form] : onednn::image_forms)
        c.peer("oneDNN convolution" + name,
               onednn::convolution(x.theirs, weight, bias, l.stride, l.padding, form, out.theirs));
    // The declared tolerance, and the peer's error from adding positive terms in order.
    c.run({out.ours}, {16 + std::sqrt(static_cast<double>(weight.count()) / static_cast<double>(l.filters))});
}

void pool2d(Case &c, const Layer &l, opreg_layout layout, bool averages) {
    Image x(l.channels, l.side, layout), out(l.channels, l.out_side(), layout);
    const Shape taps(2, l.taps), stride(2, l.stride), padding(2, l.padding), ones(2, 1);
    const opreg_int64_list lists[] = {{taps.data(), 2}, {stride.data(), 2}, {padding.data(), 2}};
    c.ours([&, pool = averages ? opreg_ops_avg_pool2d : opreg_ops_max_pool2d] {
        return pool(c.ctx, x.ours, lists[0], &lists[1], lists[2], false, layout, out.ours);
    });
    if (averages)
        c.peer("libtorch avg_pool2d", [&] {
            aten::avg_pool2d_out::call(x.theirs, taps, stride, padding, false, true, {}, out.theirs);
        });
    else
        add_libtorch(c, "libtorch max_pool2d", out.theirs,
                     [&] { return aten::max_pool2d::call(x.theirs, taps, stride, padding, ones, false); });
    c.peer("oneDNN pooling", onednn::pooling(averages ? dnnl_pooling_avg_include_padding : dnnl_pooling_max,
                                             x.theirs, l.taps, l.stride, l.padding, out.theirs));
    c.run({out.ours}, {averages ? 2 * 16.0 : 0}); // The declared tolerance, for each side.
}

const Family family(dense_suite, [](Cases &cases) {
    const std::pair<const char *, Layer> layers[] = {{"stem", {3, 224, 64, 7, 2, 3}},
                                                     {"3x3", {64, 56, 64, 3, 1, 1}},
                                                     {"3x3-deep", {512, 7, 512, 3, 1, 1}},
                                                     {"1x1", {256, 56, 64, 1, 1, 0}},
                                                     {"depthwise", {144, 56, 144, 3, 1, 1, 144}}};
    for (opreg_layout layout : {OPREG_NCHW, OPREG_NHWC}) {
        const std::string form = layout == OPREG_NHWC ? "/nhwc/" : "/";
        for (const auto &layer : layers)
            cases.add("conv2d" + form + layer.first, [=](Case &c) { conv2d(c, layer.second, layout); });
        cases.add("max_pool2d" + form + "3x3", [=](Case &c) {
            pool2d(c, {64, 112, 64, 3, 2, 1}, layout, false);
        });
        cases.add("avg_pool2d" + form + "7x7", [=](Case &c) {
            pool2d(c, {2048, 7, 2048, 7, 1, 0}, layout, true);
        });
    }
});

} // namespace
} // namespace bench
