// Declarations: each is refused with its place, or is written as C.
#include "fuzz.h"

#include "tools/declc/declc.h"

static bool compile(compiler *c, const source_file *file, FILE *out) {
    if (setjmp(c->on_error))
        return false;
    parse_file(c, file);
    emit_header(c, out);
    emit_rules_header(c, out);
    emit_schemas(c, out);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static FILE *out;
    out = out ? out : fopen("/dev/null", "w");
    char *text = text_of(data, size);
    compiler c = {.name = "fuzz", .builtin = true};
    if (!compile(&c, &(source_file){"a.op", text, "family"}, out))
        insist(strncmp(c.message, "a.op:", 5) == 0 && strstr(c.message, ": error: "));
    opr_arena_free(&c.arena);
    free(text);
    return 0;
}
