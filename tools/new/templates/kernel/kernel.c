// A kernel of NEW_OP, for NEW_DTYPE on NEW_DEVICE.
#include NEW_HEADER

/// The arguments are checked, the tensors are contiguous, and the outputs have their shapes.
/// `opreg show NEW_OP` says what it must compute.
static opreg_status my_kernel(opreg_context *ctx, NEW_PARAMETERS) {
    // YOURS: compute the outputs, and return OPREG_OK, or opreg_fail(ctx, status, "why").
    // NEW_HINT

    // A kernel that calls its own operation reaches the provider that is next in line.
    return opreg_ops_NEW_C_OP(ctx, NEW_ARGUMENTS);
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    // OPREG_KERNELS takes a set of dtypes. With .flags = OPREG_STRIDED, the kernel is given any strides.
    static const opreg_kernel kernels[] = {
        OPREG_KERNEL(NEW_C_OP, "NEW_DEVICE", OPREG_NEW_C_DTYPE, my_kernel, .priority = NEW_PRIORITY),
    };
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(NEW_NAME, load)
