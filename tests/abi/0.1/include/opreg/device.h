// What a plugin supplies for a type of device: six callbacks, and any extensions.
//
// The callbacks may be called from any thread, several at once. One that fails says why in `reason`. One that
// returns OPREG_DEVICE_LOST, as a kernel may too, ends the device's use for good.
#ifndef OPREG_DEVICE_H
#define OPREG_DEVICE_H

#include <opreg/tensor.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct opreg_reason {
    char text[512];
} opreg_reason;

/// Writes the reason, and returns `status`.
OPREG_PRINTF(3, 4)
static inline opreg_status opreg_because(opreg_reason *reason, opreg_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(reason->text, sizeof reason->text, format, values);
    va_end(values);
    return status;
}

/// A place in memory. On a device `memory` is a handle that is not NULL, and opreg never looks behind it.
typedef struct opreg_address {
    void *memory;
    int64_t offset; ///< In bytes.
} opreg_address;

typedef int32_t opreg_direction;
enum { OPREG_TO_DEVICE = 1, OPREG_TO_HOST = 2, OPREG_WITHIN_DEVICE = 3 };

/// It comes filled with defaults: every dtype, no limits, subnormals kept, one of each count, and
/// 1 KiB of private memory.
typedef struct opreg_device_properties {
    uint32_t struct_size;
    int32_t alignment; ///< Of each allocation, in bytes.
    opreg_dtypes dtypes;
    int64_t largest_allocation, memory_bytes;
    bool keeps_subnormals;
    char description[127];
    int32_t processors; ///< How many groups of work-items it runs side by side.
    /// The work-items in a group. Where `usual_block` is 1, as on a CPU, each item takes a range of the work.
    int32_t usual_block, largest_block;
    /// A handle is an address, so tensors with different handles may overlap.
    bool has_addresses;
    char reserved[3];
    int64_t private_bytes; ///< The most memory of its own that a work-item may use.
} opreg_device_properties;

/// What `enumerate` is given.
static inline opreg_device_properties opreg_default_properties(void) {
    const opreg_device_properties defaults = {sizeof defaults,
                                              OPREG_ALIGNMENT,
                                              OPREG_DTYPES_ALL,
                                              INT64_MAX,
                                              INT64_MAX,
                                              true,
                                              "",
                                              1,
                                              1,
                                              1,
                                              false,
                                              "",
                                              1024};
    return defaults;
}

/// A type of device. What it points to must last as long as the process, since tensors outlive registries.
typedef struct opreg_backend {
    uint32_t struct_size;
    uint32_t reserved;
    const char *name; ///< As kernels name it.
    void *user;
    /// Describes the device numbered `index`, or returns OPREG_NOT_FOUND past the last. It is first called
    /// when the type is first wanted, which is the time to open a driver. Without one, return
    /// OPREG_UNAVAILABLE. A stand-in for a backend that was left out of the build returns OPREG_NOT_COMPILED,
    /// and needs no other callback.
    opreg_status (*enumerate)(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason);
    opreg_status (*open)(void *user, int32_t index, void **device, opreg_reason *reason);
    /// All its memory has been freed, and its streams destroyed.
    void (*close)(void *device);
    /// `bytes` is positive. Returns OPREG_OUT_OF_MEMORY where freeing some would help.
    opreg_status (*allocate)(void *device, int64_t bytes, void **memory, opreg_reason *reason);
    /// No queued work uses the memory.
    void (*free)(void *device, void *memory);
    /// Copies after the work that is queued on `stream`. It has done with host memory when it returns; a copy
    /// within the device may be only queued. The two ranges do not overlap.
    opreg_status (*copy)(void *device, void *stream, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason);
    /// Optional: the table of the extension `name`, in `version` or later, else NULL.
    const void *(*extension)(void *user, const char *name, int32_t version);
} opreg_backend;

/// A backend's `extension` can look in a table of these.
typedef struct opreg_offer {
    const char *name;
    int32_t version;
    const void *table;
} opreg_offer;

static inline const void *opreg_find_offer(const opreg_offer *offers, int64_t count, const char *name,
                                           int32_t version) {
    for (int64_t i = 0; i < count; i++)
        if (strcmp(offers[i].name, name) == 0 && offers[i].version >= version)
            return offers[i].table;
    return NULL;
}

/// The extension for a device whose work is asynchronous. Without it, kernels and copies have finished when
/// they return, and `stream` is NULL.
#define OPREG_STREAMS "streams"
enum { OPREG_STREAMS_VERSION = 1 };

