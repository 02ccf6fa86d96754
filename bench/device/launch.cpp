// The cost of a call on a device: an operation whose kernel is empty, beside OpenCL's own launch of that.
#include "buffers.h"
#include "dispatch/noop_plugin.h"
#include "noop.h"

#include <opreg/program.h>

namespace bench {
namespace {

const char *const text = "__kernel void nothing(__global float *out, const __global float *x) {}";

opreg_status noop(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    static const opreg_source source = {sizeof source, OPREG_LASTING_TEXT, "nothing.cl", nullptr,
                                        text,          "nothing"};
    const opreg_program *program = nullptr;
    OPREG_TRY(opreg_program_build(ctx, &source, &program));
    const opreg_launch_arg args[] = {{out->memory, nullptr, 0}, {x->memory, nullptr, 0}};
    const opreg_launch launch = {sizeof launch, OPREG_COUNT(args), args, {1, 1, 1}, {1, 1, 1}};
    return opreg_program_launch(ctx, program, &launch);
}

std::shared_ptr<_cl_kernel> build_bare(const opreg_opencl_device &device, cl_mem out, cl_mem x) {
    cl_int error = 0;
    const char *source = text;
    std::shared_ptr<_cl_program> program(
        clCreateProgramWithSource(device.context, 1, &source, nullptr, &error), clReleaseProgram);
    check_opencl(clBuildProgram(program.get(), 1, &device.id, "", nullptr, nullptr), "clBuildProgram");
    std::shared_ptr<_cl_kernel> kernel(clCreateKernel(program.get(), "nothing", &error), clReleaseKernel);
    check_opencl(clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), &out), "clSetKernelArg");
    check_opencl(clSetKernelArg(kernel.get(), 1, sizeof(cl_mem), &x), "clSetKernelArg");
    return kernel;
}

std::shared_ptr<opreg_tensor> managed_copy(const opreg_tensor *tensor) {
    auto owner = std::make_shared<opreg_tensor>();
    check(opreg_tensor_manage(tensor, owner.get()));
    return {owner.get(), [owner](opreg_tensor *managed) { opreg_tensor_release(managed); }};
}

/// The peer's arguments are set before it is timed. With `waits`, both sides wait after each launch.
void launch(Case &c, bool managed, bool waits) {
    const opreg_opencl_context opencl = use_opencl(c);
    opreg_registry *registry = opreg_context_registry(c.ctx);
    add_noop(registry);
    const opreg_kernel row = OPREG_KERNEL(bench_noop, "opencl", OPREG_FLOAT32, noop);
    check(opreg_override(registry, "launch", &row, 1));
    const Array one = Array::random({1});
    Buffer x(c, opencl, one), out(c, opencl, one);
    const auto managed_x = managed_copy(one), managed_out = managed_copy(one);
    const opreg_tensor *our_x = managed ? managed_x.get() : x;
    opreg_tensor *our_out = managed ? managed_out.get() : out;
    const auto kernel = build_bare(*opencl.device, out, x);
    c.ours_loop(queued(opencl.queue, [&] {
        check(opreg_ops_bench_noop(c.ctx, our_x, our_out));
        if (waits)
            check(opreg_context_wait(c.ctx));
    }));
    c.peer_loop("clEnqueueNDRangeKernel", queued(opencl.queue, [&] {
                    const size_t size = 1;
                    check_opencl(clEnqueueNDRangeKernel(opencl.queue, kernel.get(), 1, nullptr, &size, &size,
                                                        0, nullptr, nullptr),
                                 "clEnqueueNDRangeKernel");
                    if (waits)
                        check_opencl(clFinish(opencl.queue), "clFinish");
                }));
    c.run({});
}

const Family family(device_suite, [](Cases &cases) {
    cases.add("launch", [](Case &c) { launch(c, false, false); });
    cases.add("launch/managed", [](Case &c) { launch(c, true, false); });
    cases.add("launch/waited", [](Case &c) { launch(c, false, true); });
});

} // namespace
} // namespace bench
