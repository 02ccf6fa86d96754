// Runs a plugin's entry function, and collects what it registers.
#include "registry/plugins/loader.h"

#include <fenv.h>
#include <stdlib.h>

enum { LONGEST_NAME = 63 };

/// Whether a plugin's struct reaches to the end of the pointer `field`. Unlike sizeof, this stays put when
/// the struct grows.
#define REACHES(type, object, field) ((object)->struct_size >= offsetof(type, field) + sizeof(uintptr_t))

opreg_plugin *opr_plugin_create(opreg_registry *registry, const char *name, const char *path) {
    opreg_plugin *plugin = calloc(1, sizeof *plugin);
    if (!plugin)
        return NULL;
    plugin->registry = registry;
    plugin->priority = OPREG_PRIORITY_PLUGIN;
    plugin->name = opr_arena_text(&plugin->arena, name);
    plugin->path = path ? opr_arena_text(&plugin->arena, path) : NULL;
    if (plugin->name && (plugin->path || !path))
        return plugin;
    opr_plugin_free(plugin);
    return NULL;
}

void opr_plugin_free(opreg_plugin *plugin) {
    for (opr_provision *each = plugin->provisions; each; each = each->next_in_plugin)
        opr_backend_free(&each->backend);
    opr_arena_free(&plugin->arena);
    free(plugin);
}

/// Keeps the first failure, which stands even if the entry function ignores it.
static opreg_status note(opreg_plugin *plugin, opreg_status status) {
    if (status != OPREG_OK && plugin->failure == OPREG_OK && plugin->state == OPR_LOADING) {
        plugin->failure = status;
        plugin->reason = opr_arena_text(&plugin->arena, opreg_last_error());
    }
    return status;
}

opreg_status opr_plugin_enter(opreg_plugin *plugin, opreg_plugin_entry_function *entry) {
    fenv_t before;
    fegetenv(&before);
    opreg_status status = entry(&opr_host, plugin);
    fesetenv(&before);
    if (plugin->failure != OPREG_OK)
        return opr_fail(plugin->failure, "%s", plugin->reason ? plugin->reason : "out of memory");
    if (status != OPREG_OK) {
        opr_plugin_advise_or_disable(plugin, "ask its maker, who can give one with host->refuse");
        return opr_fail(status, "its entry function returned '%s' and gave no reason",
                        opreg_status_name(status));
    }
    if (!plugin->introduced) {
        opr_plugin_advise(plugin, "define it with OPREG_PLUGIN");
        return opr_fail(OPREG_INCOMPATIBLE, "its entry function did not introduce it");
    }
    return OPREG_OK;
}

static bool is_name(const char *text) {
    size_t length =
        text ? strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.") : 0;
    return length > 0 && length <= LONGEST_NAME && !text[length];
}

static opreg_status refuse_name(const char *what, const char *text) {
    return opr_fail(OPREG_INVALID_ARGUMENT,
                    "'%s' is no name for %s: use up to %d letters, digits, '_', '-' and '.'",
                    text ? text : "", what, LONGEST_NAME);
}

opreg_status opr_plugin_set_name(opreg_plugin *plugin, const char *name) {
    if (!is_name(name))
        return refuse_name("a provider", name);
    const char *kept = opr_arena_text(&plugin->arena, name);
    if (!kept)
        return opr_no_memory();
    plugin->name = kept;
    return OPREG_OK;
}

opreg_status opr_plugin_heed_settings(opreg_plugin *plugin) {
    if (!plugin->at_start || !opr_settings_disable(&plugin->registry->settings, plugin->name))
        return OPREG_OK;
    plugin->verdict = OPR_SKIPPED;
    return opr_fail(OPREG_UNAVAILABLE, "OPREG_DISABLE or the settings file names it");
}

