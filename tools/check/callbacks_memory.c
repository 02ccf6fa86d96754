// Tests a backend's `allocate` and `free`.
#include "rig.h"

#include <pthread.h>
#include <string.h>

enum { MIB = 1 << 20 };
/// No more than this is allocated in all, short of --thorough, since a simulator may touch every byte.
static const int64_t patience_bytes = INT64_C(1) << 30;
/// No machine has so much, and yet rounding it up does not overflow.
static const int64_t absurd_bytes = INT64_C(1) << 62;

static const int64_t sizes[] = {1, 3, 64, 100, 257, 4096, 4097, 65537, 1, 24, 1000, 8};
enum { SIZES = OPREG_COUNT(sizes) };

static bool allocate_each_size(check_rig *rig, bool judges_alignment) {
    void *memory[SIZES];
    RIG_TRY(rig_open(rig));
    for (int i = 0; i < SIZES; i++) {
        RIG_TRY(rig_allocate(rig, rig_room(rig, sizes[i], SIZES), &memory[i]));
        for (int earlier = 0; earlier < i; earlier++)
            if (memory[earlier] == memory[i])
                return rig_fail(rig, FAULT_VALUE, "gave the handle %p, which is still in use", memory[i]);
        if (judges_alignment && (uintptr_t)memory[i] % (uintptr_t)rig->properties.alignment != 0)
            return rig_fail(rig, FAULT_VALUE,
                            "gave the address %p, and enumerate promised an alignment of %d", memory[i],
                            rig->properties.alignment);
    }
    for (int i = 0; i < SIZES; i++)
        rig_free(rig, memory[i]);
    return rig_close(rig);
}

bool rig_test_allocate(check_rig *rig) {
    return allocate_each_size(rig, false);
}

bool rig_test_alignment(check_rig *rig) {
    if (!rig->properties.has_addresses)
        return rig_skip(rig, "enumerate does not set has_addresses, so a handle shows no alignment");
    return allocate_each_size(rig, true);
}

/// Blames `allocate`, since copies within one block have passed their tests.
static bool verify_apart(check_rig *rig, const rig_block *block) {
    rig_enter(rig, "allocate", "%" PRId64 " byte%s, among others", block->bytes,
              block->bytes == 1 ? "" : "s");
    if (rig_verify(rig, rig->stream, block, 0, block->bytes))
        return true;
    if (rig->tested.finding.fault != FAULT_VALUE)
        return false;
    return rig_fail(rig, FAULT_VALUE,
                    "gave memory that overlaps another allocation: filling the others changed it");
}

bool rig_test_distinct(check_rig *rig) {
    rig_block blocks[SIZES];
    RIG_TRY(rig_open(rig));
    for (int i = 0; i < SIZES; i++)
        RIG_TRY(rig_fill(rig, rig_room(rig, sizes[i], SIZES), (uint64_t)i, &blocks[i]));
    for (int i = 0; i < SIZES; i++)
        RIG_TRY(verify_apart(rig, &blocks[i]));
    // The holes are filled with blocks of other sizes.
    for (int i = 0; i < SIZES; i += 2)
        rig_free(rig, blocks[i].memory);
    for (int i = 0; i < SIZES; i += 2)
        RIG_TRY(rig_fill(rig, rig_room(rig, sizes[SIZES - 1 - i], SIZES), (uint64_t)(SIZES + i), &blocks[i]));
    for (int i = 0; i < SIZES; i++)
        RIG_TRY(verify_apart(rig, &blocks[i]));
    for (int i = 0; i < SIZES; i++)
        rig_free(rig, blocks[i].memory);
    return rig_close(rig);
}

static bool can_be_filled(const check_rig *rig) {
    const int64_t bytes = rig->properties.memory_bytes;
    return bytes <= patience_bytes || (rig->plan->effort == EFFORT_THOROUGH && bytes < absurd_bytes);
}

/// Allocates and frees more than the device has, where that is quick.
bool rig_test_free(check_rig *rig) {
    enum { FEWEST_ROUNDS = 8, MOST_ROUNDS = 1 << 16 };
    const int64_t bytes = rig_room(rig, can_be_filled(rig) ? 64 * MIB : MIB, 2);
    const int64_t rounds = FEWEST_ROUNDS + (can_be_filled(rig) ? rig->properties.memory_bytes / bytes : 0);
    RIG_TRY(rig_open(rig));
    for (int64_t round = 0; round < rounds && round < MOST_ROUNDS; round++) {
        void *memory;
        if (rig_allocate(rig, bytes, &memory)) {
            rig_free(rig, memory);
            continue;
        }
        if (round == 0)
            return false;
        const check_text refusal = rig->tested.finding.detail;
        rig_enter(rig, "free", "%" PRId64 " allocations of %" PRId64 " bytes, each before the next", round,
                  bytes);
        return rig_fail(rig, FAULT_VALUE, "does not give the memory back: then allocate %s", refusal.text);
    }
    return rig_close(rig);
}

