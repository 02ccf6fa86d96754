// What every file of a family folder includes: its kernel table, and names that differ between its variants.
#ifndef CPU_CPU_H
#define CPU_CPU_H

#include <opreg/ops.h>
#include <opreg/plugin.h>

#define CPU_PASTE(a, b) a##_##b
#define CPU_JOIN(a, b) CPU_PASTE(a, b)

/// `name` with this variant's dtype and tier, for a function that files with the same tags share.
#define CPU_NAME(name) CPU_JOIN(name, CPU_SUFFIX)

/// A function of a file that is tagged `simd` alone. Code that is compiled once gets the lowest tier's.
#define CPU_TIERED(name) CPU_JOIN(name##_any, CPU_TIER)

/// Registers one variant's kernels for `device`.
typedef opreg_status cpu_table(const opreg_host *host, opreg_plugin *plugin, const char *device);

/// CPU_KERNEL(op, set of dtypes, function[, .field = value...]): a row of CPU_KERNELS.
#define CPU_KERNEL(op, dtypes, ...) OPREG_KERNELS(op, device, dtypes, __VA_ARGS__)

/// Ends each file. The rows are made on the stack, so that loading relocates nothing, and the tiers that are
/// not chosen cost nothing. `cold` puts the code of all tables on the same few pages.
#define CPU_KERNELS(...)                                                                                     \
    __attribute__((cold)) cpu_table CPU_NAME(CPU_TABLE);                                                     \
    opreg_status CPU_NAME(CPU_TABLE)(const opreg_host *host, opreg_plugin *plugin, const char *device) {     \
        const opreg_kernel rows[] = {__VA_ARGS__};                                                           \
        return host->add_kernels(plugin, rows, OPREG_COUNT(rows));                                           \
    }

/// Ends a file that only serves others.
#define CPU_NO_KERNELS                                                                                       \
    __attribute__((cold)) cpu_table CPU_NAME(CPU_TABLE);                                                     \
    opreg_status CPU_NAME(CPU_TABLE)(const opreg_host *host, opreg_plugin *plugin, const char *device) {     \
        return (void)host, (void)plugin, (void)device, OPREG_OK;                                             \
    }

enum { CPU_CACHE_LINE = 64 };

static inline int64_t cpu_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t cpu_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t cpu_abs(int64_t a) {
    return a < 0 ? -a : a;
}

/// The bytes of an element. The registry has checked the dtype, so this is never 0.
static inline int64_t cpu_item_size(const opreg_tensor *tensor) {
    int64_t size = opreg_dtype_size(tensor->dtype);
    if (size <= 0)
        __builtin_unreachable();
    return size;
}

/// How many groups of `size` hold `count` items.
static inline int64_t cpu_groups(int64_t count, int64_t size) {
    return (count + size - 1) / size;
}

#endif
