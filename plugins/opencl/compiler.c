// Builds and launches programs in OpenCL C.
#include "opencl.h"

#include <pthread.h>
#include <stdlib.h>

extern const char opencl_prelude_text[];

typedef struct program {
    cl_program built;
    cl_kernel kernel;
    cl_uint arg_count;
    size_t largest_block;      ///< A kernel that takes many registers has a lower one than its device.
    pthread_mutex_t launching; ///< A kernel holds its arguments.
} program;

static void destroy(void *device, void *made) {
    (void)device;
    program *p = made;
    if (p->kernel)
        opencl.ReleaseKernel(p->kernel);
    opencl.ReleaseProgram(p->built);
    pthread_mutex_destroy(&p->launching);
    free(p);
}

static void write_log(const opreg_opencl_device *device, cl_program built, opreg_sink *log) {
    size_t bytes = 0;
    opencl.GetProgramBuildInfo(built, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *text = calloc(bytes + 1, 1);
    if (text &&
        opencl.GetProgramBuildInfo(built, device->id, CL_PROGRAM_BUILD_LOG, bytes, text, NULL) == CL_SUCCESS)
        log->write(log, text, (int64_t)strlen(text));
    free(text);
}

static opreg_status find_kernel(const opreg_opencl_device *device, program *p, const char *entry,
                                opreg_reason *reason) {
    const char *options = ((const opencl_device *)device)->options;
    OPREG_TRY(OPENCL_CALL(reason, BuildProgram, p->built, 1, &device->id, options, NULL, NULL));
    cl_int error;
    p->kernel = opencl.CreateKernel(p->built, entry, &error);
    if (error == CL_INVALID_KERNEL_NAME)
        return opreg_because(reason, OPREG_NOT_FOUND, "it has no kernel called %s", entry);
    OPREG_TRY(opencl_check(error, "clCreateKernel", reason));
    OPREG_TRY(OPENCL_CALL(reason, GetKernelWorkGroupInfo, p->kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                          sizeof p->largest_block, &p->largest_block, NULL));
    return OPENCL_CALL(reason, GetKernelInfo, p->kernel, CL_KERNEL_NUM_ARGS, sizeof p->arg_count,
                       &p->arg_count, NULL);
}

/// Takes `built` over. `log` may be NULL.
static opreg_status build(void *device, cl_program built, const char *entry, void **made, opreg_sink *log,
                          opreg_reason *reason) {
    program *p = malloc(sizeof *p);
    if (!p) {
        opencl.ReleaseProgram(built);
        return opreg_because(reason, OPREG_OUT_OF_MEMORY, "out of memory");
    }
    *p = (program){.built = built, .launching = PTHREAD_MUTEX_INITIALIZER};
    opreg_status status = find_kernel(device, p, entry, reason);
    if (status == OPREG_COMPILE_FAILED && log)
        write_log(device, built, log);
    if (status == OPREG_OK)
        *made = p;
    else
        destroy(device, p);
    return status;
}

static opreg_status compile(void *device, const char *source, const char *entry, void **made,
                            opreg_sink *log) {
    opreg_reason reason = {""};
    cl_int error;
    cl_program built =
        opencl.CreateProgramWithSource(((opreg_opencl_device *)device)->context, 1, &source, NULL, &error);
    opreg_status status = opencl_check(error, "clCreateProgramWithSource", &reason);
    if (status == OPREG_OK)
        status = build(device, built, entry, made, log, &reason);
    log->write(log, reason.text, (int64_t)strlen(reason.text));
    return status;
}

static opreg_status load(void *opened, const void *binary, int64_t bytes, const char *entry, void **made) {
    const opreg_opencl_device *device = opened;
    opreg_reason reason;
    cl_int error;
    cl_program built =
        opencl.CreateProgramWithBinary(device->context, 1, &device->id, &(size_t){(size_t)bytes},
                                       &(const unsigned char *){binary}, NULL, &error);
    OPREG_TRY(opencl_check(error, "clCreateProgramWithBinary", &reason));
    return build(opened, built, entry, made, NULL, &reason);
}

static opreg_status save(void *device, void *made, opreg_sink *binary) {
    (void)device;
    const program *p = made;
    opreg_reason reason;
    size_t bytes = 0;
    OPREG_TRY(
        OPENCL_CALL(&reason, GetProgramInfo, p->built, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
    unsigned char *data = bytes > 0 ? malloc(bytes) : NULL;
    if (!data)
        return bytes > 0 ? OPREG_OUT_OF_MEMORY : OPREG_UNSUPPORTED;
    opreg_status status =
        OPENCL_CALL(&reason, GetProgramInfo, p->built, CL_PROGRAM_BINARIES, sizeof data, &data, NULL);
    if (status == OPREG_OK)
        binary->write(binary, data, (int64_t)bytes);
    free(data);
    return status;
}

static const char *identity(void *device) {
    return ((opencl_device *)device)->identity;
}

static opreg_status enqueue(cl_command_queue queue, const program *p, const opreg_launch *launch,
                            opreg_reason *reason) {
    if ((cl_uint)launch->arg_count != p->arg_count)
        return opreg_because(reason, OPREG_INVALID_ARGUMENT, "the kernel takes %u arguments, and not %d",
                             p->arg_count, launch->arg_count);
    for (cl_uint i = 0; i < p->arg_count; i++) {
        const opreg_launch_arg *arg = &launch->args[i];
        OPREG_TRY(OPENCL_CALL(reason, SetKernelArg, p->kernel, i,
                              arg->value ? (size_t)arg->bytes : sizeof(cl_mem),
                              arg->value ? arg->value : &arg->memory));
    }
    size_t items[3], block[3];
    for (int axis = 0; axis < 3; axis++) {
        block[axis] = (size_t)launch->block[axis];
        items[axis] = (size_t)launch->grid[axis] * block[axis];
    }
    const cl_int error = opencl.EnqueueNDRangeKernel(queue, p->kernel, 3, NULL, items, block, 0, NULL, NULL);
    if (error != CL_SUCCESS && block[0] * block[1] * block[2] > p->largest_block)
        return opreg_because(
            reason, OPREG_INVALID_ARGUMENT,
            "this kernel takes blocks of up to %zu work-items; give it a smaller one in the settings",
            p->largest_block);
    return opencl_check(error, "clEnqueueNDRangeKernel", reason);
}

static opreg_status launch_program(void *device, void *queue, void *made, const opreg_launch *launch,
                                   opreg_reason *reason) {
    (void)device;
    program *p = made;
    pthread_mutex_lock(&p->launching);
    opreg_status status = enqueue(queue, p, launch, reason);
    pthread_mutex_unlock(&p->launching);
    return status;
}

const opreg_compiler opencl_compiler = {.struct_size = sizeof opencl_compiler,
                                        .prelude = opencl_prelude_text,
                                        .compile = compile,
                                        .launch = launch_program,
                                        .destroy = destroy,
                                        .identity = identity,
                                        .save = save,
                                        .load = load};
