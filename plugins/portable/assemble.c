// Makes a program's text: a prelude, and then the sections that some names need, each after those it depends
// on.
#include "portable.h"

#include "base/memstream.h"

#include <stdlib.h>

extern const char portable_c11[];

enum { LONGEST_CHAIN = 200 };

typedef struct word {
    const char *start;
    int length;
} word;

/// A section: a whole file, or where comments with @provides follow code, the part from one such to the next.
typedef struct unit {
    opreg_source_file file; ///< Its text begins with the section, and runs on to the end of the file.
    int length, line;
    enum { UNSEEN, OPEN, WRITTEN } state;
} unit;

/// A name that is wanted, and the one that wants it.
typedef struct chain {
    word name;
    const struct chain *wanted_by;
    int32_t depth;
} chain;

/// A name that a section provides.
typedef struct offer {
    word name;
    unit *by;
} offer;

typedef struct assembly {
    opreg_context *ctx;
    unit *units;
    int64_t count, callers; ///< The caller's come first.
    offer *offers;          ///< By name, and then in the order of the units.
    int64_t offer_count;
    FILE *out;                    ///< Or NULL, for a walk.
    opreg_section_visitor *visit; ///< Or NULL.
    void *user;
} assembly;

static word next_word(const char **text) {
    *text += strspn(*text, " \t,");
    word found = {*text, (int)strcspn(*text, " \t,\r\n")};
    *text += found.length;
    return found;
}

static bool same_words(word a, word b) {
    return a.length == b.length && memcmp(a.start, b.start, (size_t)a.length) == 0;
}

/// Gives what follows the next `// @tag` among the comments and blank lines that open a file, or NULL.
static const char *next_tag(const char *text, const char *tag) {
    while (text += strspn(text, " \t\r\n"), strncmp(text, "//", 2) == 0) {
        text += strspn(text, "/");
        if (same_words(next_word(&text), (word){tag, (int)strlen(tag)}))
            return text;
        text += strcspn(text, "\r\n");
    }
    return NULL;
}

static int order_words(word a, word b) {
    return a.length != b.length ? a.length - b.length : memcmp(a.start, b.start, (size_t)a.length);
}

static int order_offers(const void *left, const void *right) {
    const offer *a = left, *b = right;
    const int order = order_words(a->name, b->name);
    return order ? order : (a->by > b->by) - (a->by < b->by);
}

/// Lists what the units provide. With `offers` NULL, only counts that.
static int64_t list_offers(const assembly *a, offer *offers) {
    int64_t count = 0;
    for (unit *each = a->units; each < a->units + a->count; each++) {
        for (const char *rest = each->file.text; (rest = next_tag(rest, "@provides"));)
            for (word next; (next = next_word(&rest)).length > 0; count++)
                if (offers)
                    offers[count] = (offer){next, each};
        for (const char *rest = each->file.text; (rest = next_tag(rest, "@operation")); count++) {
            const word name = next_word(&rest);
            if (offers)
                offers[count] = (offer){name, each};
        }
    }
    return count;
}

