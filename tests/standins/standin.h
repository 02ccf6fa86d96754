// The machine behind the stand-in CUDA and HIP drivers. It runs device code on the CPU, and is stricter than
// a GPU: queued work runs as late as it may, and memory ends at a page that cannot be touched.
//
// It reads these variables at each use:
//   STANDIN_DEVICES   how many there are: 2
//   STANDIN_WARP      the work-items in a warp of HIP's: 32
//   STANDIN_MEMORY    the bytes of each device: 2 GiB
//   STANDIN_NO_IMAGE  1 where the tuned kernels were built for other architectures
//   STANDIN_LOSE      an error, with which the next kernel that runs ends its device's use
#ifndef TESTS_STANDIN_H
#define TESTS_STANDIN_H

#include "shim/kernel.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/// CUDA and HIP give these the same numbers.
enum {
    STANDIN_INVALID_VALUE = 1,
    STANDIN_OUT_OF_MEMORY = 2,
    STANDIN_NOT_INITIALIZED = 3,
    STANDIN_NO_DEVICE = 100,
    STANDIN_INVALID_DEVICE = 101,
    STANDIN_INVALID_IMAGE = 200,
    STANDIN_INVALID_CONTEXT = 201,
    STANDIN_NO_BINARY = 209,
    STANDIN_INVALID_HANDLE = 400,
    STANDIN_NOT_FOUND = 500,
    STANDIN_LAUNCH_FAILED = 719,
};
enum { STANDIN_MOST_DEVICES = 8, STANDIN_PROCESSORS = 2, STANDIN_LARGEST_BLOCK = 1024 };
/// A device's handle is this plus its ordinal. The manuals do not promise that the two are equal.
enum { STANDIN_FIRST_HANDLE = 40 };

static inline int64_t standin_setting(const char *name, int64_t usual) {
    const char *text = getenv(name);
    return text && *text ? strtoll(text, NULL, 10) : usual;
}

// devices.c

/// The device that is current on this thread, or -1.
extern _Thread_local int standin_current;

/// How many allocations, streams, events and modules each device has. It needs the lock.
extern int standin_objects[STANDIN_MOST_DEVICES];

void standin_start(void);
/// Whether this process started the driver. A forked child did not.
bool standin_has_started(void);
int standin_count(void);
int standin_handle(int *handle, int ordinal);
int standin_check_handle(int handle);
/// Aborts where a device that is not lost still has objects.
void standin_check_leaks(int device);
size_t standin_memory(void);
const char *standin_error_name(int error);
/// Takes the one lock, and gives the error that any call on the current device would.
int standin_enter(void);
/// Drops the lock, and returns `error`.
int standin_leave(int error);
/// The current device's, which each later call gives.
int standin_fault(void);
void standin_lose(int device);

// memory.c

enum { STANDIN_HOST = -1 };

int standin_allocate(void **memory, size_t bytes, bool pinned);
int standin_free(void *memory, bool pinned);
/// Whether the range lies in one allocation of the device, or for STANDIN_HOST starts in none. It needs the
/// lock.
bool standin_holds(int device, const void *memory, size_t bytes);
int standin_copy(int to_device, void *to, int from_device, const void *from, size_t bytes, void *stream);

// streams.c

/// Returns false for a fault.
typedef bool standin_work(void *arguments);

/// Copies the arguments. It needs the lock.
int standin_queue(void *handle, standin_work *work, const void *arguments, size_t bytes);
int standin_stream_create(void **handle);
int standin_stream_destroy(void *handle);
int standin_stream_wait(void *handle);
int standin_stream_follow(void *s, void *handle);
int standin_event_create(void **handle, bool timed);
int standin_event_destroy(void *handle);
int standin_event_record(void *handle, void *on);
int standin_event_wait(void *handle);
int standin_event_between(float *milliseconds, void *first, void *last);

// modules.c

/// An image that starts with `magic` is the vendor's build of the tuned kernels, for which it loads the file
/// `tuned`. Any other comes from standin_compile.
int standin_module_load(void **module, const void *image, const char *magic, const char *tuned);
int standin_module_unload(void *module);
int standin_module_find(void **function, void *module, const char *name);
int standin_launch(void *function, standin_sizes grid, standin_sizes block, int warp, void *stream,
                   void **args);

// fibers.c

/// Runs every work-item. Returns false where some of a group or a warp waited for others that never came.
bool standin_run(const standin_kernel *kernel, standin_sizes grid, standin_sizes block, int warp,
                 void **args);

// compiler.c

typedef struct standin_bytes {
    char *data;
    size_t count;
} standin_bytes;

/// An image is this, and then a shared library.
typedef struct standin_image {
    char magic[8];
    uint64_t bytes;
} standin_image;
#define STANDIN_MAGIC "standin"

typedef struct standin_program {
    char *source;
    standin_bytes image, log;
} standin_program;

standin_program *standin_program_create(const char *source);
void standin_program_destroy(standin_program *program);
/// Where STANDIN_REAL_COMPILER is the path of the vendor's library, whose names start with `prefix`, that
/// must accept the source and the options first.
bool standin_compile(standin_program *program, const char *prefix, int option_count,
                     const char *const *options);

#endif
