// A shader that opreg launches, beside the same shader launched through wgpu by hand.
#include "dispatch/noop_plugin.h"
#include "frame/case.h"
#include "noop.h"

#include <opreg/ops.h>
#include <opreg/webgpu.h>

#include <wgpu.h>

namespace bench {
namespace {

constexpr int64_t group = 64, large = 4000000;

#define BINDINGS                                                                                             \
    "@group(0) @binding(0) var<storage, read_write> out: array<f32>;"                                        \
    "@group(0) @binding(1) var<storage, read_write> x: array<f32>;"

const char empty_text[] = BINDINGS "@compute @workgroup_size(1) fn main() {}";
const char square_text[] =
    BINDINGS "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) i: vec3u)"
             "{ out[i.x] = x[i.x] * x[i.x]; }";

template <const char *text>
opreg_status kernel(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    static const opreg_wgsl source = {sizeof source, OPREG_LASTING_TEXT, "bench.wgsl", text, "main", 2};
    const opreg_webgpu_device *webgpu = nullptr;
    const opreg_webgpu_program *program = nullptr;
    OPREG_TRY(opreg_webgpu_of(ctx, &webgpu));
    OPREG_TRY(webgpu->build(ctx, &source, &program));
    uint32_t first = 0; // It stays so, since the tensors start their buffers.
    const opreg_webgpu_binding bindings[] = {opreg_webgpu_bind(webgpu, out, &first),
                                             opreg_webgpu_bind(webgpu, x, &first)};
    const opreg_webgpu_launch launch = {
        sizeof launch, 0, nullptr, bindings, {(x->shape[0] + group - 1) / group, 1, 1}};
    return webgpu->launch(ctx, program, &launch);
}

template <class Object>
std::shared_ptr<Object> owned(Object *object, void (*release)(Object *)) {
    return {object, release};
}

/// The peer. Its pipeline and its bind group are made before it is timed.
class ByHand {
  public:
    ByHand(const opreg_webgpu_device &webgpu, const char *text, const opreg_tensor &out,
           const opreg_tensor &x)
        : webgpu_(webgpu), groups_(static_cast<uint32_t>((x.shape[0] + group - 1) / group)) {
        WGPUBindGroupLayoutEntry kinds[2] = {};
        WGPUBindGroupEntry entries[2] = {};
        for (uint32_t i = 0; i < 2; i++) {
            kinds[i].binding = entries[i].binding = i;
            kinds[i].visibility = WGPUShaderStage_Compute;
            kinds[i].buffer.type = WGPUBufferBindingType_Storage;
            entries[i].buffer = static_cast<WGPUBuffer>(i == 0 ? out.memory : x.memory);
            entries[i].size = WGPU_WHOLE_SIZE;
        }
        const WGPUBindGroupLayoutDescriptor wanted_layout = {nullptr, {}, 2, kinds};
        const auto layout =
            owned(wgpuDeviceCreateBindGroupLayout(webgpu.device, &wanted_layout), wgpuBindGroupLayoutRelease);
        const WGPUBindGroupDescriptor wanted_group = {nullptr, {}, layout.get(), 2, entries};
        bound_ = owned(wgpuDeviceCreateBindGroup(webgpu.device, &wanted_group), wgpuBindGroupRelease);
        const WGPUPipelineLayoutDescriptor wanted_layouts = {nullptr, {}, 1, &wanted_group.layout};
        const auto layouts =
            owned(wgpuDeviceCreatePipelineLayout(webgpu.device, &wanted_layouts), wgpuPipelineLayoutRelease);
        const WGPUShaderSourceWGSL source = {{nullptr, WGPUSType_ShaderSourceWGSL}, {text, WGPU_STRLEN}};
        const WGPUShaderModuleDescriptor wanted_module = {&source.chain, {}};
        const auto module =
            owned(wgpuDeviceCreateShaderModule(webgpu.device, &wanted_module), wgpuShaderModuleRelease);
        const WGPUComputePipelineDescriptor wanted = {
            nullptr, {}, layouts.get(), {nullptr, module.get(), {"main", WGPU_STRLEN}, 0, nullptr}};
        pipeline_ =
            owned(wgpuDeviceCreateComputePipeline(webgpu.device, &wanted), wgpuComputePipelineRelease);
    }

    /// Submits `count` dispatches, `batch` at a time. It waits after the last, or with `waits` after each
    /// batch.
    void run(int64_t count, int64_t batch, bool waits) const {
        for (int64_t done = 0; done < count; done += batch) {
            submit(std::min(batch, count - done));
            if (waits || done + batch >= count)
                wgpuDevicePoll(webgpu_.device, true, nullptr);
        }
    }

