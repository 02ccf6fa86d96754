// Builds this thread's error message.
#ifndef OPREG_REGISTRY_ERROR_H
#define OPREG_REGISTRY_ERROR_H

#include <opreg/opreg.h>

#include <inttypes.h>

#define OPR_COLD __attribute__((cold))

/// The values of these three may point into the message itself.
OPR_COLD OPREG_PRINTF(1, 2) void opr_error_set(const char *format, ...);
OPR_COLD OPREG_PRINTF(1, 2) void opr_error_prepend(const char *format, ...);
OPR_COLD OPREG_PRINTF(1, 2) void opr_error_append(const char *format, ...);

/// Sets the message, and has the value `status`.
#define opr_fail(status, ...) (opr_error_set(__VA_ARGS__), (status))
/// Puts a subject before the message, and has the value `status`.
#define opr_blame(status, ...) (opr_error_prepend(__VA_ARGS__), (status))
#define opr_no_memory() opr_fail(OPREG_OUT_OF_MEMORY, "out of memory")

/// Returns from a public function if the argument `pointer` is NULL.
#define OPR_REQUIRE(pointer)                                                                                 \
    do {                                                                                                     \
        if (!(pointer))                                                                                      \
            return opr_fail(OPREG_INVALID_ARGUMENT, "%s: %s is NULL", __func__, #pointer);                   \
    } while (0)

/// Appends the names of the dtypes, with commas between.
void opr_error_append_dtypes(opreg_dtypes dtypes);
/// Appends texts up to a NULL, with commas between.
void opr_error_append_texts(const char *const *texts);

#endif
