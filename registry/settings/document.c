// Parses JSON files with cJSON, and says where and how they are wrong.
#include "registry/error.h"

#ifdef OPREG_CJSON
#include "base/file.h"
#include "base/spelling.h"
#include "registry/settings/document.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEPTH = 100, MOST_KEYS = 1000, MOST_VALUES = 200000 };

static const char *const blanks = " \t\r\n";

/// Guesses at the mistake near `at`, where cJSON stopped: on the offending byte, or one after it.
static const char *syntax_hint(const char *text, const char *at) {
    const char *before = at;
    while (before > text && strchr(blanks, before[-1]))
        before--;
    for (const char *near = at > text ? at - 1 : at; near <= at; near++) {
        const char *previous = near;
        while (previous > text && strchr(blanks, previous[-1]))
            previous--;
        if (*near == '#' || strncmp(near, "//", 2) == 0 || strncmp(near, "/*", 2) == 0)
            return "JSON has no comments";
        if (*near == '\'' || strncmp(near, "\u201c", 3) == 0 || strncmp(near, "\u201d", 3) == 0)
            return "JSON's texts are in plain double quotes";
        if (strncmp(near, "\u00a0", 2) == 0)
            return "that is a no-break space";
        if ((*near == '}' || *near == ']') && previous > text && previous[-1] == ',')
            return "JSON allows no comma after the last item";
    }
    if (strncmp(at, "True", 4) == 0 || strncmp(at, "False", 5) == 0)
        return "true and false are written in lower case";
    if (*at == '\\')
        return "a backslash in a text is written twice";
    if (!at[strspn(at, blanks)])
        return "the file ends too early";
    if (before == text)
        return "the file must begin with {";
    if (before[-1] == ':' && *at && !strchr("\"[{", *at))
        return "a value here is a plain number, true, false, or a text in double quotes";
    cJSON *whole = cJSON_ParseWithOpts(text, NULL, false);
    bool has_tail = cJSON_IsObject(whole);
    cJSON_Delete(whole);
    if (has_tail)
        return "more follows the closing brace";
    return *at == '"' && before > text && !strchr(",:[{", before[-1])
               ? "is a comma or a colon missing?"
               : "look for a missing quote, comma or bracket";
}

static bool ends_line(const char *letter) {
    return *letter == '\n' || (*letter == '\r' && letter[1] != '\n');
}

static opreg_status refuse_syntax(const char *text, const char *at) {
    if (!text[strspn(text, blanks)])
        return opr_fail(OPREG_BAD_FILE, "the file is empty, and must hold an object with \"version\": 1");
    int line = 1, column = 1;
    for (const char *letter = text; letter < at; letter++) {
        line += ends_line(letter);
        column = ends_line(letter) ? 1 : column + ((*letter & 0xc0) != 0x80);
    }
    return opr_fail(OPREG_BAD_FILE, "line %d, column %d: this is not valid JSON: %s", line, column,
                    syntax_hint(text, at));
}

typedef struct cursor {
    const char *at;
    int line;
} cursor;

/// Passes the next key, opening bracket or simple value of a valid text, and gives its line.
static int pass_token(cursor *place) {
    for (; *place->at && ((unsigned char)*place->at <= ' ' || strchr(",:]}", *place->at)); place->at++)
        place->line += ends_line(place->at);
    int line = place->line;
    if (*place->at == '"') {
        for (place->at++; *place->at != '"'; place->at += 1 + (*place->at == '\\'))
            place->line += ends_line(place->at);
        place->at++;
    } else {
        place->at += *place->at == '[' || *place->at == '{' ? 1 : strcspn(place->at, ",]} \t\r\n");
    }
    return line;
}

/// cJSON keeps no places. Each item's line goes into `valueint`, its obsolete copy of a number.
static void mark_lines(cJSON *item, cursor *place) {
    item->valueint = pass_token(place);
    if (item->string)
        pass_token(place);
    for (cJSON *child = item->child; child; child = child->next)
        mark_lines(child, place);
}

opreg_status opr_document_blame(const cJSON *value, opreg_status status) {
    return status == OPREG_OK ? OPREG_OK : opr_blame(status, "line %d: ", value->valueint);
}

static opreg_status check_version(const cJSON *root, int64_t newest) {
    if (!cJSON_IsObject(root))
        return opr_document_refuse(root, "the file", "an object");
    if (!opr_document_get(root, "version"))
        return opr_fail(OPREG_BAD_FILE, "it has no version; add \"version\": %" PRId64, newest);
    int64_t version;
    OPREG_TRY(opr_document_integer(opr_document_get(root, "version"), "version", 1, INT32_MAX, &version));
    if (version > newest)
        return opr_fail(OPREG_INCOMPATIBLE,
                        "its version is %" PRId64 ", and this opreg reads up to version %" PRId64
                        "; upgrade opreg",
                        version, newest);
    return OPREG_OK;
}

