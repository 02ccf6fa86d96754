// A program with libopreg and the built-in plugins linked into it.
#include <opreg/opreg.h>
#include <opreg/ops.h>

opreg_plugin_entry_function opreg_plugin_entry_operations, opreg_plugin_entry_reference,
    opreg_plugin_entry_cpu;

static opreg_status add_and_print(opreg_registry *registry, opreg_context *ctx) {
    OPREG_TRY(opreg_plugin_add(registry, opreg_plugin_entry_cpu));
    OPREG_TRY(opreg_plugin_add(registry, opreg_plugin_entry_reference));
    OPREG_TRY(opreg_plugin_add(registry, opreg_plugin_entry_operations));
    double x[] = {1, 2}, sums[2];
    opreg_tensor in = opreg_tensor_wrap(x, OPREG_FLOAT64, 1, (int64_t[]){2}),
                 out = opreg_tensor_wrap(sums, OPREG_FLOAT64, 1, (int64_t[]){2});
    OPREG_TRY(opreg_ops_add(ctx, &in, &in, &out));
    printf("%g %g\n", sums[0], sums[1]);
    return OPREG_OK;
}

int main(void) {
    opreg_options options = {.struct_size = sizeof options, .flags = OPREG_NO_INSTALLED_PLUGINS};
    opreg_registry *registry = NULL;
    opreg_context *ctx = NULL;
    bool failed = opreg_registry_create(&options, &registry) != OPREG_OK ||
                  opreg_context_create(registry, &ctx) != OPREG_OK ||
                  add_and_print(registry, ctx) != OPREG_OK;
    if (failed)
        fprintf(stderr, "%s\n", opreg_last_error());
    opreg_context_destroy(ctx);
    opreg_registry_destroy(registry);
    return failed;
}
