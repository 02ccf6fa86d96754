// This thread's error message, and the names of statuses.
#include "registry/error.h"

#include <string.h>

enum { MESSAGE_BYTES = 4096 };

static _Thread_local char message[MESSAGE_BYTES];

/// Makes the message `before`, the formatted text and `after`. One that is too long ends in dots.
OPREG_PRINTF(2, 0)
static void compose(const char *before, const char *format, va_list values, const char *after) {
    char middle[MESSAGE_BYTES], whole[MESSAGE_BYTES];
    int wanted = vsnprintf(middle, sizeof middle, format, values);
    if (snprintf(whole, sizeof whole, "%s%s%s", before, middle, after) >= MESSAGE_BYTES ||
        wanted >= MESSAGE_BYTES)
        memcpy(whole + MESSAGE_BYTES - sizeof "...", "...", sizeof "...");
    memcpy(message, whole, strlen(whole) + 1);
}

void opr_error_set(const char *format, ...) {
    va_list values;
    va_start(values, format);
    compose("", format, values, "");
    va_end(values);
}

void opr_error_prepend(const char *format, ...) {
    va_list values;
    va_start(values, format);
    compose("", format, values, message);
    va_end(values);
}

void opr_error_append(const char *format, ...) {
    va_list values;
    va_start(values, format);
    compose(message, format, values, "");
    va_end(values);
}

void opr_error_append_dtypes(opreg_dtypes dtypes) {
    const char *separator = "";
    for (opreg_dtype dtype = 1; dtype < OPREG_DTYPE_END; dtype++) {
        if (opreg_dtype_in(dtype, dtypes)) {
            opr_error_append("%s%s", separator, opreg_dtype_name(dtype));
            separator = ", ";
        }
    }
}

void opr_error_append_texts(const char *const *texts) {
    for (const char *const *text = texts; *text; text++)
        opr_error_append("%s%s", text == texts ? "" : ", ", *text);
}

const char *opreg_last_error(void) {
    return message;
}

const char *opreg_status_name(opreg_status status) {
    static const char names[][24] = {
        [OPREG_OK] = "ok",
        [OPREG_INVALID_ARGUMENT] = "invalid argument",
        [OPREG_WRONG_TYPE] = "wrong type",
        [OPREG_NOT_FOUND] = "not found",
        [OPREG_NO_KERNEL] = "no kernel",
        [OPREG_DECLINED] = "declined",
        [OPREG_OUT_OF_MEMORY] = "out of memory",
        [OPREG_BAD_FILE] = "bad file",
        [OPREG_CONFLICT] = "conflict",
        [OPREG_INCOMPATIBLE] = "incompatible",
        [OPREG_UNAVAILABLE] = "unavailable",
        [OPREG_CANCELLED] = "cancelled",
        [OPREG_FAILED] = "failed",
        [OPREG_BUSY] = "busy",
        [OPREG_NOT_COMPILED] = "not compiled",
        [OPREG_UNSUPPORTED] = "unsupported",
        [OPREG_OUT_OF_DEVICE_MEMORY] = "out of device memory",
        [OPREG_DEVICE_LOST] = "device lost",
        [OPREG_COMPILE_FAILED] = "compile failed",
        [OPREG_CYCLE] = "dependency cycle",
    };
    return status >= 0 && status < OPREG_COUNT(names) ? names[status] : "unknown status";
}
