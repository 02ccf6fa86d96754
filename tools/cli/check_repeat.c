// Writes the shell command that repeats a failure of `opreg check`.
#include "check_outcome.h"

#include "base/shell.h"

#include <string.h>
#include <unistd.h>

static void write_shell_word(FILE *stream, const char *word) {
    opr_arena arena = {0};
    fputs(opr_shell_word(&arena, word), stream);
    opr_arena_free(&arena);
}

/// The variables that can change which kernel runs, or how.
static void write_environment(FILE *stream) {
    for (char **variable = environ; *variable; variable++) {
        size_t length = strspn(*variable, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        bool matters = strncmp(*variable, "OPREG_", 6) == 0 || strncmp(*variable, "OMP_", 4) == 0;
        if (!matters || (*variable)[length] != '=' || strncmp(*variable, "OPREG_TRACE=", length + 1) == 0)
            continue;
        fprintf(stream, "%.*s=", (int)length, *variable);
        write_shell_word(stream, *variable + length + 1);
        fputc(' ', stream);
    }
}

static void write_flag(FILE *stream, const char *flag, const char *value) {
    if (!value)
        return;
    fprintf(stream, " %s ", flag);
    write_shell_word(stream, value);
}

static void write_start(FILE *stream, const cli_outcome *outcome) {
    write_environment(stream);
    write_shell_word(stream, outcome->arguments->program);
    fputs(" check", stream);
}

static void write_rest(FILE *stream, const cli_outcome *outcome, const cli_visit *visit) {
    static const char *const kept[] = {"--plugin", "--against", "--seed", "--timeout"};
    if (outcome->selection->device_count > 1 || strcmp(visit->device->name, "cpu") != 0)
        write_flag(stream, "--device", visit->device->name);
    for (int64_t i = 0; i < OPREG_COUNT(kept); i++)
        write_flag(stream, kept[i], cli_flag_value(outcome->arguments, kept[i]));
    if (cli_flag_value(outcome->arguments, "--thorough"))
        fputs(" --thorough", stream);
}

void cli_write_repeat(FILE *stream, const cli_outcome *outcome, const cli_visit *visit,
                      const opreg_kernel_info *kernel, const check_failure *failure) {
    write_start(stream, outcome);
    fputc(' ', stream);
    write_shell_word(stream, kernel->op);
    write_flag(stream, "--provider", kernel->provider);
    write_flag(stream, "--dtype", opreg_dtype_name(kernel->dtype));
    write_flag(stream, "--case", failure->name);
    if (strcmp(kernel->format, "dense") != 0)
        write_flag(stream, "--format", kernel->format);
    write_rest(stream, outcome, visit);
}

void cli_write_test_repeat(FILE *stream, const cli_outcome *outcome, const cli_visit *visit,
                           const check_test *test) {
    write_start(stream, outcome);
    write_flag(stream, "--test", test->name);
    write_rest(stream, outcome, visit);
}
