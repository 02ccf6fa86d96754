// Finds the names in the settings that nothing answers to. They are no error, since one file may serve
// several machines, but a slip in one would otherwise pass unseen.
#include "base/spelling.h"
#include "registry/registry.h"

#include <fnmatch.h>

/// Each takes a search for the nearest names, so the checks end after so many.
enum { MOST_UNMATCHED = 100 };

static bool has_room(const opr_settings *settings) {
    return settings->unmatched_count < MOST_UNMATCHED;
}

static opreg_status note(opr_settings *settings, const char *key, const char *what, opr_nearest *nearest) {
    settings->unmatched_count++;
    const char *text = opr_arena_format(&settings->arena, "%s: no %s is called '%s'%s", key, what,
                                        nearest->wanted, opr_nearest_hint(nearest));
    for (const opr_text *old = settings->unmatched.first; text && old; old = old->next)
        if (strcmp(old->text, text) == 0)
            return OPREG_OK;
    return opr_texts_add(settings, &settings->unmatched, text);
}

static opreg_status check_plugin(opreg_registry *registry, const char *key, const char *name) {
    opr_nearest nearest = {.wanted = name};
    for (const opreg_plugin *plugin = registry->plugins; plugin; plugin = plugin->next) {
        if (strcmp(plugin->name, name) == 0)
            return OPREG_OK;
        opr_nearest_offer(&nearest, plugin->name);
    }
    return note(&registry->settings, key, "plugin", &nearest);
}

void opr_note_asked(opr_settings *settings, const char *plugin, const char *key) {
    if (settings->started || !settings->options)
        return;
    opr_option asked = {.plugin = opr_arena_text(&settings->arena, plugin),
                        .key = opr_arena_text(&settings->arena, key),
                        .next = settings->asked};
    const opr_option *copy = opr_arena_copy(&settings->arena, &asked, 1, sizeof asked);
    if (copy && asked.plugin && asked.key)
        settings->asked = copy;
}

static bool is_loaded(const opreg_registry *registry, const char *name) {
    for (const opreg_plugin *plugin = registry->plugins; plugin; plugin = plugin->next)
        if (plugin->state == OPR_LOADED && strcmp(plugin->name, name) == 0)
            return true;
    return false;
}

static opreg_status check_option(opreg_registry *registry, const opr_option *option) {
    if (!is_loaded(registry, option->plugin))
        return check_plugin(registry, "plugins", option->plugin);
    opr_nearest nearest = {.wanted = option->key};
    for (const opr_option *asked = registry->settings.asked; asked; asked = asked->next) {
        if (strcmp(asked->plugin, option->plugin) != 0)
            continue;
        if (strcmp(asked->key, option->key) == 0)
            return OPREG_OK;
        opr_nearest_offer(&nearest, asked->key);
    }
    return note(&registry->settings, option->plugin, "option read at start-up", &nearest);
}

static opreg_status check_operation(opreg_registry *registry, const char *glob) {
    if (opr_table_find(&registry->operations, glob))
        return OPREG_OK;
    opr_nearest nearest = {.wanted = glob};
    size_t position = 0;
    for (const opr_entry *entry; (entry = opr_table_next(&registry->operations, &position));) {
        if (fnmatch(glob, entry->name, 0) == 0)
            return OPREG_OK;
        opr_nearest_offer(&nearest, entry->name);
    }
    return note(&registry->settings, "op", "operation", &nearest);
}

static opreg_status check_device(opreg_registry *registry, const char *name) {
    opr_nearest nearest = {.wanted = name};
    size_t position = 0;
    for (const opr_entry *entry; (entry = opr_table_next(&registry->devices, &position));) {
        if (opr_same_letters(entry->name, name))
            return OPREG_OK;
        opr_nearest_offer(&nearest, entry->name);
    }
    return note(&registry->settings, "device", "device", &nearest);
}

opreg_status opr_note_unmatched(opreg_registry *registry) {
    opr_settings *settings = &registry->settings;
    settings->started = true;
    for (const opr_text *name = settings->disabled.first; name && has_room(settings); name = name->next)
        OPREG_TRY(check_plugin(registry, "disable", name->text));
    for (const opr_option *option = settings->options; option && has_room(settings); option = option->next)
        OPREG_TRY(check_option(registry, option));
    for (const opr_rule *rule = settings->rules; rule && has_room(settings); rule = rule->next) {
        OPREG_TRY(check_operation(registry, rule->op));
        if (rule->device)
            OPREG_TRY(check_device(registry, rule->device));
        if (rule->prefer)
            OPREG_TRY(check_plugin(registry, "prefer", rule->prefer));
        if (rule->provider)
            OPREG_TRY(check_plugin(registry, "provider", rule->provider));
    }
    return OPREG_OK;
}
