// Admits a plugin to its registry as one transaction, or records why it stays out.
#include "registry/plugins/loader.h"

#include <stdlib.h>

void opr_plugin_set_state(opreg_plugin *plugin, opr_plugin_state state, const char *reason) {
    plugin->state = state;
    plugin->reason = reason;
    for (const opr_declaration *each = plugin->declarations; each; each = each->next_in_plugin)
        opr_mark_stale(each->op);
    for (const opr_kernel *each = plugin->kernels; each; each = each->next_in_plugin)
        opr_mark_stale(each->op);
    for (const opreg_plugin *other = plugin->provisions ? plugin->registry->plugins : NULL; other;
         other = other->next)
        for (const opr_kernel *each = other->kernels; each && opr_plugin_is_present(other);
             each = each->next_in_plugin)
            if (!each->device) // The devices that it serves change.
                opr_mark_stale(each->op);
}

/// This thread's message, as the plugin's reason.
static const char *keep_error(opreg_plugin *plugin) {
    const char *reason = opr_arena_text(&plugin->arena, opreg_last_error());
    return reason ? reason : "out of memory";
}

/// Fails if `plugin` may not take its name, and gives the plugin that holds it, or NULL.
static opreg_status claim_name(opreg_plugin *plugin, opreg_plugin **old) {
    *old = plugin->registry->plugins;
    while (*old && !(opr_plugin_is_present(*old) && strcmp((*old)->name, plugin->name) == 0))
        *old = (*old)->next;
    if (!*old)
        return OPREG_OK;
    if ((*old)->is_override != plugin->is_override) {
        opr_plugin_advise(plugin, "rename one of the two");
        return opr_fail(OPREG_CONFLICT, "%s is called %s already",
                        plugin->is_override ? "a plugin" : "an override", plugin->name);
    }
    if (plugin->replaces || (*old)->state == OPR_DISABLED)
        return OPREG_OK;
    plugin->verdict = OPR_SUPERSEDED;
    plugin->kept_out = true;
    return opr_fail(OPREG_CONFLICT, "a plugin of this name is loaded already, from %s%s",
                    (*old)->path ? (*old)->path : "the program itself",
                    plugin->at_start ? "" : "; opreg_plugin_replace replaces it");
}

opreg_status opr_plugin_check_name(opreg_plugin *plugin) {
    OPREG_TRY(opr_plugin_heed_settings(plugin));
    opreg_plugin *old;
    opr_lock(plugin->registry);
    opreg_status status = claim_name(plugin, &old);
    opr_unlock(plugin->registry);
    return status;
}

opreg_status opr_plugin_check_declarers(const opreg_plugin *plugin, const opreg_plugin *old) {
    for (const opr_declaration *ours = plugin->declarations; ours; ours = ours->next_in_plugin)
        for (const opr_declaration *other = ours->op->declarations; other; other = other->next_in_op)
            if (other->plugin != plugin && other->plugin != old && other->plugin->state == OPR_LOADED)
                return opr_fail(OPREG_CONFLICT, "it declares %s, and so does the plugin %s",
                                ours->op->entry.name, other->plugin->name);
    return OPREG_OK;
}

static opreg_status check_declarations(opreg_plugin *plugin) {
    for (opr_declaration *each = plugin->declarations; each; each = each->next_in_plugin) {
        const opreg_signature *signature = each->schema->signature;
        opreg_op *op = each->op = opr_op_intern(plugin->registry, signature->op);
        if (!op)
            return opr_no_memory();
        if (op->incoming)
            return opr_fail(OPREG_CONFLICT, "it declares %s twice", signature->op);
        op->incoming = each->schema;
        if (op->signature && op->signature->hash != signature->hash) {
            opr_plugin_advise_or_disable(plugin,
                                         "rename its operation, since a new signature needs a new name");
            return opr_fail(OPREG_INCOMPATIBLE, "it declares %s%s, which is %s%s already", signature->op,
                            signature->text, signature->op, op->signature->text);
        }
    }
    return OPREG_OK;
}

static opreg_status check_signature(const opr_kernel *kernel, const opreg_signature *declared) {
    const opreg_signature *built = kernel->row.signature;
    if (!declared || declared->hash == built->hash)
        return OPREG_OK;
    opr_plugin_advise(kernel->plugin, "rebuild it against the header of the plugin that declares %s",
                      built->op);
    return opr_fail(OPREG_INCOMPATIBLE, "the kernel at %s:%d was built for %s%s, but the declaration is %s%s",
                    kernel->row.file, kernel->row.line, built->op, built->text, declared->op, declared->text);
}

/// No plugin moves the yardstick of another's operation.
static opreg_status check_reference(const opr_kernel *kernel) {
    if (!(kernel->row.flags & OPREG_REFERENCE) ||
        (kernel->op->incoming && kernel->device && kernel->device->id == OPREG_HOST))
        return OPREG_OK;
    return opr_fail(OPREG_INVALID_ARGUMENT,
                    "the kernel at %s:%d is OPREG_REFERENCE, which is for the plugin's own operations on %s; "
                    "take that flag away",
                    kernel->row.file, kernel->row.line, OPR_HOST_DEVICE);
}