typedef struct opreg_streams {
    uint32_t struct_size;
    uint32_t reserved;
    opreg_status (*create)(void *device, void **stream, opreg_reason *reason);
    void (*destroy)(void *device, void *stream);
    /// Returns when the queued work has ended, with the first failure since the last wait.
    opreg_status (*wait)(void *device, void *stream, opreg_reason *reason);
    /// Makes an event that happens when the work now queued on `stream` has ended.
    opreg_status (*record)(void *device, void *stream, void **event, opreg_reason *reason);
    /// Holds back what is queued on `stream` from now on, until the event has happened.
    opreg_status (*follow)(void *device, void *stream, void *event, opreg_reason *reason);
    /// Frees an event, which may not have happened yet.
    void (*forget)(void *device, void *event);
} opreg_streams;

/// The extension for a device with a C-like compiler. With it, the device has every portable kernel.
#define OPREG_COMPILER "compiler"
enum { OPREG_COMPILER_VERSION = 1 };

/// Takes bytes, in any number of pieces.
typedef struct opreg_sink {
    void (*write)(struct opreg_sink *sink, const void *bytes, int64_t count);
} opreg_sink;

/// A kernel's argument: `bytes` at `value`, or where `value` is NULL a handle of device memory, or none.
typedef struct opreg_launch_arg {
    void *memory;
    const void *value;
    int64_t bytes;
} opreg_launch_arg;

typedef struct opreg_launch {
    uint32_t struct_size;
    int32_t arg_count;
    const opreg_launch_arg *args;
    int64_t grid[3], block[3]; ///< Groups, and the work-items in each. All are positive.
} opreg_launch;

typedef struct opreg_compiler {
    uint32_t struct_size;
    uint32_t reserved;
    /// Defines the portable language in the device's own; NULL for plain C11. docs/portable.md has both.
    const char *prelude;
    /// Builds the kernel called `entry`. For a fault in the source, it returns OPREG_COMPILE_FAILED. Whatever
    /// fails, `log` is told why.
    opreg_status (*compile)(void *device, const char *source, const char *entry, void **program,
                            opreg_sink *log);
    opreg_status (*launch)(void *device, void *stream, void *program, const opreg_launch *launch,
                           opreg_reason *reason);
    /// Optional: frees a program, before its device closes.
    void (*destroy)(void *device, void *program);

    // Optional, together: they let programs be kept on disk.

    /// All that a binary depends on besides its source: the device, the driver, the compiler and its options.
    const char *(*identity)(void *device);
    opreg_status (*save)(void *device, void *program, opreg_sink *binary);
    opreg_status (*load)(void *device, const void *binary, int64_t bytes, const char *entry, void **program);
} opreg_compiler;

/// The extension for host memory that the device copies faster.
#define OPREG_PINNING "pinning"
enum { OPREG_PINNING_VERSION = 1 };

typedef struct opreg_pinning {
    uint32_t struct_size;
    uint32_t reserved;
    /// `bytes` is positive, and `host` aligned to OPREG_ALIGNMENT. `handle` is the backend's to use.
    opreg_status (*allocate)(void *device, int64_t bytes, void **host, void **handle, opreg_reason *reason);
    void (*free)(void *device, void *host, void *handle);
} opreg_pinning;

/// The extension for timing queued work by the device's own clock.
#define OPREG_TIMING "timing"
enum { OPREG_TIMING_VERSION = 1 };

typedef struct opreg_timing {
    uint32_t struct_size;
    uint32_t reserved;
    /// Makes a mark, which notes when the work now queued on `stream` has ended.
    opreg_status (*mark)(void *device, void *stream, void **mark, opreg_reason *reason);
    /// Waits for both marks.
    opreg_status (*between)(void *device, void *first, void *last, double *nanoseconds, opreg_reason *reason);
    void (*forget)(void *device, void *mark);
} opreg_timing;

/// The extension for copies between two devices of one backend, which otherwise go by way of the host.
#define OPREG_PEERS "peers"
enum { OPREG_PEERS_VERSION = 1 };

typedef struct opreg_peers {
    uint32_t struct_size;
    uint32_t reserved;
    /// Copies to `device` from `peer`, after the work that is queued on `stream`, and waits for that. Returns
    /// OPREG_UNSUPPORTED where the two cannot reach each other.
    opreg_status (*copy)(void *device, void *stream, opreg_address to, void *peer, opreg_address from,
                         int64_t bytes, opreg_reason *reason);
} opreg_peers;

#endif
