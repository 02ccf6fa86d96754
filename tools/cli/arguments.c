// Sorts a subcommand's arguments into words and flags, and writes its help.
#include "cli.h"

#include "base/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct cli_given {
    const cli_flag *flag;
    const char *value;
};

/// Negative numbers, -inf and -nan among them, are words. So getopt cannot do this job.
static bool looks_like_flag(const char *text) {
    if (text[0] != '-' || !(text[1] == '-' || isalpha((unsigned char)text[1])))
        return false;
    return strncasecmp(text, "-inf", 4) != 0 && strncasecmp(text, "-nan", 4) != 0;
}

const cli_flag *cli_find_flag(const cli_command *command, const char *text, size_t length) {
    for (const cli_flag *flag = command->flags; flag && flag->name; flag++)
        if (strlen(flag->name) == length && strncmp(flag->name, text, length) == 0)
            return flag;
    return NULL;
}

static int refuse_flag(const cli_command *command, const char *text, size_t length) {
    char name[80];
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    opr_nearest nearest = {.wanted = name};
    for (const cli_flag *flag = command->flags; flag && flag->name; flag++)
        opr_nearest_offer(&nearest, flag->name);
    return cli_misuse(command, "%s has no flag %s%s", command->name, name, opr_nearest_hint(&nearest));
}

/// Takes the flag at `argv[*at]`, and its value.
static int take_flag(cli_arguments *arguments, int argc, char **argv, int *at) {
    const cli_command *command = arguments->command;
    const char *text = argv[*at];
    size_t length = strcspn(text, "=");
    const cli_flag *flag = cli_find_flag(command, text, length);
    if (!flag)
        return refuse_flag(command, text, length);
    if (!flag->value && text[length])
        return cli_misuse(command, "%s takes no value", flag->name);
    const char *value = text + length + (text[length] == '=');
    if (flag->value && !text[length] && *at + 1 < argc && !looks_like_flag(argv[*at + 1]))
        value = argv[++*at];
    if (flag->value && !*value)
        return cli_misuse(command, "%s needs a value: %s %s", flag->name, flag->name, flag->value);
    if (flag->value && !flag->repeats && cli_flag_value(arguments, flag->name))
        return cli_misuse(command, "%s is given twice", flag->name);
    arguments->given[arguments->given_count++] = (struct cli_given){flag, value};
    return EXIT_DONE;
}

int cli_parse(const cli_command *command, int argc, char **argv, cli_arguments *arguments) {
    arguments->command = command;
    arguments->words = calloc((size_t)argc + 1, sizeof *arguments->words);
    arguments->given = calloc((size_t)argc + 1, sizeof *arguments->given);
    if (!arguments->words || !arguments->given)
        return cli_fail("out of memory");
    bool flags_ended = false;
    for (int at = 0; at < argc; at++) {
        if (flags_ended || !looks_like_flag(argv[at]))
            arguments->words[arguments->word_count++] = argv[at];
        else if (strcmp(argv[at], "--") == 0)
            flags_ended = true;
        else if (take_flag(arguments, argc, argv, &at) != EXIT_DONE)
            return EXIT_USAGE;
    }
    if (arguments->word_count < command->fewest_words)
        return cli_misuse(command, "%s needs more: opreg %s %s", command->name, command->name,
                          command->words);
    if (arguments->word_count > command->most_words)
        return cli_misuse(
            command, "%s did not expect '%s'%s", command->name, arguments->words[command->most_words],
            strstr(command->words, "PATTERN") ? "; quote a pattern to keep it from the shell" : "");
    return EXIT_DONE;
}

void cli_arguments_free(cli_arguments *arguments) {
    free(arguments->words);
    free(arguments->given);
}

void cli_print_help(const cli_command *command, FILE *stream) {
    fprintf(stream, "usage: opreg %s%s%s", command->name, *command->words ? " " : "", command->words);
    for (const cli_flag *flag = command->flags; flag && flag->name; flag++)
        fprintf(stream, " [%s%s%s]%s", flag->name, flag->value ? " " : "", flag->value ? flag->value : "",
                flag->repeats ? "..." : "");
    fprintf(stream, "\n\n%s\n", command->summary);
    if (command->details)
        fprintf(stream, "\n%s", command->details);
    if (command->flags)
        fputc('\n', stream);
    for (const cli_flag *flag = command->flags; flag && flag->name; flag++) {
        char label[64];
        snprintf(label, sizeof label, "%s %s", flag->name, flag->value ? flag->value : "");
        fprintf(stream, "  %-15s %s\n", label, flag->help);
    }
}

const char *cli_flag_nth(const cli_arguments *arguments, const char *name, int index) {
    for (int i = 0; i < arguments->given_count; i++)
        if (strcmp(arguments->given[i].flag->name, name) == 0 && index-- == 0)
            return arguments->given[i].value;
    return NULL;
}

const char *cli_flag_value(const cli_arguments *arguments, const char *name) {
    return cli_flag_nth(arguments, name, 0);
}

int cli_flag_dtype(const cli_arguments *arguments, opreg_dtype *dtype) {
    const char *name = cli_flag_value(arguments, "--dtype");
    *dtype = OPREG_NO_DTYPE;
    if (name && opreg_dtype_parse(name, dtype) != OPREG_OK)
        return cli_misuse(arguments->command, "--dtype: %s", opreg_last_error());
    return EXIT_DONE;
}

int cli_flag_number(const cli_arguments *arguments, const char *name, int64_t least, int64_t most,
                    int64_t *number) {
    const char *text = cli_flag_value(arguments, name);
    if (!text)
        return EXIT_DONE;
    char *end;
    errno = 0;
    int64_t value = strtoll(text, &end, 10);
    if (errno || *end || value < least || value > most)
        return cli_misuse(arguments->command,
                          "%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", name, least,
                          most, text);
    *number = value;
    return EXIT_DONE;
}