static opreg_status introduce(opreg_plugin *plugin, const opreg_plugin_header *header) {
    if (plugin->introduced || !header || !REACHES(opreg_plugin_header, header, name))
        return opr_fail(OPREG_INCOMPATIBLE, "it did not introduce itself once, with a whole header");
    OPREG_TRY(opr_plugin_check_abi(plugin, header->abi));
    OPREG_TRY(opr_plugin_set_name(plugin, header->name));
    if (plugin->manifest_name && strcmp(plugin->manifest_name, header->name) != 0) {
        opr_plugin_advise(plugin, "give OPREG_PLUGIN the name that opreg_add_plugin or the manifest has");
        return opr_fail(OPREG_INCOMPATIBLE, "its manifest calls it '%s', and its library '%s'",
                        plugin->manifest_name, header->name);
    }
    plugin->introduced = true;
    return opr_plugin_check_name(plugin);
}

opreg_status opr_host_introduce(opreg_plugin *plugin, const opreg_plugin_header *header) {
    return note(plugin, introduce(plugin, header));
}

static opreg_status check_open(const opreg_plugin *plugin, const void *items, int64_t count) {
    if (!plugin->introduced || plugin->state != OPR_LOADING)
        return opr_fail(OPREG_INVALID_ARGUMENT,
                        "a plugin registers in its entry function, after `introduce`");
    if (count < 0 || (count > 0 && !items))
        return opr_fail(OPREG_INVALID_ARGUMENT, "it registers a table that is NULL or has a negative length");
    return OPREG_OK;
}

static bool is_signature(const opreg_signature *signature) {
    return signature && REACHES(opreg_signature, signature, unpack) && is_name(signature->op) &&
           signature->text && signature->format && signature->unpack;
}

static bool is_schema(const opreg_schema *schema) {
    if (!schema || !REACHES(opreg_schema, schema, infer) || !is_signature(schema->signature) ||
        !schema->infer || !schema->params || schema->input_count < 0 || schema->attribute_count < 0 ||
        schema->output_count < 1)
        return false;
    for (int64_t i = (int64_t)schema->input_count + schema->attribute_count + schema->output_count; i-- > 0;)
        if (!schema->params[i] || !REACHES(opreg_param, schema->params[i], compute))
            return false;
    return true;
}

static opreg_status check_schema(opreg_plugin *plugin, const opreg_schema *schema) {
    if (!is_schema(schema))
        return opr_fail(OPREG_INVALID_ARGUMENT, "it declares an operation that opreg-declc did not write");
    int64_t count = (int64_t)schema->input_count + schema->attribute_count + schema->output_count;
    bool known = count <= OPREG_MAX_PARAMS && schema->variable_count <= OPREG_MAX_VARIABLES;
    for (int64_t i = 0; known && i < count; i++)
        known = schema->params[i]->kind < OPREG_KIND_END && schema->params[i]->dtype < OPREG_DTYPE_END;
    if (known)
        return OPREG_OK;
    opr_plugin_advise_or_disable(plugin, "upgrade opreg");
    return opr_fail(OPREG_INCOMPATIBLE, "its operation %s has arguments that need a newer opreg",
                    schema->signature->op);
}

/// Readers use every field, so a shorter schema is copied and padded with zeros. NULL when memory runs out.
static const opreg_schema *at_full_size(opreg_plugin *plugin, const opreg_schema *schema) {
    if (schema->struct_size >= sizeof *schema)
        return schema;
    opreg_schema *whole = opr_arena_array(&plugin->arena, 1, sizeof *whole);
    if (whole) {
        memcpy(whole, schema, schema->struct_size);
        whole->struct_size = sizeof *whole;
    }
    return whole;
}

static opreg_status add_operation(opreg_plugin *plugin, const opreg_schema *given) {
    OPREG_TRY(check_schema(plugin, given));
    const opreg_schema *schema = at_full_size(plugin, given);
    opr_declaration *declaration = opr_arena_array(&plugin->arena, 1, sizeof *declaration);
    if (!schema || !declaration)
        return opr_no_memory();
    *declaration = (opr_declaration){
        .schema = schema, .given = given, .plugin = plugin, .next_in_plugin = plugin->declarations};
    plugin->declarations = declaration;
    plugin->declaration_count++;
    return OPREG_OK;
}

