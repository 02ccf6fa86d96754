// What the subcommands that inspect the registry share: tables, sets of dtypes, and lists of kernels.
#ifndef OPREG_CLI_INSPECT_H
#define OPREG_CLI_INSPECT_H

#include "cli.h"

#include "base/arena.h"
#include "base/json.h"

// table.c

/// Text in aligned columns, under a row of headings. Start with `{.columns = ...}`.
typedef struct table {
    int columns;
    struct table_cell *first, *last;
    int64_t count;
    bool lacks_memory;
    opr_arena arena;
} table;

/// Fills the next cell, row by row.
OPREG_PRINTF(3, 4) void table_add(table *cells, cli_colour colour, const char *format, ...);
/// Adds the headings that `names` lists, with spaces between.
void table_add_headings(table *cells, const char *names);
/// Prints the table with each line indented, and frees it. Returns EXIT_DONE, or reports the failure.
int table_print(table *cells, int indent);

// dtypes.c

typedef struct dtypes_text {
    char text[192];
} dtypes_text;

/// Uses the names of sets, such as "floating", where it can. The empty set is "-".
dtypes_text text_of_dtypes(opreg_dtypes dtypes);
void write_dtypes(opr_json *json, const char *key, opreg_dtypes dtypes);

// kernels.c

/// Some of a registry's kernels, in the order of opreg_list_kernels.
typedef struct selection {
    opreg_list *list;
    const opreg_kernel_info **items;
    int64_t count;
} selection;

/// NULL, or OPREG_NO_DTYPE, is any.
typedef struct filter {
    const char *pattern, *device, *provider;
    opreg_dtype dtype;
} filter;

/// These return EXIT_DONE, or report the failure.
int select_kernels(const opreg_registry *registry, filter wanted, selection *kernels);
/// One row for each provider's kernels of an operation, device and format.
int print_kernels(const selection *kernels, int indent);
void write_kernels(opr_json *json, const char *key, const selection *kernels);
void selection_free(selection *kernels);

// list_matrix.c

/// `device` is the one column that is wanted, or NULL for all.
int print_matrix(const opreg_registry *registry, const selection *kernels, const char *device, bool markdown);

// show.c and show_page.c

/// Declares a kernel of the operation, in C. The schema has a prototype.
void print_prototype(const opreg_schema *schema);
/// `pattern` may be NULL for all.
int print_operations_page(const opreg_registry *registry, const char *pattern);

// markdown.c

/// Gives the global registry. With --markdown, gives a private one that is the same on every machine, with
/// the plugins that --plugin names. Destroy it whatever the exit status that this returns.
int start_registry(const cli_arguments *arguments, opreg_registry **registry);
/// Reports that nothing of the kind `what` matches.
int refuse_empty_page(const char *what);
/// Prints plain text so that only its backquotes are markup.
void markdown_prose(const char *text);
/// Prints `text` as code, within a row of a table.
void markdown_code_cell(const char *text);

// plugins.c and devices.c

int print_plugins(const opreg_list *plugins, int indent);
int print_devices(const opreg_list *devices, int indent);
void write_plugins(opr_json *json, const char *key, const opreg_list *plugins);
void write_devices(opr_json *json, const char *key, const opreg_list *devices);

#endif
