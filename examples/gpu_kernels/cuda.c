// Launches rms.cu with CUDA's driver API, in the context and on the stream that opreg gives.
#include "rms.h"

#include <opreg/cuda.h>
#include <opreg/kit/library.h>

#include <cuda.h>
#include <pthread.h>

extern const char rms_image[]; ///< What nvcc made of rms.cu, from opreg_embed.

static struct {
    opreg_status status;
    opreg_reason absence;
    __typeof__(cuModuleLoadData) *load;
    __typeof__(cuModuleUnload) *unload;
    __typeof__(cuModuleGetFunction) *find;
    __typeof__(cuLaunchKernel) *launch;
    __typeof__(cuGetErrorName) *describe;
} driver;

/// What each device keeps.
typedef struct loaded {
    CUmodule module;
    CUfunction function;
} loaded;

static void open_driver(void) {
    const opreg_symbol symbols[] = {
        OPREG_SYMBOL(cuModuleLoadData, &driver.load),    OPREG_SYMBOL(cuModuleUnload, &driver.unload),
        OPREG_SYMBOL(cuModuleGetFunction, &driver.find), OPREG_SYMBOL(cuLaunchKernel, &driver.launch),
        OPREG_SYMBOL(cuGetErrorName, &driver.describe),
    };
    driver.status = opreg_open_library((const char *[]){"libcuda.so.1", NULL}, symbols, OPREG_COUNT(symbols),
                                       &driver.absence);
}

static CUresult load_once(loaded *code) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // A device's contexts share `code`.
    pthread_mutex_lock(&lock);
    CUresult result = code->module ? CUDA_SUCCESS : driver.load(&code->module, rms_image);
    if (result == CUDA_SUCCESS && !code->function)
        result = driver.find(&code->function, code->module, "rms");
    pthread_mutex_unlock(&lock);
    return result;
}

static void unload(void *state, void *opened) {
    const loaded *code = state;
    const opreg_gpu_device *device = opened;
    int32_t previous;
    if (!code->module || device->enter(device, &previous, &(opreg_reason){0}) != OPREG_OK)
        return;
    driver.unload(code->module);
    device->leave(device, previous);
}

opreg_status rms_on_cuda(opreg_context *ctx, const opreg_tensor *x, float epsilon, opreg_tensor *out) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_driver);
    if (driver.status != OPREG_OK)
        return opreg_fail(ctx, driver.status, "%s", driver.absence.text);
    loaded *code;
    OPREG_TRY(ctx->host->attach(ctx, rms_image, sizeof *code, unload, (void **)&code));

    void *from = opreg_gpu_pointer(x), *to = opreg_gpu_pointer(out);
    int64_t length = row_length(x), rows = opreg_tensor_count(x) / length;
    opreg_cuda_context cuda;
    OPREG_TRY(opreg_cuda_enter(ctx, &cuda));
    CUresult result = load_once(code);
    if (result == CUDA_SUCCESS) // It is only queued: opreg waits when the result is wanted.
        result = driver.launch(code->function, (unsigned)groups_for(ctx, rows), 1, 1, BLOCK, 1, 1, 0,
                               cuda.stream, (void *[]){&from, &to, &rows, &length, &epsilon}, NULL);
    opreg_cuda_leave(&cuda);
    if (result == CUDA_SUCCESS)
        return OPREG_OK;
    const char *name = NULL;
    driver.describe(result, &name);
    return opreg_fail(ctx, OPREG_FAILED, "CUDA gave %s", name ? name : "an unknown error");
}
