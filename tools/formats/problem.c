// Why a file or a literal was refused.
#include "problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { EXCERPT_BYTES = 40 };

void opr_problem_set(opr_problem *problem, const char *format, ...) {
    opr_problem fresh;
    va_list values;
    va_start(values, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, values);
    va_end(values);
    memcpy(problem->text, fresh.text, sizeof fresh.text);
}

opr_excerpt_text opr_excerpt(const char *bytes, size_t length) {
    opr_excerpt_text excerpt = {""};
    _Static_assert(sizeof excerpt.text > 4 * EXCERPT_BYTES + sizeof "...", "every byte may be escaped");
    char *end = excerpt.text;
    for (size_t i = 0; i < length && i < EXCERPT_BYTES; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        end += sprintf(end, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    if (length > EXCERPT_BYTES)
        memcpy(end, "...", sizeof "...");
    return excerpt;
}
