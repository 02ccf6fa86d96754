// Puts each operation's kernels in the order that calls try them, and publishes that as a snapshot.
#include "base/spelling.h"
#include "registry/registry.h"
#include "registry/tensors/tensor.h"

#include <fnmatch.h>
#include <stdlib.h>

void opr_mark_stale(opreg_op *op) {
    if (op->stale)
        return;
    op->stale = true;
    op->next_stale = op->registry->stale;
    op->registry->stale = op;
}

static bool serves(const opr_kernel *kernel, const opr_device *device) {
    if (kernel->device)
        return kernel->device == device;
    if (!kernel->row.extension)
        return device->id == OPREG_HOST || device->provisions;
    const opr_provision *provision = opr_device_provision(device);
    return provision && opr_extension(&provision->backend.table, kernel->row.extension, 1);
}

/// The dtypes that `provider` serves on the device, for the operation and format of `like`.
static opreg_dtypes served_dtypes(const opr_kernel *like, const opr_device *device, const char *provider) {
    opreg_dtypes dtypes = 0;
    for (const opr_kernel *each = like->op->kernels; each; each = each->next_in_op)
        if (each->plugin->state == OPR_LOADED && serves(each, device) &&
            strcmp(each->provider, provider) == 0 && strcmp(each->row.format, like->row.format) == 0)
            dtypes |= each->row.dtypes;
    return dtypes;
}

/// Sorts the kernel's dtypes by the source of the latest preference that applies, where that names this
/// kernel's provider. A preference does not apply to a key that its provider lacks.
static void sort_dtypes(const opr_kernel *kernel, const opr_device *device, const opr_rule *const *rules,
                        opreg_dtypes by_source[OPR_SOURCE_END]) {
    opreg_dtypes open = kernel->row.dtypes;
    by_source[OPR_NO_SOURCE] = open;
    for (const opr_rule *rule; open && (rule = *rules); rules++) {
        if ((rule->device && !opr_same_letters(rule->device, device->entry.name)) ||
            (rule->format && strcmp(rule->format, kernel->row.format) != 0))
            continue;
        if (strcmp(rule->prefer, kernel->provider) == 0) {
            by_source[rule->source] |= open & rule->dtypes;
            by_source[OPR_NO_SOURCE] &= ~(open & rule->dtypes);
        }
        open &= ~(rule->dtypes & served_dtypes(kernel, device, rule->prefer));
    }
}

