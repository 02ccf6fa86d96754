// The device of examples/compiler, twice over, and with options that vary it:
//   identity    adds the three callbacks that let programs be kept on disk
//   subnormals  "flushed" flushes them and says so; "lost" flushes them and claims to keep them
//   float64     "no" leaves that out
#include <opreg/plugin.h>

#pragma push_macro("OPREG_PLUGIN_ENTRY")
#undef OPREG_PLUGIN_ENTRY
#define OPREG_PLUGIN_ENTRY(name) example_entry
#include "../../../examples/compiler/hostcc.c" // NOLINT(bugprone-suspicious-include)
#pragma pop_macro("OPREG_PLUGIN_ENTRY")

enum { FLUSHING_MODE = 0x8040 };

static const char *identity_option, *subnormals_option, *float64_option;

static opreg_status enumerate_two(void *user, int32_t index, opreg_device_properties *properties,
                                  opreg_reason *reason) {
    properties->processors = 2;
    properties->keeps_subnormals = !subnormals_option || strcmp(subnormals_option, "flushed") != 0;
    if (float64_option)
        properties->dtypes &= ~(OPREG_DTYPE_BIT(OPREG_FLOAT64) | OPREG_DTYPE_BIT(OPREG_COMPLEX128));
    return enumerate(user, index / 2, properties, reason);
}

static void toggle_flushing(void) {
#ifdef __x86_64__
    if (subnormals_option)
        __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() ^ FLUSHING_MODE);
#endif
}

static opreg_status launch_in_mode(void *device, void *stream, void *made, const opreg_launch *job,
                                   opreg_reason *reason) {
    toggle_flushing();
    const opreg_status status = launch(device, stream, made, job, reason);
    toggle_flushing();
    return status;
}

static const char *identity(void *device) {
    (void)device;
    return identity_option;
}

static opreg_status save(void *device, void *made, opreg_sink *binary) {
    (void)device;
    pour(((program *)made)->file, binary);
    return OPREG_OK;
}

static void discard(opreg_sink *sink, const void *bytes, int64_t count) {
    (void)sink, (void)bytes, (void)count;
}

/// With the identity "forgetful", it refuses what it saved.
static opreg_status restore(void *device, const void *binary, int64_t bytes, const char *entry, void **made) {
    (void)device;
    return strcmp(identity_option, "forgetful") == 0
               ? OPREG_INCOMPATIBLE
               : open_program(file_of(binary, (size_t)bytes), entry, made, &(opreg_sink){discard});
}

static const void *varied_extension(void *user, const char *name, int32_t version) {
    static const opreg_compiler least = {sizeof least, .compile = compile, .launch = launch_in_mode,
                                         .destroy = destroy};
    static const opreg_compiler whole = {sizeof whole, 0,        NULL, compile, launch_in_mode,
                                         destroy,      identity, save, restore};
    return !extension(user, name, version) ? NULL : identity_option ? &whole : &least;
}

static opreg_status load_varied(const opreg_host *host, opreg_plugin *plugin) {
    opreg_backend varied = backend;
    varied.name = "plain";
    varied.enumerate = enumerate_two;
    varied.extension = varied_extension;
    identity_option = host->option(plugin, "identity");
    subnormals_option = host->option(plugin, "subnormals");
    float64_option = host->option(plugin, "float64");
    return host->add_backend(plugin, &varied);
}

OPREG_PLUGIN(plain, load_varied)
