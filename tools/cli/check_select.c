// Finds the devices and kernels that `opreg check` or `opreg bench` is asked about.
#include "check_command.h"

#include "base/spelling.h"

#include <opreg/partitioned.h>

#include <fnmatch.h>
#include <string.h>

typedef struct filter {
    const char *pattern, *provider, *format;
    opreg_dtype dtype;
    bool with_yardstick;
    bool left_out_yardstick; ///< A result.
} filter;

static int refuse_empty(const cli_arguments *arguments, cli_selection *selection, bool only_yardstick) {
    const char *pattern = arguments->words[0];
    opr_nearest nearest = {.wanted = pattern};
    bool matched = !pattern;
    for (int64_t i = 0; !matched && i < selection->all_count; i++) {
        const opreg_kernel_info *kernel = &selection->all[i];
        matched = fnmatch(pattern, kernel->op, 0) == 0;
        if (i == 0 || strcmp(kernel->op, selection->all[i - 1].op) != 0)
            opr_nearest_offer(&nearest, kernel->op);
    }
    if (!matched)
        return cli_refuse(selection, "no operation with a kernel matches '%s'%s", pattern,
                          opr_nearest_hint(&nearest));
    check_text asked = {""};
    if (pattern)
        check_append(&asked, " for '%s'", pattern);
    static const char *const filters[][2] = {
        {"--dtype", "with"}, {"--format", "in the format"}, {"--provider", "from"}, {"--plugin", "in"}};
    for (int64_t i = 0; i < OPREG_COUNT(filters); i++)
        if (cli_flag_value(arguments, filters[i][0]))
            check_append(&asked, " %s %s", filters[i][1], cli_flag_value(arguments, filters[i][0]));
    if (only_yardstick)
        check_append(&asked, " besides those of %s, which the others are compared with", selection->against);
    if (selection->need_ranks > 0)
        check_append(&asked, " but those of partitioned matrices, which need several ranks");
    check_text where = {""};
    if (!selection->plugins || cli_flag_value(arguments, "--device"))
        check_append(&where, " on %s", selection->device);
    return cli_refuse(
        selection, "nothing to %s:%s there is no kernel%s\n  see what there is, on every device: opreg list",
        arguments->command->name, where.text, asked.text);
}

static bool is_wanted(const cli_selection *selection, filter *f, const cli_device *device,
                      const opreg_kernel_info *kernel) {
    if (strcmp(kernel->device, device->type) != 0 || (f->dtype && kernel->dtype != f->dtype) ||
        (f->format && strcmp(kernel->format, f->format) != 0) ||
        (f->pattern && fnmatch(f->pattern, kernel->op, 0) != 0) ||
        (f->provider && strcmp(kernel->provider, f->provider) != 0))
        return false;
    // A plugin answers for its reference kernels too, and for what its device gets from other plugins.
    bool is_yardstick = strcmp(kernel->provider, selection->against) == 0;
    bool is_own = cli_is_on_trial(selection, kernel->plugin);
    if (selection->plugins && !is_own && !(device->is_own && kernel->everywhere))
        return false;
    if (!is_yardstick || f->provider || f->with_yardstick || (is_own && (kernel->flags & OPREG_REFERENCE)))
        return true;
    f->left_out_yardstick = true;
    return false;
}

/// Whether the kernel takes or makes a partitioned matrix.
static bool needs_ranks(const cli_selection *selection, const opreg_kernel_info *kernel) {
    const opreg_op *op;
    if (strcmp(kernel->format, OPREG_PARTITIONED) == 0)
        return true;
    if (!(kernel->flags & OPREG_COLLECTIVE) ||
        opreg_op_find(opreg_context_registry(selection->ctx), kernel->op, &op) != OPREG_OK)
        return false;
    const opreg_schema *schema = opreg_op_schema(op);
    const opreg_param *out = schema->params[schema->input_count + schema->attribute_count];
    return out->kind == OPREG_KIND_SPARSE && strcmp(out->choices[0], OPREG_PARTITIONED) == 0;
}

/// Gives each device its kernels, and drops those that have none, unless the plugin adds them.
static void share_out(cli_selection *selection, filter *f) {
    selection->kernels = check_allocate(&selection->arena, selection->all_count, sizeof(opreg_kernel_info *));
    int64_t kept = 0;
    for (int64_t d = 0; d < selection->device_count; d++) {
        cli_device device = selection->devices[d];
        device.is_own = cli_is_on_trial(selection, device.backend.plugin);
        device.is_needed = device.is_needed || device.is_own;
        device.first = selection->count;
        for (const opreg_kernel_info *each = selection->all; each < selection->all + selection->all_count;
             each++) {
            if (!is_wanted(selection, f, &device, each))
                continue;
            if (needs_ranks(selection, each)) {
                selection->need_ranks++;
                continue;
            }
            selection->kernels[selection->count++] = each;
            device.is_needed = device.is_needed || !each->everywhere;
        }
        device.count = selection->count - device.first;
        if (device.count > 0 || device.is_own)
            selection->devices[kept++] = device;
    }
    selection->device_count = kept;
}

int cli_select_devices(const cli_arguments *arguments, bool with_yardstick, int64_t timeout,
                       cli_selection *selection) {
    const char *device = cli_flag_value(arguments, "--device"),
               *against = cli_flag_value(arguments, "--against");
    *selection =
        (cli_selection){.device = device ? device : "cpu", .against = against ? against : "reference"};
    filter f = {arguments->words[0], cli_flag_value(arguments, "--provider"),
                cli_flag_value(arguments, "--format"), .with_yardstick = with_yardstick};
    if (cli_flag_dtype(arguments, &f.dtype) != EXIT_DONE)
        return EXIT_USAGE;
    if (cli_load(arguments, timeout, selection) != EXIT_DONE ||
        cli_survey(selection, selection->plugins ? device : selection->device, timeout) != EXIT_DONE)
        return EXIT_FAILED;
    share_out(selection, &f);
    if (selection->count == 0)
        return refuse_empty(arguments, selection, f.left_out_yardstick);
    selection->device = selection->devices->name;
    return EXIT_DONE;
}

void cli_selection_free(cli_selection *selection) {
    opr_arena_free(&selection->arena);
    if (selection->ctx)
        opreg_context_destroy(selection->ctx);
    if (selection->yardstick)
        opreg_context_destroy(selection->yardstick);
}

bool cli_same_call(const opreg_kernel_info *a, const opreg_kernel_info *b) {
    return a->dtype == b->dtype && strcmp(a->op, b->op) == 0 && strcmp(a->format, b->format) == 0;
}

bool cli_can_compare(const cli_selection *selection, const opreg_kernel_info *kernel, check_text *reason) {
    if (!kernel->available) {
        check_append(reason, "no plugin declares this operation, or its device cannot be used");
        return false;
    }
    if (strcmp(kernel->format, "dense") != 0 && !check_knows_format(kernel->format)) {
        check_append(reason, "check cannot make a matrix in the format %s", kernel->format);
        return false;
    }
    for (int64_t i = 0; i < selection->all_count; i++) {
        const opreg_kernel_info *other = &selection->all[i];
        if (cli_same_call(other, kernel) && strcmp(other->device, "cpu") == 0 &&
            strcmp(other->provider, selection->against) == 0)
            return true;
    }
    check_append(reason, "%s has no kernel to compare with; --against names another provider",
                 selection->against);
    return false;
}
