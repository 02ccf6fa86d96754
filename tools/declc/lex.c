// Cuts a file into tokens, and steps through them.
#include "declc.h"

#include "base/utf8.h"

#include <ctype.h>
#include <string.h>

enum { MOST_TOKENS = 1000000 };

static bool starts_name(char letter) {
    return isalpha((unsigned char)letter) || letter == '_';
}

static const char *skip_digits(const char *text) {
    return text + strspn(text, "0123456789");
}

static const char *end_of_name(const char *text) {
    while (starts_name(*text) || isdigit((unsigned char)*text) || (*text == '.' && starts_name(text[1])))
        text++;
    return text;
}

static const char *end_of_number(const char *text) {
    text = skip_digits(text);
    if (text[0] == '.' && text[1] != '.')
        text = skip_digits(text + 1);
    if (*text != 'e' && *text != 'E')
        return text;
    const char *digits = text + 1 + (text[1] == '+' || text[1] == '-');
    return isdigit((unsigned char)*digits) ? skip_digits(digits) : text;
}

/// Strings and documentation reach users through JSON and other languages, which need UTF-8.
static void require_utf8(compiler *c, const token *at) {
    for (const char *in = at->start; in < at->end;) {
        const int length = (unsigned char)*in < 0x80 ? 1 : opr_utf8_length((const unsigned char *)in);
        if (length == 0)
            fail_at(c, &(token){.file = at->file, .start = in},
                    "byte 0x%02X is not UTF-8; save the file as UTF-8", (unsigned char)*in);
        in += length;
    }
}

static void read_string(compiler *c, token *next) {
    size_t length = 0;
    const char *letter = next->start + 1;
    for (; *letter != '"'; letter++) {
        if (*letter == '\\' && (letter[1] == '"' || letter[1] == '\\'))
            letter++;
        else if (*letter == '\\')
            fail_at(c, next, "a backslash in a string may only stand before \" or \\");
        else if (strchr("\r\n", *letter))
            fail_at(c, next, "this string has no closing quote on its line");
    }
    next->end = letter + 1;
    require_utf8(c, next);
    char *text = allocate(c, (size_t)(next->end - next->start), 1);
    for (letter = next->start + 1; letter + 1 < next->end; letter++) {
        letter += *letter == '\\';
        text[length++] = *letter;
    }
    next->kind = TOKEN_STRING;
    next->text = text;
}

static void read_doc(compiler *c, token *next) {
    const char *begin = next->start + 3 + (next->start[3] == ' ');
    int length = (int)strcspn(begin, "\r\n");
    next->end = begin + length;
    require_utf8(c, next);
    while (length > 0 && isspace((unsigned char)begin[length - 1]))
        length--;
    next->kind = TOKEN_DOC;
    next->text = format_text(c, "%.*s", length, begin);
}

/// Fails on what other languages would have here.
static void refuse_foreign_mark(compiler *c, const token *at) {
    static const struct {
        const char *mark, *advice;
    } foreign[] = {
        {"#", "a comment starts with //"},
        {"/*", "a comment starts with //"},
        {"&", "write 'and' between two conditions"},
        {"||", "write 'or' between two conditions"},
        {"'", "a string is in double quotes"},
        {"{", "a declaration has no braces; each clause goes on a line of its own"},
        {"...", "a range has two dots, as in 0 .. 5"},
    };
    for (int64_t i = 0; i < OPREG_COUNT(foreign); i++)
        if (strncmp(at->start, foreign[i].mark, strlen(foreign[i].mark)) == 0)
            fail_at(c, at, "%s", foreign[i].advice);
    if (at->start[0] == '!' && at->start[1] != '=')
        fail_at(c, at, "write 'not' before a condition");
}

static void read_mark(compiler *c, token *next) {
    refuse_foreign_mark(c, next);
    static const char *const marks[] = {"->", "..", "==", "!=", "<=", ">=", "(", ")", "[", "]", "<", ">",
                                        ",",  ";",  ":",  "?",  "=",  "+",  "-", "*", "/", "|", NULL};
    for (const char *const *mark = marks; *mark; mark++)
        if (strncmp(next->start, *mark, strlen(*mark)) == 0) {
            next->kind = TOKEN_MARK;
            next->text = *mark;
            next->end = next->start + strlen(*mark);
            return;
        }
    if (iscntrl((unsigned char)*next->start))
        fail_at(c, next, "byte 0x%02X is an invisible control character; delete it", *next->start);
    if (isprint((unsigned char)*next->start))
        fail_at(c, next, "'%c' has no meaning here", *next->start);
    fail_at(c, next,
            "byte 0x%02X is not plain ASCII; only comments and strings may hold curly quotes, long dashes, "
            "special spaces and the like",
            (unsigned char)*next->start);
}

