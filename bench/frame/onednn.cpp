// oneDNN's primitives as peers.
#include "onednn.h"

#include <dnnl.hpp>
#include <oneapi/dnnl/dnnl_graph.hpp>

#include <map>

namespace bench::onednn {
namespace {

using dnnl::memory;

const dnnl::engine &engine() {
    static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
    return cpu;
}

/// With leading axes of size 1 up to `rank`.
memory::desc describe(const Array &array, int rank = 1) {
    static const std::map<opreg_dtype, memory::data_type> types = {
        {OPREG_INT8, memory::data_type::s8},       {OPREG_UINT8, memory::data_type::u8},
        {OPREG_INT32, memory::data_type::s32},     {OPREG_FLOAT16, memory::data_type::f16},
        {OPREG_BFLOAT16, memory::data_type::bf16}, {OPREG_FLOAT32, memory::data_type::f32}};
    size_t added = std::max(0, rank - array->rank);
    memory::dims shape(added, 1), strides(added, array.count());
    shape.insert(shape.end(), array->shape, array->shape + array->rank);
    strides.insert(strides.end(), array->strides, array->strides + array->rank);
    return {shape, types.at(array->dtype), strides};
}

/// Executes through the C interface, since the C++ one builds a list of arguments on every call.
Call executor_on(const dnnl::primitive_desc_base &plan, const std::map<int, memory> &memories) {
    dnnl::primitive primitive(plan.get());
    dnnl::stream stream(engine());
    std::vector<dnnl_exec_arg_t> args;
    args.reserve(memories.size());
    for (const auto &[role, operand] : memories)
        args.push_back({role, operand.get()});
    return [primitive, stream, memories, args] {
        dnnl::error::wrap_c_api(
            dnnl_primitive_execute(primitive.get(), stream.get(), static_cast<int>(args.size()), args.data()),
            "oneDNN could not execute a primitive");
    };
}

Call executor(const dnnl::primitive_desc_base &plan, const std::vector<std::pair<int, Array>> &arrays) {
    std::map<int, memory> memories;
    for (const auto &[role, array] : arrays)
        memories[role] = memory(plan.query_md(dnnl::query::exec_arg_md, role), engine(), array.data<void>());
    return executor_on(plan, memories);
}

memory wrap(const Array &array) {
    return {describe(array), engine(), array.data<void>()};
}

/// `given` itself if it has the `wanted` form, and otherwise new memory.
memory in_form(const memory &given, const memory::desc &wanted) {
    return given.get_desc() == wanted ? given : memory(wanted, engine());
}

Call mover(const memory &from, const memory &to) {
    if (from.get() == to.get())
        return [] {};
    return executor_on(dnnl::reorder::primitive_desc(from, to), {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
}

constexpr dnnl::prop_kind inference = dnnl::prop_kind::forward_inference;

} // namespace

Call unary(dnnl_alg_kind_t algorithm, const Array &x, const Array &out) {
    dnnl::eltwise_forward::primitive_desc plan(engine(), inference, static_cast<dnnl::algorithm>(algorithm),
                                               describe(x), describe(out));
    return executor(plan, {{DNNL_ARG_SRC, x}, {DNNL_ARG_DST, out}});
}

Call binary(dnnl_alg_kind_t algorithm, const Array &x1, const Array &x2, const Array &out) {
    dnnl::binary::primitive_desc plan(engine(), static_cast<dnnl::algorithm>(algorithm), describe(x1),
                                      describe(x2, x1->rank), describe(out));
    return executor(plan, {{DNNL_ARG_SRC_0, x1}, {DNNL_ARG_SRC_1, x2}, {DNNL_ARG_DST, out}});
}

Call reduction(dnnl_alg_kind_t algorithm, const Array &x, const Array &out) {
    dnnl::reduction::primitive_desc plan(engine(), static_cast<dnnl::algorithm>(algorithm), describe(x),
                                         describe(out), 0, 0);
    return executor(plan, {{DNNL_ARG_SRC, x}, {DNNL_ARG_DST, out}});
}

Call convolution(const Array &x, const Array &weight, const Array &bias, int64_t stride, int64_t padding,
                 ImageForm form, const Array &out) {
    const int64_t *shape = weight->shape, groups = x->shape[1] / shape[1];
    memory::desc filters = describe(weight);
    if (groups > 1)
        filters = filters.reshape({groups, shape[0] / groups, shape[1], shape[2], shape[3]});
    auto offered = [](const memory::desc &given, bool own) {
        return own ? memory::desc(given.get_dims(), given.get_data_type(), memory::format_tag::any) : given;
    };
    dnnl::convolution_forward::primitive_desc plan(engine(), inference, dnnl::algorithm::convolution_auto,
                                                   offered(describe(x), form.own_x), offered(filters, true),
                                                   describe(bias), offered(describe(out), form.own_out),
                                                   {stride, stride}, {padding, padding}, {padding, padding});
    const memory first = wrap(x), last = wrap(out), packed(plan.weights_desc(), engine());
    const memory source = in_form(first, plan.src_desc()), target = in_form(last, plan.dst_desc());
    mover(memory(filters, engine(), weight.data<void>()), packed)();
    Call convolve = executor_on(plan, {{DNNL_ARG_SRC, source},
                                       {DNNL_ARG_WEIGHTS, packed},
                                       {DNNL_ARG_BIAS, wrap(bias)},
                                       {DNNL_ARG_DST, target}});
    return [before = mover(first, source), convolve, after = mover(target, last)] {
        before();
        convolve();
        after();
    };
}

Call pooling(dnnl_alg_kind_t algorithm, const Array &x, int64_t taps, int64_t stride, int64_t padding,
             const Array &out) {
    dnnl::pooling_forward::primitive_desc plan(engine(), inference, static_cast<dnnl::algorithm>(algorithm),
                                               describe(x), describe(out), {stride, stride}, {taps, taps},
                                               {0, 0}, {padding, padding}, {padding, padding});
    return executor(plan, {{DNNL_ARG_SRC, x}, {DNNL_ARG_DST, out}});
}

Call reorder(const Array &x, const Array &out) {
    dnnl::reorder::primitive_desc plan(engine(), describe(x), engine(), describe(out));
    return executor(plan, {{DNNL_ARG_FROM, x}, {DNNL_ARG_TO, out}});
}

Call concat(const std::vector<Array> &xs, int axis, const Array &out) {
    std::vector<memory::desc> sources;
    std::vector<std::pair<int, Array>> arrays = {{DNNL_ARG_DST, out}};
    for (const Array &x : xs) {
        arrays.emplace_back(DNNL_ARG_MULTIPLE_SRC + static_cast<int>(sources.size()), x);
        sources.push_back(describe(x));
    }
    return executor(dnnl::concat::primitive_desc(engine(), describe(out), axis, sources), arrays);
}

Call softmax(dnnl_alg_kind_t algorithm, const Array &x, int axis, const Array &out) {
    dnnl::softmax_forward::primitive_desc plan(engine(), inference, static_cast<dnnl::algorithm>(algorithm),
                                               describe(x), describe(out), axis);
    return executor(plan, {{DNNL_ARG_SRC, x}, {DNNL_ARG_DST, out}});
}

Call linear(const Array &x, const Array &columns, const Array &bias, const Array &out, bool packs) {
    const memory::desc given = describe(columns);
    const memory::desc any(given.get_dims(), given.get_data_type(), memory::format_tag::any);
    dnnl::matmul::primitive_desc plan(engine(), describe(x), packs ? any : given, describe(bias, 2),
                                      describe(out));
    const Array packed({static_cast<int64_t>(plan.weights_desc().get_size())}, OPREG_UINT8);
    executor(dnnl::reorder::primitive_desc(engine(), given, engine(), plan.weights_desc()),
             {{DNNL_ARG_FROM, columns}, {DNNL_ARG_TO, packed}})();
    const Call call = executor(plan, {{DNNL_ARG_SRC, x},
                                      {DNNL_ARG_WEIGHTS, packs ? packed : columns},
                                      {DNNL_ARG_BIAS, bias},
                                      {DNNL_ARG_DST, out}});
    return [call, packed] { call(); };
}

Call attention(const Array &query, const Array &key, const Array &value, const Array &mask, float scale,
               const Array &out) {
    using dnnl::graph::logical_tensor, dnnl::graph::op;
    enum { QUERY, KEY, FACTOR, MASK, VALUE, OUT, SCORES, SCALED, MASKED, WEIGHTS, TENSORS };
    const Array factor = Array::random({1}, OPREG_FLOAT32, scale, scale);
    const std::vector<Array> arrays = {query, key, factor, mask, value, out};
    const memory::dims scores = {query->shape[0], query->shape[1], query->shape[2], key->shape[2]};
    std::vector<logical_tensor> t;
    t.reserve(TENSORS);
    for (int id = 0; id < TENSORS; id++)
        t.emplace_back(id, logical_tensor::data_type::f32,
                       id <= OUT ? describe(arrays[id]).get_dims() : scores,
                       logical_tensor::layout_type::strided);
    dnnl::graph::graph graph(dnnl::engine::kind::cpu);
    graph.add_op(
        op(0, op::kind::MatMul, {t[QUERY], t[KEY]}, {t[SCORES]}).set_attr(op::attr::transpose_b, true));
    graph.add_op(op(1, op::kind::Multiply, {t[SCORES], t[FACTOR]}, {t[SCALED]}));
    graph.add_op(op(2, op::kind::Add, {t[SCALED], t[MASK]}, {t[MASKED]}));
    graph.add_op(op(3, op::kind::SoftMax, {t[MASKED]}, {t[WEIGHTS]}).set_attr<int64_t>(op::attr::axis, -1));
    graph.add_op(op(4, op::kind::MatMul, {t[WEIGHTS], t[VALUE]}, {t[OUT]}));
    graph.finalize();
    std::vector<dnnl::graph::partition> partitions = graph.get_partitions();
    if (partitions.size() != 1)
        throw std::runtime_error("oneDNN did not fuse the graph of attention");
    const auto compiled = partitions[0].compile({t.begin(), t.begin() + OUT}, {t[OUT]}, engine());
    std::vector<dnnl::graph::tensor> inputs, outputs;
    for (int id = 0; id <= OUT; id++)
        (id < OUT ? inputs : outputs).emplace_back(t[id], engine(), arrays[id].data());
    return [compiled, inputs, outputs, arrays, stream = dnnl::stream(engine())]() mutable {
        compiled.execute(stream, inputs, outputs);
    };
}

bool multiplies(opreg_dtype dtype) {
    const memory::desc square = describe(Array({16, 16}, dtype));
    return static_cast<bool>(dnnl::matmul::primitive_desc(engine(), square, square, square, {}, true));
}

Call layer_norm(const Array &x, const Array &weight, const Array &bias, double epsilon, const Array &out) {
    dnnl::layer_normalization_forward::primitive_desc plan(
        engine(), inference, describe(x), describe(out), static_cast<float>(epsilon),
        dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift);
    return executor(
        plan, {{DNNL_ARG_SRC, x}, {DNNL_ARG_SCALE, weight}, {DNNL_ARG_SHIFT, bias}, {DNNL_ARG_DST, out}});
}

Call matmul(const Array &x1, const Array &x2, const Array &out) {
    dnnl::matmul::primitive_desc plan(engine(), describe(x1), describe(x2), describe(out));
    return executor(plan, {{DNNL_ARG_SRC, x1}, {DNNL_ARG_WEIGHTS, x2}, {DNNL_ARG_DST, out}});
}

} // namespace bench::onednn
