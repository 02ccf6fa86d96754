// The simulator. Each core is a thread, and a transfer happens as late as it may: when it is waited for.
#include "machine.h"

#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct transfer {
    void *to, *from;
    int bytes, tag;
} transfer;

struct core {
    alignas(QUADWORD) char store[STORE_BYTES];
    transfer queue[DMA_QUEUE];
    int number, queued;
    uint64_t mailbox;
    bool has_mail;
    core_program *program; ///< NULL ends the thread.
    address argument;
    const char *fault;
    jmp_buf halt;
    sem_t started, stopped;
    pthread_t thread;
};

struct machine {
    core cores[CORES];
    int threads;
    pthread_mutex_t turn;
};

static void require(core *self, bool rule_holds, const char *fault) {
    if (rule_holds)
        return;
    self->fault = fault;
    longjmp(self->halt, 1);
}

static void take(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) // A signal interrupts it.
        continue;
}

static void run_program(core *self) {
    self->queued = 0;
    self->has_mail = false;
    self->fault = NULL;
    if (setjmp(self->halt) != 0)
        return;
    self->program(self, self->argument);
    require(self, self->queued == 0, "the program ended with a transfer under way");
}

static void *serve(void *argument) {
    core *self = argument;
    for (take(&self->started); self->program; take(&self->started)) {
        run_program(self);
        sem_post(&self->stopped);
    }
    return NULL;
}

static void start_core(core *it, core_program *program, address argument) {
    it->program = program;
    it->argument = argument;
    sem_post(&it->started);
}

machine *machine_start(void) {
    machine *it = aligned_alloc(alignof(machine), sizeof *it);
    if (!it)
        return NULL;
    pthread_mutex_init(&it->turn, NULL);
    for (it->threads = 0; it->threads < CORES; it->threads++) {
        core *next = &it->cores[it->threads];
        next->number = it->threads;
        sem_init(&next->started, 0, 0);
        sem_init(&next->stopped, 0, 0);
        if (pthread_create(&next->thread, NULL, serve, next) != 0) {
            machine_stop(it);
            return NULL;
        }
    }
    return it;
}

void machine_stop(machine *it) {
    for (core *each = it->cores; each < it->cores + it->threads; each++) {
        start_core(each, NULL, 0);
        pthread_join(each->thread, NULL);
        sem_destroy(&each->started);
        sem_destroy(&each->stopped);
    }
    pthread_mutex_destroy(&it->turn);
    free(it);
}

const char *machine_run(machine *it, core_program *program, address argument, uint64_t mail[CORES]) {
    const char *fault = NULL;
    pthread_mutex_lock(&it->turn);
    for (core *each = it->cores; each < it->cores + CORES; each++)
        start_core(each, program, argument);
    for (core *each = it->cores; each < it->cores + CORES; each++) {
        take(&each->stopped);
        if (each->fault)
            fault = each->fault;
        else if (mail && each->has_mail)
            mail[each->number] = each->mailbox;
        else if (mail && !fault)
            fault = "the mailbox is empty";
    }
    pthread_mutex_unlock(&it->turn);
    return fault;
}

int core_number(const core *self) {
    return self->number;
}

void *core_store(core *self) {
    return self->store;
}

static void require_tag(core *self, int tag) {
    require(self, tag >= 0 && tag < DMA_TAGS, "there is no such tag");
}

/// Checks a transfer, and gives its end in main memory.
static void *admit(core *self, void *local, address far, int64_t bytes, int tag) {
    const uintptr_t place = (uintptr_t)local - (uintptr_t)self->store;
    const bool is_small = bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
    require_tag(self, tag);
    require(self, is_small || (bytes > 0 && bytes <= DMA_MOST_BYTES && bytes % QUADWORD == 0),
            "a transfer has an illegal size");
    require(self, place <= (uintptr_t)(STORE_BYTES - bytes), "a transfer leaves the local store");
    require(self, far % (address)(is_small ? bytes : QUADWORD) == 0 && far % QUADWORD == place % QUADWORD,
            "a transfer is misaligned");
    require(self, self->queued < DMA_QUEUE, "too many transfers are under way");
    return (void *)(uintptr_t)far; // NOLINT(performance-no-int-to-ptr)
}

void dma_get(core *self, void *local, address from, int64_t bytes, int tag) {
    void *far = admit(self, local, from, bytes, tag);
    self->queue[self->queued++] = (transfer){local, far, (int)bytes, tag};
    memset(local, 0xff, (size_t)bytes); // What is read too early is NaN.
}

void dma_put(core *self, void *local, address to, int64_t bytes, int tag) {
    void *far = admit(self, local, to, bytes, tag);
    self->queue[self->queued++] = (transfer){far, local, (int)bytes, tag};
}

void dma_wait(core *self, int tag) {
    require_tag(self, tag);
    int left = 0;
    for (const transfer *each = self->queue; each < self->queue + self->queued; each++) {
        if (each->tag == tag)
            memcpy(each->to, each->from, (size_t)each->bytes);
        else
            self->queue[left++] = *each;
    }
    self->queued = left;
}

void mailbox_write(core *self, uint64_t word) {
    require(self, !self->has_mail, "the mailbox is full");
    self->mailbox = word;
    self->has_mail = true;
}
