// Lists what a registry holds.
#include "registry/list.h"

#include <stdlib.h>

void opr_list_add(opreg_list *list, const void *item) {
    if (list->count == list->capacity) {
        int64_t capacity = 2 * list->capacity + 16;
        char *items = realloc(list->items, (size_t)capacity * list->item_size);
        if (!items) {
            list->lacks_memory = true;
            return;
        }
        list->items = items;
        list->capacity = capacity;
    }
    memcpy(list->items + (size_t)list->count++ * list->item_size, item, list->item_size);
}

opreg_status opr_list_finish(opreg_list *list, opreg_list **result) {
    *result = list->lacks_memory ? NULL : malloc(sizeof **result);
    if (!*result) {
        free(list->items);
        return opr_no_memory();
    }
    **result = *list;
    return OPREG_OK;
}

int64_t opreg_list_count(const opreg_list *list) {
    return list ? list->count : 0;
}

const void *opreg_list_item(const opreg_list *list, int64_t index) {
    if (!list || index < 0 || index >= list->count)
        return NULL;
    const void *item = list->items + (size_t)index * list->item_size;
    return list->holds_pointers ? *(const void *const *)item : item;
}

void opreg_list_destroy(opreg_list *list) {
    if (list)
        free(list->items);
    free(list);
}

void opr_list_sort(opreg_list *list, int64_t first, int (*compare)(const void *, const void *)) {
    if (list->count > first)
        qsort(list->items + (size_t)first * list->item_size, (size_t)(list->count - first), list->item_size,
              compare);
}

static int compare_schemas(const void *a, const void *b) {
    return strcmp((*(const opreg_schema *const *)a)->signature->op,
                  (*(const opreg_schema *const *)b)->signature->op);
}

opreg_status opreg_list_operations(const opreg_registry *registry, opreg_list **list) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(list);
    opreg_list made = {.item_size = sizeof(opreg_schema *), .holds_pointers = true};
    size_t position = 0;
    opr_lock(registry);
    for (const opr_entry *entry; (entry = opr_table_next(&registry->operations, &position));) {
        const opreg_schema *schema = opr_snapshot_of((const opreg_op *)entry)->schema;
        if (schema)
            opr_list_add(&made, &schema);
    }
    opr_unlock(registry);
    opr_list_sort(&made, 0, compare_schemas);
    return opr_list_finish(&made, list);
}

opreg_kernel_info opr_kernel_info(const opr_snapshot *snapshot, const opr_choice *choice, opreg_dtype dtype) {
    const opr_kernel *kernel = choice->kernel;
    return (opreg_kernel_info){
        .struct_size = sizeof(opreg_kernel_info),
        .flags = kernel->row.flags,
        .op = kernel->op->entry.name,
        .device = choice->type->entry.name,
        .format = kernel->row.format,
        .provider = kernel->provider,
        .dtype = dtype,
        .priority = kernel->row.priority,
        .file = kernel->row.file,
        .line = kernel->row.line,
        .available = snapshot->schema && !opr_device_obstacle(kernel->op->registry, choice->type),
        .conditional = kernel->row.accepts != NULL,
        .preferred = choice->preferred != OPR_NO_SOURCE,
        .plugin = kernel->plugin->name,
        .needs = kernel->row.needs,
        .everywhere = !kernel->device,
        .tuned = choice->preferred == OPR_FROM_TUNE,
        .settings = choice->preferred > OPR_FROM_API ? kernel->op->registry->settings.file : NULL};
}

typedef struct ranked_kernel {
    opreg_kernel_info info;
    int64_t place; ///< In its snapshot.
} ranked_kernel;

