// Statuses, and the attributes that every public header needs.
#ifndef OPREG_STATUS_H
#define OPREG_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OPREG_VERSION "0.1.0"

#ifdef __cplusplus
#define OPREG_EXTERN extern "C"
#else
#define OPREG_EXTERN extern
#endif

#if __has_attribute(noplt) // Saves a jump in each call of the shared library.
#define OPREG_API OPREG_EXTERN __attribute__((visibility("default"), noplt))
#else
#define OPREG_API OPREG_EXTERN __attribute__((visibility("default")))
#endif
#define OPREG_MUST_USE __attribute__((warn_unused_result))
#define OPREG_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define OPREG_COUNT(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

/// What a function that can fail returns. Later releases may add values: treat all but OPREG_OK as failure.
typedef int32_t opreg_status;
enum {
    OPREG_OK = 0,
    OPREG_INVALID_ARGUMENT = 1, ///< A wrong shape or value.
    OPREG_WRONG_TYPE = 2,       ///< A wrong kind of argument, or a wrong dtype.
    OPREG_NOT_FOUND = 3,        ///< An unknown operation, device, provider or plugin.
    OPREG_NO_KERNEL = 4,        ///< Nothing is registered for this device, dtype and format.
    OPREG_DECLINED = 5,         ///< Kernels exist, and none accepts these arguments.
    OPREG_OUT_OF_MEMORY = 6,
    OPREG_BAD_FILE = 7,     ///< A file that cannot be read or written, or is malformed.
    OPREG_CONFLICT = 8,     ///< A name or key is taken.
    OPREG_INCOMPATIBLE = 9, ///< Built against another ABI or signature, or for another machine.
    OPREG_UNAVAILABLE = 10, ///< A known device or operation that cannot be used now.
    OPREG_CANCELLED = 11,
    OPREG_FAILED = 12,       ///< Any other failure.
    OPREG_BUSY = 13,         ///< A managed tensor is locked.
    OPREG_NOT_COMPILED = 14, ///< A backend that was left out of the build.
    OPREG_UNSUPPORTED = 15,  ///< The device lacks a dtype or an extension.
    OPREG_OUT_OF_DEVICE_MEMORY = 16,
    OPREG_DEVICE_LOST = 17,    ///< For good.
    OPREG_COMPILE_FAILED = 18, ///< The message has the compiler's log.
    OPREG_CYCLE = 19,          ///< Source files depend on each other.
};

/// Returns from the enclosing function if `call` fails.
#define OPREG_TRY(call)                                                                                      \
    do {                                                                                                     \
        opreg_status opreg_tried = (call);                                                                   \
        if (opreg_tried != OPREG_OK)                                                                         \
            return opreg_tried;                                                                              \
    } while (0)

#endif
