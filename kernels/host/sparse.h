// For the launchers of sparse operations. All tensors are on the context's device.
#ifndef KERNELS_HOST_SPARSE_H
#define KERNELS_HOST_SPARSE_H

#include "kernels/host/launch.h"
#include "kernels/sparse/stages.h"

#include <opreg/kit/sparse.h>

/// Three vectors of one length, as in coo. The two of indices may differ in dtype.
typedef struct launch_entries {
    opreg_tensor values, columns, rows;
} launch_entries;

/// Keys, and their order.
typedef struct launch_order {
    opreg_tensor major, minor;
    opreg_tensor positions; ///< From that of the least key on. Blank where the keys are known to be in order.
    opreg_tensor spare;     ///< Free room for indices, in the same memory as the positions.
} launch_order;

/// A view of `count` elements of a contiguous tensor.
static inline opreg_tensor launch_slice(opreg_tensor tensor, int64_t first, int64_t count) {
    tensor.offset += first * opreg_dtype_size(tensor.dtype);
    tensor.rank = 1;
    tensor.shape[0] = count;
    tensor.strides[0] = 1;
    return tensor;
}

// sparse/launch_stage.c

/// Starts a job for a stage of `unit`. A buffer that is NULL or blank is not bound.
OPREG_EXTERN opreg_status launch_begin_stage(opreg_context *ctx, const char *unit, opreg_dtype dtype,
                                             int32_t stage, const opreg_tensor *const buffers[LAUNCH_BUFFERS],
                                             launch_job *job);
OPREG_EXTERN void launch_bind_buffer(launch_job *job, int32_t buffer, const opreg_tensor *tensor);
/// A vector in scratch space.
OPREG_EXTERN opreg_status launch_vector(opreg_context *ctx, opreg_dtype dtype, int64_t count,
                                        opreg_tensor *vector);
/// The same, for indices whose size is at most `largest`.
OPREG_EXTERN opreg_status launch_indices(opreg_context *ctx, int64_t largest, int64_t count,
                                         opreg_tensor *indices);
/// Downloads the first of some int64 numbers, which waits.
OPREG_EXTERN opreg_status launch_read(opreg_context *ctx, const opreg_tensor *numbers, int64_t *first);
/// Runs a stage that counts what it finds in each chunk of `count` things, and waits for the total. It leaves
/// the running sums in `buffer`, for the run that lists the finds.
OPREG_EXTERN opreg_status launch_count(launch_job *job, int32_t buffer, int64_t count, int64_t *found);
/// Runs a stage with a work-item for each chunk of `count` things.
OPREG_EXTERN opreg_status launch_chunks(launch_job *job, int64_t count);

// sparse/launch_keys.c

/// Orders keys, of which `minor` may be NULL, without a wait. `spare` gets an element for each key and one
/// more, or `room` if that is more.
OPREG_EXTERN opreg_status launch_sort_keys(opreg_context *ctx, const opreg_tensor *major,
                                           const opreg_tensor *minor, int64_t room, launch_order *order);
/// Gives each `to[i]` the number of major indices below i + shift.
OPREG_EXTERN opreg_status launch_rank(opreg_context *ctx, const launch_order *order, int64_t shift,
                                      const opreg_tensor *to);
/// Lists the ranks whose key is that of the rank `distance` earlier, or with `repeats` false those whose key
/// is not. Behind the list is the number of keys. It takes the spare room, if there is any, and waits.
OPREG_EXTERN opreg_status launch_select(opreg_context *ctx, const launch_order *order, int64_t distance,
                                        bool repeats, opreg_tensor *ranks);
/// `to[i] = from[positions[ranks[i]]]`, for indices or values. Either of those two may be NULL.
OPREG_EXTERN opreg_status launch_pick(opreg_context *ctx, const opreg_tensor *from,
                                      const opreg_tensor *positions, const opreg_tensor *ranks,
                                      const opreg_tensor *to);
/// `a[i] - b[i]`, whose size is at most `largest`, in scratch space.
OPREG_EXTERN opreg_status launch_differences(opreg_context *ctx, const opreg_tensor *a, const opreg_tensor *b,
                                             int64_t largest, opreg_tensor *differences);

// sparse/launch_list.c

/// The entries of a matrix, with their repeats and in any order. It waits, unless that is csr or coo.
OPREG_EXTERN opreg_status launch_list(opreg_context *ctx, const opreg_sparse *a, launch_entries *entries);

// sparse/launch_sums.c

/// Gives each row i of `out` the sum of the rows of `values` whose ranks are from `starts[i]` up to
/// `starts[i + 1]`. The starts are the order's spare room. Both tensors are vectors, or both matrices.
OPREG_EXTERN opreg_status launch_add_segments(opreg_context *ctx, const opreg_tensor *values,
                                              const launch_order *order, const opreg_tensor *out);

#endif
