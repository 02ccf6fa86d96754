// Chooses the templates of each kind of project, and what goes into their blanks.
#include "kinds.h"

#include <ctype.h>
#include <string.h>

static void name_plugin(new_project *project, const char *name) {
    char *package = new_text(project, "opreg-%s", name);
    for (char *letter = package; *letter; letter++)
        *letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));
    new_set(project, "NEW_NAME", name);
    new_set(project, "NEW_PACKAGE", package);
    new_set(project, "NEW_TESTS", "");
    new_set(project, "NEW_NEEDS", "");
}

/// Has the README say that another plugin is needed, which provides `what`.
static void need(new_project *project, const char *what) {
    new_set(project, "NEW_NEEDS",
            new_text(project, "\nIt needs the plugin that provides %s, installed or in `OPREG_PLUGIN_PATH`.",
                     what));
}

/// Adds what all kinds have. The kind's guide.md becomes the middle of the README.
static void finish(new_project *project, const char *summary, const char *inputs) {
    for (new_pair *file = project->files; file < project->files + project->file_count; file++) {
        if (strcmp(file->name, "guide.md") == 0) {
            new_set(project, "NEW_GUIDE", file->text);
            file->name = "README.md";
        }
    }
    new_set(project, "NEW_SUMMARY", summary);
    new_set(project, "NEW_INPUTS", inputs);
    new_add_templates(project, "all");
}

/// Lets the templates call an operation. Returns what opreg_add_plugin needs for that.
static const char *use(new_project *project, const char *name, const opreg_schema *schema) {
    const char *op = schema->signature->op;
    const bool is_built_in = !strchr(op, '.');
    new_set(project, "NEW_C_OP", new_c_name(project, op));
    new_set(project, "NEW_PARAMETERS", schema->prototype);
    new_set(project, "NEW_ARGUMENTS", new_forwarded_arguments(project, schema));
    new_set(project, "NEW_HEADER", is_built_in ? "<opreg/ops.h>" : new_text(project, "\"%s_uses.h\"", name));
    if (is_built_in)
        return "";
    need(project, new_text(project, "`%s`", op));
    new_add_file(
        project, "uses.op",
        new_text(
            project,
            "// For its prototype and its caller. The plugin that declares it must be loaded too.\n\n%s\n",
            schema->text));
    return " USES uses.op";
}

void new_device(new_project *project, const char *name) {
    name_plugin(project, name);
    new_add_templates(project, "device");
    finish(project, new_text(project, "The device %s for opreg", name), "SOURCES device.c");
}

/// NULL for a device that is not built in.
static const char *hint_for(const char *device) {
    static const new_pair hints[] = {
        {"cpu",
         "opreg_tensor_data gives a tensor's first element, and opreg_parallel shares work among threads."},
        {"cuda",
         "opreg_cuda_enter, of <opreg/cuda.h>, gives the stream, and opreg_tensor_data a device pointer."},
        {"hip",
         "opreg_hip_enter, of <opreg/hip.h>, gives the stream, and opreg_tensor_data a device pointer."},
        {"opencl",
         "opreg_opencl_of, of <opreg/opencl.h>, gives the queue, and opreg_opencl_buffer a cl_mem."},
        {"sycl",
         "opreg_sycl_of, of <opreg/sycl.h>, gives the queue, and opreg_sycl_pointer a device pointer."},
        {"webgpu", "opreg_webgpu_of, of <opreg/webgpu.h>, builds and launches WGSL, and opreg_webgpu_bind "
                   "binds a tensor."},
    };
    for (int64_t i = 0; i < OPREG_COUNT(hints); i++)
        if (strcmp(hints[i].name, device) == 0)
            return hints[i].text;
    return NULL;
}

void new_kernel(new_project *project, const char *name, const new_key *key) {
    name_plugin(project, name);
    const char *op = key->schema->signature->op, *uses = use(project, name, key->schema);
    const char *hint = hint_for(key->device);
    if (!hint) {
        hint = "opreg_device_of gives the device. A tensor begins `offset` bytes into the handle `memory`.";
        need(project, new_text(project, "the device `%s`%s", key->device,
                               *uses ? new_text(project, ", and the one that declares `%s`", op) : ""));
    }
    char *constant = new_text(project, "%s", opreg_dtype_name(key->dtype));
    for (char *letter = constant; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    new_set(project, "NEW_OP", op);
    new_set(project, "NEW_DEVICE", key->device);
    new_set(project, "NEW_DTYPE", opreg_dtype_name(key->dtype));
    new_set(project, "NEW_C_DTYPE", constant);
    new_set(project, "NEW_PRIORITY", new_text(project, "%d", key->priority));
    new_set(project, "NEW_HINT", hint);
    new_add_templates(project, "kernel");
    finish(project, new_text(project, "A kernel of opreg's %s on %s", op, key->device),
           new_text(project, "SOURCES kernel.c%s", uses));
}

/// These return the sources, and what more opreg_add_plugin needs.
static const char *add_plain_operation(new_project *project, const char *op) {
    new_set(project, "NEW_FORMATS", "");
    new_set(project, "NEW_PARAMETERS", "const opreg_tensor *x, opreg_scalar alpha, opreg_tensor *out");
    new_set(project, "NEW_LAST_STEP",
            "Write it once for every device in `portable.h`. `launch.c` hands that the arguments.");
    new_set(
        project, "NEW_TESTS",
        new_text(
            project,
            "# The reference is the yardstick, so it is held to values that were worked out by other means.\n"
            "add_test(NAME known_values COMMAND opreg::cli run %s [1,-3] alpha=2 --provider reference)\n"
            "set_tests_properties(known_values PROPERTIES PASS_REGULAR_EXPRESSION [=[\\[2\\.0, 18\\.0\\]]=]\n"
            "  ENVIRONMENT OPREG_PLUGIN_PATH=$<TARGET_FILE:plugin>)\n",
            op));
    new_add_templates(project, "op");
    new_add_templates(project, "plain");
    return " launch.c PORTABLE portable.h";
}

static const char *add_operation_like(new_project *project, const char *op, const opreg_schema *like) {
    const char *portable = new_portable_like(project, like->signature->op, op);
    const char *uses = use(project, new_c_name(project, op), like);
    new_set(project, "NEW_LIKE", like->signature->op);
    new_set(project, "NEW_FORMATS", new_formats_field(project, like));
    new_set(project, "NEW_LAST_STEP",
            portable
                ? "Write it once for every device in `portable.h`. Its `@kernel` tag names a launcher of "
                  "opreg's, which "
                  "hands it the\n   arguments. If you change those, copy that launcher from "
                  "`share/opreg/kernels`, "
                  "and rename it."
                : "Build it from other operations in `plugin.c`, and so for every device that has those.");
    new_add_file(project, "operation.op", new_declaration_like(project, like, op));
    new_add_templates(project, "op");
    new_add_templates(project, "like");
    if (portable)
        new_add_file(project, "portable.h", portable);
    else
        new_add_templates(project, "composite");
    return new_text(project, "%s%s", portable ? " PORTABLE portable.h" : "", uses);
}

void new_operation(new_project *project, const char *op, const opreg_schema *like) {
    name_plugin(project, new_c_name(project, op));
    new_set(project, "NEW_OP", op);
    const char *more = like ? add_operation_like(project, op, like) : add_plain_operation(project, op);
    finish(project, new_text(project, "The operation %s for opreg", op),
           new_text(project, "DECLARATIONS operation.op\n  SOURCES plugin.c reference.c%s", more));
}
