// Quotes words for a POSIX shell.
#include "base/shell.h"

#include <string.h>

const char *opr_shell_word(opr_arena *arena, const char *text) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@";
    if (*text && !text[strspn(text, plain)])
        return text;
    char *word = opr_arena_array(arena, 4 * strlen(text) + sizeof "''", 1), *end = word;
    if (!word)
        return text;
    *end++ = '\'';
    for (; *text; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    *end = '\'';
    return word;
}
