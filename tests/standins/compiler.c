// What the stand-ins for NVRTC and hiprtc do: run compile.sh, and the vendor's own compiler if asked to.
#include "standin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void *must(void *pointer) {
    if (!pointer)
        abort();
    return pointer;
}

standin_program *standin_program_create(const char *source) {
    standin_program *made = must(calloc(1, sizeof *made));
    made->source = must(strdup(source));
    return made;
}

void standin_program_destroy(standin_program *program) {
    free(program->source);
    free(program->image.data);
    free(program->log.data);
    free(program);
}

static void find(void *library, const char *prefix, const char *name, void *pointer) {
    char symbol[64];
    (void)snprintf(symbol, sizeof symbol, "%s%s", prefix, name);
    memcpy(pointer, &(void *){must(dlsym(library, symbol))}, sizeof(void *));
}

static bool compile_for_real(standin_program *program, const char *path, const char *prefix, int option_count,
                             const char *const *options) {
    int (*create)(void **, const char *, const char *, int, const char **, const char **);
    int (*compile)(void *, int, const char *const *), (*destroy)(void **);
    int (*measure_log)(void *, size_t *), (*read_log)(void *, char *);
    void *library = must(dlopen(path, RTLD_NOW | RTLD_NODELETE)), *real = NULL;
    find(library, prefix, "CreateProgram", &create);
    find(library, prefix, "CompileProgram", &compile);
    find(library, prefix, "DestroyProgram", &destroy);
    find(library, prefix, "GetProgramLogSize", &measure_log);
    find(library, prefix, "GetProgramLog", &read_log);
    const bool compiled = create(&real, program->source, "program", 0, NULL, NULL) == 0 &&
                          compile(real, option_count, options) == 0;
    if (!compiled && measure_log(real, &program->log.count) == 0)
        read_log(real, program->log.data = must(calloc(program->log.count + 1, 1)));
    destroy(&real);
    return compiled;
}

/// Reads and removes a file. It leaves `before` bytes in front, and a zero behind.
static standin_bytes take(const char *folder, const char *name, size_t before) {
    char path[128];
    struct stat about = {0};
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = stat(path, &about) == 0 ? fopen(path, "rbe") : NULL;
    standin_bytes bytes = {must(calloc(before + (size_t)about.st_size + 1, 1)), before};
    if (file) {
        bytes.count += fread(bytes.data + before, 1, (size_t)about.st_size, file);
        (void)fclose(file);
        unlink(path);
    }
    return bytes;
}

/// NVRTC obeys an option, and hiprtc a pragma, which GCC does not know.
static bool contracts(const char *source, const char *prefix, int option_count, const char *const *options) {
    for (int i = 0; i < option_count; i++)
        if (strcmp(options[i], "--fmad=false") == 0)
            return false;
    return strcmp(prefix, "hiprtc") != 0 || !strstr(source, "\nNO_CONTRACTION");
}

bool standin_compile(standin_program *program, const char *prefix, int option_count,
                     const char *const *options) {
    const char *real = getenv("STANDIN_REAL_COMPILER");
    if (real && !compile_for_real(program, real, prefix, option_count, options))
        return false;
    char folder[] = P_tmpdir "/standin-XXXXXX", *command;
    must(mkdtemp(folder));
    if (asprintf(&command, "CONTRACTION=%s '" STANDIN_COMPILE "' - %s/library 2>%s/log",
                 contracts(program->source, prefix, option_count, options) ? "fast" : "off", folder,
                 folder) < 0)
        abort();
    FILE *input = must(popen(command, "we"));
    (void)fputs(program->source, input);
    const bool compiled = pclose(input) == 0;
    program->log = take(folder, "log", 0);
    program->image = take(folder, "library", sizeof(standin_image));
    *(standin_image *)program->image.data =
        (standin_image){STANDIN_MAGIC, program->image.count - sizeof(standin_image)};
    rmdir(folder);
    free(command);
    return compiled;
}
