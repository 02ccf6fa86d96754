// An exp for opencl that lacks a barrier, for oclgrind to find.
#include <opreg/ops.h>
#include <opreg/program.h>

static opreg_status racy_exp(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    static const opreg_source source = {
        sizeof source,
        OPREG_LASTING_TEXT,
        "racy.cl",
        NULL,
        "__kernel void racy(__global float *out) { __local float both[2]; const int item = get_local_id(0);"
        "both[item] = item; if (both[1 - item] > 1) out[0] = 0; }",
        "racy"};
    (void)x;
    const opreg_program *program;
    OPREG_TRY(opreg_program_build(ctx, &source, &program));
    const opreg_launch_arg args[] = {{.memory = out->memory}};
    return opreg_program_launch(ctx, program,
                                &(opreg_launch){sizeof(opreg_launch), 1, args, {1, 1, 1}, {2, 1, 1}});
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {OPREG_KERNEL(exp, "opencl", OPREG_FLOAT32, racy_exp)};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(racy, load)
