// Opens OpenCL's library, finds its devices, and names its errors.
#include "opencl.h"

#include <opreg/kit/library.h>

#include <limits.h>
#include <pthread.h>
#include <unistd.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, USUAL_BLOCK = 256 };

opencl_functions opencl;

static struct {
    pid_t process;
    opreg_reason absence;
    int32_t count;
    cl_device_id devices[MOST_DEVICES];
} found;

#define INFO(device, name, result) opencl.GetDeviceInfo((device), (name), sizeof(result), &(result), NULL)

static uint64_t number_of(cl_device_id device, cl_device_info name) {
    uint64_t number = 0; // Narrower ones fill its low bytes.
    INFO(device, name, number);
    return number;
}

/// The kernels need a compiler, OpenCL C 1.2, 64-bit integers and the host's order of bytes.
static bool is_usable(cl_device_id device) {
    char profile[64] = "", language[256] = "";
    INFO(device, CL_DEVICE_PROFILE, profile);
    INFO(device, CL_DEVICE_OPENCL_C_VERSION, language);
    return number_of(device, CL_DEVICE_AVAILABLE) && number_of(device, CL_DEVICE_COMPILER_AVAILABLE) &&
           number_of(device, CL_DEVICE_ENDIAN_LITTLE) && strcmp(profile, "FULL_PROFILE") == 0 &&
           strcmp(language, "OpenCL C 1.2") >= 0;
}

