// Errors that show their place, and memory whose lack is one of them.
#include "declc.h"

#include "base/spelling.h"

#include <string.h>

enum { LONGEST_SHOWN_LINE = 200 };

static void *must_have(compiler *c, void *memory) {
    if (memory)
        return memory;
    c->message = "out of memory";
    longjmp(c->on_error, 1);
}

void *allocate(compiler *c, size_t count, size_t size) {
    return must_have(c, opr_arena_array(&c->arena, count, size));
}

const char *format_text(compiler *c, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = opr_arena_vformat(&c->arena, format, values);
    va_end(values);
    return must_have(c, text);
}

void append_text(compiler *c, text_list *list, const char *text) {
    if (list->count + 1 >= list->room) {
        list->room = 2 * list->room + 8;
        const char **grown = allocate(c, (size_t)list->room, sizeof *grown);
        for (int64_t i = 0; i < list->count; i++)
            grown[i] = list->items[i];
        list->items = grown;
    }
    list->items[list->count++] = text;
}

const char *hint_among(compiler *c, const char *wanted, const char *const *names) {
    opr_nearest nearest = {.wanted = wanted};
    for (; names && *names; names++)
        opr_nearest_offer(&nearest, *names);
    return format_text(c, "%s", opr_nearest_hint(&nearest));
}

/// The line from `begin`, with a caret under `column`.
static const char *excerpt(compiler *c, const char *begin, int column) {
    int length = (int)strcspn(begin, "\r\n");
    if (length == 0 || length > LONGEST_SHOWN_LINE)
        return "";
    char *indent = allocate(c, (size_t)column + 1, 1);
    for (int i = 0; i < column; i++)
        indent[i] = begin[i] == '\t' ? '\t' : ' ';
    return format_text(c, "\n  %.*s\n  %s^", length, begin, indent);
}

void fail_at(compiler *c, const token *at, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *cause = opr_arena_vformat(&c->arena, format, values);
    va_end(values);
    must_have(c, cause);

    int line = 1;
    const char *begin = at->file->text;
    for (const char *letter = begin; letter < at->start; letter++)
        if (*letter == '\n' || (*letter == '\r' && letter[1] != '\n')) {
            line++;
            begin = letter + 1;
        }
    int column = (int)(at->start - begin);
    c->message = format_text(c, "%s:%d:%d: error: %s%s", at->file->path, line, column + 1, cause,
                             excerpt(c, begin, column));
    longjmp(c->on_error, 1);
}