opreg_status opr_host_add_operations(opreg_plugin *plugin, const opreg_schema *const *schemas,
                                     int64_t count) {
    opreg_status status = check_open(plugin, schemas, count);
    for (int64_t i = 0; status == OPREG_OK && i < count; i++)
        status = add_operation(plugin, schemas[i]);
    return note(plugin, status);
}

static opreg_status check_priority(const opreg_plugin *plugin, int32_t priority) {
    if (plugin->is_override || (priority > 0 && priority < OPREG_PRIORITY_OVERRIDE))
        return OPREG_OK;
    return opr_fail(OPREG_INVALID_ARGUMENT, "a plugin's priority is from 1 to %d, and not %d",
                    OPREG_PRIORITY_OVERRIDE - 1, priority);
}

/// Checks a row, and fills in what it leaves to the plugin and the declaration.
static opreg_status complete_row(const opreg_plugin *plugin, opreg_kernel *row) {
    if (!is_signature(row->signature) || !row->function)
        return opr_fail(OPREG_INVALID_ARGUMENT, "it lacks its signature or its function; use OPREG_KERNEL");
    if (!is_name(row->device) && !(row->device && strcmp(row->device, OPREG_EVERY_DEVICE) == 0))
        return refuse_name("a type of device", row->device);
    if (row->dtypes == 0 || (row->dtypes & 1))
        return opr_fail(OPREG_INVALID_ARGUMENT,
                        "its set of dtypes is wrong: OPREG_KERNEL takes one dtype, and OPREG_KERNELS a set");
    OPREG_TRY(opr_needs_check(row->needs));
    row->dtypes &= OPREG_DTYPES_ALL; // Those of later releases cannot occur here.
    row->format = row->format ? row->format : row->signature->format;
    if (!row->priority)
        row->priority = row->flags & OPREG_REFERENCE ? OPREG_PRIORITY_REFERENCE : plugin->priority;
    OPREG_TRY(check_priority(plugin, row->priority));
    if (plugin->is_override && row->priority < OPREG_PRIORITY_OVERRIDE)
        row->priority = OPREG_PRIORITY_OVERRIDE;
    return OPREG_OK;
}

static opreg_status add_kernel(opreg_plugin *plugin, const opreg_kernel *row, const char *format) {
    if (!format)
        return opr_no_memory();
    if (!*format || (!(row->signature->flags & OPREG_SIGNATURE_DENSE_OR_SPARSE) &&
                     (strcmp(format, OPR_DENSE) == 0) != (strcmp(row->signature->format, OPR_DENSE) == 0)))
        return opr_fail(OPREG_INVALID_ARGUMENT, "%s cannot take the format '%s'", row->signature->op, format);
    opr_kernel *kernel = opr_arena_array(&plugin->arena, 1, sizeof *kernel);
    if (!kernel)
        return opr_no_memory();
    kernel->row = *row;
    kernel->row.format = format;
    kernel->plugin = plugin;
    kernel->provider = row->flags & OPREG_REFERENCE ? OPR_REFERENCE : plugin->name;
    kernel->next_in_plugin = plugin->kernels;
    plugin->kernels = kernel;
    plugin->kernel_count += __builtin_popcountll(row->dtypes);
    return OPREG_OK;
}

/// A row with several formats is a kernel for each.
static opreg_status add_row(opreg_plugin *plugin, opreg_kernel *row) {
    OPREG_TRY(complete_row(plugin, row));
    const char *rest = row->format;
    for (const char *space; (space = strchr(rest, ' ')); rest = space + 1)
        OPREG_TRY(
            add_kernel(plugin, row, opr_arena_format(&plugin->arena, "%.*s", (int)(space - rest), rest)));
    return add_kernel(plugin, row, rest);
}

