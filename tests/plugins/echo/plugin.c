// Kernels that give back their inputs. With the option `locale`, loading also sets the process's locale.
#include "echo.h"
#include "echo_rules.h"

#include <locale.h>
#include <string.h>

static size_t bytes_of(const opreg_tensor *x) {
    return (size_t)(opreg_tensor_count(x) * opreg_dtype_size(x->dtype));
}

static void copy(const opreg_tensor *x, opreg_tensor *out) {
    if (bytes_of(x) > 0)
        memcpy(opreg_tensor_data(out), opreg_tensor_data(x), bytes_of(x));
}

static opreg_status sparse(opreg_context *ctx, const opreg_sparse *a, opreg_sparse *out) {
    for (int i = 0; i < OPREG_MAX_PARTS && a->parts[i].dtype; i++) {
        const opreg_tensor *part = &a->parts[i];
        OPREG_TRY(opreg_allocate_output(ctx, part->dtype, part->rank, part->shape, &out->parts[i]));
        copy(part, &out->parts[i]);
    }
    return OPREG_OK;
}

static opreg_status dense(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices,
                          const opreg_tensor *weights, opreg_tensor *x_out, opreg_tensor *indices_out,
                          opreg_tensor *weights_out) {
    (void)ctx;
    copy(x, x_out);
    copy(indices, indices_out);
    copy(weights, weights_out);
    return OPREG_OK;
}

static opreg_status zero(opreg_context *ctx, opreg_dtype dtype, opreg_tensor *out) {
    (void)ctx;
    memset(opreg_tensor_data(out), 0, (size_t)opreg_dtype_size(dtype));
    return OPREG_OK;
}

static const opreg_kernel kernels[] = {
    OPREG_KERNELS(echo_sparse, "cpu", OPREG_DTYPES_ALL, sparse, .format = "csr"),
    OPREG_KERNELS(echo_sparse, "cpu", OPREG_DTYPES_ALL, sparse, .format = "coo"),
    OPREG_KERNELS(echo_sparse, "cpu", OPREG_DTYPES_ALL, sparse, .format = "ell"),
    OPREG_KERNELS(echo_sparse, "cpu", OPREG_DTYPES_ALL, sparse, .format = "hybrid"),
    OPREG_KERNELS(echo_sparse, "cpu", OPREG_DTYPES_ALL, sparse, .format = "banded"),
    OPREG_KERNELS(echo_sparse, "cpu", OPREG_DTYPES_ALL, sparse, .format = "rows"),
    OPREG_KERNELS(echo_dense, "cpu", OPREG_DTYPES_ALL, dense),
    OPREG_KERNELS(echo_zero, "cpu", OPREG_DTYPES_ALL, zero),
};

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    const char *locale = host->option(plugin, "locale");
    if (locale && (!setlocale(LC_NUMERIC, locale) || strcmp(localeconv()->decimal_point, ",") != 0))
        return host->refuse(plugin, OPREG_FAILED, "the locale is missing, or has no decimal comma");
    OPREG_TRY(opreg_declare_echo(host, plugin));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(echo, load)
