// Tests the extension that compiles and launches, on one small program in the portable language.
#include "rig.h"

#include <opreg/program.h>

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { BUFFERS = 6, GROUPS = 5, SPARE_ITEMS = 64, ADDEND = 1000003 };

/// The program's `probe_values`.
typedef struct values {
    int64_t count, addend;
} values;

/// It is entered as a portable kernel is. Each work-item writes one element, from all that a launch gives it.
static const char probe_text[] =
    "// @provides probe\n"
    "typedef struct probe_values { int64_t count, addend; } probe_values;\n"
    "#ifdef PLAIN_C\n"
    "KERNEL opreg_main(void *const *arguments, int64_t group, int64_t groups);\n"
    "KERNEL opreg_main(void *const *arguments, int64_t group, int64_t groups) {\n"
    "    char *out = (char *)arguments[0], *in = (char *)arguments[1];\n"
    "    const probe_values values = *(const probe_values *)arguments[6];\n"
    "#else\n"
    "KERNEL opreg_main(GLOBAL char *out, GLOBAL char *in, GLOBAL char *buffer2, GLOBAL char *buffer3,\n"
    "                  GLOBAL char *buffer4, GLOBAL char *buffer5, const probe_values values) {\n"
    "#endif\n"
    "    const int64_t i = (int64_t)GROUP_ID * BLOCK + (int64_t)LOCAL_ID;\n"
    "    if (i < values.count)\n"
    "        ((GLOBAL uint32_t *)out)[i] += ((GLOBAL uint32_t *)in)[i] + (uint32_t)(values.addend * "
    "GROUP_COUNT);\n"
    "}\n";

/// Gathers what a callback writes, and ends it with a zero.
typedef struct gatherer {
    opreg_sink sink;
    opr_arena *arena;
    char *bytes;
    int64_t count, room;
} gatherer;

static void gather(opreg_sink *sink, const void *bytes, int64_t count) {
    gatherer *g = (gatherer *)sink;
    if (count <= 0)
        return;
    if (g->count + count >= g->room) {
        g->room = 2 * (g->count + count);
        g->bytes = memcpy(check_allocate(g->arena, g->room, 1), g->bytes, (size_t)g->count);
    }
    memcpy(g->bytes + g->count, bytes, (size_t)count);
    g->count += count;
}

static gatherer make_gatherer(check_rig *rig) {
    return (gatherer){{gather}, &rig->arena, check_allocate(&rig->arena, 1, 1), 0, 1};
}

/// The prelude of plain C belongs to the portable plugin, which serves contexts. So a context opens the
/// device.
static bool assemble(check_rig *rig, const char *more, const char **source) {
    opreg_context *ctx = rig->ctx;
    *source = NULL;
    if (!opreg_programs_of(ctx))
        return rig_skip(rig, "programs need the portable plugin, which is not loaded");
    rig_enter(rig, "open", "device %d, for a context", rig->index);
    char *text = NULL;
    if (opreg_context_set_device(ctx, rig->plan->device) != OPREG_OK ||
        opreg_program_assemble(ctx, "probe", __builtin_ctzll(rig->properties.dtypes & OPREG_DTYPES_ALL),
                               &(opreg_source_file){"probe", probe_text}, 1, &text) != OPREG_OK)
        return rig_fail(rig, FAULT_ERROR, "failed: %s", opreg_last_error());
    rig->device = ctx->native_device;
    rig->stream = ctx->stream;
    *source = opr_arena_format(&rig->arena, "%s%s", text, more);
    opreg_program_free_text(ctx, text);
    return *source || rig_fail(rig, FAULT_ERROR, "could not be tested: out of memory");
}

static bool compile(check_rig *rig, void **program) {
    const opreg_compiler *compiler = rig->table;
    const char *source;
    RIG_TRY(assemble(rig, "", &source));
    gatherer log = make_gatherer(rig);
    rig_enter(rig, "compiler.compile", "the prelude, and a kernel of one addition");
    opreg_status status = compiler->compile(rig->device, source, "opreg_main", program, &log.sink);
    return status == OPREG_OK || rig_fail(rig, FAULT_ERROR, "returned '%s'%s%s", opreg_status_name(status),
                                          log.count ? ": " : "", log.bytes);
}

static void destroy(check_rig *rig, void *program) {
    const opreg_compiler *compiler = rig->table;
    rig_enter(rig, "compiler.destroy", "a program that is not running");
    if (compiler->destroy)
        compiler->destroy(rig->device, program);
}

