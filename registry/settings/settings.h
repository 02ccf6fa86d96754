// What a registry starts from: the settings file, then the environment, then the API.
#ifndef OPREG_REGISTRY_SETTINGS_H
#define OPREG_REGISTRY_SETTINGS_H

#include "base/arena.h"
#include "registry/error.h"

enum { OPR_MOST_THREADS = 4096 };

typedef struct opr_parameter {
    const char *name;
    int64_t value;
    const struct opr_parameter *next;
} opr_parameter;

/// Who made a rule. Where several apply, an earlier source here wins.
typedef enum opr_source {
    OPR_NO_SOURCE,
    OPR_FROM_API,
    OPR_FROM_USER,
    OPR_FROM_TUNE,
    OPR_SOURCE_END
} opr_source;

/// A preference, launch parameters or both, for the kernels that match.
typedef struct opr_rule {
    const char *op;              ///< A glob.
    const char *device, *format; ///< NULL for any.
    opreg_dtypes dtypes;
    opr_source source;
    const char *prefer;
    const char *provider, *model; ///< What the parameters are for; NULL for any.
    const opr_parameter *parameters;
    const struct opr_rule *next;
} opr_rule;

typedef struct opr_option {
    const char *plugin, *key, *value;
    const struct opr_option *next;
} opr_option;

typedef struct opr_text {
    const char *text;
    struct opr_text *next;
} opr_text;

/// Texts in the order that they were added.
typedef struct opr_texts {
    opr_text *first, *last;
} opr_texts;

/// Nothing in it changes once the registry has started.
typedef struct opr_settings {
    opr_arena arena;
    bool uses_environment;
    const char *file; ///< The one that was read, or NULL.
    const char *trace;
    int32_t threads;
    const char *threads_text;
    bool fallback;
    int64_t device_cache_bytes; ///< -1 for a share of each device's memory.
    opr_texts named_paths;      ///< Places to search that the user named, and which therefore must exist.
    opr_texts default_paths;    ///< Places that are searched after those.
    opr_texts disabled;
    opr_texts unmatched;     ///< A sentence for each name here that nothing answers to.
    int32_t unmatched_count; ///< With the repeats.
    const opr_option *options;
    const opr_option *asked; ///< The options that plugins asked for at start-up, without values.
    bool started;
    const opr_rule *rules; ///< The user's and then the tuned, each last first.
} opr_settings;

opreg_status opr_settings_gather(opr_settings *settings, const opreg_options *options, bool uses_environment);

/// A plugin's option, or NULL.
const char *opr_settings_option(const opr_settings *settings, const char *plugin, const char *key);
bool opr_settings_disable(const opr_settings *settings, const char *plugin);

/// `text` is in the settings' arena, or NULL where that ran out of memory.
opreg_status opr_texts_add(opr_settings *settings, opr_texts *texts, const char *text);

// settings_file.c

/// Adds what `settings->file` says.
opreg_status opr_settings_read(opr_settings *settings);

// processors.c

/// How many threads can run at once in this process.
int32_t opr_processor_count(void);

#endif