/// Sets `memory` to NULL if the device refuses as it should.
static bool ask_for(check_rig *rig, int64_t bytes, int64_t held, void **memory) {
    rig_enter(rig, "allocate", "%" PRId64 " bytes, with %" PRId64 " in use", bytes, held);
    *memory = NULL;
    opreg_status status = rig->backend->allocate(rig->device, bytes, memory, &rig->reason);
    if (status == OPREG_OK && (!*memory || bytes == absurd_bytes))
        return rig_fail(rig, FAULT_ACCEPTED,
                        "succeeded%s; where there is no room, return OPREG_OUT_OF_MEMORY",
                        *memory ? "" : " and gave NULL");
    if (status == OPREG_OK)
        return true;
    *memory = NULL;
    return status == OPREG_OUT_OF_MEMORY ||
           rig_fail(rig, FAULT_ERROR,
                    "returned '%s'; only on OPREG_OUT_OF_MEMORY does opreg free some and try again",
                    opreg_status_name(status));
}

/// Writes the block's number at each of its ends, or checks that it is still there.
static bool tag(check_rig *rig, void *memory, int64_t bytes, int64_t number, bool writes) {
    if (bytes < 2 * (int64_t)sizeof number)
        return true;
    for (int end = 0; end < 2; end++) {
        int64_t seen = writes ? number : -1;
        const opreg_address host = {&seen, 0}, device = {memory, end * (bytes - (int64_t)sizeof seen)};
        RIG_TRY(rig_copy(rig, rig->stream, writes ? OPREG_TO_DEVICE : OPREG_TO_HOST, writes ? device : host,
                         writes ? host : device, sizeof seen));
        rig_enter(rig, "allocate", "blocks of %" PRId64 " bytes, up to more than memory_bytes", bytes);
        if (seen != number)
            return rig_fail(
                rig, FAULT_ACCEPTED,
                "gave memory that does not keep what is written to it; where there is no room, return "
                "OPREG_OUT_OF_MEMORY");
    }
    return true;
}

/// A device may have more than it reports, but what it gives must be real.
static bool exhaust(check_rig *rig) {
    const int64_t bytes = rig_room(rig, INT64_MAX, 2), most = rig->properties.memory_bytes / bytes + 1;
    void **memory = check_allocate(&rig->arena, most, sizeof *memory);
    int64_t count = 0;
    for (; count < most; count++) {
        RIG_TRY(ask_for(rig, bytes, count * bytes, &memory[count]));
        if (!memory[count])
            break;
        RIG_TRY(tag(rig, memory[count], bytes, count, true));
    }
    for (int64_t i = 0; i < count; i++)
        RIG_TRY(tag(rig, memory[i], bytes, i, false));
    for (int64_t i = 0; i < count; i++)
        rig_free(rig, memory[i]);
    return true;
}

/// opreg never asks for more than largest_allocation, so neither does this.
bool rig_test_too_large(check_rig *rig) {
    const bool is_unlimited = rig->properties.largest_allocation >= absurd_bytes;
    if (!is_unlimited && !can_be_filled(rig))
        return rig_skip(rig, "opreg itself refuses more than largest_allocation%s",
                        rig->properties.memory_bytes < absurd_bytes ? "; --thorough fills the device" : "");
    void *memory;
    RIG_TRY(rig_open(rig));
    RIG_TRY(!is_unlimited || ask_for(rig, absurd_bytes, 0, &memory));
    RIG_TRY(!can_be_filled(rig) || exhaust(rig));
    RIG_TRY(rig_allocate(rig, 1, &memory)); // A refusal must not be for good.
    rig_free(rig, memory);
    return rig_close(rig);
}

enum { THREADS = 4, THREAD_ROUNDS = 32 };

typedef struct worker {
    check_rig rig;
    uint64_t number;
    pthread_t thread;
} worker;

static bool work(check_rig *rig, uint64_t number) {
    RIG_TRY(rig_create_stream(rig, &rig->stream));
    for (uint64_t round = 0; round < THREAD_ROUNDS; round++) {
        rig_block block;
        RIG_TRY(
            rig_fill(rig, rig_room(rig, sizes[round % SIZES], THREADS), round * THREADS + number, &block));
        RIG_TRY(rig_verify(rig, rig->stream, &block, 0, block.bytes));
        rig_free(rig, block.memory);
    }
    return rig_destroy_stream(rig, rig->stream);
}

static void *be_worker(void *argument) {
    worker *self = argument;
    work(&self->rig, self->number);
    opr_arena_free(&self->rig.arena);
    return NULL;
}

bool rig_test_threads(check_rig *rig) {
    RIG_TRY(rig_open(rig));
    worker *workers = check_allocate(&rig->arena, THREADS, sizeof *workers);
    rig_enter(rig, "allocate, copy or free", "from %d threads at once, none of which opened the device",
              THREADS);
    int started = 0;
    for (; started < THREADS; started++) {
        workers[started] = (worker){*rig, .number = (uint64_t)started};
        workers[started].rig.arena = (opr_arena){0};
        if (pthread_create(&workers[started].thread, NULL, be_worker, &workers[started]) != 0)
            break;
    }
    for (int i = 0; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < started; i++) {
        if (workers[i].rig.tested.result != TEST_FAILED)
            continue;
        rig->tested = workers[i].rig.tested;
        check_append(&rig->tested.finding.call, "; on one of %d threads, none of which opened the device",
                     started);
        return false;
    }
    RIG_TRY(rig_close(rig));
    return started > 1 || rig_skip(rig, "no threads can be started");
}
