// What a registry holds: plugins, their kernels, and for each operation the snapshot that calls read.
//
// Writers hold `lock`. Calls read only tables and snapshots, which never change once they are published, and
// are freed with the registry. So a call takes no lock, and touches no counter that threads share.
#ifndef OPREG_REGISTRY_H
#define OPREG_REGISTRY_H

#include "registry/devices/device.h"
#include "registry/error.h"
#include "registry/settings/settings.h"
#include "registry/table.h"

#include <pthread.h>
#include <sys/types.h>

#define OPR_HOST_DEVICE "cpu"
#define OPR_DENSE "dense"
#define OPR_REFERENCE "reference"

/// A type of device that kernels or a backend name.
typedef struct opr_device {
    opr_entry entry;
    opreg_device id;
    _Atomic(struct opr_provision *) provisions; ///< Latest first.
} opr_device;

/// A plugin's backend for a type of device.
typedef struct opr_provision {
    opr_backend backend;
    opr_device *device;
    struct opr_provision *next_in_plugin, *next_in_device;
} opr_provision;

typedef struct opr_kernel {
    opreg_kernel row; ///< With its priority and format filled in.
    opreg_plugin *plugin;
    const char *provider; ///< Its plugin's name, unless it is OPREG_REFERENCE.
    opreg_op *op;
    const opr_device *device; ///< NULL for every device.
    struct opr_kernel *next_in_plugin, *next_in_op;
} opr_kernel;

static inline bool opr_kernel_is_collective(const opr_kernel *kernel) {
    return kernel->row.flags & OPREG_COLLECTIVE;
}

static inline bool opr_kernel_takes_slots(const opr_kernel *kernel) {
    return kernel->row.flags & OPREG_SLOTS;
}

typedef opreg_status opr_unpack(opreg_context *ctx, const opreg_arg *args, opreg_function kernel);

static inline opreg_status opr_pass_slots(opreg_context *ctx, const opreg_arg *args, opreg_function kernel) {
    return ((opreg_slots_kernel *)kernel)(ctx, args);
}

/// What enters the kernel's function and its hooks.
static inline opr_unpack *opr_kernel_unpack(const opr_kernel *kernel, const opreg_schema *schema) {
    return opr_kernel_takes_slots(kernel) ? opr_pass_slots : schema->signature->unpack;
}

typedef struct opr_declaration {
    const opreg_schema *schema, *given; ///< The first may be a longer copy of the plugin's own.
    opreg_plugin *plugin;
    opreg_op *op;
    struct opr_declaration *next_in_plugin, *next_in_op;
} opr_declaration;

typedef struct opr_service {
    const char *name;
    int32_t version;
    const void *table;
    const opreg_plugin *plugin;
    const struct opr_service *next;
} opr_service;

typedef enum opr_plugin_state {
    OPR_LOADING,
    OPR_LOADED,
    OPR_DISABLED,   ///< Loaded, and withdrawn until it is enabled.
    OPR_SKIPPED,    ///< Disabled by the settings, so not loaded.
    OPR_SUPERSEDED, ///< Another of its name is used.
    OPR_FAILED,
    OPR_FORGOTTEN, ///< A later record tells its story.
} opr_plugin_state;

/// A plugin, an override, or a file that failed to become a plugin.
struct opreg_plugin {
    opreg_registry *registry;
    _Atomic opr_plugin_state state;
    const char *name, *path, *reason;
    const char *remedy;        ///< Once it has failed, the end of its reason.
    opreg_status failure;      ///< The first, while it loads.
    opr_plugin_state verdict;  ///< Where a load was stopped without a fault, the state that it ends in.
    const char *manifest_name; ///< What the manifest says that it is called.
    bool introduced, is_override;
    bool replaces; ///< A loaded plugin of its name gives way to it.
    bool at_start; ///< Found by the search at start-up.
    bool kept_out; ///< It was refused at admission, perhaps for another plugin's sake.
    bool starved;  ///< It failed for want of memory, so enabling it tries again.
    bool linked;   ///< The registry has pointed to what it registered, so it must be kept.
    int32_t priority;
    dev_t file_device;
    ino_t file_inode;
    void *library;
    opr_declaration *declarations;
    opr_kernel *kernels;
    opr_service *services;
    opr_provision *provisions;
    int64_t declaration_count, kernel_count;
    opr_arena arena;
    opreg_plugin *next;
};

/// A kernel's place in a snapshot. One that is preferred for only some of its dtypes has several places, and
/// one for every device has places on each.
typedef struct opr_choice {
    const opr_kernel *kernel;
    opreg_dtypes dtypes;
    opreg_device device;
    opr_source preferred;
    const opr_device *type;
} opr_choice;

/// The dtype of a parameter whose type variable, if it has one, stands for `dtype`.
static inline opreg_dtype opr_param_dtype(const opreg_param *param, opreg_dtype dtype) {
    if (param->variable < 0)
        return param->dtype;
    if (param->flags & OPREG_PARAM_WIDEN)
        return opreg_dtype_widen(dtype);
    return param->flags & OPREG_PARAM_REAL ? opreg_dtype_real(dtype) : dtype;
}

/// A kernel that was chosen for a call.
typedef struct opr_target {
    opreg_function function;
    const opr_kernel *kernel;
    const struct opr_target *caller; ///< The kernel that made the call, if one did.
    opreg_dtype dtype;
    // Set in a snapshot's `direct` and `converting` only.
    uint8_t size, alignment_mask; ///< Of the dtype.
    bool in_place;                ///< The output may be any of the inputs.
    uint8_t out_dtype;
} opr_target;

