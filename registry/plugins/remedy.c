// Ends the reason of each plugin that fails with what to do about it.
#include "registry/plugins/loader.h"

void opr_plugin_advise(opreg_plugin *plugin, const char *format, ...) {
    if (plugin->failure != OPREG_OK)
        return;
    va_list values;
    va_start(values, format);
    plugin->remedy = opr_arena_vformat(&plugin->arena, format, values);
    va_end(values);
}

void opr_plugin_advise_or_disable(opreg_plugin *plugin, const char *remedy) {
    if (plugin->at_start && plugin->registry->settings.uses_environment)
        opr_plugin_advise(plugin, "%s, or leave the plugin out with OPREG_DISABLE=%s", remedy, plugin->name);
    else
        opr_plugin_advise(plugin, "%s, or do without the plugin", remedy);
}

opreg_status opr_plugin_check_abi(opreg_plugin *plugin, int64_t abi) {
    if (abi == OPREG_ABI)
        return OPREG_OK;
    opr_plugin_advise(plugin, "%srebuild it against this opreg's headers",
                      abi > OPREG_ABI ? "upgrade opreg, or " : "");
    return opr_fail(OPREG_INCOMPATIBLE, "it was built for ABI %" PRId64 ", and this opreg has ABI %d", abi,
                    OPREG_ABI);
}

void opr_error_append_remedy(opreg_plugin *plugin) {
    if (!plugin->remedy)
        plugin->remedy = "correct its source and rebuild it, or ask its maker to";
    const char *cause = opreg_last_error();
    size_t length = strlen(cause), remedy_length = strlen(plugin->remedy);
    if (length >= remedy_length && strcmp(cause + length - remedy_length, plugin->remedy) == 0)
        return;
    // A plugin's own words may end as a sentence or a line does.
    while (length > 0 && strchr(". \r\n", cause[length - 1]))
        length--;
    bool asks = length > 0 && cause[length - 1] == '?';
    opr_error_set("%.*s%s%s", (int)length, cause, asks ? " If so, " : "; ", plugin->remedy);
}
