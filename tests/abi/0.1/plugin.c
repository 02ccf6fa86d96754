// A plugin as it was written against 0.1: an operation, a service, and devices with every table of callbacks.
//
// FROZEN_STRUCTS makes each struct that it gives "shorter" or "longer" than the headers have it.
#include "generated/builtin.h"
#include "generated/frozen.h"
#include "generated/frozen_rules.h"
#include "resize.h"

#include <opreg/program.h>

static const char *structs;
static const opreg_host *real_host;
static opreg_offer offers[5];

#define WHOLE(object) resize(structs, (object), sizeof *(object), sizeof *(object))
#define CUT(type, object, first_left_out)                                                                    \
    resize(structs, (object), sizeof(type), offsetof(type, first_left_out))

// The devices ----------------------------------------------------------------------------------------------

static opreg_status enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason) {
    (void)user, (void)reason;
    (void)snprintf(properties->description, sizeof properties->description, "Frozen");
    return index < 2 ? OPREG_OK : OPREG_NOT_FOUND;
}

static opreg_status make(void *device, void **made, opreg_reason *reason) {
    (void)device, (void)reason;
    return (*made = malloc(1)) ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

static void unmake(void *device, void *made) {
    (void)device;
    free(made);
}

static opreg_status open_device(void *user, int32_t index, void **device, opreg_reason *reason) {
    (void)index;
    return make(user, device, reason);
}

static opreg_status allocate(void *device, int64_t bytes, void **memory, opreg_reason *reason) {
    (void)device, (void)reason;
    return posix_memalign(memory, OPREG_ALIGNMENT, (size_t)bytes) ? OPREG_OUT_OF_MEMORY : OPREG_OK;
}

static opreg_status copy(void *device, void *stream, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason) {
    (void)device, (void)stream, (void)direction, (void)reason;
    memcpy((char *)to.memory + to.offset, (char *)from.memory + from.offset, (size_t)bytes);
    return OPREG_OK;
}

static opreg_status copy_peer(void *device, void *stream, opreg_address to, void *peer, opreg_address from,
                              int64_t bytes, opreg_reason *reason) {
    (void)peer;
    return copy(device, stream, OPREG_WITHIN_DEVICE, to, from, bytes, reason);
}

static opreg_status wait_for(void *device, void *stream, opreg_reason *reason) {
    (void)device, (void)stream, (void)reason;
    return OPREG_OK;
}

static opreg_status record(void *device, void *stream, void **event, opreg_reason *reason) {
    (void)stream;
    return make(device, event, reason);
}

static opreg_status follow(void *device, void *stream, void *event, opreg_reason *reason) {
    (void)event;
    return wait_for(device, stream, reason);
}

static opreg_status between(void *device, void *first, void *last, double *nanoseconds,
                            opreg_reason *reason) {
    (void)device, (void)first, (void)last, (void)reason;
    *nanoseconds = 1234;
    return OPREG_OK;
}

static opreg_status pin(void *device, int64_t bytes, void **host, void **handle, opreg_reason *reason) {
    *handle = NULL;
    return allocate(device, bytes, host, reason);
}

static void unpin(void *device, void *host, void *handle) {
    (void)handle;
    unmake(device, host);
}

/// The one program negates an element in each group.
static opreg_status compile(void *device, const char *source, const char *entry, void **program,
                            opreg_sink *log) {
    static char negate;
    (void)device, (void)log;
    *program = &negate;
    return strstr(source, "-x") && strcmp(entry, "negate") == 0 ? OPREG_OK : OPREG_COMPILE_FAILED;
}

static opreg_status launch(void *device, void *stream, void *program, const opreg_launch *job,
                           opreg_reason *reason) {
    (void)device, (void)stream, (void)program, (void)reason;
    for (int64_t i = 0; i < job->grid[0]; i++)
        ((float *)job->args[1].memory)[i] = -((float *)job->args[0].memory)[i];
    return OPREG_OK;
}

static const void *extension(void *user, const char *name, int32_t version) {
    (void)user;
    return opreg_find_offer(offers, OPREG_COUNT(offers), name, version);
}

static opreg_status add_backends(const opreg_host *host, opreg_plugin *plugin) {
    const opreg_streams streams = {sizeof streams, 0, make, unmake, wait_for, record, follow, unmake};
    const opreg_compiler compiler = {.struct_size = sizeof compiler, .compile = compile, .launch = launch};
    const opreg_pinning pinning = {sizeof pinning, 0, pin, unpin};
    const opreg_timing timing = {sizeof timing, 0, record, between, unmake};
    const opreg_peers peers = {sizeof peers, 0, copy_peer};
    offers[0] = (opreg_offer){OPREG_STREAMS, 1, WHOLE(&streams)};
    offers[1] = (opreg_offer){OPREG_COMPILER, 1, CUT(opreg_compiler, &compiler, destroy)};
    offers[2] = (opreg_offer){OPREG_PINNING, 1, WHOLE(&pinning)};
    offers[3] = (opreg_offer){OPREG_TIMING, 1, WHOLE(&timing)};
    offers[4] = (opreg_offer){OPREG_PEERS, 1, WHOLE(&peers)};
    opreg_backend backend = {sizeof backend, 0,        "frozen", NULL, enumerate, open_device,
                             free,           allocate, unmake,   copy, extension};
    OPREG_TRY(host->add_backend(plugin, WHOLE(&backend)));
    backend.name = "bare";
    backend.extension = NULL;
    return host->add_backend(plugin, CUT(opreg_backend, &backend, extension));
}

// The kernels ----------------------------------------------------------------------------------------------

static opreg_status negative(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    const opreg_program *program = NULL;
    const opreg_source source = {sizeof source, 0, "negate", NULL, "-x", "negate"};
    OPREG_TRY(opreg_program_build(ctx, WHOLE(&source), &program));
    const opreg_launch_arg args[] = {{.memory = opreg_tensor_data(x)}, {.memory = opreg_tensor_data(out)}};
    const opreg_launch job = {sizeof job, 2, args, {opreg_tensor_count(x), 1, 1}, {1, 1, 1}};
    return opreg_program_launch(ctx, program, WHOLE(&job));
}

/// By way of scratch space, a service and a call.
static opreg_status stretch(opreg_context *ctx, const opreg_tensor *x, double factor, opreg_tensor *out) {
    const int64_t count = opreg_tensor_count(x), step = opreg_parameter(ctx, "step", 0);
    const double *one = opreg_service(ctx, "frozen.one", 1);
    float *negated = opreg_scratch(ctx, count, sizeof *negated);
    if (!negated || !one || factor == 0)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "the factor is %g", factor);
    for (int64_t i = 0; i < count; i++)
        negated[i] = (float)-(((const float *)opreg_tensor_data(x))[i] * factor * *one + (double)step);
    const opreg_tensor whole = opreg_tensor_wrap(negated, x->dtype, x->rank, x->shape);
    return opreg_ops_negative(ctx, &whole, out);
}

