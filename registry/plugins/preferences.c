// The application's preferences among providers.
#include "base/spelling.h"
#include "registry/registry.h"

#include <fnmatch.h>

static bool same_preferences(const opr_rule *a, const opr_rule *b) {
    return a->source == b->source && a->dtypes == b->dtypes && strcmp(a->op, b->op) == 0 &&
           strcmp(a->prefer, b->prefer) == 0 &&
           (a->device && b->device ? opr_same_letters(a->device, b->device) : a->device == b->device);
}

/// One that was given before is moved to the front, so that repeats take no memory.
static opreg_status add_preference(opreg_registry *registry, opr_rule wanted) {
    const opr_rule **link = &registry->preferences;
    while (*link && !same_preferences(*link, &wanted))
        link = (const opr_rule **)&(*link)->next;
    opr_arena *arena = &registry->arena;
    const bool is_repeat = *link != NULL;
    opr_rule *rule = is_repeat ? (opr_rule *)*link : opr_arena_copy(arena, &wanted, 1, sizeof wanted);
    if (is_repeat)
        *link = rule->next;
    else if (!rule || !(rule->op = opr_arena_text(arena, wanted.op)) ||
             (wanted.device && !(rule->device = opr_arena_text(arena, wanted.device))))
        return opr_no_memory();
    rule->next = registry->preferences;
    registry->preferences = rule;
    size_t position = 0;
    for (opr_entry *entry; (entry = opr_table_next(&registry->operations, &position));)
        if (fnmatch(rule->op, entry->name, 0) == 0)
            opr_mark_stale((opreg_op *)entry);
    const opreg_status status = opr_publish(registry);
    if (status == OPREG_OK)
        return OPREG_OK;
    registry->preferences = rule->next;
    if (is_repeat) {
        rule->next = *link;
        *link = rule;
    }
    return status;
}

opreg_status opreg_prefer(opreg_registry *registry, const char *op, const char *device, opreg_dtype dtype,
                          const char *provider) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(op);
    OPR_REQUIRE(provider);
    if (dtype != OPREG_NO_DTYPE && !opreg_dtype_in(dtype, OPREG_DTYPES_ALL))
        return opr_fail(OPREG_WRONG_TYPE, "%d is not the number of a dtype", dtype);
    char type[80];
    snprintf(type, sizeof type, "%.*s", device ? (int)strcspn(device, ":") : 0, device ? device : "");
    opr_rule rule = {.op = op,
                     .device = device ? type : NULL,
                     .dtypes = dtype ? OPREG_DTYPE_BIT(dtype) : OPREG_DTYPES_ALL,
                     .source = OPR_FROM_API};
    opreg_device id;
    const opreg_op *named;
    if (!strpbrk(op, "*?["))
        OPREG_TRY(opreg_op_find(registry, op, &named));
    if (device)
        OPREG_TRY(opreg_device_find(registry, device, &id));
    OPREG_TRY(opr_provider_find(registry, provider, &rule.prefer));
    opr_lock(registry);
    opreg_status status = add_preference(registry, rule);
    opr_unlock(registry);
    return status;
}
