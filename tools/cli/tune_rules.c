// Changes the "tuned" rules in the text of a settings file. The text is spliced, since printing a parsed copy
// would lose the user's layout.
#include "tune.h"

#ifdef OPREG_CJSON
#include <cjson/cJSON.h>
#include <string.h>

typedef struct span {
    const char *start, *end;
} span;

typedef struct writer {
    FILE *out;
    const char *newline; ///< As the file has them.
    int64_t count;       ///< Of the rules so far.
} writer;

static const char *skip_blanks(const char *at) {
    while (*at && (unsigned char)*at <= ' ')
        at++;
    return at;
}

/// Parses the value after the separator or bracket at `*at`, and moves to the one after it. NULL if there is
/// none.
static cJSON *next_value(const char **at, span *found) {
    found->start = skip_blanks(*at + 1);
    cJSON *value = cJSON_ParseWithOpts(found->start, &found->end, false);
    if (value)
        *at = skip_blanks(found->end);
    return value;
}

/// Finds the value of "tuned". Where there is none, gives the empty span after the last value.
static bool find_rules(const char *text, span *rules) {
    const char *at = strchr(text, '{');
    for (bool more = at; more; more = *at == ',') {
        cJSON *key = next_value(&at, rules), *value = key && *at == ':' ? next_value(&at, rules) : NULL;
        bool is_valid = value && cJSON_IsString(key);
        bool is_tuned = is_valid && strcmp(key->valuestring, "tuned") == 0;
        cJSON_Delete(key);
        cJSON_Delete(value);
        if (!is_valid || is_tuned)
            return is_valid && *rules->start == '[';
    }
    rules->start = rules->end;
    return at && *at == '}';
}

static const char *text_of(const cJSON *rule, const char *key, const char *otherwise) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(rule, key));
    return text ? text : otherwise;
}

/// Parameters that were tuned on another model of the device stay.
static bool is_outdated(const cJSON *rule, const tune_contest *contest) {
    const opreg_kernel_info *key = contest->key;
    const char *model = contest->properties.description;
    opreg_dtype dtype;
    return strcmp(text_of(rule, "op", ""), key->op) == 0 &&
           strcasecmp(text_of(rule, "device", ""), key->device) == 0 &&
           opreg_dtype_parse(text_of(rule, "dtype", ""), &dtype) == OPREG_OK && dtype == key->dtype &&
           strcmp(text_of(rule, "format", "dense"), key->format) == 0 &&
           strcmp(text_of(rule, "model", model), model) == 0;
}

static void start_rule(writer *w) {
    fprintf(w->out, "%s%s    ", w->count++ ? "," : "", w->newline);
}

/// Returns how many rules were left out, or -1 where they are malformed. `w` may be NULL, to count only.
static int64_t copy_others(span rules, const tune_contest *contest, writer *w) {
    int64_t outdated = 0;
    const char *at = rules.start;
    for (bool more = rules.end > at && *skip_blanks(at + 1) != ']'; more; more = *at == ',') {
        span place;
        cJSON *rule = next_value(&at, &place);
        if (!rule)
            return -1;
        if (is_outdated(rule, contest)) {
            outdated++;
        } else if (w) {
            start_rule(w);
            fwrite(place.start, 1, (size_t)(place.end - place.start), w->out);
        }
        cJSON_Delete(rule);
    }
    return outdated;
}

static opr_json open_rule(writer *w, const opreg_kernel_info *key) {
    start_rule(w);
    opr_json json = {.stream = w->out, .depth = 2}; // At that depth, it keeps to one line.
    opr_json_open(&json, NULL, '{');
    opr_json_text(&json, "op", key->op);
    opr_json_text(&json, "device", key->device);
    opr_json_text(&json, "dtype", opreg_dtype_name(key->dtype));
    if (strcmp(key->format, "dense") != 0)
        opr_json_text(&json, "format", key->format);
    return json;
}

static void write_winner(writer *w, const tune_contest *contest) {
    const tune_candidate *winner = contest->winner;
    if (contest->needs_preference) {
        opr_json json = open_rule(w, contest->key);
        opr_json_text(&json, "prefer", winner->kernel->provider);
        opr_json_close(&json, '}');
    }
    if (!winner->given)
        return;
    opr_json json = open_rule(w, contest->key);
    opr_json_text(&json, "provider", winner->kernel->provider);
    if (*contest->properties.description)
        opr_json_text(&json, "model", contest->properties.description);
    opr_json_open(&json, "parameters", '{');
    for (int32_t i = 0; i < contest->plan->parameter_count; i++)
        if (winner->given >> i & 1)
            opr_json_int(&json, contest->plan->parameters[i].name, winner->values[i]);
    opr_json_close(&json, '}');
    opr_json_close(&json, '}');
}

bool tune_rewrite(const char *text, const tune_contest *contest, FILE *out) {
    span rules = {text, text};
    int64_t outdated = find_rules(text, &rules) ? copy_others(rules, contest, NULL) : -1;
    if (outdated < 0)
        return false;
    if (outdated == 0 && contest->result == TUNE_DEFAULT)
        return fputs(text, out) >= 0;
    writer w = {out, strstr(text, "\r\n") ? "\r\n" : "\n", 0};
    fwrite(text, 1, (size_t)(rules.start - text), out);
    if (rules.start == rules.end)
        fprintf(out, ",%s  \"tuned\": ", w.newline);
    fputc('[', out);
    copy_others(rules, contest, &w);
    write_winner(&w, contest);
    fprintf(out, "%s%s]%s", w.count ? w.newline : "", w.count ? "  " : "", rules.end);
    return true;
}
#endif
