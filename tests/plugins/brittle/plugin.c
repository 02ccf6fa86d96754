// Two devices with every extension, any of whose callbacks can be made to fail. Their compiler knows one
// program.
#include "brittle.h"

#include <opreg/ops.h>
#include <opreg/program.h>

#include <stdlib.h>

#define ADDER "out = x1 + x2"

static brittle_state state;

static opreg_status begin(const char *callback, opreg_reason *reason) {
    if (++state.calls != state.failing_call)
        return OPREG_OK;
    state.failed = callback;
    return opreg_because(reason, state.status, "brittle broke in %s", callback);
}

static opreg_status make(const char *callback, int64_t bytes, void **made, opreg_reason *reason) {
    OPREG_TRY(begin(callback, reason));
    if (posix_memalign(made, OPREG_ALIGNMENT, (size_t)bytes) != 0)
        return opreg_because(reason, OPREG_OUT_OF_MEMORY, "out of memory");
    memset(*made, 0xcd, (size_t)bytes);
    state.objects++;
    return OPREG_OK;
}

static void unmake(void *device, void *made) {
    (void)device;
    state.objects--;
    free(made);
}

static opreg_status enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason) {
    (void)user, (void)properties;
    OPREG_TRY(begin("enumerate", reason));
    return index < 2 ? OPREG_OK : OPREG_NOT_FOUND;
}

static opreg_status open_device(void *user, int32_t index, void **device, opreg_reason *reason) {
    (void)user, (void)index;
    return make("open", 1, device, reason);
}

static void close_device(void *device) {
    unmake(NULL, device);
}

static opreg_status allocate(void *device, int64_t bytes, void **memory, opreg_reason *reason) {
    (void)device;
    return make("allocate", bytes, memory, reason);
}

static opreg_status copy(void *device, void *stream, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason) {
    (void)device, (void)stream;
    OPREG_TRY(begin(direction == OPREG_TO_DEVICE ? "upload"
                    : direction == OPREG_TO_HOST ? "download"
                                                 : "copy",
                    reason));
    memcpy((char *)to.memory + to.offset, (char *)from.memory + from.offset, (size_t)bytes);
    return OPREG_OK;
}

static opreg_status copy_peer(void *device, void *stream, opreg_address to, void *peer, opreg_address from,
                              int64_t bytes, opreg_reason *reason) {
    (void)device, (void)stream, (void)peer;
    OPREG_TRY(begin("peer", reason));
    memcpy((char *)to.memory + to.offset, (char *)from.memory + from.offset, (size_t)bytes);
    return OPREG_OK;
}

static opreg_status create(void *device, void **stream, opreg_reason *reason) {
    (void)device;
    return make("create", 1, stream, reason);
}

static opreg_status wait_for(void *device, void *stream, opreg_reason *reason) {
    (void)device, (void)stream;
    return begin("wait", reason);
}

static opreg_status record(void *device, void *stream, void **event, opreg_reason *reason) {
    (void)device, (void)stream;
    return make("record", 1, event, reason);
}

static opreg_status follow(void *device, void *stream, void *event, opreg_reason *reason) {
    (void)device, (void)stream, (void)event;
    return begin("follow", reason);
}

static opreg_status mark(void *device, void *stream, void **made, opreg_reason *reason) {
    (void)device, (void)stream;
    return make("mark", 1, made, reason);
}

static opreg_status between(void *device, void *first, void *last, double *nanoseconds,
                            opreg_reason *reason) {
    (void)device, (void)first, (void)last;
    *nanoseconds = 1;
    return begin("between", reason);
}

static opreg_status pin(void *device, int64_t bytes, void **host, void **handle, opreg_reason *reason) {
    (void)device;
    *handle = NULL;
    return make("pin", bytes, host, reason);
}

static void unpin(void *device, void *host, void *handle) {
    (void)handle;
    unmake(device, host);
}