static int compare_keys(const void *left, const void *right) {
    const opr_kernel *a = *(const opr_kernel *const *)left, *b = *(const opr_kernel *const *)right;
    if (a->op != b->op)
        return (uintptr_t)a->op < (uintptr_t)b->op ? -1 : 1;
    if (a->device != b->device)
        return (a->device ? a->device->id : -1) - (b->device ? b->device->id : -1);
    int order = strcmp(a->provider, b->provider);
    return order ? order : strcmp(a->row.format, b->row.format);
}

static opreg_status check_sorted_keys(const opr_kernel **kernels, size_t count) {
    for (size_t i = 1; i < count; i++) {
        for (size_t j = i; j-- > 0 && compare_keys(&kernels[j], &kernels[i]) == 0;) {
            const opreg_kernel *first = &kernels[i]->row, *second = &kernels[j]->row;
            opreg_dtypes both = first->dtypes & second->dtypes;
            if (both)
                return opr_fail(OPREG_CONFLICT,
                                "it registers %s on %s with %s (%s) twice: at %s:%d and at %s:%d",
                                first->signature->op, first->device, opreg_dtype_name(__builtin_ctzll(both)),
                                first->format, first->file, first->line, second->file, second->line);
        }
    }
    return OPREG_OK;
}

static opreg_status check_kernels(opreg_plugin *plugin) {
    size_t count = 0;
    for (opr_kernel *each = plugin->kernels; each; each = each->next_in_plugin, count++) {
        opreg_op *op = each->op = opr_op_intern(plugin->registry, each->row.signature->op);
        bool everywhere = strcmp(each->row.device, OPREG_EVERY_DEVICE) == 0;
        each->device = everywhere ? NULL : opr_device_intern(plugin->registry, each->row.device);
        if (!op || (!each->device && !everywhere))
            return opr_no_memory();
        OPREG_TRY(check_signature(each, op->incoming ? op->incoming->signature : op->signature));
        OPREG_TRY(check_reference(each));
    }
    const opr_kernel **sorted = malloc((count + 1) * sizeof(opr_kernel *)), **next = sorted;
    if (!sorted)
        return opr_no_memory();
    for (const opr_kernel *each = plugin->kernels; each; each = each->next_in_plugin)
        *next++ = each;
    qsort(sorted, count, sizeof(opr_kernel *), compare_keys);
    opreg_status status = check_sorted_keys(sorted, count);
    free(sorted);
    return status;
}

/// One plugin provides a type of device, since kernels rely on what its handles are.
static opreg_status check_provisions(opreg_plugin *plugin, const opreg_plugin *old) {
    for (opr_provision *ours = plugin->provisions; ours; ours = ours->next_in_plugin) {
        const char *name = ours->backend.table.name;
        if (!(ours->device = opr_device_intern(plugin->registry, name)))
            return opr_no_memory();
        if (ours->device->id == OPREG_HOST)
            return opr_fail(OPREG_CONFLICT, "it has a backend for %s, which is built in", name);
        for (const opr_provision *twin = plugin->provisions; twin != ours; twin = twin->next_in_plugin)
            if (twin->device == ours->device)
                return opr_fail(OPREG_CONFLICT, "it has two backends for %s", name);
        for (const opr_provision *other = ours->device->provisions; other; other = other->next_in_device)
            if (other->backend.plugin != old && opr_plugin_is_present(other->backend.plugin)) {
                opr_plugin_advise_or_disable(plugin, "rename one of the two devices");
                return opr_fail(OPREG_CONFLICT, "it has a backend for %s, and so has the plugin %s", name,
                                other->backend.plugin->name);
            }
    }
    return OPREG_OK;
}

/// Signatures that no caller has seen yet go with the plugin.
static void fail_late(opreg_plugin *plugin) {
    opr_error_append_remedy(plugin);
    opr_plugin_set_state(plugin, OPR_FAILED, keep_error(plugin));
    for (const opr_declaration *each = plugin->declarations; each; each = each->next_in_plugin)
        if (!each->op->schema && each->op->signature == each->schema->signature)
            each->op->signature = NULL;
    plugin->registry->late_failures++;
}

/// A kernel that waited for its declaration meets the same fate as if it had come after it.
static void fix_signature(opreg_op *op, const opreg_signature *signature) {
    op->signature = signature;
    for (const opr_kernel *waiting = op->kernels; waiting; waiting = waiting->next_in_op)
        if (opr_plugin_is_present(waiting->plugin) && check_signature(waiting, signature) != OPREG_OK)
            fail_late(waiting->plugin);
}

