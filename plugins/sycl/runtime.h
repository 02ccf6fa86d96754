// The C interface of opreg-sycl.so, which holds all that needs SYCL: runtime.cpp and the compiled programs.
#ifndef OPREG_PLUGIN_SYCL_RUNTIME_H
#define OPREG_PLUGIN_SYCL_RUNTIME_H

#include <opreg/device.h>

struct launch_values;

/// `unit` is a literal, so its address identifies it.
typedef struct sycl_program {
    const char *unit;
    opreg_dtype dtype;
    int32_t variant;
} sycl_program;

typedef struct sycl_runtime {
    opreg_backend backend;
    opreg_streams streams;
    opreg_pinning pinning;
    opreg_timing timing;
    int32_t block; ///< The only one that the programs take.
    /// Gives the program's kernel, which lasts until the device closes. Sets `is_new` if the driver had to
    /// load it first.
    opreg_status (*find)(void *device, sycl_program program, const void **kernel, bool *is_new,
                         opreg_reason *reason);
    opreg_status (*launch)(void *queue, const void *kernel, void *const *buffers,
                           const struct launch_values *values, int64_t groups, opreg_reason *reason);
} sycl_runtime;

/// The number in its name changes with the struct.
OPREG_EXTERN __attribute__((visibility("default"))) const sycl_runtime *opreg_sycl_runtime_1(void);

#endif
