// Devices other than the host: their backends, streams and memory.
#ifndef OPREG_REGISTRY_DEVICE_H
#define OPREG_REGISTRY_DEVICE_H

#include "registry/error.h"
#include "registry/trace.h"

#include <pthread.h>
#include <stdatomic.h>

/// An opreg_device is its type's number, and above that its own.
enum { OPR_TYPE_BITS = 20, OPR_MOST_DEVICES = 256 };

static inline opreg_device opr_device_type(opreg_device device) {
    return device & ((1 << OPR_TYPE_BITS) - 1);
}

/// Sets of streams are one word. Downloads have the first, which no context gets.
enum { OPR_MOST_STREAMS = 64, OPR_DOWNLOAD_STREAM = 0 };

/// Readings of a stream's clock, which starts at 1. waits.c explains them.
typedef struct opr_ticks {
    int64_t first, last;
} opr_ticks;

typedef struct opr_failure {
    opr_ticks ticks;
    opreg_status status;
    opreg_reason reason;
    struct opr_failure *next;
} opr_failure;

/// The indices that a kernel's work checks.
typedef struct opr_watch {
    const char *op, *argument;
    int64_t least, most;
} opr_watch;

enum { OPR_MOST_WATCHES = 128 };

/// Those of a stream since it was last waited for. Each has an int64 in `memory`: a stray index, or 0.
typedef struct opr_watches {
    void *memory;
    int32_t count;
    atomic_int users; ///< The kernels that have a watch, and may not have queued their work yet.
    opr_watch items[OPR_MOST_WATCHES];
} opr_watches;

/// `native`, `exists` and `lent` change under both the device's lock and `waiting`, which is taken second.
typedef struct opr_stream {
    void *native;
    bool exists, lent;
    int32_t contexts;
    pthread_mutex_t waiting;
    _Atomic int64_t clock;
    _Atomic int64_t settled; ///< The work of every tick up to this has ended, and its failures are listed.
    _Atomic(opr_failure *) failures; ///< Latest first.
    /// The first and last operations that were queued since the last wait, and their number.
    _Atomic(const char *) first, last;
    _Atomic int64_t queued;
    opr_watches *watches; ///< Made when first wanted. It changes under `waiting`.
} opr_stream;

typedef struct opr_buffer opr_buffer;

/// What a plugin keeps for one device.
typedef struct opr_attachment {
    const void *key;
    void (*release)(void *state, void *device);
    struct opr_attachment *next;
    max_align_t state[];
} opr_attachment;

/// One device. Its backend, its contexts and its buffers in use each hold a count, so it outlives its
/// registry.
typedef struct opr_instance {
    atomic_long count;
    opreg_backend backend;
    const opreg_streams *streaming; ///< NULL for a device that works synchronously.
    opreg_device_properties properties;
    opreg_device id;
    char name[80];

    _Atomic bool is_open, is_lost;
    _Atomic uint32_t opener; ///< The generation of the process that first tried to open it, or 0.
    opreg_reason loss;
    void *native;
    _Atomic(opr_attachment *) attachments;

    pthread_mutex_t lock; ///< For the streams, the lists, and what buffers say of streams.
    opr_stream streams[OPR_MOST_STREAMS];
    opr_buffer *in_use, *cached; ///< Latest first.
    int64_t cached_bytes, most_cached_bytes;
} opr_instance;

/// A plugin's type of device, and what enumerating it found.
typedef struct opr_backend {
    opreg_backend table;
    const opreg_plugin *plugin;
    pthread_mutex_t lock;
    _Atomic uint32_t starter; ///< The generation of the process that first tried to enumerate it, or 0.
    _Atomic bool enumerated;
    opreg_status status; ///< Where there is no device, or more failed to be found. Otherwise OPREG_OK.
    opreg_reason reason;
    int32_t count;
    opr_instance *instances[OPR_MOST_DEVICES];
} opr_backend;

/// Who uses a device: a context. `instance` is NULL for one on the host.
typedef struct opr_queue {
    opr_instance *instance;
    int32_t stream;
    int64_t since; ///< The first tick whose failures it has not seen.
    opr_trace *trace;
    opreg_counts counts;
    opreg_status late; ///< A failure for its next wait to report.
    opreg_reason late_reason;
} opr_queue;

/// One allocation of a device.
struct opr_buffer {
    opr_instance *instance;
    void *memory;
    int64_t bytes;
    uint64_t users; ///< The streams that may have work on it.
    int32_t writer; ///< The one that wrote last, or -1.
    opr_ticks work; ///< In which the writer queued what it holds. Zeros where that cannot fail any more.
    opr_buffer *previous, *next;
    /// Where it is a copy of managed storage: that, whether it is up to date, and the storage's next copy.
    struct opr_managed *owner;
    bool valid;
    opr_buffer *next_copy;
};

