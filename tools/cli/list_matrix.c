// opreg list --matrix: the table of operations by device, as text or as a page in Markdown.
#include "inspect.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/// A type of device has one column, that of its first device.
typedef struct column {
    char type[64];
    const opreg_device_info *device;
} column;

typedef struct matrix {
    const selection *kernels;
    column *columns;
    int count;
} matrix;

static void find_columns(matrix *grid, const opreg_list *devices, const char *wanted) {
    for (int64_t i = 0; i < opreg_list_count(devices); i++) {
        const opreg_device_info *device = opreg_list_item(devices, i);
        column *next = &grid->columns[grid->count];
        int length = (int)strcspn(device->name, ":");
        next->device = device;
        snprintf(next->type, sizeof next->type, "%.*s", length, device->name);
        for (char *letter = next->type; *letter; letter++) // As kernels are listed.
            *letter = (char)tolower((unsigned char)*letter);
        bool is_first = !device->name[length] || strcmp(device->name + length, ":0") == 0;
        grid->count += is_first && (!wanted || cli_is_of_type(wanted, next->type));
    }
}

/// The kernels of the operation that the kernel at `first` has.
static selection row_at(const selection *kernels, int64_t first) {
    selection row = {.items = kernels->items + first};
    while (first + row.count < kernels->count && strcmp(row.items[row.count]->op, row.items[0]->op) == 0)
        row.count++;
    return row;
}

/// `provider` may be NULL for all.
static opreg_dtypes dtypes_in(const selection *row, const char *type, const char *provider) {
    opreg_dtypes dtypes = 0;
    for (int64_t i = 0; i < row->count; i++)
        if (strcmp(row->items[i]->device, type) == 0 &&
            (!provider || strcmp(row->items[i]->provider, provider) == 0))
            dtypes |= OPREG_DTYPE_BIT(row->items[i]->dtype);
    return dtypes;
}

static int print_text(const matrix *grid) {
    table cells = {.columns = 1 + grid->count};
    table_add_headings(&cells, "OPERATION");
    for (const column *each = grid->columns; each < grid->columns + grid->count; each++) {
        if (each->device->reason)
            table_add(&cells, CLI_BOLD, "%s (%s)", each->type, each->device->status);
        else
            table_add(&cells, CLI_BOLD, "%s", each->type);
    }
    for (int64_t first = 0; first < grid->kernels->count;) {
        selection row = row_at(grid->kernels, first);
        table_add(&cells, CLI_PLAIN, "%s", row.items[0]->op);
        for (int i = 0; i < grid->count; i++)
            table_add(&cells, CLI_PLAIN, "%s",
                      text_of_dtypes(dtypes_in(&row, grid->columns[i].type, NULL)).text);
        first += row.count;
    }
    return table_print(&cells, 0);
}

static bool outranks(const opreg_kernel_info *a, const opreg_kernel_info *b) {
    return a->priority != b->priority ? a->priority > b->priority : strcmp(a->provider, b->provider) < 0;
}

/// The provider that comes after `last`, or first for NULL, as its kernel of the highest priority.
static const opreg_kernel_info *next_provider(const selection *row, const char *type,
                                              const opreg_kernel_info *last) {
    const opreg_kernel_info *next = NULL;
    for (int64_t i = 0; i < row->count; i++) {
        const opreg_kernel_info *kernel = row->items[i];
        bool fits = strcmp(kernel->device, type) == 0 && (!last || outranks(last, kernel)) &&
                    (!next || outranks(kernel, next));
        for (int64_t j = 0; fits && j < row->count; j++)
            fits = row->items[j]->priority <= kernel->priority || strcmp(row->items[j]->device, type) != 0 ||
                   strcmp(row->items[j]->provider, kernel->provider) != 0;
        next = fits ? kernel : next;
    }
    return next;
}

static void print_cell(const selection *row, const char *type) {
    const opreg_kernel_info *kernel = next_provider(row, type, NULL);
    fputs(kernel ? " " : " -", stdout);
    while (kernel) {
        printf("`%s`: %s", kernel->provider, text_of_dtypes(dtypes_in(row, type, kernel->provider)).text);
        kernel = next_provider(row, type, kernel);
        fputs(kernel ? "<br>" : "", stdout);
    }
    fputs(" |", stdout);
}

static void print_page(const matrix *grid) {
    fputs("# Operations by device\n\n"
          "`opreg list --matrix --markdown` writes this page from the plugins' kernels. A cell gives each "
          "provider, by\n"
          "priority, with its dtypes. A given device may lack some of them: `opreg list --matrix` shows what "
          "this\n"
          "machine has.\n\n"
          "`integer` is int8 to int64 and uint8 to uint64. `floating` is float16, bfloat16, float32 and "
          "float64. `numeric`\n"
          "is those and `complex`, and `all` adds bool and `float8`.\n\n| Operation |",
          stdout);
    for (const column *each = grid->columns; each < grid->columns + grid->count; each++)
        printf(" `%s`%s |", each->type,
               strcmp(each->device->status, "not compiled") == 0 ? " (not compiled)" : "");
    fputs("\n|---|", stdout);
    for (int i = 0; i < grid->count; i++)
        fputs("---|", stdout);
    for (int64_t first = 0; first < grid->kernels->count;) {
        selection row = row_at(grid->kernels, first);
        printf("\n| `%s` |", row.items[0]->op);
        for (int i = 0; i < grid->count; i++)
            print_cell(&row, grid->columns[i].type);
        first += row.count;
    }
    putchar('\n');
}

int print_matrix(const opreg_registry *registry, const selection *kernels, const char *device,
                 bool markdown) {
    opreg_list *devices;
    if (opreg_list_devices(registry, &devices) != OPREG_OK)
        return cli_fail_library();
    matrix grid = {.kernels = kernels, .columns = calloc((size_t)opreg_list_count(devices), sizeof(column))};
    int status = grid.columns ? EXIT_DONE : cli_fail("out of memory");
    if (grid.columns) {
        find_columns(&grid, devices, device);
        if (markdown)
            print_page(&grid);
        else
            status = print_text(&grid);
    }
    free(grid.columns);
    opreg_list_destroy(devices);
    return status;
}