/// The elements past the last work-item's show a launch that is too large.
static bool launch(check_rig *rig, void *program, int64_t groups) {
    const opreg_compiler *compiler = rig->table;
    const int64_t block = rig->properties.usual_block, items = groups * block, count = items + SPARE_ITEMS;
    rig_block out, in;
    RIG_TRY(rig_fill(rig, count * (int64_t)sizeof(uint32_t), 0, &out) && rig_fill(rig, out.bytes, 1, &in));
    for (int64_t i = 0; i < items; i++)
        ((uint32_t *)out.expected)[i] += ((uint32_t *)in.expected)[i] + (uint32_t)(ADDEND * groups);
    values *given = check_allocate(&rig->arena, 1, sizeof *given);
    *given = (values){count, ADDEND};
    const opreg_launch_arg args[BUFFERS + 1] = {
        {.memory = out.memory}, {.memory = in.memory}, [BUFFERS] = {NULL, given, sizeof *given}};
    const opreg_launch sizes = {sizeof sizes, BUFFERS + 1, args, {groups, 1, 1}, {block, 1, 1}};
    rig_enter(rig, "compiler.launch",
              "a grid of %" PRId64 " and a block of %" PRId64
              "; two buffers, four that are NULL, and a struct that "
              "is changed as soon as it returns; each work-item adds to 4 bytes of the first buffer",
              groups, block);
    RIG_TRY(rig_expect_ok(rig, compiler->launch(rig->device, rig->stream, program, &sizes, &rig->reason)));
    *given = (values){0};
    RIG_TRY(rig_verify(rig, rig->stream, &out, 0, items * (int64_t)sizeof(uint32_t)));
    RIG_TRY(rig_verify(rig, rig->stream, &in, 0, 0) && rig_wait(rig, rig->stream));
    rig_free(rig, out.memory);
    rig_free(rig, in.memory);
    return true;
}

bool rig_test_launch(check_rig *rig) {
    void *program = NULL;
    RIG_TRY(compile(rig, &program) && launch(rig, program, 1) && launch(rig, program, GROUPS));
    destroy(rig, program);
    return true;
}

bool rig_test_compile_error(check_rig *rig) {
    const opreg_compiler *compiler = rig->table;
    const char *source;
    RIG_TRY(assemble(rig, "this is no program (\n", &source));
    gatherer log = make_gatherer(rig);
    void *program = NULL;
    // Compilers count their errors aloud, and this one is wanted.
    int loud = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), quiet = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (loud >= 0 && quiet >= 0)
        dup2(quiet, STDERR_FILENO);
    rig_enter(rig, "compiler.compile", "a source with a syntax error");
    opreg_status status = compiler->compile(rig->device, source, "opreg_main", &program, &log.sink);
    if (quiet >= 0)
        close(quiet);
    if (loud >= 0) {
        dup2(loud, STDERR_FILENO);
        close(loud);
    }
    if (status != OPREG_COMPILE_FAILED)
        return rig_fail(rig, status == OPREG_OK ? FAULT_ACCEPTED : FAULT_ERROR,
                        "returned '%s', and not OPREG_COMPILE_FAILED", opreg_status_name(status));
    return log.count > 0 ||
           rig_fail(rig, FAULT_VALUE, "wrote nothing to `log`, so a caller cannot be told why");
}

bool rig_test_binaries(check_rig *rig) {
    const opreg_compiler *compiler = rig->table;
    if (!compiler->identity && !compiler->save && !compiler->load) {
        rig->tested.result = TEST_NOT_OFFERED;
        return false;
    }
    rig_enter(rig, "extension", "\"%s\", version %d", OPREG_COMPILER, OPREG_COMPILER_VERSION);
    if (!compiler->identity || !compiler->save || !compiler->load)
        return rig_fail(rig, FAULT_VALUE, "gave a table with only some of `identity`, `save` and `load`");
    void *program = NULL;
    RIG_TRY(compile(rig, &program));
    rig_enter(rig, "compiler.identity", "device %d", rig->index);
    if (!compiler->identity(rig->device))
        return rig_fail(rig, FAULT_VALUE, "gave NULL");
    gatherer binary = make_gatherer(rig);
    rig_enter(rig, "compiler.save", "a program that was just compiled");
    RIG_TRY(rig_expect_ok(rig, compiler->save(rig->device, program, &binary.sink)));
    destroy(rig, program);
    rig_enter(rig, "compiler.load", "the %" PRId64 " bytes that save gave", binary.count);
    RIG_TRY(
        rig_expect_ok(rig, compiler->load(rig->device, binary.bytes, binary.count, "opreg_main", &program)));
    memset(binary.bytes, 0, (size_t)binary.count); // opreg frees them at once.
    if (!launch(rig, program, GROUPS)) {
        check_append(&rig->tested.finding.call, "; the program came from compiler.load");
        return false;
    }
    destroy(rig, program);
    return true;
}