static int compare_kernels(const void *left, const void *right) {
    const ranked_kernel *a = left, *b = right;
    int order = strcmp(a->info.op, b->info.op);
    order = order ? order : strcmp(a->info.device, b->info.device);
    order = order ? order : a->info.dtype - b->info.dtype;
    order = order ? order : strcmp(a->info.format, b->info.format);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

/// Whether each tensor that a call must have can be of one of `dtypes`: its indices, for example.
static bool can_hold_arguments(const opreg_schema *schema, const char *format, opreg_dtypes dtypes) {
    for (int32_t i = 0; schema && i < schema->input_count + schema->attribute_count + schema->output_count;
         i++) {
        const opreg_param *param = schema->params[i];
        if (param->kind > OPREG_KIND_SPARSE_LIST || i == schema->dtype_param ||
            (param->flags & OPREG_PARAM_OPTIONAL))
            continue;
        if (param->variable >= 0 && param->variable != schema->params[schema->dtype_param]->variable &&
            !(schema->variables[param->variable]->dtypes & dtypes))
            return false;
        if (param->variable < 0 && param->dtype && !opreg_dtype_in(param->dtype, dtypes))
            return false;
    }
    const opreg_param *sparse = schema && schema->format_param >= 0 && strcmp(format, "dense") != 0
                                    ? schema->params[schema->format_param]
                                    : NULL;
    return !sparse || (schema->variables[sparse->index_variable]->dtypes & dtypes);
}

/// A kernel for every device is not listed where it could never run.
static bool fits_device(const opreg_registry *registry, const opreg_schema *schema, const opr_choice *choice,
                        opreg_dtype dtype) {
    const opr_backend *backend = choice->kernel->device ? NULL : opr_device_backend(registry, choice->type);
    bool has_dtype =
        choice->kernel->device || choice->device == OPREG_HOST || (backend && backend->count == 0);
    for (int32_t index = 0; backend && index < backend->count; index++) {
        const opreg_dtypes dtypes = backend->instances[index]->properties.dtypes;
        has_dtype =
            has_dtype ||
            (opreg_dtype_in(dtype, dtypes) &&
             (opreg_dtype_in(OPREG_FLOAT64, dtypes) || !(choice->kernel->row.flags & OPREG_USES_FLOAT64)) &&
             can_hold_arguments(schema, choice->kernel->row.format, dtypes));
    }
    return has_dtype;
}

static opreg_status list_kernels(const opreg_registry *registry, bool needs_are_met, opreg_list **list) {
    opreg_list made = {.item_size = sizeof(ranked_kernel)};
    size_t position = 0;
    opr_devices_enumerate(registry);
    opr_lock(registry);
    for (const opr_entry *entry; (entry = opr_table_next(&registry->operations, &position));) {
        const opr_snapshot *snapshot = opr_snapshot_of((const opreg_op *)entry);
        for (int64_t i = 0; i < snapshot->count; i++)
            for (opreg_dtypes rest = snapshot->choices[i].dtypes; rest; rest &= rest - 1)
                if (fits_device(registry, snapshot->schema, &snapshot->choices[i], __builtin_ctzll(rest)) &&
                    opr_needs_are_met(&snapshot->choices[i], __builtin_ctzll(rest)) == needs_are_met)
                    opr_list_add(&made, &(ranked_kernel){opr_kernel_info(snapshot, &snapshot->choices[i],
                                                                         __builtin_ctzll(rest)),
                                                         i});
    }
    opr_unlock(registry);
    opr_list_sort(&made, 0, compare_kernels);
    return opr_list_finish(&made, list);
}

opreg_status opreg_list_kernels(const opreg_registry *registry, opreg_list **list) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(list);
    return list_kernels(registry, true, list);
}

opreg_status opreg_list_blocked_kernels(const opreg_registry *registry, opreg_list **list) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(list);
    return list_kernels(registry, false, list);
}

opreg_status opreg_list_plugins(const opreg_registry *registry, opreg_list **list) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(list);
    opreg_list made = {.item_size = sizeof(opreg_plugin_info)};
    opr_lock(registry);
    for (const opreg_plugin *plugin = registry->plugins; plugin; plugin = plugin->next) {
        opr_plugin_state state = plugin->state;
        bool loaded = state == OPR_LOADED;
        const char *absent = state == OPR_FAILED ? "failed" : "disabled";
        if (state != OPR_FORGOTTEN)
            opr_list_add(&made,
                         &(opreg_plugin_info){.struct_size = sizeof(opreg_plugin_info),
                                              .name = plugin->name,
                                              .path = plugin->path,
                                              .status = loaded ? "loaded" : absent,
                                              .reason = plugin->reason,
                                              .operation_count = loaded ? plugin->declaration_count : 0,
                                              .kernel_count = loaded ? plugin->kernel_count : 0,
                                              .remedy = state == OPR_FAILED ? plugin->remedy : NULL});
    }
    opr_unlock(registry);
    return opr_list_finish(&made, list);
}