static opreg_status add_resized(opreg_plugin *plugin, const opreg_schema *const *schemas, int64_t count) {
    static const opreg_param *params[3];
    static const opreg_variable *variable;
    opreg_schema schema = *schemas[0];
    for (int i = 0; i < 3; i++)
        params[i] = CUT(opreg_param, schema.params[i], index_range);
    variable = WHOLE(schema.variables[0]);
    schema.params = params;
    schema.variables = &variable;
    schema.signature = WHOLE(schema.signature);
    return real_host->add_operations(plugin, (const opreg_schema *[]){CUT(opreg_schema, &schema, tolerance)},
                                     count);
}

OPREG_API opreg_plugin_entry_function opreg_plugin_entry;
opreg_status opreg_plugin_entry(const opreg_host *host, opreg_plugin *plugin) {
    static const double one = 1;
    static const opreg_kernel kernels[] = {OPREG_KERNEL(frozen_stretch, "cpu", OPREG_FLOAT32, stretch),
                                           OPREG_KERNEL(negative, "frozen", OPREG_FLOAT32, negative)};
    const opreg_plugin_header header = {sizeof header, OPREG_ABI, "frozen"};
    structs = getenv("FROZEN_STRUCTS");
    real_host = host;
    OPREG_TRY(host->introduce(plugin, WHOLE(&header)));
    const char *const options[][2] = {{"text", "a"}, {"number", "2.5"}, {"switch", "true"}};
    for (int64_t i = 0; i < OPREG_COUNT(options); i++) {
        const char *value = host->option(plugin, options[i][0]);
        if (!value || strcmp(value, options[i][1]) != 0)
            return host->refuse(plugin, OPREG_INVALID_ARGUMENT, options[i][0]);
    }
    OPREG_TRY(opreg_declare_frozen(&(opreg_host){.add_operations = add_resized}, plugin));
    OPREG_TRY(host->add_service(plugin, "frozen.one", 1, &one));
    for (int64_t i = 0; i < OPREG_COUNT(kernels); i++)
        OPREG_TRY(host->add_kernels(plugin, CUT(opreg_kernel, &kernels[i], file), 1));
    return add_backends(host, plugin);
}
