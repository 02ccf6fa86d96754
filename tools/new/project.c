// Fills in templates.
#include "project.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_LINE = 110 };

extern const char new_templates[];

char *new_text(new_project *project, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = opr_arena_vformat(&project->arena, format, values);
    va_end(values);
    if (!text) {
        (void)fputs("opreg: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return text;
}

static void put(new_pair *pairs, int *count, int most, new_pair pair) {
    int place = 0;
    while (place < *count && strcmp(pairs[place].name, pair.name) != 0)
        place++;
    assert(place < most);
    (void)most;
    pairs[place] = pair;
    *count += place == *count;
}

void new_set(new_project *project, const char *blank, const char *text) {
    put(project->blanks, &project->blank_count, NEW_MOST_BLANKS, (new_pair){blank, text});
}

void new_add_file(new_project *project, const char *name, const char *text) {
    put(project->files, &project->file_count, NEW_MOST_FILES, (new_pair){name, text});
}

bool new_next_embedded(const char **position, new_pair *file) {
    if (!**position)
        return false;
    *file = (new_pair){*position, *position + strlen(*position) + 1};
    *position = file->text + strlen(file->text) + 1;
    return true;
}

/// In one pass, so that what the user typed is never taken for a blank.
static const char *fill(new_project *project, const char *rest) {
    const char *text = "";
    for (const char *at; (at = strstr(rest, "NEW_"));) {
        new_pair blank = {"NEW_", "NEW_"};
        for (const new_pair *each = project->blanks; each < project->blanks + project->blank_count; each++)
            if (strncmp(at, each->name, strlen(each->name)) == 0 && strlen(each->name) > strlen(blank.name))
                blank = *each;
        text = new_text(project, "%s%.*s%s", text, (int)(at - rest), rest, blank.text);
        rest = at + strlen(blank.name);
    }
    return new_text(project, "%s%s", text, rest);
}

/// Breaks the lists that filling made too long after a comma, and lines them up with their parenthesis.
static const char *wrap(new_project *project, const char *rest) {
    const char *text = "";
    for (int indent = 0; *rest;) {
        const int length = (int)strcspn(rest, "\n"), opening = (int)strcspn(rest, "(\n");
        int cut = indent + length > WIDEST_LINE && rest[strspn(rest, " ")] != '/' ? WIDEST_LINE - indent : 0;
        while (cut > 0 && !(rest[cut - 1] == ',' && rest[cut] == ' '))
            cut--;
        const int taken = cut > 0 ? cut : length;
        text = new_text(project, "%s%*s%.*s\n", text, indent, "", taken, rest);
        rest += taken + (rest[taken] != '\0');
        indent = cut <= 0 ? 0 : indent > 0 ? indent : opening < cut ? opening + 1 : 8;
    }
    return text;
}

void new_add_templates(new_project *project, const char *folder) {
    const char *start = new_text(project, "tools/new/templates/%s/", folder), *position = new_templates;
    for (new_pair file; new_next_embedded(&position, &file);) {
        if (strncmp(file.name, start, strlen(start)) != 0)
            continue;
        const char *text = fill(project, file.text), *ending = strrchr(file.name, '.');
        new_add_file(project, file.name + strlen(start),
                     ending && strcmp(ending, ".c") == 0 ? wrap(project, text) : text);
    }
}
