// Reads a kernel's `needs`, for the registry and for the coverage that `opreg check` gives.
#ifndef OPREG_BASE_NEEDS_H
#define OPREG_BASE_NEEDS_H

#include <opreg/dtype.h>

#include <stdio.h>
#include <string.h>

/// Composites that rest on each other more deeply than this, as a circle of them does, are of no use.
enum { OPR_DEEPEST_NEED = 6, OPR_LONGEST_NEED = 95 };

/// One word of a kernel's `needs`.
typedef struct opr_need {
    char op[OPR_LONGEST_NEED + 1];
    opreg_dtype dtype;
} opr_need;

/// Reads the next word, whose dtype is `usual` unless it names one, or OPREG_NO_DTYPE where that is none.
/// Returns what follows the word, or NULL at the end.
static inline const char *opr_next_need(const char *text, opreg_dtype usual, opr_need *next) {
    text += strspn(text, " ");
    size_t length = strcspn(text, " ");
    (void)snprintf(next->op, sizeof next->op, "%.*s", (int)length, text);
    char *colon = strchr(next->op, ':');
    next->dtype = colon ? OPREG_DTYPE_END - 1 : usual;
    while (colon && next->dtype && strcmp(opreg_dtype_name(next->dtype), colon + 1) != 0)
        next->dtype--;
    if (colon)
        *colon = '\0';
    return length > 0 ? text + length : NULL;
}

#endif
