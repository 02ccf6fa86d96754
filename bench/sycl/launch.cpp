// opreg-bench-sycl: the cost of a call on sycl, beside the same kernel launched by hand on the same queue.
#include "bench/frame/timing.h"
#include "kernels/forms/values.h"

#include <opreg/opreg.h>
#include <opreg/ops.h>
#include <opreg/program.h>
#include <opreg/sycl.h>

#include <algorithm>
#include <stdexcept>

namespace {

namespace experimental = sycl::ext::oneapi::experimental;

constexpr char usage[] = "usage: opreg-bench-sycl [--quick] [--json | --compare]\n";
/// The least of the peer's time over ours: opreg adds at most 20% to an empty launch, and 2% to a large one.
constexpr double empty_goal = 1 / 1.2, large_goal = 1 / 1.02, no_goal = 0;

void check(opreg_status status) {
    if (status != OPREG_OK)
        throw std::runtime_error(opreg_last_error());
}

/// A framework's own float32 array, which opreg takes as a tensor of the device.
struct Array {
    Array(opreg_context *ctx, sycl::queue &queue, int64_t count, float step)
        : queue(queue), count(count), data(sycl::malloc_device<float>(count, queue)),
          tensor(opreg_tensor_wrap(data, OPREG_FLOAT32, 1, &count)) {
        if (!data)
            throw std::bad_alloc();
        tensor.device = ctx->device;
        std::vector<float> values(count);
        for (int64_t i = 0; i < count; i++)
            values[i] = static_cast<float>(1 + i % 1000) * step;
        queue.copy(values.data(), data, count).wait();
    }
    Array(const Array &) = delete;
    ~Array() {
        sycl::free(data, queue);
    }

    sycl::queue &queue;
    int64_t count;
    float *data;
    opreg_tensor tensor;
};

using Call = std::function<void()>;

struct Bench {
    opreg_context *ctx;
    sycl::queue &queue;
    bool quick;
    std::string output;
    int rows = 0;

    bench::Side side(const char *name, const Call &call, bool waits) const {
        return {name, [this, call, waits](int64_t count) {
                    for (int64_t i = 0; i < count; i++)
                        call();
                    if (!waits)
                        queue.wait_and_throw();
                }};
    }

    /// With `waits`, each call has waited already.
    void time(const char *name, double goal, const Call &ours, const char *peer, const Call &theirs,
              bool waits = false) {
        const std::vector sides = {side("opreg", ours, waits), side(peer, theirs, waits)};
        for (const bench::Side &each : sides)
            each.loop(1); // The driver loads the kernel.
        if (output == "--compare") {
            printf("%s ran\n", name);
            return;
        }
        const std::vector<double> ns = bench::time_sides(sides, quick);
        if (output == "--json")
            printf("%s\n  {\"suite\": \"sycl\", \"case\": \"%s\", \"threads\": 1, \"peer\": \"%s\", "
                   "\"ours_ns\": %.3f, \"peer_ns\": %.3f}",
                   rows++ ? "," : "", name, peer, ns[0], ns[1]);
        else
            printf("%-16s opreg %10.2f us   %-12s %10.2f us   ratio %.3f%s\n", name, ns[0] / 1e3, peer,
                   ns[1] / 1e3, ns[1] / ns[0], ns[1] / ns[0] < goal ? "   misses its goal" : "");
    }
};

void launch_nothing(sycl::queue &queue) {
    experimental::single_task(queue, [] {});
}

opreg_status nothing(opreg_context *ctx, const opreg_tensor *, opreg_tensor *) {
    opreg_sycl_context typed;
    OPREG_TRY(opreg_sycl_of(ctx, &typed));
    try {
        launch_nothing(*typed.queue);
    } catch (const std::exception &error) {
        return opreg_fail(ctx, OPREG_FAILED, "%s", error.what());
    }
    return OPREG_OK;
}

/// The empty kernel stands in for that of `negative`.
void time_empty_launches(Bench &b) {
    const opreg_kernel row = OPREG_KERNEL(negative, "sycl", OPREG_FLOAT32, nothing);
    check(opreg_override(opreg_context_registry(b.ctx), "launch", &row, 1));
    Array x(b.ctx, b.queue, 1, 1), out(b.ctx, b.queue, 1, 0);
    const Call ours = [&] { check(opreg_ops_negative(b.ctx, &x.tensor, &out.tensor)); };
    const Call theirs = [&] { launch_nothing(b.queue); };
    b.time("launch", empty_goal, ours, "by hand", theirs);
    b.time(
        "launch/waited", empty_goal, [&] { ours(), check(opreg_context_wait(b.ctx)); }, "by hand",
        [&] { theirs(), b.queue.wait_and_throw(); }, true);
}

/// The plugin's own, whose image the process has once the device is open.
sycl::kernel kernel_of_add(const sycl::queue &queue) {
    for (const sycl::kernel_id &id : sycl::get_kernel_ids())
        if (std::string(id.get_name()) == "__sycl_kernel_opreg_add_float32_0")
            return sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context(),
                                                                           {queue.get_device()}, {id})
                .get_kernel(id);
    throw std::runtime_error("the sycl plugin has no kernel for add");
}

