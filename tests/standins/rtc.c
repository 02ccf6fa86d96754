// A stand-in for NVRTC, or with HIP's definition for hiprtc. The two differ in little but their prefixes.
#include "standin.h"

#include <string.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hiprtc.h>
#define RTC(name) hiprtc##name
#define PREFIX "hiprtc"
#define FAILURE HIPRTC_ERROR_COMPILATION
typedef const char **texts;
#else
#include <nvrtc.h>
#define RTC(name) nvrtc##name
#define PREFIX "nvrtc"
#define FAILURE NVRTC_ERROR_COMPILATION
typedef const char *const *texts;
#endif

typedef RTC(Result) result;
typedef RTC(Program) handle;

const char *RTC(GetErrorString)(result error) {
    return error ? "failure" : "success";
}

result RTC(CreateProgram)(handle *made, const char *source, const char *name, int count, texts headers,
                          texts names) {
    (void)name, (void)count, (void)headers, (void)names;
    *made = (handle)standin_program_create(source);
    return 0;
}

result RTC(CompileProgram)(handle program, int count, texts options) {
    return standin_compile((standin_program *)program, PREFIX, count, options) ? 0 : FAILURE;
}

result RTC(DestroyProgram)(handle *program) {
    standin_program_destroy((standin_program *)*program);
    return 0;
}

#define PRODUCT(name, field)                                                                                 \
    result RTC(Get##name##Size)(handle program, size_t * bytes) {                                            \
        *bytes = ((standin_program *)program)->field.count;                                                  \
        return 0;                                                                                            \
    }                                                                                                        \
    result RTC(Get##name)(handle program, char *to) {                                                        \
        memcpy(to, ((standin_program *)program)->field.data, ((standin_program *)program)->field.count);     \
        return 0;                                                                                            \
    }

PRODUCT(ProgramLog, log)

#ifdef __HIP_PLATFORM_AMD__
PRODUCT(Code, image)
#else
PRODUCT(CUBIN, image)
PRODUCT(PTX, image)

static const int architectures[] = {80, 90};

result nvrtcVersion(int *major, int *minor) {
    *major = 1;
    *minor = 2;
    return 0;
}

result nvrtcGetNumSupportedArchs(int *count) {
    *count = sizeof architectures / sizeof *architectures;
    return 0;
}

result nvrtcGetSupportedArchs(int *list) {
    memcpy(list, architectures, sizeof architectures);
    return 0;
}
#endif

// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
