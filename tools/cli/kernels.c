// Selects kernels, and writes them as a table or as JSON.
#include "inspect.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool matches(const opreg_kernel_info *kernel, filter wanted) {
    return (!wanted.pattern || fnmatch(wanted.pattern, kernel->op, 0) == 0) &&
           (!wanted.device || cli_is_of_type(wanted.device, kernel->device)) &&
           (!wanted.provider || strcmp(wanted.provider, kernel->provider) == 0) &&
           (!wanted.dtype || wanted.dtype == kernel->dtype);
}

int select_kernels(const opreg_registry *registry, filter wanted, selection *kernels) {
    *kernels = (selection){0};
    if (opreg_list_kernels(registry, &kernels->list) != OPREG_OK)
        return cli_fail_library();
    int64_t count = opreg_list_count(kernels->list);
    kernels->items = calloc((size_t)count + 1, sizeof(opreg_kernel_info *));
    if (!kernels->items)
        return cli_fail("out of memory");
    for (int64_t i = 0; i < count; i++)
        if (matches(opreg_list_item(kernels->list, i), wanted))
            kernels->items[kernels->count++] = opreg_list_item(kernels->list, i);
    return EXIT_DONE;
}

void selection_free(selection *kernels) {
    opreg_list_destroy(kernels->list);
    free(kernels->items);
}

static int compare_rows(const void *left, const void *right) {
    const opreg_kernel_info *a = *(const opreg_kernel_info *const *)left,
                            *b = *(const opreg_kernel_info *const *)right;
    int order = strcmp(a->op, b->op);
    order = order ? order : strcmp(a->device, b->device);
    order = order ? order : strcmp(a->format, b->format);
    order = order ? order : b->preferred - a->preferred;
    order = order ? order : (b->priority > a->priority) - (b->priority < a->priority);
    return order ? order : strcmp(a->provider, b->provider);
}

static void add_row(table *cells, const opreg_kernel_info *kernel, opreg_dtypes dtypes) {
    const char *note = kernel->preferred ? "preferred" : "";
    table_add(cells, CLI_PLAIN, "%s", kernel->op);
    table_add(cells, CLI_PLAIN, "%s", kernel->device);
    table_add(cells, CLI_PLAIN, "%s", kernel->format);
    table_add(cells, CLI_PLAIN, "%s", kernel->provider);
    table_add(cells, CLI_PLAIN, "%d", kernel->priority);
    table_add(cells, CLI_PLAIN, "%s", text_of_dtypes(dtypes).text);
    table_add(cells, CLI_YELLOW, "%s", kernel->available ? note : "unavailable");
}

int print_kernels(const selection *kernels, int indent) {
    size_t bytes = (size_t)kernels->count * sizeof(opreg_kernel_info *);
    const opreg_kernel_info **rows = malloc(bytes + 1);
    if (!rows)
        return cli_fail("out of memory");
    memcpy(rows, kernels->items, bytes);
    qsort(rows, (size_t)kernels->count, sizeof(opreg_kernel_info *), compare_rows);
    table cells = {.columns = 7};
    table_add_headings(&cells, "OPERATION DEVICE FORMAT PROVIDER PRIORITY DTYPES");
    table_add(&cells, CLI_PLAIN, "%s", "");
    opreg_dtypes dtypes = 0;
    for (int64_t i = 0; i < kernels->count; i++) {
        dtypes |= OPREG_DTYPE_BIT(rows[i]->dtype);
        if (i + 1 == kernels->count || compare_rows(&rows[i], &rows[i + 1]) != 0) {
            add_row(&cells, rows[i], dtypes);
            dtypes = 0;
        }
    }
    free(rows);
    return table_print(&cells, indent);
}

void write_kernels(opr_json *json, const char *key, const selection *kernels) {
    opr_json_open(json, key, '[');
    for (int64_t i = 0; i < kernels->count; i++) {
        const opreg_kernel_info *kernel = kernels->items[i];
        opr_json_open(json, NULL, '{');
        opr_json_text(json, "op", kernel->op);
        opr_json_text(json, "device", kernel->device);
        opr_json_text(json, "dtype", opreg_dtype_name(kernel->dtype));
        opr_json_text(json, "format", kernel->format);
        opr_json_text(json, "provider", kernel->provider);
        opr_json_int(json, "priority", kernel->priority);
        opr_json_bool(json, "available", kernel->available);
        opr_json_close(json, '}');
    }
    opr_json_close(json, ']');
}
