// Dependency tags. The input is names and then files, with zeros between. Assembling and walking must agree.
#include "fuzz.h"

#include "plugins/portable/portable.h"

enum { MOST_FILES = 8 };

extern const char portable_c11[];
const char portable_c11[] = "// The prelude.";

static const char library[] =
    "library.h\0// @provides one\nint one;\n// @provides two\n// @depends one\nint two;\n\0";

static void check_section(void *count, const opreg_section *section) {
    insist(section->depth >= 0 && section->line >= 1 && section->name_length > 0 && *section->path);
    *(int64_t *)count += !section->repeated;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static opreg_context *ctx;
    if (!ctx) {
        opreg_registry *registry;
        const opreg_options options = {.struct_size = sizeof options, .flags = OPREG_NO_INSTALLED_PLUGINS};
        insist(opreg_registry_create(&options, &registry) == OPREG_OK &&
               opreg_context_create(registry, &ctx) == OPREG_OK);
    }
    char *names = text_of(data, size), *text;
    opreg_source_file files[MOST_FILES];
    int64_t count = 0, sections = 0;
    for (char *at = names + strlen(names); at < names + size && count < MOST_FILES; at += strlen(at))
        files[count++] = (opreg_source_file){"file.h", ++at};
    const opreg_portable request = {sizeof request, OPREG_FLOAT32, library, names, 0, 1, NULL};
    const opreg_status status = portable_assemble(ctx, &request, files, count, &text);
    insist(status == portable_walk(ctx, library, names, files, count, check_section, &sections));
    insist(status == OPREG_OK ? text != NULL : !text && *opreg_last_error());
    for (const char *at = text; at && (at = strstr(at + 1, "#line "));)
        sections--;
    insist(!text || sections < 0); // Each was written, after the prelude.
    free(text);
    free(names);
    return 0;
}
