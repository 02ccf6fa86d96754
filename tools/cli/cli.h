// What the subcommands of opreg share: their description, their arguments, and ways to fail.
#ifndef OPREG_CLI_H
#define OPREG_CLI_H

#include <opreg/opreg.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

typedef struct cli_flag {
    const char *name;  ///< With its dashes.
    const char *value; ///< What the help calls its value; NULL for a switch.
    const char *help;
    bool repeats;
} cli_flag;

typedef struct cli_arguments cli_arguments;

typedef struct cli_command {
    const char *name;
    const char *words; ///< For the usage line, such as "OP [VALUE...]".
    int fewest_words, most_words;
    const char *summary;   ///< One line.
    const char *details;   ///< Lines that each end in a newline, or NULL.
    const cli_flag *flags; ///< Up to one with no name.
    int (*run)(const cli_arguments *arguments);
} cli_command;

struct cli_arguments {
    const cli_command *command;
    const char *program; ///< As it was called.
    const char **words;  ///< What is not a flag, in order, and then NULL.
    int word_count;
    struct cli_given *given;
    int given_count;
};

extern const cli_command list_command, show_command, devices_command, plugins_command, doctor_command,
    explain_command, run_command, new_command, check_command, bench_command, tune_command, source_command;

// arguments.c

/// Returns EXIT_DONE, or reports the mistake. `argv` starts after the subcommand.
int cli_parse(const cli_command *command, int argc, char **argv, cli_arguments *arguments);
void cli_arguments_free(cli_arguments *arguments);
void cli_print_help(const cli_command *command, FILE *stream);
/// The flag whose name is the first `length` characters of `text`, or NULL.
const cli_flag *cli_find_flag(const cli_command *command, const char *text, size_t length);

/// The value of a flag, "" for a switch, or NULL where it was not given.
const char *cli_flag_value(const cli_arguments *arguments, const char *name);
/// Likewise for each use of a flag that repeats, counted from 0.
const char *cli_flag_nth(const cli_arguments *arguments, const char *name, int index);
/// Reads --dtype, or gives OPREG_NO_DTYPE. Returns EXIT_DONE, or reports the mistake.
int cli_flag_dtype(const cli_arguments *arguments, opreg_dtype *dtype);
/// Reads a whole number from `least` to `most`, and leaves `number` alone where the flag was not given.
int cli_flag_number(const cli_arguments *arguments, const char *name, int64_t least, int64_t most,
                    int64_t *number);

// complete.c

/// Prints a line for each thing that the last of `words` may become. `commands` ends with NULL.
void cli_complete(const cli_command *const *commands, int count, char **words);

// report.c

/// Prints "opreg: ..." to stderr, and returns EXIT_FAILED.
OPREG_PRINTF(1, 2) int cli_fail(const char *format, ...);
/// cli_fail with the library's last error.
int cli_fail_library(void);
/// Prints the mistake and where the help is, and returns EXIT_USAGE.
OPREG_PRINTF(2, 3) int cli_misuse(const cli_command *command, const char *format, ...);

/// Keeps the standard output for cli_results. What is printed from then on, by a plugin say, goes to stderr.
void cli_reserve_output(void);
/// Where JSON is written.
FILE *cli_results(void);

/// Whether it is a terminal, and not a dumb one.
bool cli_takes_escapes(FILE *stream);

typedef enum cli_colour { CLI_PLAIN, CLI_BOLD, CLI_GREEN, CLI_YELLOW, CLI_RED } cli_colour;
/// The escape that starts a colour, or "" where `stream` is no terminal or NO_COLOR is set.
const char *cli_paint(FILE *stream, cli_colour colour);

// progress.c

/// On a terminal, rewrites the last line of stderr as a bar that is `share` full, and `text`. NULL clears it.
void cli_draw_bar(const char *text, double share);

// context.c

/// Starts the global registry, and makes a context with the command's --device and --provider, where it has
/// them. Returns EXIT_DONE, or reports the failure.
int cli_open_context(const cli_arguments *arguments, opreg_context **ctx);
/// Likewise, but leaves the context on the CPU.
int cli_open_host_context(const cli_arguments *arguments, opreg_context **ctx);
/// Makes a context whose calls reach only that provider on that device. Destroy it whatever the outcome.
opreg_status cli_open_pinned_context(const char *device, const char *provider, opreg_context **ctx);
/// `device` may carry a number, as in "cpu:0".
bool cli_is_of_type(const char *device, const char *type);
/// Says on stderr, after `lead`, which plugins failed to load, since their kernels are missing from the
/// answer. Returns EXIT_DONE if none did.
int cli_name_failed_plugins(const opreg_registry *registry, const char *lead);
/// Writes the trace of the contexts' calls now, since a failure at exit would go unreported.
int cli_write_trace(void);

#endif
