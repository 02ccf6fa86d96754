// opreg-declc: compiles declarations of operations into C.
#include "declc.h"

#include "base/file.h"

#include <getopt.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, OUTPUT_COUNT = 3 };

static const char usage[] =
    "usage: opreg-declc --name NAME [--dir DIR] [--builtin] FILE.op...\n"
    "\n"
    "Compiles declarations of operations into DIR/NAME.h, DIR/NAME_rules.h and DIR/NAME.c.\n"
    "\n"
    "  --name NAME  a C identifier for this set of operations\n"
    "  --dir DIR    where to write; by default, the working directory\n"
    "  --builtin    allow names without a vendor\n";

static _Noreturn void fail_on_file(compiler *c, const char *path, const char *reason) {
    c->message = format_text(c, "%s: error: %s", path, reason);
    longjmp(c->on_error, 1);
}

static const source_file *read_source(compiler *c, const char *path) {
    source_file *file = allocate(c, 1, sizeof *file);
    char *text, *whole_path = realpath(path, NULL);
    const char *reason = opr_read_text(path, &text);
    file->path = path;
    file->text = reason ? NULL : opr_arena_text(&c->arena, text);
    file->family = opr_arena_text(&c->arena, whole_path ? basename(dirname(whole_path)) : "");
    free(text);
    free(whole_path);
    if (!file->text || !file->family)
        fail_on_file(c, path, reason ? reason : "out of memory");
    return file;
}

/// Writes all the files or none.
static void write_files(compiler *c, const char *dir, opr_output *outputs) {
    static const struct {
        const char *ending;
        void (*emit)(compiler *c, FILE *out);
    } files[OUTPUT_COUNT] = {{".h", emit_header}, {"_rules.h", emit_rules_header}, {".c", emit_schemas}};
    const char *paths[OUTPUT_COUNT];
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        paths[i] = format_text(c, "%s/%s%s", dir, c->name, files[i].ending);
        int cause = opr_output_open(&outputs[i], paths[i]);
        if (!cause) {
            files[i].emit(c, outputs[i].stream);
            cause = opr_output_finish(&outputs[i]);
        }
        if (cause)
            fail_on_file(c, paths[i], format_text(c, "cannot write it: %s", strerror(cause)));
    }
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        int cause = opr_output_commit(&outputs[i]);
        if (cause)
            fail_on_file(c, paths[i], format_text(c, "cannot write it: %s", strerror(cause)));
    }
}

static bool compile(compiler *c, char *const *paths, const char *dir, opr_output *outputs) {
    if (setjmp(c->on_error))
        return false;
    for (int i = 0; paths[i]; i++)
        parse_file(c, read_source(c, paths[i]));
    if (!c->operations)
        fail_on_file(c, paths[0], "no operation is declared");
    write_files(c, dir, outputs);
    return true;
}

static bool is_identifier(const char *name) {
    const char *letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return *name > '9' && name[strspn(name, letters)] == '\0';
}

/// Whether NAME.h, on the include path, would hide a header of the C library that generated code or a kernel
/// needs.
static bool hides_standard_header(const char *name) {
    static const char *const headers[] = {
        "assert", "complex", "ctype",  "errno",  "features", "fenv",   "float",     "inttypes", "limits",
        "locale", "math",    "setjmp", "signal", "stdalign", "stdarg", "stdatomic", "stdbool",  "stddef",
        "stdint", "stdio",   "stdlib", "string", "strings",  "tgmath", "threads",   "time",     "wchar"};
    for (int64_t i = 0; i < OPREG_COUNT(headers); i++)
        if (strcmp(name, headers[i]) == 0)
            return true;
    return false;
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"name", required_argument, NULL, 'n'},
                                            {"dir", required_argument, NULL, 'd'},
                                            {"builtin", no_argument, NULL, 'b'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    compiler c = {0};
    const char *dir = ".";
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'n') {
            c.name = optarg;
        } else if (option == 'd') {
            dir = optarg;
        } else if (option == 'b') {
            c.builtin = true;
        } else {
            fputs(usage, option == 'h' ? stdout : stderr);
            return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
        }
    }
    if (!c.name || !is_identifier(c.name) || optind == argc) {
        fprintf(stderr, "opreg-declc: %s\n%s",
                optind == argc ? "no file was given" : "--name must be a C identifier", usage);
        return EXIT_USAGE;
    }
    if (hides_standard_header(c.name)) {
        fprintf(stderr,
                "opreg-declc: %s.h would hide the C library's <%s.h>; choose another name, such as %s_ops\n",
                c.name, c.name, c.name);
        return EXIT_USAGE;
    }
    opr_output outputs[OUTPUT_COUNT] = {0};
    bool compiled = compile(&c, argv + optind, dir, outputs);
    if (!compiled)
        fprintf(stderr, "%s\n", c.message);
    for (int i = 0; i < OUTPUT_COUNT; i++)
        opr_output_abandon(&outputs[i]);
    opr_arena_free(&c.arena);
    return compiled ? EXIT_SUCCESS : EXIT_FAILURE;
}
