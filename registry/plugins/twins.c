// Finds an earlier record that says all that a new one does.
//
// Records are never freed while calls may read them. So a program that switches between two plugins, or keeps
// trying a broken one, would otherwise take more memory each time.
#include "registry/plugins/loader.h"

static bool same_texts(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_kernels(const opr_kernel *a, const opr_kernel *b) {
    for (; a && b; a = a->next_in_plugin, b = b->next_in_plugin) {
        opreg_kernel row = a->row;
        row.format = b->row.format; // One of several is a copy.
        if (a->op != b->op || a->device != b->device || memcmp(&row, &b->row, sizeof row) != 0 ||
            strcmp(a->row.format, b->row.format) != 0)
            return false;
    }
    return a == b;
}

static bool same_declarations(const opr_declaration *a, const opr_declaration *b) {
    for (; a && b && a->given == b->given && a->op == b->op; a = a->next_in_plugin)
        b = b->next_in_plugin;
    return a == b;
}

/// Those of `linked` are in the registry's list.
static bool same_services(const opreg_plugin *plugin, const opreg_plugin *linked) {
    int64_t unmatched = 0;
    for (const opr_service *ours = plugin->services; ours; ours = ours->next)
        unmatched++;
    for (const opr_service *theirs = linked->registry->services; theirs; theirs = theirs->next) {
        if (theirs->plugin != linked)
            continue;
        const opr_service *ours = plugin->services;
        while (ours && !(ours->table == theirs->table && ours->version == theirs->version &&
                         strcmp(ours->name, theirs->name) == 0))
            ours = ours->next;
        if (!ours)
            return false;
        unmatched--;
    }
    return unmatched == 0;
}

static bool same_origins(const opreg_plugin *a, const opreg_plugin *b) {
    return a->is_override == b->is_override && a->file_device == b->file_device &&
           a->file_inode == b->file_inode && strcmp(a->name, b->name) == 0 && same_texts(a->path, b->path);
}

opreg_plugin *opr_plugin_find_twin(const opreg_plugin *plugin) {
    if (plugin->at_start || plugin->provisions) // A backend that is loaded again gets fresh devices.
        return NULL;
    opreg_plugin *other = plugin->registry->plugins;
    while (other &&
           !(other->linked && !other->provisions && same_origins(plugin, other) &&
             same_kernels(plugin->kernels, other->kernels) &&
             same_declarations(plugin->declarations, other->declarations) && same_services(plugin, other)))
        other = other->next;
    return other;
}

opreg_plugin *opr_plugin_find_like_failure(const opreg_plugin *plugin) {
    if (plugin->at_start || plugin->linked)
        return NULL;
    opreg_plugin *other = plugin->registry->plugins;
    while (other &&
           (other->linked || !same_origins(plugin, other) || !same_texts(plugin->reason, other->reason)))
        other = other->next;
    return other;
}