static opreg_status compile(void *device, const char *source, const char *entry, void **program,
                            opreg_sink *log) {
    (void)device, (void)entry;
    opreg_reason reason = {"it knows one program"};
    const opreg_status status =
        strstr(source, ADDER) ? make("compile", 1, program, &reason) : OPREG_COMPILE_FAILED;
    if (status != OPREG_OK)
        log->write(log, reason.text, (int64_t)strlen(reason.text));
    return status;
}

static const char *identity(void *device) {
    (void)device;
    return "brittle";
}

static opreg_status save(void *device, void *program, opreg_sink *binary) {
    (void)device, (void)program;
    OPREG_TRY(begin("save", &(opreg_reason){""}));
    binary->write(binary, ADDER, sizeof ADDER);
    return OPREG_OK;
}

static opreg_status load_program(void *device, const void *binary, int64_t bytes, const char *entry,
                                 void **program) {
    (void)device, (void)entry;
    if (bytes != sizeof ADDER || memcmp(binary, ADDER, sizeof ADDER) != 0)
        abort();
    return make("load", 1, program, &(opreg_reason){""});
}

static opreg_status launch(void *device, void *stream, void *program, const opreg_launch *job,
                           opreg_reason *reason) {
    (void)device, (void)stream, (void)program;
    OPREG_TRY(begin("launch", reason));
    const float *x1 = job->args[0].memory, *x2 = job->args[1].memory;
    for (int64_t i = 0; i < job->grid[0]; i++)
        ((float *)job->args[2].memory)[i] = x1[i] + x2[i];
    return OPREG_OK;
}

static const void *extension(void *user, const char *name, int32_t version) {
    static const opreg_streams streams = {sizeof streams, 0,      create, unmake,
                                          wait_for,       record, follow, unmake};
    static const opreg_compiler compiler = {sizeof compiler, 0,        NULL, compile,     launch,
                                            unmake,          identity, save, load_program};
    static const opreg_pinning pinning = {sizeof pinning, 0, pin, unpin};
    static const opreg_timing timing = {sizeof timing, 0, mark, between, unmake};
    static const opreg_peers peers = {sizeof peers, 0, copy_peer};
    static const opreg_offer offers[] = {{OPREG_STREAMS, 1, &streams},
                                         {OPREG_COMPILER, 1, &compiler},
                                         {OPREG_PINNING, 1, &pinning},
                                         {OPREG_TIMING, 1, &timing},
                                         {OPREG_PEERS, 1, &peers}};
    (void)user;
    return opreg_find_offer(offers, OPREG_COUNT(offers), name, version);
}

/// For tensors of one shape. The sum goes by way of scratch memory.
static opreg_status add(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                        opreg_tensor *out) {
    static const opreg_source source = {sizeof source, OPREG_LASTING_TEXT, "adder", NULL, ADDER, "add"};
    const int64_t count = opreg_tensor_count(out);
    const opreg_program *program = NULL;
    opreg_tensor sum = opreg_tensor_wrap(NULL, out->dtype, out->rank, out->shape);
    sum.device = ctx->device;
    OPREG_TRY(opreg_device_scratch(ctx, count * (int64_t)sizeof(float), &sum.memory));
    OPREG_TRY(opreg_program_build(ctx, &source, &program));
    const opreg_launch_arg args[] = {
        {.memory = opreg_tensor_data(x1)}, {.memory = opreg_tensor_data(x2)}, {.memory = sum.memory}};
    OPREG_TRY(opreg_program_launch(ctx, program,
                                   &(opreg_launch){sizeof(opreg_launch), 3, args, {count, 1, 1}, {1, 1, 1}}));
    return opreg_copy(ctx, &sum, out);
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_backend backend = {sizeof backend, 0,        "brittle", NULL, enumerate, open_device,
                                          close_device,   allocate, unmake,    copy, extension};
    static const opreg_kernel kernel = OPREG_KERNEL(add, "brittle", OPREG_FLOAT32, add);
    OPREG_TRY(host->add_service(plugin, "brittle", 1, &state));
    OPREG_TRY(host->add_backend(plugin, &backend));
    return host->add_kernels(plugin, &kernel, 1);
}

OPREG_PLUGIN(brittle, load)
