// The end of `opreg check`'s report: what a device serves, and what to write next.
#include "check_outcome.h"

#include <inttypes.h>
#include <string.h>

/// A longer list is cut short in the text. The JSON has it all.
enum { MOST_NAMES = 16 };

/// Without --plugin, the device's own kernels are those that were written for it.
static bool is_own(const void *user, const opreg_kernel_info *kernel) {
    const cli_selection *selection = user;
    return selection->plugins ? cli_is_on_trial(selection, kernel->plugin)
                              : !kernel->everywhere && strcmp(kernel->provider, "reference") != 0;
}

int cli_cover(cli_selection *selection, cli_visit *visit) {
    const check_stock stock = {.type = visit->device->type,
                               .dtypes = visit->device->dtypes,
                               .kernels = selection->all,
                               .blocked = selection->blocked,
                               .kernel_count = selection->all_count,
                               .blocked_count = selection->blocked_count,
                               .is_own = is_own,
                               .user = selection};
    return check_cover(opreg_context_registry(selection->ctx), &stock, &selection->arena, &visit->coverage) ==
                   OPREG_OK
               ? EXIT_DONE
               : cli_refuse(selection, "%s", opreg_last_error());
}

/// Prints the name numbered `index` of `count`.
static void print_name(const char *name, int64_t index, int64_t count) {
    if (index < MOST_NAMES)
        printf("%s%s", index > 0 ? ", " : "", name);
    else if (index == MOST_NAMES)
        printf(" and %" PRId64 " more", count - MOST_NAMES);
}

static void print_source(const check_coverage *coverage, check_source source, const char *label) {
    const int64_t count = coverage->counts[source];
    printf("  %3" PRId64 " %s%s", count, label, count > 0 ? ": " : "");
    for (int64_t i = 0, shown = 0; i < coverage->count; i++)
        if (coverage->operations[i].source == source)
            print_name(coverage->operations[i].name, shown++, count);
    putchar('\n');
}

static void print_step(const check_step *step) {
    fputs("  ", stdout);
    for (int64_t i = 0; i < step->primitive_count; i++) {
        const check_primitive *each = &step->primitives[i];
        printf("%s%s", i > 0 ? ", " : "", each->op);
        if (i + 1 == step->primitive_count || each[1].dtype != each->dtype)
            printf(" in %s", opreg_dtype_name(each->dtype));
    }
    fputs(" would unlock ", stdout);
    for (int64_t i = 0; i < step->unlocked_count; i++)
        print_name(step->unlocked[i], i, step->unlocked_count);
    putchar('\n');
}

void cli_print_coverage(const cli_outcome *outcome, const cli_visit *visit) {
    const check_coverage *coverage = &visit->coverage;
    if (!coverage->operations)
        return;
    printf("\n%scoverage on %s:%s %" PRId64 " of %" PRId64 " operations\n", cli_paint(stdout, CLI_BOLD),
           visit->device->name, cli_paint(stdout, CLI_PLAIN),
           coverage->count - coverage->counts[SOURCE_MISSING], coverage->count);
    print_source(coverage, SOURCE_OWN,
                 outcome->selection->plugins ? "by the plugin's own kernels" : "by its own kernels");
    static const char *const labels[SOURCE_END] = {NULL, "by other plugins' kernels", "by portable kernels",
                                                   "by composites", "not at all"};
    for (check_source source = SOURCE_OTHER; source < SOURCE_END; source++)
        if (coverage->counts[source] > 0)
            print_source(coverage, source, labels[source]);
    if (coverage->step_count > 0)
        puts("primitives to write next, in this order:");
    for (int32_t i = 0; i < coverage->step_count; i++)
        print_step(&coverage->steps[i]);
}
