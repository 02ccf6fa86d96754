// Cases of each way to call, on one float32, beside libtorch's dispatcher.
#include "frame/case.h"
#include "noop_plugin.h"

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/_softmax.h>
#include <ATen/ops/add.h>
#include <ATen/ops/sum.h>
#include <opreg/ops.h>
#include <torch/library.h>

namespace bench {
namespace {

at::Tensor &torch_noop(const at::Tensor &, at::Tensor &out) {
    return out;
}

TORCH_LIBRARY(bench, library) {
    library.def("noop.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)");
    library.impl("noop.out", torch::dispatch(c10::DispatchKey::CPU, TORCH_FN(torch_noop)));
}

struct Operands {
    Array x = Array::random({1}), y = Array::random({1}), out = Array({1});
    opreg_tensor *our_x = x, *our_y = y, *our_out = out;
    at::Tensor &torch_x = x, &torch_y = y, &torch_out = out;
};

void run_beside_add_out(Case &c, const Operands &t, double goal) {
    c.peer("at::add_out", [&] { at::add_out(t.torch_out, t.torch_x, t.torch_y); });
    c.result.goal = goal;
    c.run({t.out});
}

void add_prepared(Case &c) {
    Operands t;
    Prepared call = prepare(c.ctx, "add", {opreg_value_tensor(t.x), opreg_value_tensor(t.y)}, t.out);
    c.ours([&] { return opreg_prepared_run(c.ctx, call.get()); });
    run_beside_add_out(c, t, 60);
}

/// All three tensors are bound for every call. They are not those that the call was prepared with.
void add_rebound(Case &c) {
    Operands first, t;
    Prepared call =
        prepare(c.ctx, "add", {opreg_value_tensor(first.x), opreg_value_tensor(first.y)}, first.out);
    c.ours([&] {
        opreg_value values[] = {opreg_value_tensor(t.our_x), opreg_value_tensor(t.our_y),
                                opreg_value_tensor(t.our_out)};
        for (int32_t i = 0; i < OPREG_COUNT(values); i++)
            OPREG_TRY(opreg_prepared_bind(call.get(), i, &values[i]));
        return opreg_prepared_run(c.ctx, call.get());
    });
    run_beside_add_out(c, t, 0);
}

void add_handle(Case &c) {
    Operands t;
    const opreg_op *op = find(c.ctx, "add");
    c.ours([&] {
        opreg_arg args[] = {{t.our_x}, {t.our_y}, {t.our_out}};
        return opreg_op_invoke(c.ctx, op, args);
    });
    run_beside_add_out(c, t, 25);
}

void add_typed(Case &c) {
    Operands t;
    c.ours([&] { return opreg_ops_add(c.ctx, t.our_x, t.our_y, t.our_out); });
    run_beside_add_out(c, t, 0);
}

/// As an interpreter calls: it finds the operator, and fills a stack whose memory it keeps.
template <class... Args>
void call_boxed(const char *name, torch::jit::Stack &stack, const Args &...args) {
    c10::OperatorHandle op = c10::Dispatcher::singleton().findSchemaOrThrow(name, "out");
    stack.clear();
    (stack.emplace_back(args), ...);
    op.callBoxed(stack);
}

void add_name(Case &c) {
    Operands t;
    c.ours([&] {
        opreg_value args[] = {opreg_value_tensor(t.our_x), opreg_value_tensor(t.our_y)};
        opreg_value out = opreg_value_tensor(t.our_out);
        return opreg_call(c.ctx, "add", args, 2, &out, 1);
    });
    torch::jit::Stack stack;
    c.peer("aten::add.out by name, boxed",
           [&] { call_boxed("aten::add", stack, t.torch_x, t.torch_y, 1, t.torch_out); });
    c.result.goal = 15;
    c.run({t.out});
}

void noop_handle(Case &c) {
    Operands t;
    add_noop(opreg_context_registry(c.ctx));
    const opreg_op *op = find(c.ctx, "bench.noop");
    // Both sides capture by value: at this speed, following a closure's references is a part of the time.
    c.ours([ctx = c.ctx, op, x = t.our_x, out = t.our_out] {
        opreg_arg args[] = {{x}, {out}};
        return opreg_op_invoke(ctx, op, args);
    });
    auto handle =
        c10::Dispatcher::singleton().findSchemaOrThrow("bench::noop", "out").typed<decltype(torch_noop)>();
    c.peer("libtorch typed handle", [handle, x = &t.torch_x, out = &t.torch_out] { handle.call(*x, *out); });
    c.result.goal = 2;
    c.run({});
}

void noop_name(Case &c) {
    Operands t;
    add_noop(opreg_context_registry(c.ctx));
    c.ours([&] {
        opreg_value x = opreg_value_tensor(t.our_x), out = opreg_value_tensor(t.our_out);
        return opreg_call(c.ctx, "bench.noop", &x, 1, &out, 1);
    });
    torch::jit::Stack stack;
    c.peer("libtorch by name, boxed", [&] { call_boxed("bench::noop", stack, t.torch_x, t.torch_out); });
    c.result.goal = 4;
    c.run({});
}

void sum_typed(Case &c) {
    Operands t;
    const int64_t axis = 0;
    opreg_int64_list axes = {&axis, 1};
    c.ours([&] { return opreg_ops_sum(c.ctx, t.our_x, &axes, true, t.our_out); });
    c.peer("at::sum_out", [&] { at::sum_out(t.torch_out, t.torch_x, axis, true); });
    c.run({t.out});
}

void softmax_typed(Case &c) {
    Operands t;
    c.ours([&] { return opreg_ops_softmax(c.ctx, t.our_x, -1, OPREG_NO_DTYPE, t.our_out); });
    c.peer("at::_softmax_out", [&] { at::_softmax_out(t.torch_out, t.torch_x, -1, false); });
    c.run({t.out});
}

void softmax_name(Case &c) {
    Operands t;
    c.ours([&] {
        opreg_value args[] = {opreg_value_tensor(t.our_x), opreg_value_int(-1)};
        opreg_value out = opreg_value_tensor(t.our_out);
        return opreg_call(c.ctx, "softmax", args, 2, &out, 1);
    });
    torch::jit::Stack stack;
    c.peer("aten::_softmax.out by name, boxed",
           [&] { call_boxed("aten::_softmax", stack, t.torch_x, -1, false, t.torch_out); });
    c.run({t.out});
}

/// The stride of the one element is new each time, so no call is like one that the context remembers.
void softmax_changing(Case &c) {
    Operands t;
    opreg_tensor x = *t.our_x;
    c.ours([&] {
        x.strides[0]++;
        return opreg_ops_softmax(c.ctx, &x, -1, OPREG_NO_DTYPE, t.our_out);
    });
    c.peer("at::_softmax_out", [&] { at::_softmax_out(t.torch_out, t.torch_x, -1, false); });
    c.run({t.out});
}

const Family family(dispatch_suite, [](Cases &cases) {
    cases.add("add/prepared", add_prepared);
    cases.add("add/handle", add_handle);
    cases.add("add/name", add_name);
    cases.add("noop/handle", noop_handle);
    cases.add("noop/name", noop_name);
    cases.add("add/typed", add_typed);
    cases.add("add/rebound", add_rebound);
    cases.add("sum/typed", sum_typed);
    cases.add("softmax/typed", softmax_typed);
    cases.add("softmax/name", softmax_name);
    cases.add("softmax/typed/changing", softmax_changing);
});

} // namespace
} // namespace bench