static void link_entries(opreg_plugin *plugin) {
    for (opr_declaration *each = plugin->declarations; each; each = each->next_in_plugin) {
        if (!each->op->signature)
            fix_signature(each->op, each->schema->signature);
        each->next_in_op = each->op->declarations;
        each->op->declarations = each;
    }
    for (opr_kernel *each = plugin->kernels; each; each = each->next_in_plugin) {
        each->next_in_op = each->op->kernels;
        each->op->kernels = each;
    }
    for (opr_provision *each = plugin->provisions; each; each = each->next_in_plugin) {
        each->next_in_device = each->device->provisions;
        each->device->provisions = each;
    }
    for (opr_service *each = plugin->services, *next; each; each = next) {
        next = (opr_service *)each->next;
        each->next = plugin->registry->services;
        plugin->registry->services = each;
    }
}

/// Publishing drops the kernels of a plugin that gives way. The rest of its entries stay.
static void link_kernels_again(opreg_plugin *plugin) {
    for (opr_kernel *each = plugin->kernels; each; each = each->next_in_plugin) {
        const opr_kernel *found = each->op->kernels;
        while (found && found != each)
            found = found->next_in_op;
        if (!found) {
            each->next_in_op = each->op->kernels;
            each->op->kernels = each;
        }
    }
}

static opreg_status switch_over(opreg_plugin *plugin, opreg_plugin *old, bool publishes) {
    const opr_plugin_state state = plugin->state, old_state = old ? old->state : OPR_FORGOTTEN;
    const char *reason = plugin->reason, *old_reason = old ? old->reason : NULL;
    opr_plugin_set_state(plugin, OPR_LOADED, NULL);
    if (plugin->linked)
        link_kernels_again(plugin);
    else
        link_entries(plugin);
    plugin->linked = true;
    plugin->registry->admissions++;
    if (old && old != plugin)
        opr_plugin_set_state(old, old->path ? OPR_SUPERSEDED : OPR_FORGOTTEN, "it was replaced");
    const opreg_status status = publishes ? opr_publish(plugin->registry) : OPREG_OK;
    if (status == OPREG_OK)
        return OPREG_OK;
    if (old)
        opr_plugin_set_state(old, old_state, old_reason);
    plugin->registry->admissions++;
    opr_plugin_set_state(plugin, state, reason);
    return status;
}

/// Gives the record that is then in use.
static opreg_status admit(opreg_plugin *plugin, opreg_plugin **used) {
    opreg_plugin *old;
    OPREG_TRY(claim_name(plugin, &old));
    opreg_status status = check_declarations(plugin);
    if (status == OPREG_OK && (status = opr_plugin_check_declarers(plugin, old)) != OPREG_OK)
        opr_plugin_advise_or_disable(plugin, "rename its operation");
    if (status == OPREG_OK)
        status = check_kernels(plugin);
    if (status == OPREG_OK)
        status = check_provisions(plugin, old);
    for (const opr_declaration *each = plugin->declarations; each && each->op; each = each->next_in_plugin)
        each->op->incoming = NULL;
    plugin->kept_out = status != OPREG_OK;
    OPREG_TRY(status);
    opreg_plugin *twin = opr_plugin_find_twin(plugin);
    *used = twin ? twin : plugin;
    return switch_over(*used, old, !plugin->at_start);
}

/// Gives the record that tells of the failure.
static opreg_plugin *refuse(opreg_plugin *plugin, opreg_status status) {
    if (status == OPREG_OUT_OF_MEMORY && !plugin->remedy)
        plugin->remedy = "free some memory";
    if (plugin->verdict == OPR_LOADING && !plugin->is_override)
        opr_error_append_remedy(plugin);
    plugin->reason = keep_error(plugin);
    opr_error_prepend("cannot load the %s %s: ", plugin->is_override ? "override" : "plugin",
                      plugin->path ? plugin->path : plugin->name);
    opreg_plugin *like = opr_plugin_find_like_failure(plugin), *telling = like ? like : plugin;
    telling->starved = status == OPREG_OUT_OF_MEMORY;
    // The caller of a failed override has its message, and nobody else needs one.
    telling->state = plugin->is_override              ? OPR_FORGOTTEN
                     : plugin->verdict != OPR_LOADING ? plugin->verdict
                                                      : OPR_FAILED;
    return telling;
}

/// Hides other tries at the same file or, without a file, the same name.
static void forget_others(const opreg_plugin *plugin) {
    for (opreg_plugin *other = plugin->registry->plugins; other; other = other->next) {
        bool same = plugin->path ? other->path && strcmp(other->path, plugin->path) == 0
                                 : !other->path && strcmp(other->name, plugin->name) == 0;
        if (same && other != plugin && !opr_plugin_is_present(other))
            other->state = OPR_FORGOTTEN;
    }
}

opreg_status opr_plugin_settle(opreg_plugin **plugin, opreg_status status) {
    opreg_plugin *made = *plugin;
    opreg_registry *registry = made->registry;
    opr_lock(registry);
    if (status == OPREG_OK)
        status = admit(made, plugin);
    if (status != OPREG_OK)
        *plugin = refuse(made, status);
    forget_others(*plugin);
    if (*plugin == made) {
        *(registry->last_plugin ? &registry->last_plugin->next : &registry->plugins) = made;
        registry->last_plugin = made;
    }
    opr_unlock(registry);
    if (*plugin != made)
        opr_plugin_free(made);
    return status;
}
