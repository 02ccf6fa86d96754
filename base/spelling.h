// Finds the names nearest to a misspelt one.
#ifndef OPREG_BASE_SPELLING_H
#define OPREG_BASE_SPELLING_H

enum { OPR_NEAREST_MOST = 3 };

/// Start with `{.wanted = name}`, and offer every name that exists.
typedef struct opr_nearest {
    const char *wanted;
    int count, distance;
    const char *names[OPR_NEAREST_MOST];
    char text[256];
} opr_nearest;

/// `name` must last as long as `nearest`.
void opr_nearest_offer(opr_nearest *nearest, const char *name);

/// "; did you mean 'a' or 'b'?", or "" when nothing was near.
const char *opr_nearest_hint(opr_nearest *nearest);

/// Compares ASCII letters without regard to case, whatever the locale.
int opr_same_letters(const char *a, const char *b);

#endif
