// Finds the names nearest to a misspelt one.
#include "base/spelling.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST = 64, FAR = 1000 };

static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static int least(int a, int b) {
    return a < b ? a : b;
}

int opr_same_letters(const char *a, const char *b) {
    for (; *a && lower(*a) == lower(*b); a++)
        b++;
    return *a == *b;
}

/// Edit distance, where swapping two neighbours is one edit and case is none.
static int edits(const char *a, int rows, const char *b, int columns) {
    int table[LONGEST + 1][LONGEST + 1];
    for (int i = 0; i <= rows; i++)
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                table[i][j] = i + j;
                continue;
            }
            int best = least(least(table[i - 1][j], table[i][j - 1]) + 1,
                             table[i - 1][j - 1] + (lower(a[i - 1]) != lower(b[j - 1])));
            if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) && lower(a[i - 2]) == lower(b[j - 1]))
                best = least(best, table[i - 2][j - 2] + 1);
            table[i][j] = best;
        }
    return table[rows][columns];
}

static int distance(const char *wanted, const char *name) {
    size_t ours = strlen(wanted), theirs = strlen(name);
    if (ours > LONGEST || theirs > LONGEST)
        return FAR;
    int allowed = ours < 3 ? 1 : (int)(ours + 2) / 3, count = edits(wanted, (int)ours, name, (int)theirs);
    if (count <= allowed && count < (int)theirs)
        return count;
    // Abbreviations, and names without their vendor, come after misspellings.
    return ours >= 3 && strstr(name, wanted) ? allowed + 1 : FAR;
}

void opr_nearest_offer(opr_nearest *nearest, const char *name) {
    int found = distance(nearest->wanted, name);
    if (found == FAR || (nearest->count > 0 && found > nearest->distance))
        return;
    if (found < nearest->distance)
        nearest->count = 0;
    nearest->distance = found;
    for (int i = 0; i < nearest->count; i++)
        if (strcmp(nearest->names[i], name) == 0)
            return;
    // Keep the first in the alphabet, so that the order of offers does not matter.
    for (int i = 0; i < nearest->count; i++)
        if (strcmp(name, nearest->names[i]) < 0) {
            const char *later = nearest->names[i];
            nearest->names[i] = name;
            name = later;
        }
    if (nearest->count < OPR_NEAREST_MOST)
        nearest->names[nearest->count++] = name;
}

const char *opr_nearest_hint(opr_nearest *nearest) {
    size_t used = 0;
    nearest->text[0] = '\0';
    for (int i = 0; i < nearest->count; i++) {
        int last = i + 1 == nearest->count;
        const char *joint = last ? " or " : ", ";
        used += (size_t)snprintf(nearest->text + used, sizeof nearest->text - used, "%s'%s'%s",
                                 i == 0 ? "; did you mean " : joint, nearest->names[i], last ? "?" : "");
    }
    return nearest->text;
}
