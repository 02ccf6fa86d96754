// opreg doctor: says whether the installation works, and if not, what is wrong.
#include "inspect.h"
#include "probe.h"

#include <opreg/ops.h>

#include <string.h>
#include <unistd.h>

/// A plugin whose backend did not survive looking for its devices.
typedef struct fault {
    const char *plugin, *outcome;
    struct fault *next;
} fault;

typedef struct findings {
    int problems;
    opreg_registry *registry;
    opr_json *json; ///< NULL for text.
    opr_arena arena;
    fault *faults;
} findings;

/// A finding with a remedy is a problem, which makes the command fail. Any other is a note.
OPREG_PRINTF(3, 4) static void report(findings *found, const char *remedy, const char *format, ...) {
    char text[8192];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    found->problems += remedy != NULL;
    if (found->json) {
        opr_json_open(found->json, NULL, '{');
        opr_json_text(found->json, "kind", remedy ? "problem" : "note");
        opr_json_text(found->json, "text", text);
        opr_json_text(found->json, "remedy", remedy);
        opr_json_close(found->json, '}');
        return;
    }
    printf("  %s%s%s %s\n", cli_paint(stdout, remedy ? CLI_RED : CLI_YELLOW),
           remedy ? "problem:" : "note:", cli_paint(stdout, CLI_PLAIN), text);
    if (remedy)
        printf("    remedy: %s\n", remedy);
}

static void print_heading(const char *text) {
    printf("\n%s%s%s\n", cli_paint(stdout, CLI_BOLD), text, cli_paint(stdout, CLI_PLAIN));
}

static void print_settings(const opreg_list *settings) {
    for (int64_t i = 0; i < opreg_list_count(settings); i++) {
        const opreg_setting_info *setting = opreg_list_item(settings, i);
        bool absent = strcmp(setting->name, "search") == 0 && access(setting->value, F_OK) != 0;
        printf("  %-9s %s%s\n", setting->name, setting->value, absent ? " (absent)" : "");
    }
}

static void examine_plugins(findings *found, const opreg_list *plugins) {
    for (int64_t i = 0; i < opreg_list_count(plugins); i++) {
        const opreg_plugin_info *plugin = opreg_list_item(plugins, i);
        if (strcmp(plugin->status, "failed") == 0)
            report(found, plugin->remedy, "the plugin %s failed to load from %s", plugin->name, plugin->path);
    }
}

typedef struct driver_trial {
    opreg_registry *registry;
    const opreg_list *plugins;
    const char *alone; ///< The one plugin that stays, or NULL for all.
} driver_trial;

static bool lists_devices(void *argument) {
    const driver_trial *trial = argument;
    for (int64_t i = 0; trial->alone && i < opreg_list_count(trial->plugins); i++) {
        const opreg_plugin_info *other = opreg_list_item(trial->plugins, i);
        if (!other->reason && strcmp(other->name, trial->alone) != 0 &&
            opreg_plugin_enable(trial->registry, other->name, false) != OPREG_OK)
            return false;
    }
    opreg_list *devices;
    return opreg_list_devices(trial->registry, &devices) == OPREG_OK;
}

/// Drivers open long after loading. A plugin whose driver would end this process is switched off.
static opreg_status try_drivers(findings *found, const opreg_list *plugins) {
    driver_trial trial = {found->registry, plugins, NULL};
    if (!probe_run(lists_devices, &trial))
        return OPREG_OK;
    for (int64_t i = opreg_list_count(plugins); i-- > 0;) {
        const opreg_plugin_info *plugin = opreg_list_item(plugins, i);
        trial.alone = plugin->name;
        const char *outcome = plugin->reason ? NULL : probe_run(lists_devices, &trial);
        if (!outcome)
            continue;
        fault made = {plugin->name, opr_arena_text(&found->arena, outcome), found->faults};
        found->faults = opr_arena_copy(&found->arena, &made, 1, sizeof made);
        if (!made.outcome || !found->faults)
            return OPREG_OUT_OF_MEMORY;
        OPREG_TRY(opreg_plugin_enable(found->registry, plugin->name, false));
    }
    return OPREG_OK;
}

static void examine_drivers(findings *found) {
    for (const fault *each = found->faults; each; each = each->next) {
        char remedy[160];
        snprintf(remedy, sizeof remedy,
                 "mend it or its driver, or leave the plugin out with OPREG_DISABLE=%s", each->plugin);
        // A sound driver of many GPUs may take that long to start.
        bool is_slow = strstr(each->outcome, "hangs");
        report(found, is_slow ? NULL : remedy, "the plugin %s cannot list its devices: %s", each->plugin,
               each->outcome);
    }
}

/// Their names are bare. Other plugins may declare operations of their own without them.
static bool has_built_in(const opreg_list *operations) {
    for (int64_t i = 0; i < opreg_list_count(operations); i++) {
        const opreg_schema *schema = opreg_list_item(operations, i);
        if (!strchr(schema->signature->op, '.'))
            return true;
    }
    return false;
}

static void examine_kernels(findings *found, const opreg_list *operations, const opreg_list *kernels) {
    if (!has_built_in(operations))
        report(found,
               "see that the plugin operations is in opreg/plugins beside libopreg, and is not disabled",
               "no plugin declares a built-in operation");
    // Both lists are in the order of the operations' names.
    int64_t next_op = 0, next_kernel = 0;
    for (;;) {
        const opreg_schema *schema = opreg_list_item(operations, next_op);
        const opreg_kernel_info *kernel = opreg_list_item(kernels, next_kernel);
        if (!schema && !kernel)
            return;
        int order = schema ? -1 : 1;
        if (schema && kernel)
            order = strcmp(schema->signature->op, kernel->op);
        if (order < 0)
            report(found, NULL, "%s is declared, but has no kernel", schema->signature->op);
        else if (order > 0)
            report(found, NULL, "%s has a kernel for %s, which no plugin declares", kernel->provider,
                   kernel->op);
        next_op += order <= 0;
        for (const opreg_kernel_info *same = kernel; order >= 0 && same && strcmp(same->op, kernel->op) == 0;)
            same = opreg_list_item(kernels, ++next_kernel);
    }
}

