// Writes JSON to a stream.
#ifndef OPREG_BASE_JSON_H
#define OPREG_BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/// Start with `{.stream = ...}`. In every function, `key` is NULL for the root and inside an array.
typedef struct opr_json {
    FILE *stream;
    int depth;
    bool after_item;
} opr_json;

/// `bracket` is '{' or '['.
void opr_json_open(opr_json *json, const char *key, char bracket);
/// `bracket` is '}' or ']'. Closing the root ends the line.
void opr_json_close(opr_json *json, char bracket);
/// NULL is null. Bytes that are not UTF-8 become U+FFFD.
void opr_json_text(opr_json *json, const char *key, const char *text);
void opr_json_int(opr_json *json, const char *key, int64_t number);
void opr_json_bool(opr_json *json, const char *key, bool value);
/// JSON has no NaN or infinities, so they are the strings "nan", "inf" and "-inf". The locale changes
/// nothing.
void opr_json_real(opr_json *json, const char *key, double number);
/// A measurement, which is null where it is NaN.
void opr_json_figure(opr_json *json, const char *key, double number);
/// `text` is valid JSON already.
void opr_json_raw(opr_json *json, const char *key, const char *text);

#endif
