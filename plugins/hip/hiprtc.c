// opreg-hiprtc, which compiles one program for the hip plugin. It is a process of its own because hiprtc
// aborts in one that has another user of its LLVM, such as PoCL.
#include "helper.h"

#include <hip/hiprtc.h>

static struct {
    __typeof__(hiprtcGetErrorString) *describe;
    __typeof__(hiprtcCreateProgram) *create;
    __typeof__(hiprtcCompileProgram) *compile;
    struct product {
        hiprtcResult (*measure)(hiprtcProgram, size_t *);
        hiprtcResult (*read)(hiprtcProgram, char *);
    } log, code;
} hiprtc;

static bool write_product(hiprtcProgram program, struct product product, int file) {
    size_t size = 0;
    char *bytes = product.measure(program, &size) == HIPRTC_SUCCESS ? malloc(size + 1) : NULL;
    bool written =
        bytes && product.read(program, bytes) == HIPRTC_SUCCESS && write(file, bytes, size) == (ssize_t)size;
    free(bytes);
    return written;
}

static int compile(const char *source, const char *architecture) {
    char option[512];
    (void)snprintf(option, sizeof option, "--offload-arch=%s", architecture);
    hiprtcProgram program = NULL;
    hiprtcResult result = hiprtc.create(&program, source, "program", 0, NULL, NULL);
    if (result == HIPRTC_SUCCESS)
        result = hiprtc.compile(program, 2, (const char *[]){option, "-O3"});
    if (result == HIPRTC_SUCCESS)
        return write_product(program, hiprtc.code, HIP_IMAGE_FILE) ? EXIT_SUCCESS : HIP_EXIT_FAILED;
    if (!program || !write_product(program, hiprtc.log, STDERR_FILENO) || result != HIPRTC_ERROR_COMPILATION)
        (void)fprintf(stderr, "%s\n", hiprtc.describe(result));
    return HIP_EXIT_FAILED;
}

int main(int count, char **words) {
    const opreg_symbol symbols[] = {
        OPREG_SYMBOL(hiprtcGetErrorString, &hiprtc.describe),
        OPREG_SYMBOL(hiprtcCreateProgram, &hiprtc.create),
        OPREG_SYMBOL(hiprtcCompileProgram, &hiprtc.compile),
        OPREG_SYMBOL(hiprtcGetProgramLogSize, &hiprtc.log.measure),
        OPREG_SYMBOL(hiprtcGetProgramLog, &hiprtc.log.read),
        OPREG_SYMBOL(hiprtcGetCodeSize, &hiprtc.code.measure),
        OPREG_SYMBOL(hiprtcGetCode, &hiprtc.code.read),
    };
    // Early versions have hiprtc in the runtime's library.
    const char *paths[] = {HIP_PATHS("hiprtc"), HIP_PATHS("amdhip64"), NULL};
    opreg_reason reason = {"opreg-hiprtc is for the hip plugin to run"};
    int64_t bytes;
    char *source = count == 2 ? hip_read_file(STDIN_FILENO, &bytes) : NULL;
    int status = HIP_EXIT_UNAVAILABLE;
    if (source && opreg_open_library(paths, symbols, OPREG_COUNT(symbols), &reason) == OPREG_OK)
        status = compile(source, words[1]);
    else
        (void)fprintf(stderr, "%s\n", reason.text);
    free(source);
    // Taking the compiler apart would only cost time.
    _exit(status);
}