static opreg_status add_kernels(opreg_plugin *plugin, const char *rows, int64_t count) {
    OPREG_TRY(check_open(plugin, rows, count));
    for (int64_t i = 0; i < count; i++) {
        uint32_t size;
        memcpy(&size, rows, sizeof size);
        if (size < offsetof(opreg_kernel, file))
            return opr_fail(OPREG_INVALID_ARGUMENT,
                            "row %" PRId64 " of its kernels has the struct_size %u; use OPREG_KERNEL", i,
                            size);
        opreg_kernel row = {0};
        memcpy(&row, rows, size < sizeof row ? size : sizeof row);
        rows += size;
        row.file = row.file ? row.file : "?";
        opreg_status status = add_row(plugin, &row);
        if (status != OPREG_OK)
            return opr_blame(status, "the kernel at %s:%d: ", row.file, row.line);
    }
    return OPREG_OK;
}

opreg_status opr_host_add_kernels(opreg_plugin *plugin, const opreg_kernel *kernels, int64_t count) {
    return note(plugin, add_kernels(plugin, (const char *)kernels, count));
}

static opreg_status add_service(opreg_plugin *plugin, const char *name, int32_t version, const void *table) {
    OPREG_TRY(check_open(plugin, table, 1));
    if (!is_name(name))
        return refuse_name("a service", name);
    opr_service made = {opr_arena_text(&plugin->arena, name), version, table, plugin, plugin->services};
    opr_service *service = opr_arena_copy(&plugin->arena, &made, 1, sizeof made);
    if (!made.name || !service)
        return opr_no_memory();
    plugin->services = service;
    return OPREG_OK;
}

opreg_status opr_host_add_service(opreg_plugin *plugin, const char *name, int32_t version,
                                  const void *table) {
    return note(plugin, add_service(plugin, name, version, table));
}

static opreg_status enumerate_none(void *user, int32_t index, opreg_device_properties *properties,
                                   opreg_reason *reason) {
    (void)user, (void)index, (void)properties;
    return opreg_because(reason, OPREG_UNAVAILABLE, "the registry was started with OPREG_NO_DEVICES");
}

static opreg_status add_backend(opreg_plugin *plugin, const opreg_backend *table) {
    OPREG_TRY(check_open(plugin, table, 1));
    if (!REACHES(opreg_backend, table, enumerate) || !table->enumerate)
        return opr_fail(OPREG_INVALID_ARGUMENT, "its backend lacks its struct_size, or `enumerate`");
    if (!is_name(table->name))
        return refuse_name("a type of device", table->name);
    opr_provision *provision = opr_arena_array(&plugin->arena, 1, sizeof *provision);
    if (!provision)
        return opr_no_memory();
    memcpy(&provision->backend.table, table,
           table->struct_size < sizeof *table ? table->struct_size : sizeof *table);
    // A backend with no `open` stands for one that was not compiled, and has no driver to open.
    if (plugin->registry->opens_no_driver && provision->backend.table.open)
        provision->backend.table.enumerate = enumerate_none;
    provision->backend.plugin = plugin;
    pthread_mutex_init(&provision->backend.lock, NULL);
    provision->next_in_plugin = plugin->provisions;
    plugin->provisions = provision;
    return OPREG_OK;
}

opreg_status opr_host_add_backend(opreg_plugin *plugin, const opreg_backend *backend) {
    return note(plugin, add_backend(plugin, backend));
}

opreg_status opr_host_set_priority(opreg_plugin *plugin, int32_t priority) {
    OPREG_TRY(note(plugin, check_priority(plugin, priority)));
    plugin->priority = priority;
    return OPREG_OK;
}

const char *opr_host_option(opreg_plugin *plugin, const char *key) {
    if (!key)
        return NULL;
    opr_note_asked(&plugin->registry->settings, plugin->name, key);
    return opr_settings_option(&plugin->registry->settings, plugin->name, key);
}

opreg_status opr_host_refuse(opreg_plugin *plugin, opreg_status status, const char *reason) {
    const char *own = reason ? strrchr(reason, ';') : NULL;
    if (plugin->state == OPR_LOADING && own && own[1] == ' ' && own[2])
        opr_plugin_advise(plugin, "%s", own + 2);
    else if (plugin->state == OPR_LOADING)
        opr_plugin_advise_or_disable(plugin, "put that right");
    return note(plugin, opr_fail(status == OPREG_OK ? OPREG_FAILED : status, "%s",
                                 reason && *reason ? reason : "it refused to load"));
}