static int compare_devices(const void *a, const void *b) {
    return strverscmp(((const opreg_device_info *)a)->name, ((const opreg_device_info *)b)->name);
}

static void add_device(opreg_list *list, const opreg_registry *registry, const opr_device *device) {
    const opr_backend *backend = opr_device_backend(registry, device);
    opreg_device_info info = {.struct_size = sizeof info,
                              .name = device->entry.name,
                              .reason =
                                  backend ? backend->reason.text : opr_device_obstacle(registry, device)};
    if (!backend || backend->count == 0) {
        info.status =
            !info.reason ? "available" : opreg_status_name(backend ? backend->status : OPREG_UNAVAILABLE);
        opr_list_add(list, &info);
        return;
    }
    for (int32_t index = 0; index < backend->count; index++) {
        const opr_instance *instance = backend->instances[index];
        info.name = instance->name;
        info.properties = &instance->properties;
        info.reason = instance->is_lost                     ? instance->loss.text
                      : opr_instance_is_inherited(instance) ? "it was opened before this process was forked"
                                                            : NULL;
        info.status = info.reason ? "unavailable" : "available";
        opr_list_add(list, &info);
    }
}

opreg_status opreg_list_devices(const opreg_registry *registry, opreg_list **list) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(list);
    opreg_list made = {.item_size = sizeof(opreg_device_info)};
    const opr_entry *host = opr_table_find(&registry->devices, OPR_HOST_DEVICE);
    size_t position = 0;
    add_device(&made, registry, (const opr_device *)host);
    opr_devices_enumerate(registry);
    opr_lock(registry);
    for (const opr_entry *entry; (entry = opr_table_next(&registry->devices, &position));)
        if (entry != host && opr_device_is_known(registry, (const opr_device *)entry))
            add_device(&made, registry, (const opr_device *)entry);
    opr_unlock(registry);
    opr_list_sort(&made, 1, compare_devices);
    return opr_list_finish(&made, list);
}

static int compare_backends(const void *a, const void *b) {
    return strcmp(((const opreg_backend_info *)a)->name, ((const opreg_backend_info *)b)->name);
}

opreg_status opreg_list_backends(const opreg_registry *registry, opreg_list **list) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(list);
    opreg_list made = {.item_size = sizeof(opreg_backend_info)};
    size_t position = 0;
    opr_lock(registry);
    for (const opr_entry *entry; (entry = opr_table_next(&registry->devices, &position));) {
        const opr_provision *provision = opr_device_provision((const opr_device *)entry);
        if (provision)
            opr_list_add(&made, &(opreg_backend_info){.struct_size = sizeof(opreg_backend_info),
                                                      .name = entry->name,
                                                      .plugin = provision->backend.plugin->name,
                                                      .table = &provision->backend.table});
    }
    opr_unlock(registry);
    opr_list_sort(&made, 0, compare_backends);
    return opr_list_finish(&made, list);
}

static void add_setting(opreg_list *list, const char *name, const char *value) {
    if (value)
        opr_list_add(list, &(opreg_setting_info){
                               .struct_size = sizeof(opreg_setting_info), .name = name, .value = value});
}

opreg_status opreg_list_settings(const opreg_registry *registry, opreg_list **list) {
    OPR_REQUIRE(registry);
    OPR_REQUIRE(list);
    const opr_settings *settings = &registry->settings;
    opreg_list made = {.item_size = sizeof(opreg_setting_info)};
    add_setting(&made, "settings", settings->file);
    add_setting(&made, "threads", settings->threads_text);
    add_setting(&made, "fallback", settings->fallback ? "on" : NULL);
    add_setting(&made, "trace", settings->trace);
    for (const opr_text *place = settings->named_paths.first; place; place = place->next)
        add_setting(&made, "search", place->text);
    for (const opr_text *place = settings->default_paths.first; place; place = place->next)
        add_setting(&made, "search", place->text);
    for (const opr_text *note = settings->unmatched.first; note; note = note->next)
        add_setting(&made, "unmatched", note->text);
    return opr_list_finish(&made, list);
}