/// cJSON takes 64 bytes for each value, and gives no reason where it stops at a depth.
static opreg_status check_extent(const char *text) {
    int64_t depth = 0, values = 0;
    bool quoted = false;
    for (const char *at = text; *at; at += 1 + (quoted && *at == '\\' && at[1])) {
        quoted ^= *at == '"';
        if (quoted)
            continue;
        const bool opens = *at == '[' || *at == '{';
        depth += opens - (*at == ']' || *at == '}');
        values += opens || *at == ',';
        if (depth > MOST_DEPTH)
            return opr_fail(OPREG_BAD_FILE, "its brackets are nested more than %d deep", MOST_DEPTH);
        if (values > MOST_VALUES)
            return opr_fail(OPREG_BAD_FILE, "it has more than %d values", MOST_VALUES);
    }
    return OPREG_OK;
}

static opreg_status parse(const char *text, int64_t newest, cJSON **root) {
    OPREG_TRY(check_extent(text));
    const char *end = NULL;
    errno = 0;
    *root = cJSON_ParseWithOpts(text, &end, true);
    if (!*root)
        return errno == ENOMEM ? opr_no_memory() : refuse_syntax(text, end ? end : text);
    // cJSON passes over a second byte-order mark.
    mark_lines(*root, &(cursor){text + strspn(text, "\xef\xbb\xbf"), 1});
    return check_version(*root, newest);
}

opreg_status opr_document_read(const char *path, int64_t newest, cJSON **root) {
    char *text;
    errno = 0;
    const char *reason = opr_read_text(path, &text);
    *root = NULL;
    if (reason)
        return errno == ENOMEM ? opr_no_memory() : opr_fail(OPREG_BAD_FILE, "%s", reason);
    const opreg_status status = parse(text, newest, root);
    free(text);
    return status;
}

opreg_status opr_document_refuse(const cJSON *value, const char *where, const char *wanted) {
    if (!value)
        return opr_fail(OPREG_BAD_FILE, "%s is missing", where);
    char *text = cJSON_PrintUnformatted(value);
    opr_error_set("%s must be %s, not %.60s", where, wanted, text ? text : "this");
    cJSON_free(text);
    return opr_document_blame(value, OPREG_BAD_FILE);
}

static opreg_status check_key(const char *key, const char *where, const char *const *known, bool strict) {
    opr_nearest nearest = {.wanted = key};
    for (const char *const *name = known; *name; name++)
        if (strcmp(*name, key) == 0)
            return OPREG_OK;
    for (const char *const *name = known; *name; name++)
        opr_nearest_offer(&nearest, *name);
    if (!strict && nearest.count == 0)
        return OPREG_OK;
    opr_error_set("unknown key '%s' in %s%s", key, where, opr_nearest_hint(&nearest));
    if (nearest.count == 0) {
        opr_error_append("; the keys are ");
        opr_error_append_texts(known);
    }
    return OPREG_BAD_FILE;
}

opreg_status opr_document_object(const cJSON *value, const char *where, const char *const *known,
                                 bool strict) {
    if (!cJSON_IsObject(value))
        return opr_document_refuse(value, where, "an object");
    if (cJSON_GetArraySize(value) > MOST_KEYS)
        return opr_document_blame(value,
                                  opr_fail(OPREG_BAD_FILE, "%s has more than %d keys", where, MOST_KEYS));
    for (const cJSON *item = value->child; item; item = item->next) {
        if (opr_document_get(value, item->string) != item)
            return opr_document_blame(
                item, opr_fail(OPREG_BAD_FILE, "the key '%s' stands twice in %s", item->string, where));
        if (known)
            OPREG_TRY(opr_document_blame(item, check_key(item->string, where, known, strict)));
    }
    return OPREG_OK;
}

opreg_status opr_document_text(const cJSON *value, const char *where) {
    if (!cJSON_IsString(value) || !*value->valuestring)
        return opr_document_refuse(value, where, "a text that is not empty");
    return OPREG_OK;
}

opreg_status opr_document_texts(const cJSON *value, const char *where) {
    if (!cJSON_IsArray(value))
        return opr_document_refuse(value, where, "an array of texts");
    int index = 0;
    for (const cJSON *item = value->child; item; item = item->next) {
        char place[128];
        snprintf(place, sizeof place, "%s[%d]", where, index++);
        OPREG_TRY(opr_document_text(item, place));
    }
    return OPREG_OK;
}

opreg_status opr_document_integer(const cJSON *value, const char *where, int64_t least, int64_t most,
                                  int64_t *number) {
    if (cJSON_IsNumber(value) && value->valuedouble >= (double)least && value->valuedouble <= (double)most &&
        value->valuedouble == (double)(int64_t)value->valuedouble) {
        *number = (int64_t)value->valuedouble;
        return OPREG_OK;
    }
    char wanted[96];
    snprintf(wanted, sizeof wanted, "a whole number from %" PRId64 " to %" PRId64, least, most);
    opr_document_refuse(value, where, wanted);
    return OPREG_BAD_FILE;
}
#endif
