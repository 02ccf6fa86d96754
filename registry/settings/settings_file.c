// Reads the settings file. docs/settings.md has its format.
#include "registry/settings/settings.h"

#ifdef OPREG_CJSON
#include "registry/settings/document.h"

#include <stdlib.h>
#include <string.h>

enum { NEWEST_VERSION = 1, PLACE_BYTES = 192 };
/// JSON's numbers are doubles, which hold whole numbers exactly up to this.
static const int64_t exact_limit = INT64_C(1) << 53;

static opreg_status keep_text(opr_settings *settings, const char *text, const char **kept) {
    *kept = opr_arena_text(&settings->arena, text);
    return *kept ? OPREG_OK : opr_no_memory();
}

/// A relative path starts from the settings file, so that it means the same in every working directory.
static const char *resolve_path(opr_settings *settings, const char *path) {
    const char *home = settings->uses_environment ? secure_getenv("HOME") : NULL;
    const char *slash = strrchr(settings->file, '/');
    if (home && strncmp(path, "~/", 2) == 0)
        return opr_arena_format(&settings->arena, "%s%s", home, path + 1);
    int folder = *path == '/' || !slash ? 0 : (int)(slash + 1 - settings->file);
    return opr_arena_format(&settings->arena, "%.*s%s", folder, settings->file, path);
}

static opreg_status read_paths(opr_settings *settings, const cJSON *paths) {
    OPREG_TRY(opr_document_texts(paths, paths->string));
    for (const cJSON *path = paths->child; path; path = path->next)
        OPREG_TRY(opr_texts_add(settings, &settings->named_paths, resolve_path(settings, path->valuestring)));
    return OPREG_OK;
}

static opreg_status read_disabled(opr_settings *settings, const cJSON *names) {
    OPREG_TRY(opr_document_texts(names, names->string));
    for (const cJSON *name = names->child; name; name = name->next)
        OPREG_TRY(opr_texts_add(settings, &settings->disabled,
                                opr_arena_text(&settings->arena, name->valuestring)));
    return OPREG_OK;
}

static opreg_status read_threads(opr_settings *settings, const cJSON *value) {
    int64_t threads;
    OPREG_TRY(opr_document_integer(value, value->string, 1, OPR_MOST_THREADS, &threads));
    settings->threads = (int32_t)threads;
    return OPREG_OK;
}

static opreg_status read_fallback(opr_settings *settings, const cJSON *value) {
    settings->fallback = cJSON_IsTrue(value);
    return cJSON_IsBool(value) ? OPREG_OK : opr_document_refuse(value, value->string, "true or false");
}

static opreg_status read_device_cache(opr_settings *settings, const cJSON *value) {
    int64_t mib;
    OPREG_TRY(opr_document_integer(value, value->string, 0, INT32_MAX, &mib));
    settings->device_cache_bytes = mib << 20;
    return OPREG_OK;
}

static opreg_status read_option(opr_settings *settings, const char *plugin, const cJSON *value) {
    char where[PLACE_BYTES], text[64];
    snprintf(where, sizeof where, "plugins.%s.%s", plugin, value->string);
    if (!cJSON_IsString(value) && !((cJSON_IsNumber(value) || cJSON_IsBool(value)) &&
                                    cJSON_PrintPreallocated((cJSON *)value, text, sizeof text, false)))
        return opr_document_refuse(value, where, "a text, a number, true or false");
    opr_option *option = opr_arena_array(&settings->arena, 1, sizeof *option);
    if (!option)
        return opr_no_memory();
    OPREG_TRY(keep_text(settings, plugin, &option->plugin));
    OPREG_TRY(keep_text(settings, value->string, &option->key));
    OPREG_TRY(keep_text(settings, cJSON_IsString(value) ? value->valuestring : text, &option->value));
    option->next = settings->options;
    settings->options = option;
    return OPREG_OK;
}

static opreg_status read_options(opr_settings *settings, const cJSON *plugins) {
    OPREG_TRY(opr_document_object(plugins, plugins->string, NULL, false));
    for (const cJSON *plugin = plugins->child; plugin; plugin = plugin->next) {
        char where[PLACE_BYTES];
        snprintf(where, sizeof where, "plugins.%s", plugin->string);
        OPREG_TRY(opr_document_object(plugin, where, NULL, false));
        for (const cJSON *value = plugin->child; value; value = value->next)
            OPREG_TRY(read_option(settings, plugin->string, value));
    }
    return OPREG_OK;
}

/// The name of a value in messages: `inside(where, key).text` lasts to the end of the expression.
typedef struct place {
    char text[PLACE_BYTES];
} place;

static place inside(const char *where, const char *key) {
    place made;
    snprintf(made.text, sizeof made.text, "%.90s.%.90s", where, key);
    return made;
}

static opreg_status read_parameters(opr_settings *settings, const cJSON *parameters, const char *where,
                                    opr_rule *rule) {
    OPREG_TRY(opr_document_object(parameters, where, NULL, false));
    for (const cJSON *value = parameters->child; value; value = value->next) {
        opr_parameter *parameter = opr_arena_array(&settings->arena, 1, sizeof *parameter);
        if (!parameter)
            return opr_no_memory();
        OPREG_TRY(opr_document_integer(value, inside(where, value->string).text, -exact_limit, exact_limit,
                                       &parameter->value));
        OPREG_TRY(keep_text(settings, value->string, &parameter->name));
        parameter->next = rule->parameters;
        rule->parameters = parameter;
    }
    return OPREG_OK;
}

