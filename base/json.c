// Writes JSON to a stream.
#include "base/json.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void quote(FILE *stream, const char *text) {
    fputc('"', stream);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        int length = *at < 0x80 ? 1 : opr_utf8_length(at);
        if (*at == '"' || *at == '\\')
            fprintf(stream, "\\%c", *at);
        else if (*at == '\n')
            fputs("\\n", stream);
        else if (*at < ' ' || length == 0)
            fprintf(stream, "\\u%04x", length ? *at : 0xfffdU);
        else
            fwrite(at, 1, (size_t)length, stream);
        at += length ? length : 1;
    }
    fputc('"', stream);
}

/// The root's items get a line each.
static void start_item(opr_json *json, const char *key) {
    if (json->after_item)
        fputs(json->depth == 1 ? "," : ", ", json->stream);
    if (json->depth == 1)
        fputs("\n  ", json->stream);
    if (key) {
        quote(json->stream, key);
        fputs(": ", json->stream);
    }
    json->after_item = true;
}

void opr_json_open(opr_json *json, const char *key, char bracket) {
    start_item(json, key);
    fputc(bracket, json->stream);
    json->depth++;
    json->after_item = false;
}

void opr_json_close(opr_json *json, char bracket) {
    bool is_root = --json->depth == 0;
    fprintf(json->stream, "%s%c%s", is_root && json->after_item ? "\n" : "", bracket, is_root ? "\n" : "");
    json->after_item = !is_root;
}

void opr_json_raw(opr_json *json, const char *key, const char *text) {
    start_item(json, key);
    fputs(text, json->stream);
}

void opr_json_text(opr_json *json, const char *key, const char *text) {
    opr_json_raw(json, key, text ? "" : "null");
    if (text)
        quote(json->stream, text);
}

void opr_json_int(opr_json *json, const char *key, int64_t number) {
    start_item(json, key);
    fprintf(json->stream, "%" PRId64, number);
}

void opr_json_bool(opr_json *json, const char *key, bool value) {
    opr_json_raw(json, key, value ? "true" : "false");
}

void opr_json_real(opr_json *json, const char *key, double number) {
    if (!isfinite(number)) {
        const char *infinity = number < 0 ? "-inf" : "inf";
        opr_json_text(json, key, isnan(number) ? "nan" : infinity);
        return;
    }
    char text[48];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    // What follows the first digits, unless it is the exponent, is the locale's decimal separator.
    char *point = text + strspn(text, "-0123456789");
    if (*point && *point != 'e') {
        const char *fraction = point + strcspn(point, "0123456789");
        *point = '.';
        memmove(point + 1, fraction, strlen(fraction) + 1);
    }
    opr_json_raw(json, key, text);
}

void opr_json_figure(opr_json *json, const char *key, double number) {
    if (isnan(number))
        opr_json_raw(json, key, "null");
    else
        opr_json_real(json, key, number);
}
