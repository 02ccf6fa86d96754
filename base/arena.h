// Memory that is handed out piece by piece and freed all at once.
#ifndef OPREG_BASE_ARENA_H
#define OPREG_BASE_ARENA_H

#include <stdarg.h>
#include <stddef.h>

/// All zeros is an empty arena.
typedef struct opr_arena {
    struct opr_arena_block *blocks;
    char *next;
    size_t left;
} opr_arena;

/// Zeroed memory for `count` items, aligned for any type. These functions give NULL when memory runs out.
void *opr_arena_array(opr_arena *arena, size_t count, size_t size);
void *opr_arena_copy(opr_arena *arena, const void *items, size_t count, size_t size);
char *opr_arena_text(opr_arena *arena, const char *text);
__attribute__((format(printf, 2, 3))) char *opr_arena_format(opr_arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *opr_arena_vformat(opr_arena *arena, const char *format,
                                                              va_list values);
void opr_arena_free(opr_arena *arena);

#endif