static bool is_gpu(cl_device_id device) {
    return number_of(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
}

static void add_devices(cl_platform_id platform, bool gpus) {
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    if (opencl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < MOST_DEVICES && found.count < MOST_DEVICES; i++)
        if (is_gpu(devices[i]) == gpus && is_usable(devices[i]))
            found.devices[found.count++] = devices[i];
}

static bool open_library(void) {
    const opreg_symbol symbols[] = {
#define OPENCL_ROW(name) OPREG_SYMBOL(cl##name, &opencl.name),
        OPENCL_FUNCTIONS(OPENCL_ROW)};
    opreg_reason why;
    if (opreg_open_library((const char *[]){"libOpenCL.so.1", NULL}, symbols, OPREG_COUNT(symbols), &why) ==
        OPREG_OK)
        return true;
    opreg_because(&found.absence, OPREG_UNAVAILABLE, "no driver: %s", why.text);
    return false;
}

static void find_devices(void) {
    found.process = getpid();
    if (!open_library())
        return;
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    if (opencl.GetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS)
        count = 0;
    for (int gpus = 1; gpus >= 0; gpus--)
        for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
            add_devices(platforms[i], gpus);
    opreg_because(&found.absence, OPREG_UNAVAILABLE, "%s",
                  count == 0 ? "no driver: no OpenCL platform is installed; PoCL is one for the CPU"
                             : "no device: the OpenCL platforms have none with a compiler for OpenCL C 1.2");
}

/// A driver's threads do not survive a fork.
static opreg_status check_process(opreg_reason *reason) {
    return found.process == getpid() ? OPREG_OK
                                     : opreg_because(reason, OPREG_UNAVAILABLE,
                                                     "its driver was started before this process was forked");
}

opreg_status opencl_enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason) {
    (void)user;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_devices);
    if (found.count == 0)
        return opreg_because(reason, OPREG_UNAVAILABLE, "%s", found.absence.text);
    OPREG_TRY(check_process(reason));
    if (index >= found.count)
        return OPREG_NOT_FOUND;
    cl_device_id device = found.devices[index];
    char name[512] = "";
    size_t sides[16] = {1};
    INFO(device, CL_DEVICE_NAME, name);
    INFO(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sides);
    (void)snprintf(properties->description, sizeof properties->description, "%.126s", name);
    if (number_of(device, CL_DEVICE_DOUBLE_FP_CONFIG) == 0)
        properties->dtypes &= ~(OPREG_DTYPE_BIT(OPREG_FLOAT64) | OPREG_DTYPE_BIT(OPREG_COMPLEX128));
    properties->keeps_subnormals = number_of(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM;
    properties->alignment = (int32_t)(number_of(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT);
    properties->memory_bytes = (int64_t)number_of(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    properties->largest_allocation = (int64_t)number_of(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    properties->processors = (int32_t)number_of(device, CL_DEVICE_MAX_COMPUTE_UNITS);
    uint64_t largest = number_of(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    properties->largest_block = (int32_t)(largest < sides[0] ? largest : sides[0]);
    properties->private_bytes =
        INT64_C(16) * 1024; // OpenCL has no query for it, so this is a cautious figure.
    if (is_gpu(device))
        properties->usual_block =
            properties->largest_block < USUAL_BLOCK ? properties->largest_block : USUAL_BLOCK;
    return OPREG_OK;
}

opreg_status opencl_identify(int32_t index, opencl_device *device, opreg_reason *reason) {
    OPREG_TRY(check_process(reason));
    cl_device_id id = device->visible.id = found.devices[index];
    OPREG_TRY(OPENCL_CALL(reason, GetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                          &device->visible.platform, NULL));
    device->memory_bytes = (int64_t)number_of(id, CL_DEVICE_GLOBAL_MEM_SIZE);
    // Without warnings, which PoCL would count on stderr. By default a quotient may be off by 2.5 ulp.
    device->options = number_of(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                          ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                          : "-cl-std=CL1.2 -w";
    char name[320] = "", driver[320] = "", platform[320] = "";
    INFO(id, CL_DEVICE_NAME, name);
    INFO(id, CL_DRIVER_VERSION, driver);
    opencl.GetPlatformInfo(device->visible.platform, CL_PLATFORM_VERSION, sizeof platform, platform, NULL);
    (void)snprintf(device->identity, sizeof device->identity, "%s; %s; %s; %s", name, driver, platform,
                   device->options);
    return OPREG_OK;
}

opreg_status opencl_check(cl_int error, const char *function, opreg_reason *reason) {
    static const struct {
        cl_int error;
        opreg_status status;
        char name[48];
    } known[] = {
#define ERROR(name, status) {name, status, #name}
        ERROR(CL_DEVICE_NOT_AVAILABLE, OPREG_DEVICE_LOST),
        ERROR(CL_MEM_OBJECT_ALLOCATION_FAILURE, OPREG_OUT_OF_DEVICE_MEMORY),
        ERROR(CL_OUT_OF_HOST_MEMORY, OPREG_OUT_OF_MEMORY),
        ERROR(CL_OUT_OF_RESOURCES, OPREG_FAILED),
        ERROR(CL_BUILD_PROGRAM_FAILURE, OPREG_COMPILE_FAILED),
        ERROR(CL_INVALID_KERNEL_NAME, OPREG_NOT_FOUND),
        ERROR(CL_INVALID_BINARY, OPREG_INCOMPATIBLE),
        ERROR(CL_INVALID_COMMAND_QUEUE, OPREG_INVALID_ARGUMENT),
        ERROR(CL_INVALID_CONTEXT, OPREG_INVALID_ARGUMENT),
        ERROR(CL_INVALID_MEM_OBJECT, OPREG_INVALID_ARGUMENT),
        ERROR(CL_INVALID_ARG_SIZE, OPREG_INVALID_ARGUMENT),
        ERROR(CL_INVALID_ARG_VALUE, OPREG_INVALID_ARGUMENT),
        ERROR(CL_INVALID_VALUE, OPREG_INVALID_ARGUMENT),
        ERROR(CL_INVALID_WORK_GROUP_SIZE, OPREG_INVALID_ARGUMENT),
        ERROR(CL_INVALID_WORK_ITEM_SIZE, OPREG_INVALID_ARGUMENT),
        ERROR(CL_INVALID_GLOBAL_WORK_SIZE, OPREG_INVALID_ARGUMENT),
        ERROR(CL_INVALID_BUFFER_SIZE, OPREG_INVALID_ARGUMENT),
        ERROR(CL_MAP_FAILURE, OPREG_FAILED),
        ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, OPREG_FAILED),
    };
    if (error == CL_SUCCESS)
        return OPREG_OK;
    for (int64_t i = 0; i < OPREG_COUNT(known); i++)
        if (known[i].error == error)
            return opreg_because(reason, known[i].status, "%s gave %s", function, known[i].name);
    return opreg_because(reason, OPREG_FAILED, "%s gave the error %d", function, error);
}