/// Whether a comment is documentation. Four slashes, or slashes after other tokens, are not.
static bool is_doc(const char *text, bool starts_line) {
    return starts_line && strncmp(text, "///", 3) == 0 && text[3] != '/';
}

static token read_token(compiler *c, const source_file *file, const char *text) {
    token next = {.file = file, .starts_line = text == file->text, .text = ""};
    const char *previous = text;
    for (;;) {
        if (isspace((unsigned char)*text)) {
            next.starts_line = next.starts_line || *text == '\n' || *text == '\r';
            text++;
        } else if (strncmp(text, "//", 2) == 0 && !is_doc(text, next.starts_line)) {
            text += strcspn(text, "\r\n");
        } else {
            break;
        }
    }
    next.start = next.end = *text ? text : previous;
    if (!*text) {
        next.starts_line = true;
    } else if (is_doc(text, next.starts_line)) {
        read_doc(c, &next);
    } else if (*text == '"') {
        read_string(c, &next);
    } else if (starts_name(*text) || isdigit((unsigned char)text[*text == '.'])) {
        next.kind = starts_name(*text) ? TOKEN_NAME : TOKEN_NUMBER;
        next.end = next.kind == TOKEN_NAME ? end_of_name(text) : end_of_number(text);
        next.text = format_text(c, "%.*s", (int)(next.end - text), text);
    } else {
        read_mark(c, &next);
    }
    return next;
}

const token *read_tokens(compiler *c, const source_file *file) {
    token *tokens = NULL;
    size_t room = 0;
    const char *text = file->text;
    for (size_t count = 0;; count++) {
        if (count == room) {
            room = 2 * room + 256;
            token *grown = allocate(c, room, sizeof *grown);
            for (size_t i = 0; i < count; i++)
                grown[i] = tokens[i];
            tokens = grown;
        }
        tokens[count] = read_token(c, file, text);
        if (tokens[count].kind == TOKEN_END)
            return tokens;
        if (count == MOST_TOKENS)
            fail_at(c, &tokens[count], "a file has at most %d words and signs; split it", MOST_TOKENS);
        text = tokens[count].end;
    }
}

bool token_is(const token *at, const char *text) {
    return (at->kind == TOKEN_MARK || at->kind == TOKEN_NAME) && strcmp(at->text, text) == 0;
}

bool line_goes_on(const compiler *c) {
    return !c->next->starts_line;
}

bool accept(compiler *c, const char *text) {
    if (!token_is(c->next, text))
        return false;
    c->next++;
    return true;
}

void fail_expected(compiler *c, const char *what) {
    const token *at = c->next;
    if (at->kind == TOKEN_END)
        fail_at(c, at, "expected %s, but the file ends", what);
    if (at->kind == TOKEN_DOC)
        fail_at(c, at, "expected %s; /// documents a whole operation, and other comments start with //",
                what);
    fail_at(c, at, "expected %s, not '%.*s'", what, (int)(at->end - at->start), at->start);
}

void expect(compiler *c, const char *text, const char *where) {
    if (!accept(c, text))
        fail_expected(c, format_text(c, "'%s' %s", text, where));
}

const token *expect_kind(compiler *c, token_kind kind, const char *what) {
    if (c->next->kind != kind)
        fail_expected(c, what);
    return c->next++;
}

const char *source_since(compiler *c, const token *first) {
    const char indent[] = "\n    ";
    char *text =
        allocate(c, (size_t)(c->next - first) * sizeof indent + (size_t)(c->next->end - first->start), 1);
    char *end = text;
    for (const token *at = first; at < c->next; at++) {
        if (at > first && at->start > at[-1].end)
            end = stpcpy(end, at->starts_line ? indent : " ");
        end = mempcpy(end, at->start, (size_t)(at->end - at->start));
    }
    return text;
}