// instance.c

static inline const void *opr_extension(const opreg_backend *table, const char *name, int32_t version) {
    return table->extension ? table->extension(table->user, name, version) : NULL;
}

/// Enumerates the backend's devices, once. `type` is the number of its type. Returns `backend`, or where that
/// cannot be done now, one without devices that says why.
const opr_backend *opr_backend_enumerate(opr_backend *backend, opreg_device type, int64_t most_cached_bytes);
void opr_backend_free(opr_backend *backend);
/// Opens the device if need be, and takes a count.
opreg_status opr_instance_open(opr_instance *instance);
void opr_instance_release(opr_instance *instance);
/// Whether it was opened by a process that this one is a fork of. Then nothing of it may be touched.
bool opr_instance_is_inherited(const opr_instance *instance);
/// Fails for a device that is lost or inherited.
opreg_status opr_instance_check(const opr_instance *instance);
/// Sets the message for a callback that failed while `doing` something, and notes a loss. Returns `status`.
OPR_COLD opreg_status opr_instance_fail(opr_instance *instance, opreg_status status, const char *doing,
                                        const opreg_reason *reason);
void opr_instance_lose(opr_instance *instance, const char *why);
/// As the host's `attach`.
opreg_status opr_instance_attach(opr_instance *instance, const void *key, int64_t bytes,
                                 void (*release)(void *state, void *device), void **state);

// streams.c

/// Gives the number of a stream: `lent` where that is not NULL, and otherwise one of opreg's.
opreg_status opr_stream_take(opr_instance *instance, void *lent, int32_t *stream);
/// Finishes the queue first.
void opr_stream_give_back(opr_queue *queue);
/// Orders the queue's next work after what other streams do with the buffer.
opreg_status opr_buffer_use(const opr_queue *queue, opr_buffer *buffer, bool writes);

// waits.c

void opr_stream_note_work(const opr_queue *queue, const char *operation);
/// Waits for a set of streams, and lists their failures.
void opr_streams_drain(opr_instance *instance, uint64_t streams);
/// Waits for the queue's stream, on a device that has streams, and keeps any failure for opr_queue_wait.
void opr_queue_finish(opr_queue *queue);
/// Waits, and fails if any of the queue's work since its last wait did.
opreg_status opr_queue_wait(opr_queue *queue);
/// Bracket the queuing of work that computes what a buffer holds, after opr_buffer_use. `builds_on_it`
/// follows opr_buffer_verify.
void opr_buffer_begin_work(opr_buffer *buffer, bool builds_on_it);
void opr_buffer_end_work(opr_buffer *buffer);
/// Fails if that work did. Without `waits`, only where that is known already. The message has no subject.
opreg_status opr_buffer_verify(opr_buffer *buffer, bool waits);

// watches.c

/// Gives the place of a watch on the queue's stream. opr_stream_unwatch follows once its work is queued.
opreg_status opr_stream_watch(const opr_queue *queue, const opr_watch *watch, opreg_address *stray);
void opr_stream_unwatch(const opr_queue *queue, int32_t count);
/// Under `waiting`, after a wait: fails if work stored a stray index. `forgets` the watches where no kernel
/// had one when that wait began.
opreg_status opr_watches_collect(opr_instance *instance, opr_stream *stream, bool forgets,
                                 opreg_reason *reason);
/// Says that the watched argument held `index`, without naming the operation.
opreg_status opr_watch_refuse(const opr_watch *watch, int64_t index, opreg_reason *reason);
void opr_watches_free(opr_instance *instance, opr_stream *stream);

// pool.c

/// Gives a buffer of at least `bytes`, which the queue may write.
opreg_status opr_buffer_take(opr_queue *queue, int64_t bytes, opr_buffer **buffer);
/// Makes it a copy of managed storage, which may be evicted when memory runs out.
void opr_buffer_set_owner(opr_buffer *buffer, struct opr_managed *owner);
/// Queued work may still use it.
void opr_buffer_give_back(opr_buffer *buffer);
/// Frees the cached buffers.
void opr_pool_trim(opr_instance *instance);

// transfer.c

/// Copies on the queue's stream. Before a download, a failure of earlier work is reported, and nothing
/// written.
opreg_status opr_transfer(opr_queue *queue, opreg_direction direction, opreg_address to, opreg_address from,
                          int64_t bytes);
/// Downloads the start of a buffer of any device, once its writer has finished. `queue` only counts it.
opreg_status opr_download(opr_queue *queue, opr_buffer *buffer, void *to, int64_t bytes);
/// Fills the start of the queue's buffer from that of another device, once its writer has finished. Returns
/// OPREG_UNSUPPORTED, with no message, where the bytes must go by way of the host.
opreg_status opr_copy_from_peer(opr_queue *queue, opr_buffer *to, opr_buffer *from, int64_t bytes);

#endif
