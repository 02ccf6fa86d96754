// Compiles programs with NVRTC.
#include "vendor.h"

#include <opreg/kit/cuda_library.h>

#include <limits.h>
#include <nvrtc.h>

enum { MOST_ARCHITECTURES = 256 };

static struct {
    opreg_status status;
    opreg_reason absence;
    __typeof__(nvrtcVersion) *version;
    __typeof__(nvrtcGetErrorString) *describe;
    __typeof__(nvrtcGetNumSupportedArchs) *count_architectures;
    __typeof__(nvrtcGetSupportedArchs) *list_architectures;
    __typeof__(nvrtcCreateProgram) *create;
    __typeof__(nvrtcCompileProgram) *compile;
    __typeof__(nvrtcDestroyProgram) *destroy;
    struct product {
        nvrtcResult (*measure)(nvrtcProgram, size_t *);
        nvrtcResult (*read)(nvrtcProgram, char *);
    } log, cubin, ptx;
} nvrtc;

/// NVRTC asks for this library by name alone, which fails where its own folder is not one that the loader
/// searches, unless the library is loaded already.
static void open_builtins(void) {
    Dl_info library;
    void *address;
    int major, minor;
    memcpy(&address, &nvrtc.version, sizeof address);
    const char *slash = dladdr(address, &library) ? strrchr(library.dli_fname, '/') : NULL;
    char path[PATH_MAX];
    if (slash && nvrtc.version(&major, &minor) == NVRTC_SUCCESS &&
        snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - library.dli_fname),
                 library.dli_fname, major, minor) < PATH_MAX)
        (void)dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static void open_nvrtc(void) {
    const opreg_symbol symbols[] = {
        OPREG_SYMBOL(nvrtcVersion, &nvrtc.version),
        OPREG_SYMBOL(nvrtcGetErrorString, &nvrtc.describe),
        OPREG_SYMBOL(nvrtcGetNumSupportedArchs, &nvrtc.count_architectures),
        OPREG_SYMBOL(nvrtcGetSupportedArchs, &nvrtc.list_architectures),
        OPREG_SYMBOL(nvrtcCreateProgram, &nvrtc.create),
        OPREG_SYMBOL(nvrtcCompileProgram, &nvrtc.compile),
        OPREG_SYMBOL(nvrtcDestroyProgram, &nvrtc.destroy),
        OPREG_SYMBOL(nvrtcGetProgramLogSize, &nvrtc.log.measure),
        OPREG_SYMBOL(nvrtcGetProgramLog, &nvrtc.log.read),
        OPREG_SYMBOL(nvrtcGetCUBINSize, &nvrtc.cubin.measure),
        OPREG_SYMBOL(nvrtcGetCUBIN, &nvrtc.cubin.read),
        OPREG_SYMBOL(nvrtcGetPTXSize, &nvrtc.ptx.measure),
        OPREG_SYMBOL(nvrtcGetPTX, &nvrtc.ptx.read),
    };
    // A driver loads nothing from a later major version than its own.
    nvrtc.status = opreg_open_cuda_library("nvrtc", cuda_vendor.version / 1000, symbols, OPREG_COUNT(symbols),
                                           &nvrtc.absence);
    if (nvrtc.status == OPREG_OK)
        open_builtins();
}

/// The latest architecture that NVRTC knows and that is no later than `wanted`, or else `wanted`.
static int nearest_architecture(int wanted) {
    int known[MOST_ARCHITECTURES], count = 0, nearest = 0;
    if (nvrtc.count_architectures(&count) != NVRTC_SUCCESS || count > MOST_ARCHITECTURES ||
        nvrtc.list_architectures(known) != NVRTC_SUCCESS)
        return wanted;
    for (int i = 0; i < count; i++)
        if (known[i] <= wanted && known[i] > nearest)
            nearest = known[i];
    return nearest ? nearest : wanted;
}

/// The caller frees `bytes`.
static nvrtcResult fetch(nvrtcProgram program, struct product product, void **bytes, int64_t *count) {
    size_t size = 0;
    nvrtcResult result = product.measure(program, &size);
    if (result != NVRTC_SUCCESS)
        return result;
    *count = (int64_t)size;
    *bytes = calloc(size + 1, 1);
    return *bytes ? product.read(program, *bytes) : NVRTC_ERROR_OUT_OF_MEMORY;
}

static opreg_status report(nvrtcProgram program, nvrtcResult failure, opreg_sink *log) {
    void *text = NULL;
    int64_t length;
    if (program && fetch(program, nvrtc.log, &text, &length) == NVRTC_SUCCESS)
        gpu_say(log, text);
    free(text);
    if (failure != NVRTC_ERROR_COMPILATION)
        gpu_say(log, nvrtc.describe(failure));
    return failure == NVRTC_ERROR_OUT_OF_MEMORY ? OPREG_OUT_OF_MEMORY : OPREG_COMPILE_FAILED;
}

opreg_status cuda_compile(const gpu_device *device, const char *source, void **image, int64_t *bytes,
                          opreg_sink *log) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_nvrtc);
    if (nvrtc.status != OPREG_OK) {
        gpu_say(log, "NVRTC is needed; put its folder on LD_LIBRARY_PATH, or set CUDA_HOME: ");
        gpu_say(log, nvrtc.absence.text);
        return nvrtc.status;
    }
    // For a device that is later than NVRTC, the driver compiles PTX.
    const int wanted = (int)strtol(device->architecture + strlen("sm_"), NULL, 10),
              nearest = nearest_architecture(wanted);
    char option[64];
    (void)snprintf(option, sizeof option, "--gpu-architecture=%s_%d", nearest == wanted ? "sm" : "compute",
                   nearest);
    const char *contraction = strstr(source, "\nNO_CONTRACTION") ? "--fmad=false" : "--fmad=true";
    nvrtcProgram program = NULL;
    nvrtcResult result = nvrtc.create(&program, source, "program", 0, NULL, NULL);
    if (result == NVRTC_SUCCESS)
        result = nvrtc.compile(program, 2, (const char *[]){option, contraction});
    if (result == NVRTC_SUCCESS)
        result = fetch(program, nearest == wanted ? nvrtc.cubin : nvrtc.ptx, image, bytes);
    const opreg_status status = result == NVRTC_SUCCESS ? OPREG_OK : report(program, result, log);
    if (program)
        nvrtc.destroy(&program);
    return status;
}
