// What the files of the opencl plugin share.
#ifndef OPREG_PLUGIN_OPENCL_H
#define OPREG_PLUGIN_OPENCL_H

#include <opreg/opencl.h>
#include <opreg/program.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdatomic.h>

// clang-format off
#define OPENCL_FUNCTIONS(F)                                                                                  \
    F(GetPlatformIDs) F(GetPlatformInfo) F(GetDeviceIDs) F(GetDeviceInfo) F(CreateContext) F(ReleaseContext) \
    F(CreateBuffer) F(ReleaseMemObject) F(GetMemObjectInfo) F(EnqueueReadBuffer) F(EnqueueWriteBuffer)       \
    F(EnqueueCopyBuffer) F(EnqueueMapBuffer) F(EnqueueUnmapMemObject) F(CreateCommandQueue)                  \
    F(ReleaseCommandQueue) F(Flush) F(Finish) F(EnqueueMarkerWithWaitList) F(EnqueueBarrierWithWaitList)     \
    F(ReleaseEvent) F(WaitForEvents) F(GetEventProfilingInfo) F(CreateProgramWithSource)                     \
    F(CreateProgramWithBinary) F(BuildProgram) F(GetProgramBuildInfo) F(GetProgramInfo) F(ReleaseProgram)    \
    F(CreateKernel) F(GetKernelInfo) F(ReleaseKernel) F(SetKernelArg) F(EnqueueNDRangeKernel)              \
    F(EnqueueMigrateMemObjects) F(GetKernelWorkGroupInfo)
// clang-format on

typedef struct opencl_functions {
#define OPENCL_FIELD(name) __typeof__(cl##name) *name; // NOLINT(bugprone-macro-parentheses)
    OPENCL_FUNCTIONS(OPENCL_FIELD)
} opencl_functions;

/// The library's, once a device has been enumerated.
extern opencl_functions opencl;

typedef struct opencl_device {
    opreg_opencl_device visible;
    int64_t memory_bytes;
    _Atomic int64_t allocated_bytes;
    cl_command_queue timed; ///< For marks, and work outside any stream. Streams need not pay for profiling.
    const char *options;    ///< The compiler's.
    char identity[1056];
} opencl_device;

// driver.c

opreg_status opencl_enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason);
/// Fills in the platform, the device's id, its memory, its options and its identity.
opreg_status opencl_identify(int32_t index, opencl_device *device, opreg_reason *reason);
/// OPREG_OK for CL_SUCCESS. Otherwise it names the function and the error.
opreg_status opencl_check(cl_int error, const char *function, opreg_reason *reason);

#define OPENCL_CALL(reason, name, ...) opencl_check(opencl.name(__VA_ARGS__), "cl" #name, (reason))

extern const opreg_backend opencl_backend;
extern const opreg_compiler opencl_compiler;

// Tuned kernels.

#define OPENCL_TUNED_DTYPES OPREG_DTYPE_RANGE(OPREG_FLOAT32, OPREG_FLOAT64)

opreg_plugin_entry_function opencl_add_linalg, opencl_add_reduction, opencl_add_sparse;

/// One launch of a tuned kernel, whose arguments are three buffers and a struct.
typedef struct opencl_job {
    const char *path, *text, *entry;
    opreg_dtype dtype;
    int32_t variant;
    int64_t block, grid;
    void *buffers[3];
    const void *values;
    int64_t values_bytes;
} opencl_job;

// tuned.c

/// Sets the job's block and its most groups.
opreg_status opencl_size_job(opreg_context *ctx, opencl_job *job);
/// Defines REAL, VARIANT and BLOCK for the text, and LANES: the numbers in the vector that suits the block.
opreg_status opencl_run(opreg_context *ctx, const opencl_job *job, int64_t groups);
int64_t opencl_lanes(const opencl_job *job);

#endif
