// Finds operations by name.
#include "base/spelling.h"
#include "registry/registry.h"

#include <fnmatch.h>

static bool gives_parameters(const opr_rule *rule, const char *name) {
    return rule->parameters && fnmatch(rule->op, name, 0) == 0;
}

static const opr_rule **find_rules(opreg_registry *registry, const char *name) {
    size_t count = 0;
    for (const opr_rule *rule = registry->settings.rules; rule; rule = rule->next)
        count += gives_parameters(rule, name);
    const opr_rule **rules = opr_arena_array(&registry->arena, count + 1, sizeof(opr_rule *)), **next = rules;
    for (const opr_rule *rule = registry->settings.rules; rules && rule; rule = rule->next)
        if (gives_parameters(rule, name))
            *next++ = rule;
    return rules;
}

opreg_op *opr_op_intern(opreg_registry *registry, const char *name) {
    static const opr_snapshot undeclared;
    opreg_op *op = (opreg_op *)opr_table_find(&registry->operations, name);
    if (op)
        return op;
    op = opr_arena_array(&registry->arena, 1, sizeof *op);
    if (!op)
        return NULL;
    op->entry.name = opr_arena_text(&registry->arena, name);
    op->registry = registry;
    op->rules = find_rules(registry, name);
    atomic_init(&op->snapshot, &undeclared);
    bool added =
        op->entry.name && op->rules && opr_table_add(&registry->operations, &registry->arena, &op->entry);
    return added ? op : NULL;
}

static void name_nearest(const opreg_registry *registry, const char *name) {
    opr_nearest nearest = {.wanted = name};
    size_t position = 0, declared = 0;
    for (const opr_entry *entry; (entry = opr_table_next(&registry->operations, &position));) {
        if (!opr_snapshot_of((const opreg_op *)entry)->schema)
            continue;
        declared++;
        opr_nearest_offer(&nearest, entry->name);
    }
    if (declared == 0)
        opr_error_append("\n  no plugin declares any operation; see where they are looked for: opreg doctor");
    else
        opr_error_append("%s", nearest.count ? opr_nearest_hint(&nearest) : "; see: opreg list");
}

opreg_status opr_op_missing(const opreg_registry *registry, const char *name) {
    opreg_status status = OPREG_NOT_FOUND;
    opr_lock(registry);
    const opreg_op *op = (const opreg_op *)opr_table_find(&registry->operations, name);
    if (op && op->schema) {
        status = opr_fail(OPREG_UNAVAILABLE, "the plugin that declared %s is no longer in use", name);
    } else if (op && op->kernels) {
        opr_error_set("%s has a kernel from %s, but no loaded plugin declares that operation", name,
                      op->kernels->plugin->name);
    } else {
        opr_error_set("unknown operation '%s'", name);
        name_nearest(registry, name);
    }
    opr_unlock(registry);
    opr_error_append_absent_plugins(registry);
    return status;
}

opreg_status opreg_op_find(const opreg_registry *registry, const char *name, const opreg_op **op) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(name);
    OPR_REQUIRE(op);
    *op = (const opreg_op *)opr_table_find(&registry->operations, name);
    if (*op && opr_snapshot_of(*op)->schema)
        return OPREG_OK;
    *op = NULL;
    return opr_op_missing(registry, name);
}

const opreg_schema *opreg_op_schema(const opreg_op *op) {
    return op ? op->schema : NULL;
}
