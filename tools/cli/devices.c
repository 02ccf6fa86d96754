// opreg devices: where kernels can run.
#include "inspect.h"

int print_devices(const opreg_list *devices, int indent) {
    table cells = {.columns = 3};
    table_add_headings(&cells, "DEVICE STATUS");
    table_add(&cells, CLI_PLAIN, "%s", "");
    for (int64_t i = 0; i < opreg_list_count(devices); i++) {
        const opreg_device_info *device = opreg_list_item(devices, i);
        table_add(&cells, CLI_PLAIN, "%s", device->name);
        table_add(&cells, device->reason ? CLI_YELLOW : CLI_GREEN, "%s", device->status);
        table_add(&cells, CLI_PLAIN, "%s",
                  device->reason       ? device->reason
                  : device->properties ? device->properties->description
                                       : "");
    }
    return table_print(&cells, indent);
}

static void write_properties(opr_json *json, const opreg_device_properties *properties) {
    opr_json_text(json, "description", properties->description);
    opr_json_int(json, "memory_bytes", properties->memory_bytes);
    opr_json_int(json, "largest_allocation", properties->largest_allocation);
    opr_json_int(json, "alignment", properties->alignment);
    opr_json_bool(json, "keeps_subnormals", properties->keeps_subnormals);
    opr_json_open(json, "dtypes", '[');
    for (opreg_dtype dtype = 1; dtype < OPREG_DTYPE_END; dtype++)
        if (opreg_dtype_in(dtype, properties->dtypes))
            opr_json_text(json, NULL, opreg_dtype_name(dtype));
    opr_json_close(json, ']');
}

void write_devices(opr_json *json, const char *key, const opreg_list *devices) {
    opr_json_open(json, key, '[');
    for (int64_t i = 0; i < opreg_list_count(devices); i++) {
        const opreg_device_info *device = opreg_list_item(devices, i);
        opr_json_open(json, NULL, '{');
        opr_json_text(json, "name", device->name);
        opr_json_text(json, "status", device->status);
        opr_json_text(json, "reason", device->reason);
        if (device->properties)
            write_properties(json, device->properties);
        opr_json_close(json, '}');
    }
    opr_json_close(json, ']');
}

static int run(const cli_arguments *arguments) {
    opreg_registry *registry;
    opreg_list *devices;
    if (opreg_registry_global(NULL, &registry) != OPREG_OK ||
        opreg_list_devices(registry, &devices) != OPREG_OK)
        return cli_fail_library();
    int status = EXIT_DONE;
    if (cli_flag_value(arguments, "--json"))
        write_devices(&(opr_json){.stream = cli_results()}, NULL, devices);
    else
        status = print_devices(devices, 0);
    opreg_list_destroy(devices);
    return status;
}

const cli_command devices_command = {
    .name = "devices",
    .words = "",
    .summary = "Lists the devices, and why any cannot be used.",
    .flags = (const cli_flag[]){{"--json", NULL, "write JSON", false}, {0}},
    .run = run,
};
