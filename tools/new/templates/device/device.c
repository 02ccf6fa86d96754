// The device NEW_NAME. It plays its hardware on the host; each YOURS marks where a driver's calls go.
#include <opreg/kit/element.h>
#include <opreg/kit/iterate.h>
#include <opreg/ops.h>

#include <math.h>
#include <stdlib.h>

#define DEVICE "NEW_NAME"
#define DTYPES OPREG_DTYPES_FLOATING

/// YOURS: what the driver gives for an open device.
typedef struct device {
    int32_t index;
} device;

// The six callbacks of a device. Any thread may call them, and several at once.

static opreg_status enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason) {
    (void)user, (void)reason;
    // YOURS: start the driver, and count its devices. Without a driver:
    // return opreg_because(reason, OPREG_UNAVAILABLE, "what the user should install");
    if (index >= 1)
        return OPREG_NOT_FOUND;
    (void)snprintf(properties->description, sizeof properties->description, "%s, simulated", DEVICE);
    properties->dtypes = DTYPES;
    properties->alignment = _Alignof(max_align_t);
    properties->memory_bytes = properties->largest_allocation = INT64_C(4) << 30;
    properties->has_addresses = true; // False where a handle is no address.
    return OPREG_OK;
}

static opreg_status open_device(void *user, int32_t index, void **opened, opreg_reason *reason) {
    (void)user;
    device *self = malloc(sizeof *self);
    if (!self)
        return opreg_because(reason, OPREG_OUT_OF_MEMORY, "no memory to open the device");
    self->index = index; // YOURS: open the device.
    *opened = self;
    return OPREG_OK;
}

static void close_device(void *self) {
    free(self); // YOURS: close it first.
}

static opreg_status allocate(void *self, int64_t bytes, void **memory, opreg_reason *reason) {
    (void)self;
    *memory = malloc((size_t)bytes); // YOURS: any handle but NULL will do. opreg never looks behind it.
    return *memory ? OPREG_OK : opreg_because(reason, OPREG_OUT_OF_MEMORY, "the device is full");
}

static void release(void *self, void *memory) {
    (void)self;
    free(memory); // YOURS
}

static opreg_status copy(void *self, void *stream, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason) {
    (void)self, (void)stream, (void)direction, (void)reason;
    // YOURS: the direction is OPREG_TO_DEVICE, OPREG_TO_HOST or OPREG_WITHIN_DEVICE.
    memcpy((char *)to.memory + to.offset, (const char *)from.memory + from.offset, (size_t)bytes);
    return OPREG_OK;
}

// Kernels. Their arguments are checked, their tensors are on the device, and their outputs have their shapes.

typedef enum opcode { ADD, SUBTRACT, MULTIPLY, DIVIDE, EXP } opcode;

static double compute(opcode code, double a, double b) {
    switch (code) {
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case DIVIDE:
        return a / b;
    default:
        return exp(a);
    }
}

/// YOURS: start the work on opreg_device_of(ctx, DEVICE), which is what open_device gave. A tensor's first
/// element is `offset` bytes into the handle `memory`. The inputs broadcast to the output, as in NumPy.
static opreg_status launch(opreg_context *ctx, opcode code, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    (void)ctx;
    opreg_walk walk;
    opreg_walk_init(&walk, 3, (const opreg_tensor *[]){out, x1, x2});
    for (opreg_run run = opreg_walk_range(&walk, 0, walk.count); opreg_walk_next(&walk, &run);) {
        for (int64_t i = 0; i < run.length; i++) {
            double a = opreg_element_get(out->dtype, run.data[1] + i * run.steps[1], 0).real;
            double b = opreg_element_get(out->dtype, run.data[2] + i * run.steps[2], 0).real;
            opreg_scalar result = opreg_scalar_real(compute(code, a, b));
            opreg_element_set(out->dtype, run.data[0] + i * run.steps[0], 0, result);
        }
    }
    return OPREG_OK;
}

/// One function may serve several operations, each with its own `user`.
static opreg_status binary(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                           opreg_tensor *out) {
    return launch(ctx, *(const opcode *)opreg_user_data(ctx), x1, x2, out);
}

static opreg_status exponential(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return launch(ctx, EXP, x, x, out);
}

/// A kernel that is not OPREG_STRIDED is given contiguous tensors.
static const opreg_kernel kernels[] = {
    OPREG_KERNELS(add, DEVICE, DTYPES, binary, .flags = OPREG_STRIDED, .user = &(opcode){ADD}),
    OPREG_KERNELS(subtract, DEVICE, DTYPES, binary, .flags = OPREG_STRIDED, .user = &(opcode){SUBTRACT}),
    OPREG_KERNELS(multiply, DEVICE, DTYPES, binary, .flags = OPREG_STRIDED, .user = &(opcode){MULTIPLY}),
    OPREG_KERNELS(divide, DEVICE, DTYPES, binary, .flags = OPREG_STRIDED, .user = &(opcode){DIVIDE}),
    OPREG_KERNELS(exp, DEVICE, DTYPES, exponential, .flags = OPREG_STRIDED),
};

/// Every program that uses opreg runs this at start-up, so it leaves the driver alone.
static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_backend backend = {
        .struct_size = sizeof backend,
        .name = DEVICE,
        .enumerate = enumerate,
        .open = open_device,
        .close = close_device,
        .allocate = allocate,
        .free = release,
        .copy = copy,
    };
    OPREG_TRY(host->add_backend(plugin, &backend));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(NEW_NAME, load)