/// The first offer of `name` by the unit `least` or a later one, or NULL.
static const offer *find_offer(const assembly *a, word name, unit *least) {
    int64_t low = 0;
    for (int64_t high = a->offer_count; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (order_offers(&a->offers[middle], &(offer){name, least}) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < a->offer_count && same_words(a->offers[low].name, name) ? &a->offers[low] : NULL;
}

/// Writes "a -> b -> c", as far as it fits, and returns its length.
static size_t write_chain(const chain *last, char *text, size_t size) {
    size_t used = last->wanted_by ? write_chain(last->wanted_by, text, size) : 0;
    (void)snprintf(text + used, size - used, "%s%.*s", used ? " -> " : "", last->name.length,
                   last->name.start);
    return strlen(text);
}

static opreg_status refuse(const assembly *a, opreg_status status, const char *why, const chain *last) {
    char names[800];
    write_chain(last, names, sizeof names);
    return opreg_fail(a->ctx, status, "%s '%.*s': %s", why, last->name.length, last->name.start, names);
}

static void write_place(FILE *out, const char *path, int line) {
    (void)fprintf(out, "#line %d \"", line);
    for (const char *at = path; *at; at++)
        (void)fputc(strchr("\"\\?", *at) || (unsigned char)*at < ' ' ? '/' : *at,
                    out); // ? starts a trigraph.
    (void)fputs("\"\n", out);
}

static opreg_status add_names(const assembly *a, const char **names, const chain *wanted_by);

static opreg_status add_name(const assembly *a, const chain *wanted) {
    const offer *first = find_offer(a, wanted->name, a->units);
    if (!first)
        return refuse(a, OPREG_NOT_FOUND, "no file provides", wanted);
    unit *found = first->by;
    const offer *second = find_offer(a, wanted->name, found + 1);
    if (second && second->by < a->units + a->callers)
        return opreg_fail(a->ctx, OPREG_CONFLICT, "both %s and %s provide '%.*s'", found->file.path,
                          second->by->file.path, wanted->name.length, wanted->name.start);
    if (wanted->depth >= LONGEST_CHAIN)
        return opreg_fail(a->ctx, OPREG_INVALID_ARGUMENT,
                          "a chain of dependencies is longer than %d at '%.*s', in %s", LONGEST_CHAIN,
                          wanted->name.length, wanted->name.start, found->file.path);
    if (found->state == OPEN)
        return refuse(a, OPREG_CYCLE, "a cycle of dependencies leads back to the file of", wanted);
    if (a->visit)
        a->visit(a->user,
                 &(opreg_section){sizeof(opreg_section), wanted->depth, wanted->name.start, found->file.path,
                                  wanted->name.length, found->line, found->state == WRITTEN, ""});
    if (found->state == WRITTEN)
        return OPREG_OK;
    found->state = OPEN;
    for (const char *rest = found->file.text; (rest = next_tag(rest, "@depends"));)
        OPREG_TRY(add_names(a, &rest, wanted));
    found->state = WRITTEN;
    if (a->out) {
        write_place(a->out, found->file.path, found->line);
        (void)fprintf(a->out, "%.*s\n", found->length, found->file.text);
    }
    return OPREG_OK;
}

static opreg_status add_names(const assembly *a, const char **names, const chain *wanted_by) {
    for (word next; (next = next_word(names)).length > 0;)
        OPREG_TRY(add_name(a, &(chain){next, wanted_by, wanted_by ? wanted_by->depth + 1 : 0}));
    return OPREG_OK;
}

static const char *without_mark(const char *text) {
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

void portable_write_file(FILE *out, opreg_source_file file) {
    write_place(out, file.path, 1);
    (void)fprintf(out, "%s\n", without_mark(file.text));
}

/// Lists the sections of a file. With `units` NULL, only counts them.
static int64_t list_sections(opreg_source_file file, unit *units) {
    int64_t count = 0;
    unit open = {.file = {file.path, without_mark(file.text)}, .line = 1};
    bool follows_code = false;
    const char *at = open.file.text;
    for (int line = 1;; line++) {
        const char first = at[strspn(at, " \t\r")];
        if (!*at || (follows_code && first == '/' && next_tag(at, "@provides"))) {
            open.length = (int)(at - open.file.text);
            if (units)
                units[count] = open;
            count++;
            open = (unit){.file = {file.path, at}, .line = line};
        }
        if (!*at)
            return count;
        follows_code = first == '\n' ? follows_code : first != '/';
        at += strcspn(at, "\n");
        at += *at != '\0';
    }
}

/// Likewise for the caller's files, and then those of a library.
static int64_t list_units(const opreg_source_file *files, int64_t file_count, const char *library,
                          unit *units) {
    int64_t count = 0;
    for (int64_t i = 0; i < file_count; i++)
        count += list_sections(files[i], units ? units + count : NULL);
    for (const char *path = library; *path;) {
        const char *text = path + strlen(path) + 1;
        count += list_sections((opreg_source_file){path, text}, units ? units + count : NULL);
        path = text + strlen(text) + 1;
    }
    return count;
}

static opreg_status add_all(assembly *a, const char *library, const char *names,
                            const opreg_source_file *files, int64_t file_count) {
    a->callers = list_units(files, file_count, "", NULL);
    a->count = list_units(files, file_count, library, NULL);
    a->units = calloc((size_t)a->count + 1, sizeof *a->units);
    if (!a->units)
        return portable_no_memory(a->ctx);
    list_units(files, file_count, library, a->units);
    a->offer_count = list_offers(a, NULL);
    a->offers = calloc((size_t)a->offer_count + 1, sizeof *a->offers);
    opreg_status status = a->offers ? OPREG_OK : portable_no_memory(a->ctx);
    if (a->offers)
        qsort(a->offers, (size_t)list_offers(a, a->offers), sizeof *a->offers, order_offers);
    while (status == OPREG_OK && *(names += strspn(names, "\r\n")))
        status = add_names(a, &names, NULL);
    free(a->offers);
    free(a->units);
    return status;
}

static void write_opening(opreg_context *ctx, FILE *out, const opreg_portable *request) {
    const opreg_compiler *compiler = ctx->host->extension(ctx, OPREG_COMPILER, OPREG_COMPILER_VERSION);
    const opreg_device_properties *properties = ctx->host->properties(ctx);
    (void)fprintf(out, "#define DTYPE %d\n#define VARIANT %d\n#define BLOCK %d\n#define HAS_FLOAT64 %d\n",
                  request->dtype, request->variant, request->block,
                  !properties || opreg_dtype_in(OPREG_FLOAT64, properties->dtypes));
    portable_write_file(out, (opreg_source_file){"prelude", compiler && compiler->prelude ? compiler->prelude
                                                                                          : portable_c11});
    if (portable_defines(request))
        (void)fprintf(out, "%s\n", request->defines);
}

opreg_status portable_assemble(opreg_context *ctx, const opreg_portable *request,
                               const opreg_source_file *files, int64_t file_count, char **text) {
    opr_memstream stream;
    *text = NULL;
    assembly a = {.ctx = ctx, .out = opr_memstream_open(&stream)};
    if (!a.out)
        return portable_no_memory(ctx);
    write_opening(ctx, a.out, request);
    const opreg_status status = add_all(&a, request->library, request->names, files, file_count);
    *text = opr_memstream_close(&stream);
    if (*text && status == OPREG_OK)
        return OPREG_OK;
    free(*text);
    *text = NULL;
    return status == OPREG_OK ? portable_no_memory(ctx) : status;
}

opreg_status portable_walk(opreg_context *ctx, const char *library, const char *names,
                           const opreg_source_file *files, int64_t file_count, opreg_section_visitor *visit,
                           void *user) {
    return add_all(&(assembly){.ctx = ctx, .visit = visit, .user = user}, library, names, files, file_count);
}
