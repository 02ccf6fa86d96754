// opreg source: the text of functions of the portable library, or the tree of what they depend on.
#include "cli.h"

#include "base/json.h"

#include <opreg/program.h>

#include <stdlib.h>
#include <string.h>

static void print_section(void *user, const opreg_section *section) {
    (void)user;
    printf("%*s%.*s  %s%s:%d%s%s\n", 2 * section->depth, "", section->name_length, section->name,
           cli_paint(stdout, CLI_GREEN), section->path, section->line, cli_paint(stdout, CLI_PLAIN),
           section->repeated ? "  (above)" : "");
}

static void write_section(void *user, const opreg_section *section) {
    char name[256];
    (void)snprintf(name, sizeof name, "%.*s", section->name_length, section->name);
    opr_json_open(user, NULL, '{');
    opr_json_text(user, "name", name);
    opr_json_int(user, "depth", section->depth);
    opr_json_text(user, "file", section->path);
    opr_json_int(user, "line", section->line);
    opr_json_bool(user, "repeated", section->repeated);
    opr_json_close(user, '}');
}

static opreg_status write_json(opreg_context *ctx, const char *names, const char *text) {
    opr_json json = {.stream = cli_results()};
    opr_json_open(&json, NULL, '{');
    if (text)
        opr_json_text(&json, "source", text);
    opr_json_open(&json, "tree", '[');
    OPREG_TRY(opreg_program_walk(ctx, names, NULL, 0, write_section, &json));
    opr_json_close(&json, ']');
    opr_json_close(&json, '}');
    return OPREG_OK;
}

/// The text is assembled even for a tree, so that a fault shows before anything is printed.
static opreg_status show(opreg_context *ctx, const cli_arguments *arguments, const char *names,
                         opreg_dtype dtype) {
    const opreg_device_properties *properties = opreg_context_properties(ctx);
    if (!dtype)
        dtype =
            !properties || opreg_dtype_in(OPREG_FLOAT64, properties->dtypes) ? OPREG_FLOAT64 : OPREG_FLOAT32;
    char *text;
    OPREG_TRY(opreg_program_assemble(ctx, names, dtype, NULL, 0, &text));
    const bool tree = cli_flag_value(arguments, "--tree");
    opreg_status status = OPREG_OK;
    if (cli_flag_value(arguments, "--json"))
        status = write_json(ctx, names, tree ? NULL : text);
    else if (tree)
        status = opreg_program_walk(ctx, names, NULL, 0, print_section, NULL);
    else
        fputs(text, stdout);
    opreg_program_free_text(ctx, text);
    return status;
}

static char *joined(const char *const *words) {
    size_t size = 1;
    for (const char *const *word = words; *word; word++)
        size += strlen(*word) + 1;
    char *text = calloc(size, 1);
    for (char *end = text; end && *words; words++)
        end = stpcpy(stpcpy(end, *words), " ");
    return text;
}

static int run(const cli_arguments *arguments) {
    opreg_dtype dtype;
    opreg_context *ctx;
    if (cli_flag_dtype(arguments, &dtype) != EXIT_DONE)
        return EXIT_USAGE;
    if (cli_open_context(arguments, &ctx) != EXIT_DONE)
        return EXIT_FAILED;
    char *names = joined(arguments->words);
    const int status = !names                                           ? cli_fail("out of memory")
                       : show(ctx, arguments, names, dtype) == OPREG_OK ? EXIT_DONE
                                                                        : cli_fail_library();
    free(names);
    opreg_context_destroy(ctx);
    return status;
}

const cli_command source_command = {
    .name = "source",
    .words = "NAME...",
    .fewest_words = 1,
    .most_words = INT32_MAX,
    .summary = "Prints library functions' source, with all that they depend on.",
    .details = "A name is a function of the portable library, such as dnorm4, or a statistical operation.\n",
    .flags = (const cli_flag[]){{"--device", "D",
                                 "the device whose language is wanted; cpu by default, for C11", false},
                                {"--dtype", "T", "the program's dtype; float64 by default", false},
                                {"--tree", NULL, "print the dependency tree instead", false},
                                {"--json", NULL, "write JSON", false},
                                {0}},
    .run = run,
};
