// The output streams: results, error messages and colour.
#include "cli.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *reserved;

void cli_reserve_output(void) {
    const int copy = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    reserved = copy < 0 ? NULL : fdopen(copy, "w");
    if (reserved)
        dup2(STDERR_FILENO, STDOUT_FILENO);
}

FILE *cli_results(void) {
    return reserved ? reserved : stdout;
}

bool cli_takes_escapes(FILE *stream) {
    const char *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

const char *cli_paint(FILE *stream, cli_colour colour) {
    static const char *const escapes[] = {"\033[0m", "\033[1m", "\033[32m", "\033[33m", "\033[31m"};
    const char *off = getenv("NO_COLOR");
    return (off && *off) || !cli_takes_escapes(stream) ? "" : escapes[colour];
}

OPREG_PRINTF(1, 0) static void report(const char *format, va_list values) {
    fflush(cli_results());
    fprintf(stderr, "%sopreg:%s ", cli_paint(stderr, CLI_RED), cli_paint(stderr, CLI_PLAIN));
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
}

int cli_fail(const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(format, values);
    va_end(values);
    return EXIT_FAILED;
}

int cli_fail_library(void) {
    return cli_fail("%s", opreg_last_error());
}

int cli_misuse(const cli_command *command, const char *format, ...) {
    va_list values;
    va_start(values, format);
    report(format, values);
    va_end(values);
    fprintf(stderr, "  see: opreg %s%s--help\n", command ? command->name : "", command ? " " : "");
    return EXIT_USAGE;
}
