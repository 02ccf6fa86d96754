// Works out which operations a device serves, and which missing primitives would unlock the most others.
#ifndef OPREG_CHECK_COVERAGE_H
#define OPREG_CHECK_COVERAGE_H

#include "args.h"

/// An operation counts under the first of these that serves it, in any dtype.
typedef enum check_source {
    SOURCE_OWN,
    SOURCE_OTHER, ///< Another plugin's kernel for this device, or the reference's.
    SOURCE_PORTABLE,
    SOURCE_COMPOSITE,
    SOURCE_MISSING,
    SOURCE_END,
} check_source;

typedef struct check_operation {
    const char *name;
    check_source source;
} check_operation;

typedef struct check_primitive {
    const char *op;
    opreg_dtype dtype;
} check_primitive;

/// Kernels to write, and the operations that composites would then serve besides.
typedef struct check_step {
    check_primitive *primitives;
    const char **unlocked;
    int64_t primitive_count, unlocked_count;
} check_step;

enum { CHECK_MOST_STEPS = 5 };

typedef struct check_coverage {
    check_operation *operations; ///< Every one that is declared, by name.
    int64_t count, counts[SOURCE_END];
    /// The most operations for each primitive first. Each step takes those before it as done.
    check_step steps[CHECK_MOST_STEPS];
    int32_t step_count;
} check_coverage;

/// What there is for a device.
typedef struct check_stock {
    const char *type;
    opreg_dtypes dtypes;
    /// Those of opreg_list_kernels and opreg_list_blocked_kernels, for any types of device.
    const opreg_kernel_info *kernels, *blocked;
    int64_t kernel_count, blocked_count;
    bool (*is_own)(const void *user, const opreg_kernel_info *kernel);
    const void *user;
} check_stock;

/// The coverage's memory is the arena's.
OPREG_MUST_USE opreg_status check_cover(const opreg_registry *registry, const check_stock *stock,
                                        opr_arena *arena, check_coverage *coverage);

#endif
