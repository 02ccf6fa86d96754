// What the pages that `show` and `list` write in Markdown share: their registry, and their text.
#include "inspect.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int start_apart(const cli_arguments *arguments, opreg_registry **registry) {
    const char **paths = calloc((size_t)arguments->given_count + 1, sizeof *paths);
    if (!paths)
        return cli_fail("out of memory");
    for (int i = 0; i < arguments->given_count; i++)
        paths[i] = cli_flag_nth(arguments, "--plugin", i);
    opreg_options options = {.struct_size = sizeof options,
                             .flags = OPREG_NO_SYSTEM_PLUGINS | OPREG_NO_DEVICES,
                             .plugin_paths = paths};
    opreg_status status = opreg_registry_create(&options, registry);
    free(paths);
    // A page that silently lacked a plugin's part would be taken for whole.
    return status == OPREG_OK ? cli_name_failed_plugins(*registry, "") : cli_fail_library();
}

int start_registry(const cli_arguments *arguments, opreg_registry **registry) {
    *registry = NULL;
    bool markdown = cli_flag_value(arguments, "--markdown");
    if (markdown && cli_flag_value(arguments, "--json"))
        return cli_misuse(arguments->command, "choose one of --markdown and --json");
    if (!markdown && cli_flag_value(arguments, "--plugin"))
        return cli_misuse(arguments->command,
                          "--plugin is for --markdown; without it, set OPREG_PLUGIN_PATH");
    if (markdown)
        return start_apart(arguments, registry);
    return opreg_registry_global(NULL, registry) == OPREG_OK ? EXIT_DONE : cli_fail_library();
}

int refuse_empty_page(const char *what) {
    return cli_fail("no %s matches\n  a page covers the built-in plugins, and those that --plugin names",
                    what);
}

void markdown_prose(const char *text) {
    bool in_code = false;
    for (const char *at = text; *at; at++) {
        bool starts_line = at == text || at[-1] == '\n';
        bool stands_alone = !starts_line && at[-1] == ' ' && at[1] == ' ';
        bool in_word = !starts_line && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        bool marks = strchr("\\<[&~$", *at) || (*at == '*' && !stands_alone) || (*at == '_' && !in_word) ||
                     (starts_line && strchr("#>-+=|", *at));
        if (*at == '`')
            in_code = !in_code && strchr(at + 1, '`');
        else if (marks && !in_code)
            putchar('\\');
        putchar(*at);
    }
}

void markdown_code_cell(const char *text) {
    const char *fence = strchr(text, '`') ? "``" : "`", *gap = fence[1] ? " " : "";
    printf("%s%s", fence, gap);
    for (; *text; text++)
        printf("%s%c", *text == '|' ? "\\" : "", *text == '\n' ? ' ' : *text);
    printf("%s%s", gap, fence);
}