  private:
    void submit(int64_t count) const {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(webgpu_.device, nullptr);
        WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
        wgpuComputePassEncoderSetPipeline(pass, pipeline_.get());
        wgpuComputePassEncoderSetBindGroup(pass, 0, bound_.get(), 0, nullptr);
        for (int64_t i = 0; i < count; i++)
            wgpuComputePassEncoderDispatchWorkgroups(pass, groups_, 1, 1);
        wgpuComputePassEncoderEnd(pass);
        wgpuComputePassEncoderRelease(pass);
        WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
        wgpuQueueSubmit(webgpu_.queue, 1, &commands);
        wgpuCommandBufferRelease(commands);
        wgpuCommandEncoderRelease(encoder);
    }

    const opreg_webgpu_device &webgpu_;
    uint32_t groups_;
    std::shared_ptr<WGPUBindGroupImpl> bound_;
    std::shared_ptr<WGPUComputePipelineImpl> pipeline_;
};

/// A buffer of the caller's that is shaped like an array, and starts as a copy of it.
struct Buffer {
    Buffer(const Case &c, const opreg_webgpu_device &webgpu, const Array &array)
        : tensor(array.descriptor()) {
        const WGPUBufferDescriptor wanted = {nullptr,
                                             {},
                                             WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc |
                                                 WGPUBufferUsage_CopyDst,
                                             array.bytes(),
                                             false};
        memory = owned(wgpuDeviceCreateBuffer(webgpu.device, &wanted), wgpuBufferRelease);
        tensor.device = c.ctx->device;
        tensor.memory = memory.get();
        check(opreg_ops_copy(c.ctx, array, &tensor));
    }

    opreg_tensor tensor;
    std::shared_ptr<WGPUBufferImpl> memory;
};

enum class Way { empty, empty_waited, own_shader, built_in };

void launch(Case &c, Way way) {
    const bool is_empty = way == Way::empty || way == Way::empty_waited, waits = way == Way::empty_waited;
    const opreg_webgpu_device *webgpu = nullptr;
    check(opreg_context_set_device(c.ctx, "webgpu"));
    check(opreg_webgpu_of(c.ctx, &webgpu));
    opreg_registry *registry = opreg_context_registry(c.ctx);
    add_noop(registry);
    const opreg_kernel row = OPREG_KERNEL(bench_noop, "webgpu", OPREG_FLOAT32,
                                          is_empty ? kernel<empty_text> : kernel<square_text>);
    check(opreg_override(registry, "webgpu_launch", &row, 1));

    const Array input = Array::random({is_empty ? 1 : large}), result = Array::random({is_empty ? 1 : large});
    Buffer x(c, *webgpu, input), out(c, *webgpu, result);
    const ByHand by_hand(*webgpu, is_empty ? empty_text : square_text, out.tensor, x.tensor);
    check(opreg_context_wait(c.ctx));
    c.ours_loop([&](int64_t count) {
        for (int64_t i = 0; i < count; i++) {
            check(way == Way::built_in ? opreg_ops_square(c.ctx, &x.tensor, &out.tensor)
                                       : opreg_ops_bench_noop(c.ctx, &x.tensor, &out.tensor));
            if (waits || i + 1 == count)
                check(opreg_context_wait(c.ctx));
        }
    });
    c.peer_loop("wgpu", [&](int64_t count) { by_hand.run(count, waits ? 1 : count, waits); });
    if (way == Way::empty)
        c.peer_loop("wgpu in batches", [&](int64_t count) { by_hand.run(count, 256, false); });
    c.result.goal = is_empty ? 0.84 : way == Way::own_shader ? 0.97 : 0;
    const auto send = [&] {
        check(opreg_ops_copy(c.ctx, result, &out.tensor));
        check(opreg_context_wait(c.ctx));
    };
    c.run(is_empty ? std::vector<Array>{} : std::vector<Array>{result}, {},
          {send, [&] { check(opreg_ops_copy(c.ctx, &out.tensor, result)); }});
}

const Family family(webgpu_suite, [](Cases &cases) {
    cases.add("launch", [](Case &c) { launch(c, Way::empty); });
    cases.add("launch/waited", [](Case &c) { launch(c, Way::empty_waited); });
    cases.add("launch/4e6", [](Case &c) { launch(c, Way::own_shader); });
    cases.add("square/4e6", [](Case &c) { launch(c, Way::built_in); });
});

} // namespace
} // namespace bench