/// Throws unless the call leaves the sums of arrays whose steps are 1 and 2.
void check_sums(Array &out, const char *name, const Call &call) {
    std::vector<float> sums(out.count);
    out.queue.memset(out.data, 0, out.count * sizeof(float));
    call();
    out.queue.copy(out.data, sums.data(), out.count).wait_and_throw();
    for (int64_t i = 0; i < out.count; i++)
        if (sums[i] != static_cast<float>(3 * (1 + i % 1000)))
            throw std::runtime_error(std::string(name) + " gave a wrong sum at " + std::to_string(i));
}

void time_add(Bench &b, const std::string &name, int64_t count, double goal) {
    Array x(b.ctx, b.queue, count, 1), y(b.ctx, b.queue, count, 2), out(b.ctx, b.queue, count, 0);
    const Call ours = [&] { check(opreg_ops_add(b.ctx, &x.tensor, &y.tensor, &out.tensor)); };
    check_sums(out, "opreg", ours);

    int64_t block = 0, grid = 0;
    opreg_usual_launch_sizes(b.ctx, &block, &grid);
    const sycl::nd_range<1> range(std::min(grid, opreg_groups_for(count, block)) * block, block);
    const sycl::kernel kernel = kernel_of_add(b.queue);
    launch_values values = {};
    values.count = count;
    values.outer_axes = 1;
    values.axes[0] = {count, {sizeof(float), sizeof(float), sizeof(float)}};
    float *to = out.data, *left = x.data, *right = y.data, *none = nullptr;
    const Call theirs = [&] {
        experimental::submit(b.queue, [&](sycl::handler &group) {
            group.set_args(to, left, right, none, none, none, values);
            group.parallel_for(range, kernel);
        });
    };
    check_sums(out, "the launch by hand", theirs);
    b.time(name.c_str(), goal, ours, "by hand", theirs);
    if (count == 1)
        return;
    const Call plain = [&] {
        experimental::parallel_for(b.queue, sycl::range<1>(count),
                                   [=](sycl::id<1> i) { to[i] = left[i] + right[i]; });
    };
    check_sums(out, "the plain kernel", plain);
    b.time((name + "/plain").c_str(), no_goal, ours, "plain kernel", plain);
}

void run(bool quick, const std::string &output) {
    opreg_registry *registry = nullptr;
    opreg_context *ctx = nullptr;
    opreg_sycl_context typed;
    check(opreg_registry_global(nullptr, &registry));
    check(opreg_context_create(registry, &ctx));
    check(opreg_context_set_device(ctx, "sycl"));
    check(opreg_sycl_of(ctx, &typed));
    sycl::queue queue(*typed.device->device, sycl::property::queue::in_order());
    check(opreg_context_set_stream(ctx, &queue));
    (void)fprintf(stderr, "%s\n", ctx->host->properties(ctx)->description);

    Bench b = {ctx, queue, quick, output};
    fputs(output == "--json" ? "[" : "", stdout);
    time_empty_launches(b);
    time_add(b, "add/1", 1, empty_goal);
    time_add(b, "add/1.6e7", 16'000'000, large_goal);
    fputs(output == "--json" ? "\n]\n" : "", stdout);
    opreg_context_destroy(ctx);
}

} // namespace

int main(int argc, char **argv) {
    bool quick = false;
    std::string output;
    for (const std::string &word : std::vector<std::string>(argv + 1, argv + argc)) {
        if (word == "--quick") {
            quick = true;
        } else if ((word == "--json" || word == "--compare") && output.empty()) {
            output = word;
        } else {
            fputs(usage, word == "--help" ? stdout : stderr);
            return word == "--help" ? 0 : 2;
        }
    }
    try {
        run(quick, output);
    } catch (const std::exception &error) {
        (void)fprintf(stderr, "opreg-bench-sycl: %s\n", error.what());
        return 1;
    }
    return 0;
}