typedef struct opr_snapshot {
    /// For an operation that calls/direct.h can serve, its number of inputs. Otherwise 0.
    int32_t direct_inputs;
    const opr_target *direct;     ///< By dtype; all zeros where the resolver must decide.
    const opr_target *converting; ///< Likewise, where the output has another dtype. NULL if it never has.
    const opreg_schema *schema;   ///< NULL while no loaded plugin declares the operation.
    const struct opr_snapshot *older;
    int64_t count;
    const opr_choice *choices; ///< By device, and then in the order that calls try them.
} opr_snapshot;

struct opreg_op {
    opr_entry entry;
    _Atomic(const opr_snapshot *) snapshot;
    opreg_registry *registry;
    const opreg_signature *signature;     ///< Fixed by the first declaration.
    _Atomic(const opreg_schema *) schema; ///< The latest, even where its plugin is gone.
    const opr_rule **rules; ///< The settings' rules that give it parameters, last first, up to a NULL.

    // For writers only.
    opr_declaration *declarations;
    opr_kernel *kernels;
    const opreg_schema *incoming;  ///< That of the plugin which is being admitted.
    const opr_snapshot *snapshots; ///< Every one so far, to be used again.
    const opr_snapshot *upcoming;
    bool stale;
    opreg_op *next_stale;
};

struct opreg_registry {
    opr_table operations, devices;
    _Atomic(const opr_service *) services;
    _Atomic uint64_t
        admissions; ///< Counted once a plugin is in use, and before any that it replaces gives way.
    opr_settings settings;
    struct opr_trace *trace;
    bool opens_no_driver;

    pthread_mutex_t lock;
    opr_arena arena;
    opreg_plugin *plugins, *last_plugin;
    const opr_rule *preferences; ///< Latest first.
    opreg_op *stale;
    int64_t late_failures; ///< How many plugins failed after they were admitted.
    opreg_registry *next;  ///< In the process.
};

/// Whether the plugin is in use or can be switched on.
static inline bool opr_plugin_is_present(const opreg_plugin *plugin) {
    return plugin->state == OPR_LOADED || plugin->state == OPR_DISABLED;
}

static inline const opr_snapshot *opr_snapshot_of(const opreg_op *op) {
    return atomic_load_explicit(&op->snapshot, memory_order_acquire);
}

// process.c

void opr_lock(const opreg_registry *registry);
void opr_unlock(const opreg_registry *registry);

// operations.c

/// Finds the operation, or adds it undeclared. NULL when memory runs out. The caller holds the lock.
opreg_op *opr_op_intern(opreg_registry *registry, const char *name);
/// Says why no declared operation is called `name`.
OPR_COLD opreg_status opr_op_missing(const opreg_registry *registry, const char *name);

// devices/names.c

/// As opr_op_intern, for a type of device in any letter case.
opr_device *opr_device_intern(opreg_registry *registry, const char *name);
/// Whether it is the host, or a plugin that is present names it. The caller holds the lock.
bool opr_device_is_known(const opreg_registry *registry, const opr_device *device);
/// What a loaded plugin has for the type, or NULL.
opr_provision *opr_device_provision(const opr_device *device);
/// The backend of that, with its devices enumerated, or NULL.
const opr_backend *opr_device_backend(const opreg_registry *registry, const opr_device *device);

/// Starts every backend's driver, for a caller that will then ask about them under the lock.
void opr_devices_enumerate(const opreg_registry *registry);
/// Why no device of the type can be used, or NULL if one can.
const char *opr_device_obstacle(const opreg_registry *registry, const opr_device *device);
/// As opreg_device_find. Both results are NULL for the host.
opreg_status opr_device_find(const opreg_registry *registry, const char *name, const opr_backend **backend,
                             opr_instance **instance);
/// Whether a device of the registry has this number.
bool opr_device_exists(const opreg_registry *registry, opreg_device id);

// needs.c

/// Fails for a kernel's `needs` that cannot be read.
opreg_status opr_needs_check(const char *needs);
/// Whether the choice's device has every operation that its kernel needs.
bool opr_needs_are_met(const opr_choice *choice, opreg_dtype dtype);
/// Appends a line with those that it lacks.
OPR_COLD void opr_error_append_needs(const opr_choice *choice, opreg_dtype dtype);

// snapshot.c. The caller holds the lock.

void opr_mark_stale(opreg_op *op);
/// Gives every stale operation a snapshot of what is loaded now. On failure none changes.
opreg_status opr_publish(opreg_registry *registry);

// plugins/providers.c

/// Appends a line to the message for each plugin that failed to load or is disabled.
void opr_error_append_absent_plugins(const opreg_registry *registry);
/// Gives the lasting name of the loaded plugin or override `name`.
opreg_status opr_provider_find(const opreg_registry *registry, const char *name, const char **found);
/// Of the loaded plugins' tables for the service, that of the highest version and then the first name, or
/// NULL.
const void *opr_service_find(const opreg_registry *registry, const char *name, int32_t version);

// settings/unmatched.c

/// Remembers that a plugin asked for an option, unless the registry has started.
void opr_note_asked(opr_settings *settings, const char *plugin, const char *key);
/// Notes each name in the settings that nothing found at start-up answers to.
opreg_status opr_note_unmatched(opreg_registry *registry);

/// The functions that plugins call.
extern const opreg_host opr_host;

#endif
