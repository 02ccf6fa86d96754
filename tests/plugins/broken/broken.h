// Kernels that are right, until the plugin's option `fault` (OPREG_BROKEN_FAULT) names a way to be wrong.
#ifndef OPREG_TESTS_BROKEN_H
#define OPREG_TESTS_BROKEN_H

#include <opreg/kit/element.h>
#include <opreg/ops.h>

bool has_fault(const char *name);

opreg_status add_elementwise_kernels(const opreg_host *host, opreg_plugin *plugin);
opreg_status add_accumulating_kernels(const opreg_host *host, opreg_plugin *plugin);

/// The element of a float32 tensor that is `position`th in row-major order.
static inline float *float_at(const opreg_tensor *tensor, int64_t position) {
    return (float *)opreg_tensor_data(tensor) + opreg_element_index(tensor, position);
}

#endif
