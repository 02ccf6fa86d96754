// Says why no kernel takes a call, and what does exist.
#include "registry/calls/call.h"

/// The most names that one line lists.
enum { MOST_NAMES = 12 };

typedef struct names {
    const char *items[MOST_NAMES + 1];
    int count;
} names;

static void add_name(names *list, const char *name) {
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->items[i], name) == 0)
            return;
    if (list->count < MOST_NAMES)
        list->items[list->count++] = name;
}

static void append_line(const char *lead, const names *list) {
    if (list->count == 0)
        return;
    opr_error_append("\n  %s ", lead);
    opr_error_append_texts(list->items);
}

/// What is near the key that was asked for.
typedef struct neighbours {
    opreg_dtypes dtypes;
    names formats, devices, declining, unpinned, callers;
} neighbours;

/// Those of a choice's dtypes for which its device has all that it needs.
static opreg_dtypes usable_dtypes(const opr_choice *choice) {
    opreg_dtypes usable = 0;
    for (opreg_dtype dtype = OPREG_BOOL; dtype < OPREG_DTYPE_END; dtype++)
        if (opreg_dtype_in(dtype, choice->dtypes) && opr_needs_are_met(choice, dtype))
            usable |= OPREG_DTYPE_BIT(dtype);
    return usable;
}

static neighbours survey(const opr_call *call, const opr_verdict *verdicts, const char *pin) {
    neighbours near = {0};
    for (int64_t i = 0; i < call->snapshot->count; i++) {
        const opr_choice *choice = &call->snapshot->choices[i];
        const opr_kernel *kernel = choice->kernel;
        bool here = choice->device == opr_device_type(call->device),
             format = strcmp(kernel->row.format, call->format) == 0;
        bool allowed = !pin || strcmp(pin, kernel->provider) == 0;
        if (verdicts[i] == OPR_LACKS_NEEDS || (!here && !kernel->device))
            continue;
        if (verdicts[i] == OPR_DECLINES || verdicts[i] == OPR_IS_UNAVAILABLE)
            add_name(&near.declining, kernel->provider);
        else if (verdicts[i] == OPR_NOT_PINNED)
            add_name(&near.unpinned, kernel->provider);
        else if (verdicts[i] == OPR_IS_CALLER)
            add_name(&near.callers, kernel->provider);
        else if (here && allowed && format)
            near.dtypes |= usable_dtypes(choice);
        else if (here && allowed && usable_dtypes(choice))
            add_name(&near.formats, kernel->row.format);
        else if (!here && format && opreg_dtype_in(call->target.dtype, choice->dtypes))
            add_name(&near.devices, choice->type->entry.name);
    }
    return near;
}

static void mention_fallback(const opr_call *call) {
    if (!call->ctx->may_fall_back)
        opr_error_append(
            "\n  falling back to the cpu is off; OPREG_FALLBACK=1 or opreg_context_set_fallback turns it on");
}

opreg_status opr_call_refuse_dtype(const opr_call *call, opreg_dtype dtype) {
    const opr_instance *instance = call->ctx->queue.instance;
    opr_error_set("%s: the device %s has no %s\n  it has ", call->op->entry.name, instance->name,
                  opreg_dtype_name(dtype));
    opr_error_append_dtypes(instance->properties.dtypes);
    mention_fallback(call);
    return OPREG_UNSUPPORTED;
}

opreg_status opr_call_miss(const opr_call *call, const opr_verdict *verdicts) {
    const char *op = call->op->entry.name, *device = opr_device_name(&call->ctx->visible),
               *dtype = opreg_dtype_name(call->target.dtype);
    const char *pin = opr_call_pin(call);
    // No other provider's hook was asked, so the message is still this one's reason.
    for (int64_t i = 0; pin && i < call->snapshot->count; i++)
        if (verdicts[i] == OPR_IS_UNAVAILABLE)
            return opr_blame(OPREG_UNAVAILABLE, "%s: the provider %s is unavailable: ", op, pin);
    neighbours near = survey(call, verdicts, pin);
    opr_error_set("no kernel for %s on %s with %s", op, device, dtype);
    if (call->schema->format_param >= 0)
        opr_error_append(" in the format %s", call->format);
    if (pin)
        opr_error_append(" from %s", pin);
    if (near.declining.count > 0) {
        opr_error_append(" accepts these arguments");
        append_line("declined by", &near.declining);
        opr_error_append_arguments(call->schema, call->args);
    } else if (near.dtypes) {
        opr_error_append("\n  on %s, %s takes ", device, op);
        opr_error_append_dtypes(near.dtypes);
    }
    for (int64_t i = 0; i < call->snapshot->count; i++)
        if (verdicts[i] == OPR_LACKS_NEEDS)
            opr_error_append_needs(&call->snapshot->choices[i], call->target.dtype);
    append_line("there are kernels for the formats", &near.formats);
    append_line("the key is held by", &near.unpinned);
    append_line("a kernel is not entered again by its own calls, which rules out", &near.callers);
    append_line("there is a kernel for that dtype on", &near.devices);
    if (call->device != OPREG_HOST && near.devices.count > 0)
        mention_fallback(call);
    if (call->snapshot->count == 0)
        opr_error_append("\n  no loaded plugin has any kernel for %s", op);
    opr_error_append_absent_plugins(call->op->registry);
    bool converts =
        near.dtypes && !near.declining.count && call->schema->dtype_param < call->schema->input_count;
    opr_error_append("\n  %ssee: opreg explain %s --device %s",
                     converts ? "convert the input with astype, or " : "", op, device);
    return near.declining.count > 0 ? OPREG_DECLINED : OPREG_NO_KERNEL;
}
