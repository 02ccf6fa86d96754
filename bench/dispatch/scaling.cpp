// Cases where opreg is its own peer: a call costs the same in a larger registry, and beside another thread.
#include "frame/case.h"
#include "noop_plugin.h"

#include <omp.h>

#include <stdexcept>

namespace bench {
namespace {

/// "The same", within the noise of a measurement.
constexpr double same_speed = 0.9;

/// A context that calls one operation on one float32, which it keeps on the calling thread's stack.
class Caller {
  public:
    Caller(opreg_registry *registry, const char *name, bool by_name)
        : ctx_(make_context(registry, 1)), name_(name), op_(find(ctx_.get(), name)), by_name_(by_name) {}

    /// Not inlined, so that both sides of a case run the very same instructions.
    [[gnu::noinline]] opreg_status call(int64_t count) const {
        float numbers[] = {1, 2, 0};
        const int64_t one = 1;
        opreg_tensor x = opreg_tensor_wrap(&numbers[0], OPREG_FLOAT32, 1, &one), y = x, out = x;
        y.memory = &numbers[1];
        out.memory = &numbers[2];
        int32_t inputs = opreg_op_schema(op_)->input_count;
        opreg_value values[] = {opreg_value_tensor(&x), opreg_value_tensor(&y), opreg_value_tensor(&out)};
        opreg_arg args[] = {{&x}, {&y}, {&out}};
        int32_t first = 2 - inputs;
        for (int64_t i = 0; i < count; i++)
            OPREG_TRY(by_name_ ? opreg_call(ctx_.get(), name_, &values[first], inputs, &values[2], 1)
                               : opreg_op_invoke(ctx_.get(), op_, &args[first]));
        return OPREG_OK;
    }

  private:
    Context ctx_;
    const char *name_;
    const opreg_op *op_;
    bool by_name_;
};

void many_kernels(Case &c, bool by_name) {
    Registry large = make_noop_registry(100000), small = make_noop_registry(100);
    Caller in_large(large.get(), "bench.noop", by_name), in_small(small.get(), "bench.noop", by_name);
    c.ours_loop([&](int64_t count) { check(in_large.call(count)); });
    c.peer_loop("opreg with 100 kernels", [&](int64_t count) { check(in_small.call(count)); });
    c.result.goal = same_speed;
    c.run({});
}

/// Each of two threads makes `count` calls, in a context of its own.
void call_from_both(const Caller &first, const Caller &second, int64_t count) {
    int succeeded = 0;
#pragma omp parallel num_threads(2) reduction(+ : succeeded)
    succeeded += (omp_get_thread_num() == 0 ? first : second).call(count) == OPREG_OK;
    if (succeeded != 2)
        throw std::runtime_error("the calls did not succeed on two threads");
}

void two_threads(Case &c, bool by_name) {
    opreg_registry *registry = opreg_context_registry(c.ctx);
    Caller first(registry, "add", by_name), second(registry, "add", by_name);
    check(first.call(1));
    c.ours_loop([&](int64_t count) { call_from_both(first, second, count); });
    c.peer_loop("opreg from one thread", [&](int64_t count) { check(first.call(count)); });
    c.result.threads = 2;
    c.result.goal = omp_get_num_procs() > 1 ? same_speed : 0;
    c.run({});
}

/// Both sides keep two processors busy, so a core that these share, or that a host lends out, slows both.
void shared_registry(Case &c, bool by_name) {
    Registry one = make_noop_registry(100), other = make_noop_registry(100);
    Caller first(one.get(), "bench.noop", by_name), second(one.get(), "bench.noop", by_name),
        apart(other.get(), "bench.noop", by_name);
    c.ours_loop([&](int64_t count) { call_from_both(first, second, count); });
    c.peer_loop("opreg with a registry each", [&](int64_t count) { call_from_both(first, apart, count); });
    c.result.threads = 2;
    c.result.goal = omp_get_num_procs() > 1 ? same_speed : 0;
    c.run({});
}

const Family family(dispatch_suite, [](Cases &cases) {
    cases.add("noop/handle/100000-kernels", [](Case &c) { many_kernels(c, false); });
    cases.add("noop/name/100000-kernels", [](Case &c) { many_kernels(c, true); });
    cases.add("add/handle/two-threads", [](Case &c) { two_threads(c, false); });
    cases.add("add/name/two-threads", [](Case &c) { two_threads(c, true); });
    cases.add("noop/handle/shared-registry", [](Case &c) { shared_registry(c, false); });
    cases.add("noop/name/shared-registry", [](Case &c) { shared_registry(c, true); });
});

} // namespace
} // namespace bench
