// opreg: finds the subcommand and runs it.
//
// The program never calls setlocale, so numbers are read and written the same way everywhere.
#include "cli.h"

#include "base/spelling.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const cli_command *const commands[] = {
    &list_command, &show_command,    &explain_command, &run_command,    &check_command, &bench_command,
    &tune_command, &plugins_command, &devices_command, &doctor_command, &new_command,   &source_command,
    NULL,
};

static void print_overview(FILE *stream) {
    fputs("usage: opreg COMMAND [ARGUMENT...]\n\nInspects and runs the kernels that plugins register.\n\n",
          stream);
    for (const cli_command *const *command = commands; *command; command++)
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'opreg COMMAND --help' says more, and 'opreg --version' gives the version.\n"
          "Exit status: 0 done, 1 failed, 2 wrong usage.\n",
          stream);
}

static const cli_command *find_command(const char *name) {
    opr_nearest nearest = {.wanted = name};
    for (const cli_command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        opr_nearest_offer(&nearest, (*command)->name);
    }
    cli_misuse(NULL, "unknown command '%s'%s", name, opr_nearest_hint(&nearest));
    return NULL;
}

static bool asks_for_help(char **argv) {
    for (; *argv && strcmp(*argv, "--") != 0; argv++)
        if (strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0)
            return true;
    return false;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("opreg %s\n", opreg_version());
        return EXIT_DONE;
    }
    if (strcmp(argv[1], "--complete") == 0) {
        cli_complete(commands, argc - 2, argv + 2);
        return EXIT_DONE;
    }
    bool help_first = strcmp(argv[1], "help") == 0 || asks_for_help((char *[]){argv[1], NULL});
    if (help_first && argc == 2) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    const cli_command *command = find_command(argv[1 + help_first]);
    if (!command)
        return EXIT_USAGE;
    if (help_first || asks_for_help(argv + 2)) {
        cli_print_help(command, stdout);
        return EXIT_DONE;
    }
    cli_arguments arguments = {.program = argv[0]};
    int status = cli_parse(command, argc - 2, argv + 2, &arguments);
    if (status == EXIT_DONE && cli_flag_value(&arguments, "--json"))
        cli_reserve_output();
    if (status == EXIT_DONE)
        status = command->run(&arguments);
    cli_arguments_free(&arguments);
    return cli_write_trace() == EXIT_DONE ? status : EXIT_FAILED;
}

int main(int argc, char **argv) {
    // Outside a desktop, Mesa's Vulkan layer that asks Wayland for its favourite GPU only complains on
    // stderr.
    if (!getenv("XDG_RUNTIME_DIR"))
        setenv("NODEVICE_SELECT", "1", 0);
    int status = dispatch(argc, argv);
    if (fflush(cli_results()) != 0 || ferror(cli_results()))
        return cli_fail("cannot write the results: %s", strerror(errno));
    return status;
}
