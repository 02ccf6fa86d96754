// Builds and launches rms.cl with OpenCL's API, in the context and on the queue that opreg gives.
#include "rms.h"

#include <opreg/kit/library.h>
#include <opreg/opencl.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>

extern const char rms_source[]; ///< The text of rms.cl, from opreg_embed.

static struct {
    opreg_status status;
    opreg_reason absence;
    __typeof__(clCreateProgramWithSource) *create_program;
    __typeof__(clBuildProgram) *build;
    __typeof__(clGetProgramBuildInfo) *read_log;
    __typeof__(clReleaseProgram) *release_program;
    __typeof__(clCreateKernel) *create_kernel;
    __typeof__(clSetKernelArg) *set_argument;
    __typeof__(clEnqueueNDRangeKernel) *launch;
    __typeof__(clReleaseKernel) *release_kernel;
} driver;

static void open_driver(void) {
    const opreg_symbol symbols[] = {
        OPREG_SYMBOL(clCreateProgramWithSource, &driver.create_program),
        OPREG_SYMBOL(clBuildProgram, &driver.build),
        OPREG_SYMBOL(clGetProgramBuildInfo, &driver.read_log),
        OPREG_SYMBOL(clReleaseProgram, &driver.release_program),
        OPREG_SYMBOL(clCreateKernel, &driver.create_kernel),
        OPREG_SYMBOL(clSetKernelArg, &driver.set_argument),
        OPREG_SYMBOL(clEnqueueNDRangeKernel, &driver.launch),
        OPREG_SYMBOL(clReleaseKernel, &driver.release_kernel),
    };
    driver.status = opreg_open_library((const char *[]){"libOpenCL.so.1", NULL}, symbols,
                                       OPREG_COUNT(symbols), &driver.absence);
}

static opreg_status build(opreg_context *ctx, const opreg_opencl_device *device, cl_kernel *kernel) {
    cl_int error;
    char log[4096] = "";
    cl_program program =
        driver.create_program(device->context, 1, (const char *[]){rms_source}, NULL, &error);
    if (program) {
        error = driver.build(program, 1, &device->id, NULL, NULL, NULL);
        if (error == CL_SUCCESS)
            *kernel = driver.create_kernel(program, "rms", &error);
        else
            driver.read_log(program, device->id, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        driver.release_program(program); // The kernel keeps it.
    }
    return *kernel ? OPREG_OK : opreg_fail(ctx, OPREG_COMPILE_FAILED, "OpenCL gave %d\n%s", error, log);
}

static void release(void *state, void *device) {
    (void)device;
    const cl_kernel *kernel = state;
    if (*kernel)
        driver.release_kernel(*kernel);
}

/// The work is only queued: opreg waits when the result is wanted.
static opreg_status launch(opreg_context *ctx, cl_command_queue queue, cl_kernel kernel,
                           const opreg_tensor *x, float epsilon, const opreg_tensor *out) {
    cl_mem from = opreg_opencl_buffer(x), to = opreg_opencl_buffer(out);
    const int64_t length = row_length(x), rows = opreg_tensor_count(x) / length;
    const struct {
        const void *value;
        size_t bytes;
    } arguments[] = {{&from, sizeof(cl_mem)},     {&x->offset, sizeof(cl_long)},
                     {&to, sizeof(cl_mem)},       {&out->offset, sizeof(cl_long)},
                     {&rows, sizeof(cl_long)},    {&length, sizeof(cl_long)},
                     {&epsilon, sizeof(cl_float)}};
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; error == CL_SUCCESS && i < OPREG_COUNT(arguments); i++)
        error = driver.set_argument(kernel, i, arguments[i].bytes, arguments[i].value);
    const size_t block = BLOCK, items = block * (size_t)groups_for(ctx, rows);
    if (error == CL_SUCCESS)
        error = driver.launch(queue, kernel, 1, NULL, &items, &block, 0, NULL, NULL);
    return error == CL_SUCCESS ? OPREG_OK : opreg_fail(ctx, OPREG_FAILED, "OpenCL gave %d", error);
}

opreg_status rms_on_opencl(opreg_context *ctx, const opreg_tensor *x, float epsilon, opreg_tensor *out) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_driver);
    if (driver.status != OPREG_OK)
        return opreg_fail(ctx, driver.status, "%s", driver.absence.text);
    opreg_opencl_context opencl;
    OPREG_TRY(opreg_opencl_of(ctx, &opencl));
    cl_kernel *kernel; // Each device keeps one.
    OPREG_TRY(ctx->host->attach(ctx, rms_source, sizeof(cl_kernel), release, (void **)&kernel));

    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Contexts share it, and it holds its arguments.
    pthread_mutex_lock(&lock);
    opreg_status status = *kernel ? OPREG_OK : build(ctx, opencl.device, kernel);
    if (status == OPREG_OK)
        status = launch(ctx, opencl.queue, *kernel, x, epsilon, out);
    pthread_mutex_unlock(&lock);
    return status;
}