static bool adds_rightly(void *registry) {
    float x1[] = {1, 2}, x2[] = {10, 20}, sum[] = {0, 0};
    const int64_t shape[] = {2};
    opreg_tensor a = opreg_tensor_wrap(x1, OPREG_FLOAT32, 1, shape),
                 b = opreg_tensor_wrap(x2, OPREG_FLOAT32, 1, shape),
                 out = opreg_tensor_wrap(sum, OPREG_FLOAT32, 1, shape);
    opreg_context *ctx;
    if (opreg_context_create(registry, &ctx) != OPREG_OK || opreg_ops_add(ctx, &a, &b, &out) != OPREG_OK)
        cli_fail_library();
    opreg_context_destroy(ctx);
    return sum[0] == 11 && sum[1] == 22;
}

static void examine_call(findings *found, const opreg_list *kernels) {
    const char *outcome = probe_run(adds_rightly, found->registry), *provider = "no plugin";
    for (int64_t i = opreg_list_count(kernels) - 1; i >= 0; i--) {
        const opreg_kernel_info *kernel = opreg_list_item(kernels, i);
        if (strcmp(kernel->op, "add") == 0 && strcmp(kernel->device, "cpu") == 0 &&
            kernel->dtype == OPREG_FLOAT32)
            provider = kernel->provider;
    }
    if (outcome)
        report(found, "see why with: opreg explain add --dtype float32, and: opreg check add",
               "a trial of add on cpu, whose kernel is from %s: %s", provider, outcome);
    else if (!found->json)
        printf("  a trial of add on cpu, whose kernel is from %s, gives the right sum\n", provider);
}

enum { SETTINGS, PLUGINS, DEVICES, OPERATIONS, KERNELS, LISTS };

static void examine(findings *found, opreg_list *const *lists) {
    examine_plugins(found, lists[PLUGINS]);
    examine_drivers(found);
    examine_kernels(found, lists[OPERATIONS], lists[KERNELS]);
    examine_call(found, lists[KERNELS]);
}

static int print_report(findings *found, opreg_list *const *lists) {
    print_heading("Settings");
    print_settings(lists[SETTINGS]);
    print_heading("Plugins");
    int status = print_plugins(lists[PLUGINS], 2);
    print_heading("Devices");
    status = status == EXIT_DONE ? print_devices(lists[DEVICES], 2) : status;
    print_heading("Findings");
    examine(found, lists);
    if (found->problems == 0)
        puts("\nNo problems. 'opreg check' tests every kernel.");
    return status;
}

static int write_report(findings *found, opreg_list *const *lists) {
    opr_json *json = found->json;
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "version", opreg_version());
    opr_json_int(json, "abi", OPREG_ABI);
    opr_json_open(json, "settings", '[');
    for (int64_t i = 0; i < opreg_list_count(lists[SETTINGS]); i++) {
        const opreg_setting_info *setting = opreg_list_item(lists[SETTINGS], i);
        opr_json_open(json, NULL, '{');
        opr_json_text(json, "name", setting->name);
        opr_json_text(json, "value", setting->value);
        opr_json_close(json, '}');
    }
    opr_json_close(json, ']');
    write_plugins(json, "plugins", lists[PLUGINS]);
    write_devices(json, "devices", lists[DEVICES]);
    opr_json_open(json, "findings", '[');
    examine(found, lists);
    opr_json_close(json, ']');
    opr_json_close(json, '}');
    return EXIT_DONE;
}

static int run(const cli_arguments *arguments) {
    static opreg_status (*const listers[LISTS])(const opreg_registry *, opreg_list **) = {
        opreg_list_settings, opreg_list_plugins, opreg_list_devices, opreg_list_operations,
        opreg_list_kernels};
    opr_json json = {.stream = cli_results()};
    findings found = {.json = cli_flag_value(arguments, "--json") ? &json : NULL};
    if (!found.json)
        printf("opreg %s, plugin ABI %d\n", opreg_version(), OPREG_ABI);
    opreg_list *lists[LISTS] = {0};
    opreg_status listed = probe_start_registry(NULL, &found.registry);
    for (int i = 0; listed == OPREG_OK && i < LISTS; i++) {
        listed = i == DEVICES ? try_drivers(&found, lists[PLUGINS]) : OPREG_OK;
        listed = listed == OPREG_OK ? listers[i](found.registry, &lists[i]) : listed;
    }
    int status = listed != OPREG_OK ? cli_fail_library()
                 : found.json       ? write_report(&found, lists)
                                    : print_report(&found, lists);
    if (found.problems > 0)
        status = cli_fail("doctor found %d problem%s", found.problems, found.problems == 1 ? "" : "s");
    for (int i = 0; i < LISTS; i++)
        opreg_list_destroy(lists[i]);
    opr_arena_free(&found.arena);
    return status;
}

const cli_command doctor_command = {
    .name = "doctor",
    .words = "",
    .summary = "Says whether the installation works, and if not, what is wrong.",
    .details = "Each plugin is tried in a child process first, so one that crashes or hangs is named.\n"
               "It fails if a plugin or the settings are broken, but not for a device that is unavailable.\n",
    .flags = (const cli_flag[]){{"--json", NULL, "write JSON", false}, {0}},
    .run = run,
};
