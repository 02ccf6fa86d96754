// Runs a grid, with a fiber for each work-item of a group.
//
// A warp runs as far as it can before the next starts. Groups, warps and lanes go first to last or last to
// first by chance, so that the result of a race differs between the two runs that `opreg check` compares.
#include "standin.h"

#include <stdio.h>

/// An odd number of cache lines, so that the stacks' tops fall in different sets of the cache.
enum { STACK_BYTES = 32 * 1024 + 64, SAVED_REGISTERS = 6 };

typedef enum state { READY, AT_SHUFFLE, AT_BARRIER, DONE } state;

typedef struct fiber {
    void *stack;
    state state;
    standin_sizes place;
    int turn; ///< Lanes offer their bits in two places by turns, since one may go on before another has read.
    unsigned long long offers[2];
} fiber;

static _Alignas(64) char stacks[STANDIN_LARGEST_BLOCK][STACK_BYTES];
static fiber fibers[STANDIN_LARGEST_BLOCK], *running;
static void *scheduler;
static standin_item item;
static const standin_kernel *kernel;
static void **args;

/// Saves the registers that a function must keep, and goes on with the stack `to`.
void standin_switch(void **from, void *to);
__asm__(".pushsection .text\n"
        ".hidden standin_switch\n"
        "standin_switch:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "pop %rax; jmp *%rax\n"
        ".popsection");

static void pause_as(state reached) {
    running->state = reached;
    standin_switch(&running->stack, scheduler);
}

static void barrier(void) {
    pause_as(AT_BARRIER);
}

static unsigned long long shuffle(unsigned long long bits, int mask) {
    fiber *self = running;
    self->offers[self->turn ^= 1] = bits;
    pause_as(AT_SHUFFLE);
    return mask < item.warp ? fibers[(self - fibers) ^ mask].offers[self->turn] : bits;
}

static void start(void) {
    kernel->run(&item, args);
    pause_as(DONE);
}

static bool toss(void) {
    static uint32_t seed;
    seed = seed * 1664525 + 1013904223;
    return seed >> 31;
}

static standin_sizes place_of(uint64_t index, standin_sizes sizes) {
    if (index < sizes.x)
        return (standin_sizes){(unsigned)index, 0, 0};
    return (standin_sizes){index % sizes.x, index / sizes.x % sizes.y, (unsigned)(index / sizes.x / sizes.y)};
}

/// Gives the state that all the lanes end in, or READY where they part ways.
static state run_warp(fiber *lanes, int count, bool backwards) {
    for (;;) {
        for (int i = 0; i < count; i++) {
            running = &lanes[backwards ? count - 1 - i : i];
            item.item = running->place;
            standin_switch(&scheduler, running->stack);
        }
        for (int i = 1; i < count; i++)
            if (lanes[i].state != lanes[0].state)
                return READY;
        if (lanes[0].state != AT_SHUFFLE)
            return lanes[0].state;
    }
}

static bool run_group(int count) {
    for (int i = 0; i < count; i++) {
        void (**top)(void) = (void (**)(void))(stacks[i] + STACK_BYTES) - 2;
        *top = start;
        fibers[i] = (fiber){.stack = top - SAVED_REGISTERS, .place = place_of((uint64_t)i, item.block)};
    }
    const int warps = (count + item.warp - 1) / item.warp;
    for (state agreed = READY; agreed != DONE;) {
        const bool backwards = toss();
        for (int i = 0; i < warps; i++) {
            const int first = (backwards ? warps - 1 - i : i) * item.warp;
            const state reached =
                run_warp(&fibers[first], count - first < item.warp ? count - first : item.warp, backwards);
            if (reached == READY || (i > 0 && reached != agreed))
                return false;
            agreed = reached;
        }
    }
    return true;
}

bool standin_run(const standin_kernel *chosen, standin_sizes grid, standin_sizes block, int warp,
                 void **values) {
    kernel = chosen;
    args = values;
    item = (standin_item){.block = block, .grid = grid, .warp = warp, .barrier = barrier, .shuffle = shuffle};
    const uint64_t groups = (uint64_t)grid.x * grid.y * grid.z;
    const bool backwards = toss();
    for (uint64_t i = 0; i < groups; i++) {
        item.group = place_of(backwards ? groups - 1 - i : i, grid);
        if (!run_group((int)(block.x * block.y * block.z))) {
            (void)fputs("stand-in: only some work-items reached a barrier or a shuffle\n", stderr);
            return false;
        }
    }
    return true;
}
