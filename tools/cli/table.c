// Prints text in aligned columns.
#include "inspect.h"

#include <string.h>

enum { GAP = 2 };

struct table_cell {
    const char *text;
    cli_colour colour;
    struct table_cell *next;
};

void table_add(table *cells, cli_colour colour, const char *format, ...) {
    va_list values;
    va_start(values, format);
    struct table_cell made = {opr_arena_vformat(&cells->arena, format, values), colour, NULL};
    va_end(values);
    struct table_cell *cell = opr_arena_copy(&cells->arena, &made, 1, sizeof made);
    if (!made.text || !cell) {
        cells->lacks_memory = true;
        return;
    }
    *(cells->last ? &cells->last->next : &cells->first) = cell;
    cells->last = cell;
    cells->count++;
}

void table_add_headings(table *cells, const char *names) {
    while (*names) {
        int length = (int)strcspn(names, " ");
        table_add(cells, CLI_BOLD, "%.*s", length, names);
        names += length + (names[length] == ' ');
    }
}

static void print_cells(const table *cells, int indent, int *widths) {
    int column = 0;
    for (const struct table_cell *cell = cells->first; cell;
         cell = cell->next, column = (column + 1) % cells->columns)
        if ((int)strlen(cell->text) > widths[column])
            widths[column] = (int)strlen(cell->text);
    // Spaces wait for the text that follows them, so that no line ends in any.
    int spaces = indent;
    column = 0;
    for (const struct table_cell *cell = cells->first; cell;
         cell = cell->next, column = (column + 1) % cells->columns) {
        bool painted = cell->colour != CLI_PLAIN;
        if (*cell->text) {
            printf("%*s%s%s%s", spaces, "", painted ? cli_paint(stdout, cell->colour) : "", cell->text,
                   painted ? cli_paint(stdout, CLI_PLAIN) : "");
            spaces = 0;
        }
        spaces += widths[column] - (int)strlen(cell->text) + GAP;
        if (column == cells->columns - 1) {
            putchar('\n');
            spaces = indent;
        }
    }
}

int table_print(table *cells, int indent) {
    int *widths = opr_arena_array(&cells->arena, (size_t)cells->columns, sizeof *widths);
    bool whole = widths && !cells->lacks_memory;
    if (whole)
        print_cells(cells, indent, widths);
    opr_arena_free(&cells->arena);
    return whole ? EXIT_DONE : cli_fail("out of memory");
}
