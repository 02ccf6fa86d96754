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
    const char *all = "";
    for (; names && *names; names++) {
        opr_nearest_offer(&nearest, *names);
        all = format_text(c, "%s%s%s", all, *all ? ", " : "; the choices are ", *names);
    }
    return nearest.count > 0 ? format_text(c, "%s", opr_nearest_hint(&nearest)) : all;
}

/// The number of the line of `at`, which starts at `begin`.
static int line_of(const token *at, const char **begin) {
    int line = 1;
    *begin = at->file->text;
    for (const char *letter = *begin; letter < at->start; letter++)
        if (*letter == '\n' || (*letter == '\r' && letter[1] != '\n')) {
            line++;
            *begin = letter + 1;
        }
    return line;
}

const char *place_of(compiler *c, const token *at) {
    const char *begin;
    return format_text(c, "%s:%d", at->file->path, line_of(at, &begin));
}

/// One blank for each character from `begin` up to `end`.
static const char *blanks_for(compiler *c, const char *begin, const char *end) {
    char *blanks = allocate(c, (size_t)(end - begin) + 1, 1), *next = blanks;
    for (; begin < end; begin++)
        if ((*begin & 0xc0) != 0x80) // In UTF-8 these bytes continue a character.
            *next++ = *begin == '\t' ? '\t' : ' ';
    return blanks;
}

/// The line from `begin`, with a caret after `indent`.
static const char *excerpt(compiler *c, const char *begin, const char *indent) {
    int length = (int)strcspn(begin, "\r\n");
    if (length == 0 || length > LONGEST_SHOWN_LINE)
        return "";
    return format_text(c, "\n  %.*s\n  %s^", length, begin, indent);
}

void fail_at(compiler *c, const token *at, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *cause = opr_arena_vformat(&c->arena, format, values);
    va_end(values);
    must_have(c, cause);

    const char *begin;
    int line = line_of(at, &begin);
    const char *indent = blanks_for(c, begin, at->start);
    c->message = format_text(c, "%s:%d:%zu: error: %s%s", at->file->path, line, strlen(indent) + 1, cause,
                             excerpt(c, begin, indent));
    longjmp(c->on_error, 1);
}
