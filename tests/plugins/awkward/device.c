// The awkward device's memory and queues. It aborts where the host breaks a rule of <opreg/device.h>.
#include "device.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum { DEVICES = 2, MOST_BLOCKS = 4096, RUBBISH = 0xcd };

typedef struct device {
    int64_t bytes;
    int32_t streams;
    bool lost;
} device;

typedef struct stream {
    struct entry *first, *last;
    int64_t queued, done;
    int32_t counts; ///< Its own, and one for each event.
    bool failed;
} stream;

typedef struct event {
    stream *of;
    int64_t position;
} event;

typedef struct entry {
    awkward_step step; ///< Without `run`, the entry waits for `leader`.
    event leader;
    bool fails, loses;
    struct entry *next;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block {
    device *owner;
    char *bytes;
    int64_t size, uses;
} blocks[MOST_BLOCKS];
static char armed[16];
static int64_t steps_queued;
int64_t awkward_memory_bytes = 1 << 20;

static void insist(bool rule_is_kept) {
    if (!rule_is_kept)
        abort();
}

static bool strikes(const char *fault) {
    bool is_armed = strcmp(armed, fault) == 0;
    if (is_armed && strcmp(fault, "overrun") != 0)
        *armed = '\0';
    return is_armed;
}

bool awkward_strikes(const char *fault) {
    pthread_mutex_lock(&lock);
    bool is_armed = strikes(fault);
    pthread_mutex_unlock(&lock);
    return is_armed;
}

static struct block *block_of(const device *self, const void *handle) {
    insist((uintptr_t)handle < MOST_BLOCKS && blocks[(uintptr_t)handle].owner == self);
    return &blocks[(uintptr_t)handle];
}

static void drop(stream *queue) {
    if (--queue->counts == 0)
        free(queue);
}

static void run_step(device *self, const awkward_step *step, bool runs) {
    void *data[OPREG_COUNT(step->addresses)] = {0};
    for (int64_t i = 0; i < OPREG_COUNT(data); i++) {
        if (step->addresses[i].memory) {
            struct block *block = block_of(self, step->addresses[i].memory);
            data[i] = block->bytes + step->addresses[i].offset;
            block->uses--;
        }
    }
    if (runs)
        step->run(step, data);
    steps_queued--;
}

static void advance(device *self, stream *queue, int64_t position) {
    for (entry *next; queue->done < position && (next = queue->first); free(next)) {
        queue->first = next->next;
        queue->done++;
        self->lost |= next->loses;
        queue->failed |= next->fails;
        if (next->step.run) {
            run_step(self, &next->step, !next->fails && !self->lost);
        } else {
            advance(self, next->leader.of, next->leader.position);
            drop(next->leader.of);
        }
    }
}

static void enqueue(device *self, stream *queue, entry wanted) {
    entry *made = malloc(sizeof *made);
    insist(made);
    *made = wanted;
    for (int64_t i = 0; i < OPREG_COUNT(wanted.step.addresses); i++)
        if (wanted.step.addresses[i].memory)
            block_of(self, wanted.step.addresses[i].memory)->uses++;
    steps_queued += wanted.step.run != NULL;
    *(queue->first ? &queue->last->next : &queue->first) = made;
    queue->last = made;
    queue->queued++;
}

opreg_status awkward_launch(opreg_context *ctx, const awkward_step *step) {
    device *self = opreg_device_of(ctx, "awkward");
    insist(self && !opreg_device_of(ctx, "other"));
    pthread_mutex_lock(&lock);
    enqueue(self, ctx->stream, (entry){.step = *step, .fails = strikes("late"), .loses = strikes("loss")});
    pthread_mutex_unlock(&lock);
    return OPREG_OK;
}

opreg_status awkward_control(opreg_context *ctx, const char *fault, opreg_tensor *out) {
    (void)ctx;
    int64_t *counts = opreg_tensor_data(out);
    pthread_mutex_lock(&lock);
    (void)snprintf(armed, sizeof armed, "%s", fault);
    counts[0] = counts[1] = 0;
    for (const struct block *each = blocks; each < blocks + MOST_BLOCKS; each++) {
        counts[0] += each->size;
        counts[1] += each->owner != NULL;
    }
    counts[2] = steps_queued;
    pthread_mutex_unlock(&lock);
    return OPREG_OK;
}

static opreg_status enumerate(void *user, int32_t index, opreg_device_properties *properties,
                              opreg_reason *reason) {
    (void)user, (void)reason;
    properties->dtypes &= ~(OPREG_DTYPE_BIT(OPREG_FLOAT64) | OPREG_DTYPE_BIT(OPREG_COMPLEX128));
    properties->memory_bytes = awkward_memory_bytes;
    properties->largest_allocation = awkward_memory_bytes / 2;
    (void)snprintf(properties->description, sizeof properties->description, "Awkward %d", index);
    return index < DEVICES ? OPREG_OK : OPREG_NOT_FOUND;
}

static opreg_status open_device(void *user, int32_t index, void **opened, opreg_reason *reason) {
    (void)user, (void)index;
    if (awkward_strikes("open"))
        return opreg_because(reason, OPREG_UNAVAILABLE, "another process has it");
    *opened = calloc(1, sizeof(device));
    return *opened ? OPREG_OK : OPREG_OUT_OF_MEMORY;
}

static void close_device(void *opened) {
    const device *self = opened;
    insist(self->bytes == 0 && self->streams == 0);
    free(opened);
}

static opreg_status allocate(void *opened, int64_t bytes, void **memory, opreg_reason *reason) {
    device *self = opened;
    insist(bytes > 0 && bytes <= awkward_memory_bytes / 2);
    opreg_status status = OPREG_OK;
    pthread_mutex_lock(&lock);
    uintptr_t number = 1;
    while (number < MOST_BLOCKS && blocks[number].owner)
        number++;
    if (strikes("allocate")) {
        status = opreg_because(reason, OPREG_FAILED, "the page table is stuck");
    } else if (number == MOST_BLOCKS || self->bytes + bytes > awkward_memory_bytes) {
        status = opreg_because(reason, OPREG_OUT_OF_MEMORY, "%" PRId64 " are in use", self->bytes);
    } else {
        blocks[number] = (struct block){self, malloc((size_t)bytes), bytes, 0};
        insist(blocks[number].bytes);
        memset(blocks[number].bytes, RUBBISH, (size_t)bytes);
        self->bytes += bytes;
        *memory = (void *)number; // NOLINT(performance-no-int-to-ptr): it is no pointer.
    }
    pthread_mutex_unlock(&lock);
    return status;
}

static void free_memory(void *opened, void *memory) {
    device *self = opened;
    pthread_mutex_lock(&lock);
    struct block *block = block_of(self, memory);
    insist(block->uses == 0);
    self->bytes -= block->size;
    free(block->bytes);
    *block = (struct block){0};
    pthread_mutex_unlock(&lock);
}

static char *bytes_at(const device *self, opreg_address address, int64_t bytes) {
    const struct block *block = block_of(self, address.memory);
    insist(address.offset >= 0 && address.offset + bytes <= block->size);
    return block->bytes + address.offset;
}

static void copy_within(const awkward_step *step, void *const *data) {
    memcpy(data[0], data[1], (size_t)step->count);
}

static opreg_status copy(void *opened, void *queue, opreg_direction direction, opreg_address to,
                         opreg_address from, int64_t bytes, opreg_reason *reason) {
    device *self = opened;
    opreg_status status = OPREG_OK;
    pthread_mutex_lock(&lock);
    if (direction != OPREG_WITHIN_DEVICE)
        advance(self, queue, INT64_MAX);
    if (self->lost)
        status = opreg_because(reason, OPREG_DEVICE_LOST, "it fell off the bus");
    else if (direction == OPREG_WITHIN_DEVICE)
        enqueue(self, queue, (entry){.step = {copy_within, {to, from}, .count = bytes}});
    else if (strikes(direction == OPREG_TO_DEVICE ? "upload" : "download"))
        status = opreg_because(reason, OPREG_FAILED, "a parity error");
    else if (direction == OPREG_TO_DEVICE)
        memcpy(bytes_at(self, to, bytes), (char *)from.memory + from.offset, (size_t)bytes);
    else
        memcpy((char *)to.memory + to.offset, bytes_at(self, from, bytes), (size_t)bytes);
    pthread_mutex_unlock(&lock);
    return status;
}

static opreg_status create(void *opened, void **made, opreg_reason *reason) {
    (void)reason;
    stream *queue = *made = calloc(1, sizeof *queue);
    if (!queue)
        return OPREG_OUT_OF_MEMORY;
    pthread_mutex_lock(&lock);
    queue->counts = 1;
    ((device *)opened)->streams++;
    pthread_mutex_unlock(&lock);
    return OPREG_OK;
}

static void destroy(void *opened, void *queue) {
    pthread_mutex_lock(&lock);
    insist(!((stream *)queue)->first);
    ((device *)opened)->streams--;
    drop(queue);
    pthread_mutex_unlock(&lock);
}

static opreg_status wait_for(void *opened, void *native, opreg_reason *reason) {
    device *self = opened;
    stream *queue = native;
    pthread_mutex_lock(&lock);
    advance(self, queue, INT64_MAX);
    opreg_status status = self->lost ? opreg_because(reason, OPREG_DEVICE_LOST, "it fell off the bus")
                          : queue->failed
                              ? opreg_because(reason, OPREG_INVALID_ARGUMENT, "an index is out of range")
                              : OPREG_OK;
    queue->failed = false;
    pthread_mutex_unlock(&lock);
    return status;
}

static opreg_status record(void *opened, void *native, void **made, opreg_reason *reason) {
    (void)opened, (void)reason;
    stream *queue = native;
    event *mark = *made = malloc(sizeof *mark);
    if (!mark)
        return OPREG_OUT_OF_MEMORY;
    pthread_mutex_lock(&lock);
    *mark = (event){queue, queue->queued};
    queue->counts++;
    pthread_mutex_unlock(&lock);
    return OPREG_OK;
}

static opreg_status follow(void *opened, void *queue, void *mark, opreg_reason *reason) {
    (void)reason;
    const event *leader = mark;
    pthread_mutex_lock(&lock);
    leader->of->counts++;
    enqueue(opened, queue, (entry){.leader = *leader});
    pthread_mutex_unlock(&lock);
    return OPREG_OK;
}

static void forget(void *opened, void *mark) {
    (void)opened;
    pthread_mutex_lock(&lock);
    drop(((event *)mark)->of);
    pthread_mutex_unlock(&lock);
    free(mark);
}

static const void *extension(void *user, const char *name, int32_t version) {
    static const opreg_streams streams = {sizeof streams, 0,      create, destroy,
                                          wait_for,       record, follow, forget};
    (void)user;
    return strcmp(name, OPREG_STREAMS) == 0 && version <= OPREG_STREAMS_VERSION ? &streams : NULL;
}

const opreg_backend awkward_backend = {.struct_size = sizeof awkward_backend,
                                       .name = "awkward",
                                       .enumerate = enumerate,
                                       .open = open_device,
                                       .close = close_device,
                                       .allocate = allocate,
                                       .free = free_memory,
                                       .copy = copy,
                                       .extension = extension};
