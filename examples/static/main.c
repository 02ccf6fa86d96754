// A program with libopreg and its plugins linked into it. It runs where opreg is not installed.
#include "clip.h"

#include <opreg/opreg.h>
#include <opreg/ops.h>

// The entry of a plugin that is built as an archive has the plugin's name.
opreg_plugin_entry_function opreg_plugin_entry_operations, opreg_plugin_entry_cpu, opreg_plugin_entry_clip;

static opreg_status start(opreg_registry **registry, opreg_context **ctx) {
    const opreg_options options = {.struct_size = sizeof options, .flags = OPREG_NO_INSTALLED_PLUGINS};
    OPREG_TRY(opreg_registry_create(&options, registry));
    OPREG_TRY(opreg_plugin_add(*registry, opreg_plugin_entry_operations)); // Declares the built-in ones.
    OPREG_TRY(opreg_plugin_add(*registry, opreg_plugin_entry_cpu));
    OPREG_TRY(opreg_plugin_add(*registry, opreg_plugin_entry_clip));
    return opreg_context_create(*registry, ctx);
}

static opreg_status double_and_clip(opreg_context *ctx) {
    float data[] = {1, 2, 3};
    opreg_tensor x = opreg_tensor_wrap(data, OPREG_FLOAT32, 1, (int64_t[]){3});
    OPREG_TRY(opreg_ops_add(ctx, &x, &x, &x));
    OPREG_TRY(opreg_ops_clip_above(ctx, &x, 5, &x));
    printf("%g %g %g\n", data[0], data[1], data[2]);
    return OPREG_OK;
}

int main(void) {
    opreg_registry *registry = NULL;
    opreg_context *ctx = NULL;
    const bool failed = start(&registry, &ctx) != OPREG_OK || double_and_clip(ctx) != OPREG_OK;
    if (failed)
        fprintf(stderr, "%s\n", opreg_last_error());
    opreg_context_destroy(ctx);
    opreg_registry_destroy(registry);
    return failed;
}
