// Finds the launch parameters that the settings give a kernel.
#include "base/spelling.h"
#include "registry/calls/context.h"
#include "registry/list.h"

/// What a rule is matched against.
typedef struct subject {
    const opreg_op *op;
    const char *device, *format, *provider;
    const opreg_device_properties *properties; ///< NULL on the host.
    opreg_dtype dtype;
} subject;

static bool applies(const opr_rule *rule, const subject *kernel) {
    return opreg_dtype_in(kernel->dtype, rule->dtypes) &&
           (!rule->device || opr_same_letters(rule->device, kernel->device)) &&
           (!rule->format || strcmp(rule->format, kernel->format) == 0) &&
           (!rule->provider || strcmp(rule->provider, kernel->provider) == 0) &&
           (!rule->model ||
            (kernel->properties && strcmp(rule->model, kernel->properties->description) == 0));
}

/// The parameter that counts, with its rule; or NULL.
static const opr_parameter *find(const subject *kernel, const char *name, const opr_rule **giver) {
    for (const opr_rule *const *rule = kernel->op->rules; *rule; rule++) {
        if (!applies(*rule, kernel))
            continue;
        *giver = *rule;
        for (const opr_parameter *each = (*rule)->parameters; each; each = each->next)
            if (strcmp(each->name, name) == 0)
                return each;
    }
    return NULL;
}

int64_t opr_parameter_value(const opreg_context *ctx, const char *name, int64_t fallback) {
    const opr_context *whole = opr_context_of(ctx);
    const opr_target *target = whole->running;
    const opr_kernel *kernel = target ? target->kernel : NULL;
    if (!kernel || (!*kernel->op->rules && !whole->tuner))
        return fallback;
    subject running = {.op = kernel->op,
                       .device = opr_device_name(ctx),
                       .format = kernel->row.format,
                       .provider = kernel->provider,
                       .properties = ctx->device == OPREG_HOST ? NULL : opreg_context_properties(ctx),
                       .dtype = target->dtype};
    const opr_rule *rule = NULL;
    const opr_parameter *found = find(&running, name, &rule);
    if (whole->tuner && !target->caller && (!found || rule->source == OPR_FROM_TUNE))
        return whole->tuner(whole->tuner_user, name, fallback);
    return found ? found->value : fallback;
}

void opreg_context_set_tuner(opreg_context *ctx, opreg_tuner tuner, void *user) {
    if (!ctx)
        return;
    opr_context_of(ctx)->tuner = tuner;
    opr_context_of(ctx)->tuner_user = user;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const opreg_parameter_info *)a)->name, ((const opreg_parameter_info *)b)->name);
}

opreg_status opreg_list_parameters(const opreg_context *ctx, const opreg_kernel_info *kernel,
                                   opreg_list **list) {
    OPR_REQUIRE(list);
    *list = NULL;
    OPR_REQUIRE(ctx);
    OPR_REQUIRE(kernel);
    const opreg_registry *registry = opreg_context_registry(ctx);
    bool on_host = strcmp(kernel->device, OPR_HOST_DEVICE) == 0;
    subject listed = {.device = kernel->device,
                      .format = kernel->format,
                      .provider = kernel->provider,
                      .properties = on_host ? NULL : opreg_context_properties(ctx),
                      .dtype = kernel->dtype};
    OPREG_TRY(opreg_op_find(registry, kernel->op, &listed.op));
    opreg_list made = {.item_size = sizeof(opreg_parameter_info)};
    for (const opr_rule *const *rule = listed.op->rules; *rule; rule++) {
        const opr_rule *giver;
        for (const opr_parameter *each = (*rule)->parameters; each; each = each->next)
            if (find(&listed, each->name, &giver) == each)
                opr_list_add(&made, &(opreg_parameter_info){.struct_size = sizeof(opreg_parameter_info),
                                                            .tuned = giver->source == OPR_FROM_TUNE,
                                                            .name = each->name,
                                                            .value = each->value,
                                                            .settings = registry->settings.file});
    }
    opr_list_sort(&made, 0, compare_names);
    return opr_list_finish(&made, list);
}