static int order_of(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

/// Nothing here depends on the order of loading.
static int compare_choices(const void *left, const void *right) {
    const opr_choice *a = left, *b = right;
    int order = order_of(a->device, b->device);
    order = order ? order : order_of(b->kernel->plugin->is_override, a->kernel->plugin->is_override);
    order = order ? order : order_of(b->preferred, a->preferred);
    order = order ? order : order_of(b->kernel->row.priority, a->kernel->row.priority);
    order = order ? order : strcmp(a->kernel->provider, b->kernel->provider);
    order = order ? order : order_of(!a->kernel->device, !b->kernel->device);
    order = order ? order : strcmp(a->kernel->row.format, b->kernel->row.format);
    return order ? order : order_of((int64_t)a->dtypes, (int64_t)b->dtypes);
}

static int64_t add_choices(const opr_kernel *kernel, const opr_device *device, const opr_rule *const *rules,
                           opr_choice *choices) {
    opreg_dtypes by_source[OPR_SOURCE_END] = {0};
    sort_dtypes(kernel, device, rules, by_source);
    int64_t count = 0;
    for (opr_source source = OPR_NO_SOURCE; source < OPR_SOURCE_END; source++)
        if (by_source[source])
            choices[count++] = (opr_choice){kernel, by_source[source], device->id, source, device};
    return count;
}

/// The preferences that name the operation, latest first, up to a NULL. The caller frees them.
static const opr_rule **preferences_of(const opreg_op *op) {
    size_t count = 0;
    for (const opr_rule *rule = op->registry->preferences; rule; rule = rule->next)
        count++;
    const opr_rule **rules = malloc((count + 1) * sizeof(opr_rule *)), **next = rules;
    if (!rules)
        return NULL;
    for (const opr_rule *rule = op->registry->preferences; rule; rule = rule->next)
        if (rule->prefer && fnmatch(rule->op, op->entry.name, 0) == 0)
            *next++ = rule;
    *next = NULL;
    return rules;
}

static int64_t gather_choices(const opreg_op *op, const opr_rule *const *rules, opr_choice *choices) {
    int64_t count = 0;
    for (const opr_kernel *kernel = op->kernels; kernel; kernel = kernel->next_in_op) {
        if (kernel->plugin->state != OPR_LOADED)
            continue;
        if (kernel->device)
            count += add_choices(kernel, kernel->device, rules, choices + count);
        size_t position = 0;
        for (const opr_entry *entry;
             !kernel->device && (entry = opr_table_next(&op->registry->devices, &position));) {
            const opr_device *device = (const opr_device *)entry;
            if (serves(kernel, device))
                count += add_choices(kernel, device, rules, choices + count);
        }
    }
    qsort(choices, (size_t)count, sizeof *choices, compare_choices);
    return count;
}

/// Whether the operation is elementwise, with no attributes, and one or two inputs of one dtype.
static bool is_direct(const opreg_schema *schema) {
    if (!(schema->flags & OPREG_SCHEMA_ELEMENTWISE) || schema->attribute_count > 0 ||
        schema->input_count < 1 || schema->input_count > 2)
        return false;
    for (int32_t i = 0; i < schema->input_count; i++) {
        const opreg_param *param = schema->params[i];
        if (param->variable != 0 || (param->flags & (OPREG_PARAM_WIDEN | OPREG_PARAM_REAL)))
            return false;
    }
    return schema->params[schema->input_count]->variable <= 0;
}

/// Notes the host's first choice for each dtype, where that kernel takes every call.
static bool add_direct_targets(opr_arena *arena, opr_snapshot *snapshot) {
    const opreg_schema *schema = snapshot->schema;
    const opreg_param *out = schema->params[schema->input_count];
    const bool may_convert = out->variable < 0 || (out->flags & (OPREG_PARAM_WIDEN | OPREG_PARAM_REAL));
    opr_target *targets =
        opr_arena_array(arena, (may_convert ? 2 : 1) * (size_t)OPREG_DTYPE_END, sizeof *targets);
    if (!targets)
        return false;
    bool in_place =
        schema->params[0]->flags & schema->params[schema->input_count - 1]->flags & OPREG_PARAM_IN_PLACE;
    opreg_dtypes open = OPREG_DTYPES_ALL;
    for (int64_t i = 0; i < snapshot->count && snapshot->choices[i].device == OPREG_HOST; i++) {
        const opr_kernel *kernel = snapshot->choices[i].kernel;
        opreg_dtypes first = open & snapshot->choices[i].dtypes;
        open &= ~first;
        const bool is_plain = !kernel->row.accepts && !kernel->row.needs &&
                              !opr_kernel_is_collective(kernel) && !opr_kernel_takes_slots(kernel);
        for (; first && is_plain; first &= first - 1) {
            const opreg_dtype dtype = __builtin_ctzll(first), out_dtype = opr_param_dtype(out, dtype);
            const bool converts = out_dtype != dtype;
            targets[converts * OPREG_DTYPE_END + dtype] =
                (opr_target){.function = kernel->row.function,
                             .kernel = kernel,
                             .dtype = dtype,
                             .size = (uint8_t)opreg_dtype_size(dtype),
                             .alignment_mask = (uint8_t)(opr_dtype_alignment(dtype) - 1),
                             .in_place = in_place && !converts,
                             .out_dtype = (uint8_t)out_dtype};
        }
    }
    snapshot->direct = targets;
    snapshot->converting = may_convert ? targets + OPREG_DTYPE_END : NULL;
    snapshot->direct_inputs = schema->input_count;
    return true;
}

/// An earlier snapshot that says the same is used again, so switching a plugin off and on costs no memory.
static const opr_snapshot *keep_snapshot(opreg_op *op, opr_snapshot wanted) {
    size_t bytes = (size_t)wanted.count * sizeof *wanted.choices;
    for (const opr_snapshot *old = op->snapshots; old; old = old->older)
        if (old->schema == wanted.schema && old->count == wanted.count &&
            memcmp(old->choices, wanted.choices, bytes) == 0)
            return old;
    opr_arena *arena = &op->registry->arena;
    wanted.older = op->snapshots;
    wanted.choices = opr_arena_copy(arena, wanted.choices, (size_t)wanted.count, sizeof *wanted.choices);
    if (!wanted.choices || (wanted.schema && is_direct(wanted.schema) && !add_direct_targets(arena, &wanted)))
        return NULL;
    const opr_snapshot *made = opr_arena_copy(arena, &wanted, 1, sizeof wanted);
    if (made)
        op->snapshots = made;
    return made;
}

static const opr_snapshot *make_snapshot(opreg_op *op) {
    opr_snapshot wanted = {0};
    for (const opr_declaration *each = op->declarations; each; each = each->next_in_op)
        if (each->plugin->state == OPR_LOADED)
            wanted.schema = each->schema;
    size_t kernels = 0;
    for (const opr_kernel *kernel = op->kernels; kernel; kernel = kernel->next_in_op)
        kernels += kernel->device ? 1 : op->registry->devices.count;
    opr_choice *choices = malloc((OPR_SOURCE_END * kernels + 1) * sizeof *choices);
    const opr_rule **rules = preferences_of(op);
    const opr_snapshot *snapshot = NULL;
    if (choices && rules) {
        wanted.count = gather_choices(op, rules, choices);
        wanted.choices = choices;
        snapshot = keep_snapshot(op, wanted);
    }
    free(rules);
    free(choices);
    return snapshot;
}

static void drop_dead_kernels(opreg_op *op) {
    for (opr_kernel **link = &op->kernels; *link;) {
        if (opr_plugin_is_present((*link)->plugin))
            link = &(*link)->next_in_op;
        else
            *link = (*link)->next_in_op;
    }
}

opreg_status opr_publish(opreg_registry *registry) {
    for (opreg_op *op = registry->stale; op; op = op->next_stale) {
        op->upcoming = make_snapshot(op);
        if (!op->upcoming)
            return opr_no_memory();
    }
    for (opreg_op *op = registry->stale; op; op = op->next_stale) {
        if (op->upcoming->schema)
            op->schema = op->upcoming->schema;
        atomic_store_explicit(&op->snapshot, op->upcoming, memory_order_release);
        drop_dead_kernels(op);
        op->stale = false;
    }
    registry->stale = NULL;
    return OPREG_OK;
}
