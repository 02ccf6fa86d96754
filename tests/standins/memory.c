// The stand-in devices' memory, and copies.
#include "standin.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, ALIGNMENT = 256, STALE_BYTE = 0xfb };

typedef struct allocation {
    struct allocation *next;
    char *mapping, *memory;
    size_t mapped, bytes;
    int device;
} allocation;

static allocation *allocations;

static size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

static int add(void **memory, size_t bytes, int device) {
    size_t used = 0;
    for (const allocation *each = allocations; each; each = each->next)
        used += each->device == device ? each->bytes : 0;
    if (bytes == 0)
        return STANDIN_INVALID_VALUE;
    if (device != STANDIN_HOST && used + bytes > standin_memory())
        return STANDIN_OUT_OF_MEMORY;
    const size_t open = round_up(bytes, PAGE), mapped = open + 2 * (size_t)PAGE;
    char *mapping = mmap(NULL, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    allocation *made = malloc(sizeof *made);
    if (mapping == MAP_FAILED || !made || mprotect(mapping + PAGE, open, PROT_READ | PROT_WRITE) != 0)
        abort();
    memset(mapping + PAGE, STALE_BYTE, open);
    *memory = mapping + PAGE + open - round_up(bytes, ALIGNMENT);
    *made = (allocation){allocations, mapping, *memory, mapped, bytes, device};
    allocations = made;
    standin_objects[standin_current]++;
    return 0;
}

int standin_allocate(void **memory, size_t bytes, bool pinned) {
    int error = standin_enter();
    return standin_leave(error ? error : add(memory, bytes, pinned ? STANDIN_HOST : standin_current));
}

/// It does not wait, so queued work that still uses the memory crashes.
int standin_free(void *memory, bool pinned) {
    int error = standin_enter();
    allocation **link = &allocations;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    allocation *found = *link;
    if (!found || standin_current < 0 || found->device != (pinned ? STANDIN_HOST : standin_current))
        abort(); // No caller looks at the result of freeing.
    *link = found->next;
    standin_objects[standin_current]--;
    munmap(found->mapping, found->mapped);
    free(found);
    return standin_leave(error);
}

bool standin_holds(int device, const void *memory, size_t bytes) {
    for (const allocation *each = allocations; each; each = each->next) {
        const size_t offset = (uintptr_t)memory - (uintptr_t)each->memory;
        if (offset < each->bytes)
            return each->device == device && bytes <= each->bytes - offset;
    }
    return device == STANDIN_HOST;
}

typedef struct transfer {
    void *to;
    const void *from;
    size_t bytes;
} transfer;

static bool run_copy(void *arguments) {
    const transfer *it = arguments;
    memcpy(it->to, it->from, it->bytes);
    return true;
}

int standin_copy(int to_device, void *to, int from_device, const void *from, size_t bytes, void *stream) {
    int error = standin_enter();
    if (!error && !(standin_holds(to_device, to, bytes) && standin_holds(from_device, from, bytes)))
        error = STANDIN_INVALID_VALUE;
    return standin_leave(
        error ? error : standin_queue(stream, run_copy, &(transfer){to, from, bytes}, sizeof(transfer)));
}
