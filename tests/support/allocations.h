// Counts the heap allocations of the whole process, and can make one fail. One file of a program includes it.
#ifndef OPREG_TESTS_ALLOCATIONS_H
#define OPREG_TESTS_ALLOCATIONS_H

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

/// How many were asked for, and how many are not freed yet.
static atomic_long allocations, live_allocations;

#pragma GCC visibility push(default)
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
void __sanitizer_malloc_hook(const volatile void *memory, size_t size);
void __sanitizer_free_hook(const volatile void *memory);
const char *__asan_default_options(void);

void __sanitizer_malloc_hook(const volatile void *memory, size_t size) {
    (void)memory, (void)size;
    allocations++;
    live_allocations++;
}

void __sanitizer_free_hook(const volatile void *memory) {
    (void)memory;
    live_allocations--;
}

const char *__asan_default_options(void) {
    return "allocator_may_return_null=1";
}
#else
/// The one that takes `allocations` to this count fails. The sanitizer's allocator has no such switch.
static atomic_long failing_allocation;
#define ALLOCATIONS_CAN_FAIL

// These take the place of the C library's functions for every library in the process.
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size),
    *__libc_realloc(void *memory, size_t size), *__libc_memalign(size_t alignment, size_t size),
    __libc_free(void *memory);

static bool may_allocate(void) {
    if (++allocations != failing_allocation)
        return true;
    errno = ENOMEM;
    return false;
}

static void *counted(void *memory) {
    live_allocations += memory != NULL;
    return memory;
}

void *malloc(size_t __size) {
    return may_allocate() ? counted(__libc_malloc(__size)) : NULL;
}

void *calloc(size_t __nmemb, size_t __size) {
    return may_allocate() ? counted(__libc_calloc(__nmemb, __size)) : NULL;
}

void *realloc(void *__ptr, size_t __size) {
    if (!__ptr)
        return malloc(__size);
    return may_allocate() ? __libc_realloc(__ptr, __size) : NULL;
}

void *memalign(size_t alignment, size_t size) {
    return may_allocate() ? counted(__libc_memalign(alignment, size)) : NULL;
}

void *aligned_alloc(size_t __alignment, size_t __size) {
    return memalign(__alignment, __size);
}

int posix_memalign(void **__memptr, size_t __alignment, size_t __size) {
    *__memptr = memalign(__alignment, __size);
    return *__memptr ? 0 : ENOMEM;
}

void free(void *__ptr) {
    live_allocations -= __ptr != NULL;
    __libc_free(__ptr);
}
#endif
#pragma GCC visibility pop

#endif
