// Builds and launches programs in CUDA or HIP.
#include "gpu.h"

#include <stdlib.h>

enum { MOST_ARGS = 128 };

extern const char gpu_prelude[];

/// It keeps its image, which HIP goes on reading after a load.
typedef struct program {
    void *module, *function, *image;
    int64_t bytes;
} program;

static void destroy(void *device, void *made) {
    program *p = made;
    gpu_visit visit = gpu_enter(device);
    gpu_leave(visit, p->module ? GPU_CALL(visit, module_unload, p->module) : 0, NULL);
    free(p->image);
    free(p);
}

/// Takes `image` over.
static opreg_status load_image(void *device, void *image, int64_t bytes, const char *entry, void **made,
                               opreg_reason *reason) {
    program *p = malloc(sizeof *p);
    if (!p) {
        free(image);
        return opreg_because(reason, OPREG_OUT_OF_MEMORY, "out of memory");
    }
    *p = (program){.image = image, .bytes = bytes};
    gpu_visit visit = gpu_enter(device);
    void *module = NULL;
    int error = GPU_CALL(visit, module_load, &module, image);
    if (!error) {
        p->module = module;
        error = visit.call->module_find(&p->function, module, entry);
    }
    opreg_status status = gpu_leave(visit, error, reason);
    if (status == OPREG_NOT_FOUND)
        opreg_because(reason, status, "it has no extern \"C\" kernel called %s", entry);
    if (status == OPREG_OK)
        *made = p;
    else
        destroy(device, p);
    return status;
}

static opreg_status compile(void *opened, const char *source, const char *entry, void **made,
                            opreg_sink *log) {
    const gpu_device *device = opened;
    void *image = NULL;
    int64_t bytes = 0;
    opreg_reason reason = {""};
    opreg_status status = device->vendor->compile(device, source, &image, &bytes, log);
    if (status == OPREG_OK)
        status = load_image(opened, image, bytes, entry, made, &reason);
    else
        free(image);
    gpu_say(log, reason.text);
    return status;
}

static opreg_status load(void *device, const void *binary, int64_t bytes, const char *entry, void **made) {
    opreg_reason reason;
    void *image = malloc((size_t)bytes);
    return image ? load_image(device, memcpy(image, binary, (size_t)bytes), bytes, entry, made, &reason)
                 : OPREG_OUT_OF_MEMORY;
}

static opreg_status save(void *device, void *made, opreg_sink *binary) {
    (void)device;
    const program *p = made;
    binary->write(binary, p->image, p->bytes);
    return OPREG_OK;
}

static const char *identity(void *device) {
    return ((const gpu_device *)device)->identity;
}

/// The driver would say no more than "invalid value".
static opreg_status check_axis(const gpu_vendor *vendor, int axis, int64_t groups, int64_t block,
                               opreg_reason *reason) {
    const int64_t fit = vendor->most_items / block,
                  most = fit < vendor->most_groups[axis] ? fit : vendor->most_groups[axis];
    if (block > vendor->most_block[axis])
        return opreg_because(reason, OPREG_INVALID_ARGUMENT,
                             "block[%d] is %" PRId64 ", and %s takes up to %" PRId64, axis, block,
                             vendor->name, vendor->most_block[axis]);
    if (groups > most)
        return opreg_because(reason, OPREG_INVALID_ARGUMENT,
                             "grid[%d] is %" PRId64 ", and %s takes up to %" PRId64, axis, groups,
                             vendor->name, most);
    return OPREG_OK;
}

static opreg_status launch_program(void *device, void *stream, void *made, const opreg_launch *launch,
                                   opreg_reason *reason) {
    if (launch->arg_count > MOST_ARGS)
        return opreg_because(reason, OPREG_INVALID_ARGUMENT, "a kernel takes up to %d arguments", MOST_ARGS);
    const void *args[MOST_ARGS];
    for (int32_t i = 0; i < launch->arg_count; i++)
        args[i] = launch->args[i].value ? launch->args[i].value : &launch->args[i].memory;
    const int64_t *grid = launch->grid, *block = launch->block;
    for (int axis = 0; axis < 3; axis++)
        OPREG_TRY(check_axis(((const gpu_device *)device)->vendor, axis, grid[axis], block[axis], reason));
    gpu_visit visit = gpu_enter(device);
    return gpu_leave(visit,
                     GPU_CALL(visit, launch, ((const program *)made)->function, (unsigned)grid[0],
                              (unsigned)grid[1], (unsigned)grid[2], (unsigned)block[0], (unsigned)block[1],
                              (unsigned)block[2], 0, stream, (void **)args, NULL),
                     reason);
}

const opreg_compiler gpu_compiler = {.struct_size = sizeof gpu_compiler,
                                     .prelude = gpu_prelude,
                                     .compile = compile,
                                     .launch = launch_program,
                                     .destroy = destroy,
                                     .identity = identity,
                                     .save = save,
                                     .load = load};
