// A plugin whose operation runs on webgpu as a shader of its own. It needs no header or library of WebGPU's.
#include "shade.h"
#include "shade_rules.h"

#include <opreg/webgpu.h>

enum { GROUP = 64 }; // As in the shader.

extern const char shade_text[];

static opreg_status on_webgpu(opreg_context *ctx, const opreg_tensor *x, float slope, opreg_tensor *out) {
    static const opreg_wgsl source = {
        sizeof source, OPREG_LASTING_TEXT, "leaky_relu.wgsl", shade_text, "main", 2};
    const opreg_webgpu_device *webgpu;
    const opreg_webgpu_program *program;
    OPREG_TRY(opreg_webgpu_of(ctx, &webgpu));
    OPREG_TRY(webgpu->build(ctx, &source, &program));

    const int64_t count = opreg_tensor_count(x), groups = (count + GROUP - 1) / GROUP;
    struct {
        uint32_t out_first, x_first, count;
        float slope;
    } values = {0, 0, (uint32_t)count, slope};
    const opreg_webgpu_binding bindings[] = {opreg_webgpu_bind(webgpu, out, &values.out_first),
                                             opreg_webgpu_bind(webgpu, x, &values.x_first)};
    const opreg_webgpu_launch launch = {sizeof launch,
                                        sizeof values,
                                        &values,
                                        bindings,
                                        {groups < webgpu->most_groups ? groups : webgpu->most_groups, 1, 1}};
    return webgpu->launch(ctx, program, &launch);
}

static opreg_status reference(opreg_context *ctx, const opreg_tensor *x, float slope, opreg_tensor *out) {
    (void)ctx;
    for (int64_t i = 0; i < opreg_tensor_count(x); i++) {
        const float element = ((const float *)opreg_tensor_data(x))[i];
        ((float *)opreg_tensor_data(out))[i] = element > 0 ? element : slope * element;
    }
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {
        OPREG_KERNEL(shade_leaky_relu, "webgpu", OPREG_FLOAT32, on_webgpu),
        OPREG_KERNEL(shade_leaky_relu, "cpu", OPREG_FLOAT32, reference, .flags = OPREG_REFERENCE),
    };
    OPREG_TRY(opreg_declare_shade(host, plugin));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(shade, load)
