// A project that `opreg new` makes: its files, which come from templates, and what fills their blanks.
#ifndef OPREG_NEW_PROJECT_H
#define OPREG_NEW_PROJECT_H

#include "base/arena.h"

#include <opreg/schema.h>

enum { NEW_MOST_FILES = 16, NEW_MOST_BLANKS = 24 };

typedef struct new_pair {
    const char *name, *text;
} new_pair;

/// All zeros is an empty project. Its texts last until its arena is freed.
typedef struct new_project {
    opr_arena arena;
    new_pair files[NEW_MOST_FILES], blanks[NEW_MOST_BLANKS];
    int file_count, blank_count;
} new_project;

// project.c

/// Ends the program where memory runs out. Nothing has been written by then.
OPREG_PRINTF(2, 3) char *new_text(new_project *project, const char *format, ...);
/// What stands for `blank`, such as "NEW_NAME", in the templates that are added afterwards.
void new_set(new_project *project, const char *blank, const char *text);
/// Adds a file, in place of any of that name.
void new_add_file(new_project *project, const char *name, const char *text);
/// Adds the files of templates/`folder`, with their blanks filled.
void new_add_templates(new_project *project, const char *folder);
/// Steps through files that the build embedded, from `*position`. False after the last.
bool new_next_embedded(const char **position, new_pair *file);

// write.c

/// Writes all the files or none, and replaces nothing. Returns NULL, or what went wrong.
const char *new_write(new_project *project, const char *folder);

// like.c

/// An operation's name as C has it.
char *new_c_name(new_project *project, const char *op);
/// The arguments with which a kernel of the operation calls that operation.
const char *new_forwarded_arguments(new_project *project, const opreg_schema *schema);
/// The operation's declaration, for an operation called `op`.
const char *new_declaration_like(new_project *project, const opreg_schema *schema, const char *op);
/// What goes before a row's other fields, so that it takes every format of the operation.
const char *new_formats_field(new_project *project, const opreg_schema *schema);
/// The portable kernel of `like`, for `op`. NULL where it has none that another plugin can build.
const char *new_portable_like(new_project *project, const char *like, const char *op);

#endif