static opreg_status read_rule_text(opr_settings *settings, const cJSON *rule, const char *where,
                                   const char *key, const char **text) {
    const cJSON *value = opr_document_get(rule, key);
    if (!value)
        return OPREG_OK;
    OPREG_TRY(opr_document_text(value, inside(where, key).text));
    return keep_text(settings, value->valuestring, text);
}

/// What is wrong with a rule whose values have the right types, or NULL.
static const char *flaw_of(const opr_rule *rule) {
    if (!rule->op)
        return "has no \"op\"; write \"*\" for every operation";
    if (rule->device && strchr(rule->device, ':'))
        return "is for a type of device, so leave the device's number out";
    if ((rule->provider || rule->model) && !rule->parameters)
        return "has no \"parameters\", which \"provider\" and \"model\" are for; \"prefer\" puts a provider "
               "first";
    return rule->prefer || rule->parameters ? NULL : "does nothing; give it \"prefer\" or \"parameters\"";
}

static opreg_status read_rule(opr_settings *settings, const cJSON *value, const char *where, opr_rule *rule) {
    static const char *const keys[] = {"op",         "device",   "dtype", "format", "prefer",
                                       "parameters", "provider", "model", NULL};
    const char *dtype_name = NULL;
    opreg_dtype dtype = OPREG_NO_DTYPE;
    OPREG_TRY(opr_document_object(value, where, keys, true));
    OPREG_TRY(read_rule_text(settings, value, where, "op", &rule->op));
    OPREG_TRY(read_rule_text(settings, value, where, "device", &rule->device));
    OPREG_TRY(read_rule_text(settings, value, where, "prefer", &rule->prefer));
    OPREG_TRY(read_rule_text(settings, value, where, "format", &rule->format));
    OPREG_TRY(read_rule_text(settings, value, where, "provider", &rule->provider));
    OPREG_TRY(read_rule_text(settings, value, where, "model", &rule->model));
    OPREG_TRY(read_rule_text(settings, value, where, "dtype", &dtype_name));
    if (dtype_name && opreg_dtype_parse(dtype_name, &dtype) != OPREG_OK)
        return opr_document_blame(opr_document_get(value, "dtype"), opr_blame(OPREG_BAD_FILE, "%s: ", where));
    rule->dtypes = dtype ? OPREG_DTYPE_BIT(dtype) : OPREG_DTYPES_ALL;
    const cJSON *parameters = opr_document_get(value, "parameters");
    if (parameters)
        OPREG_TRY(read_parameters(settings, parameters, inside(where, "parameters").text, rule));
    const char *flaw = flaw_of(rule);
    return flaw ? opr_document_blame(value, opr_fail(OPREG_BAD_FILE, "%s %s", where, flaw)) : OPREG_OK;
}

static opreg_status read_rules(opr_settings *settings, const cJSON *rules, opr_source source) {
    if (!rules)
        return OPREG_OK;
    if (!cJSON_IsArray(rules))
        return opr_document_refuse(rules, rules->string, "an array of rules");
    int index = 0;
    for (const cJSON *value = rules->child; value; value = value->next, index++) {
        opr_rule *rule = opr_arena_array(&settings->arena, 1, sizeof *rule);
        if (!rule)
            return opr_no_memory();
        char where[PLACE_BYTES];
        snprintf(where, sizeof where, "%s[%d]", rules->string, index);
        rule->source = source;
        OPREG_TRY(read_rule(settings, value, where, rule));
        rule->next = settings->rules;
        settings->rules = rule;
    }
    return OPREG_OK;
}

static opreg_status read_root(opr_settings *settings, const cJSON *root) {
    static const char *const keys[] = {"plugin_paths",     "disable", "threads", "plugins", "fallback",
                                       "device_cache_mib", "kernels", "tuned",   "version", NULL};
    static opreg_status (*const readers[])(opr_settings *, const cJSON *) = {
        read_paths, read_disabled, read_threads, read_options, read_fallback, read_device_cache};
    OPREG_TRY(opr_document_object(root, "the file", keys, true));
    for (int64_t i = 0; i < OPREG_COUNT(readers); i++)
        if (opr_document_get(root, keys[i]))
            OPREG_TRY(readers[i](settings, opr_document_get(root, keys[i])));
    OPREG_TRY(read_rules(settings, opr_document_get(root, "tuned"), OPR_FROM_TUNE));
    return read_rules(settings, opr_document_get(root, "kernels"), OPR_FROM_USER);
}

opreg_status opr_settings_read(opr_settings *settings) {
    cJSON *root;
    opreg_status status = opr_document_read(settings->file, NEWEST_VERSION, &root);
    if (status == OPREG_OK)
        status = read_root(settings, root);
    cJSON_Delete(root);
    return status == OPREG_OK ? OPREG_OK : opr_blame(status, "settings %s: ", settings->file);
}
#else
opreg_status opr_settings_read(opr_settings *settings) {
    return opr_fail(OPREG_UNAVAILABLE,
                    "settings %s: this opreg was built with OPREG_CJSON=OFF, and reads none", settings->file);
}
#endif
