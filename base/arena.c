// Memory that is handed out piece by piece and freed all at once.
#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 4000, GRAIN = alignof(max_align_t) };

struct opr_arena_block {
    struct opr_arena_block *next;
    alignas(max_align_t) char bytes[];
};

static char *add_block(opr_arena *arena, size_t bytes) {
    struct opr_arena_block *block = calloc(1, sizeof *block + bytes);
    if (!block)
        return NULL;
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *opr_arena_array(opr_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        return NULL;
    bytes = bytes ? (bytes + GRAIN - 1) / GRAIN * GRAIN : GRAIN;
    if (bytes > arena->left) {
        if (bytes > BLOCK_BYTES / 4)
            return add_block(arena, bytes);
        char *fresh = add_block(arena, BLOCK_BYTES);
        if (!fresh)
            return NULL;
        arena->next = fresh;
        arena->left = BLOCK_BYTES;
    }
    char *memory = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return memory;
}

void *opr_arena_copy(opr_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = opr_arena_array(arena, count, size);
    if (copy && count)
        memcpy(copy, items, count * size);
    return copy;
}

char *opr_arena_text(opr_arena *arena, const char *text) {
    return opr_arena_copy(arena, text, strlen(text) + 1, 1);
}

char *opr_arena_vformat(opr_arena *arena, const char *format, va_list values) {
    va_list again;
    va_copy(again, values);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = length < 0 ? NULL : opr_arena_array(arena, (size_t)length + 1, 1);
    if (text)
        (void)vsnprintf(text, (size_t)length + 1, format, values);
    return text;
}

char *opr_arena_format(opr_arena *arena, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = opr_arena_vformat(arena, format, values);
    va_end(values);
    return text;
}

void opr_arena_free(opr_arena *arena) {
    for (struct opr_arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (opr_arena){0};
}
