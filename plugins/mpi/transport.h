// What the plugin asks of MPI. It is a library of its own, opreg-mpi.so, so that the plugin loads without
// MPI.
#ifndef OPREG_MPI_TRANSPORT_H
#define OPREG_MPI_TRANSPORT_H

#include <opreg/device.h>

/// Room for an MPI_Comm or an MPI_Request.
typedef struct transport_handle {
    uint64_t bits;
} transport_handle;

/// A duplicate of the caller's communicator.
typedef struct transport_link {
    transport_handle comm;
    int32_t rank, size;
    int32_t most_count; ///< The greatest count that MPI is given. Anything longer is cut into pieces.
} transport_link;

typedef struct transport_message {
    void *data;
    int64_t bytes;
    int32_t peer;
    bool incoming;
} transport_message;

typedef enum transport_fold { FOLD_SUM, FOLD_PROD, FOLD_MAX, FOLD_MIN } transport_fold;

enum { TRANSPORT_NO_TAG = -1 };

/// Those that return an int give MPI's error code, which is 0 for success. The ones from `broadcast` on are
/// collective, and their `from` and `to` do not overlap, unless they say otherwise.
typedef struct transport {
    /// Whether this thread may call MPI now.
    opreg_status (*is_usable)(opreg_reason *reason);
    /// `link->most_count` is left as it is.
    opreg_status (*open)(const void *handle, transport_link *link, opreg_reason *reason);
    void (*close)(transport_link *link);
    void (*describe)(int error, opreg_reason *reason);

    /// Posts the messages in order. `requests` has room for as many.
    int (*start)(const transport_link *link, const transport_message *messages, int32_t count, int32_t tag,
                 transport_handle *requests);
    /// Waits for them. Meanwhile each message that comes with `refused_tag` is dropped, and is answered with
    /// an empty one.
    int (*finish)(const transport_link *link, transport_handle *requests, int32_t count, int32_t refused_tag);

    int (*broadcast)(const transport_link *link, void *data, int64_t bytes, int32_t root);
    /// `from` may be `to`. The dtype is one of 32 or 64 bits, or complex; for a max or a min, a signed
    /// integer.
    int (*all_reduce)(const transport_link *link, const void *from, void *to, int64_t count,
                      opreg_dtype dtype, transport_fold fold);
    /// `count` is that of one block.
    int (*reduce_scatter)(const transport_link *link, const void *from, void *to, int64_t count,
                          opreg_dtype dtype, transport_fold fold);
    /// `bytes` are those of one block, in these two.
    int (*all_gather)(const transport_link *link, const void *from, void *to, int64_t bytes);
    int (*all_to_all)(const transport_link *link, const void *from, void *to, int64_t bytes);
    /// `bytes` has each rank's, and `room` is for two ints for each.
    int (*all_gather_uneven)(const transport_link *link, const void *from, void *to, const int64_t *bytes,
                             int *room);
} transport;

/// The library's one symbol. Its name changes with any struct above.
OPREG_API const transport *opreg_mpi_transport_1(void);

#endif
