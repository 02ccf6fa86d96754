// The memory arbiter: which of the host and the devices hold a valid copy of a managed storage.
#ifndef OPREG_REGISTRY_ARBITER_H
#define OPREG_REGISTRY_ARBITER_H

#include "registry/devices/device.h"
#include "registry/tensors/tensor.h"

typedef struct opr_managed {
    _Atomic int32_t lock; ///< The number of readers, or -1 for a writer.
    int64_t bytes;
    opreg_tensor borrowed; ///< Where the host's copy is the caller's constant tensor: that. Otherwise blank.

    pthread_mutex_t copying; ///< For the rest, since readers make copies.
    void *host;
    bool host_is_valid;
    opr_buffer *copies;
} opr_managed;

/// NULL unless the tensor is managed, and its storage is too.
opr_managed *opr_managed_of(const opreg_tensor *tensor);
/// Gives new, contiguous storage with no copies yet to a descriptor that has its dtype and shape.
opreg_status opr_managed_create(opreg_tensor *tensor);
/// Whether writing every element of the tensor writes every byte of its storage.
bool opr_managed_is_covered(const opr_managed *managed, const opreg_tensor *tensor);

/// Fails with OPREG_BUSY, and never waits. The message has no subject.
opreg_status opr_arbiter_lock(opr_managed *managed, bool writes);
void opr_arbiter_unlock(opr_managed *managed);

/// For a caller that holds the lock: makes a copy ready for `access`, on the queue's device or on the host.
/// `buffer` is then NULL for the host.
opreg_status opr_arbiter_bring(opr_managed *managed, opr_queue *queue, bool on_host, opreg_access access,
                               opr_buffer **buffer);
/// Makes that copy the only valid one. After a write that failed, any other valid copy is preferred.
void opr_arbiter_wrote(opr_managed *managed, opr_buffer *buffer, bool succeeded);

/// Takes the buffer from its storage, if that is not locked and loses nothing. The caller holds the device's
/// lock, and frees the buffer.
bool opr_arbiter_evict(opr_buffer *buffer);

/// Locks a managed tensor and describes its bytes on the host, or on the queue's device.
opreg_status opr_managed_view(const opreg_tensor *tensor, opr_queue *queue, bool on_host, opreg_access access,
                              opreg_tensor *view);

#endif
