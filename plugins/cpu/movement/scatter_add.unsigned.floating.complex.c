// The arithmetic of scatter_add. Signed integers wrap as unsigned ones do.
// @replaces scatter_add: numeric
#include "element.h"
#include "movement/scatter.h"

#include <opreg/kit/indices.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE element *item_of(cpu_block block, int64_t place, int64_t line) {
    return (element *)(void *)(block.data + place * block.row_step + line * block.step);
}

ALWAYS_INLINE int64_t index_of(const cpu_lines_to_add *s, int64_t place, int64_t line) {
    return opreg_index_at(s->index_dtype,
                          s->indices.data + place * s->indices.row_step + line * s->indices.step);
}

#ifdef CPU_FOR_INTEGER
#define SERVED (CPU_DTYPES | OPREG_DTYPE_BIT(CPU_DTYPE - OPREG_UINT8 + OPREG_INT8))
enum { TALLY_BYTES = 0 };

ALWAYS_INLINE void add_some(const cpu_lines_to_add *s) {
    for (int64_t place = 0; place < s->length; place++)
        for (int64_t line = 0; line < s->lines; line++)
            *item_of(s->out, index_of(s, place, line), line) += *item_of(s->updates, place, line);
}
#else
#include "movement/tally.h"

#define SERVED CPU_DTYPES

typedef struct tally {
    number sum[ITEM_PARTS], excess[ITEM_PARTS];
} tally;

enum { TALLY_BYTES = sizeof(tally) };

/// Between the output and its tallies, moves the elements that are updated, or all where those are fewer.
ALWAYS_INLINE void exchange(const cpu_lines_to_add *s, bool stores) {
    const bool all = s->size <= s->length;
    for (int64_t place = 0; place < cpu_min(s->size, s->length); place++) {
        for (int64_t line = 0; line < s->lines; line++) {
            const int64_t index = all ? place : index_of(s, place, line);
            tally *t = (tally *)s->tallies + index * s->lines + line;
            element *item = item_of(s->out, index, line);
            for (int part = 0; part < ITEM_PARTS; part++) {
                if (stores) {
                    item[part] = to_element(t->sum[part]);
                } else {
                    t->sum[part] = to_number(item[part]);
                    t->excess[part] = 0;
                }
            }
        }
    }
}

ALWAYS_INLINE void add_some(const cpu_lines_to_add *s) {
    exchange(s, false);
    for (int64_t place = 0; place < s->length; place++) {
        for (int64_t line = 0; line < s->lines; line++) {
            tally *t = (tally *)s->tallies + index_of(s, place, line) * s->lines + line;
            for (int part = 0; part < ITEM_PARTS; part++)
                tally_add(&t->sum[part], &t->excess[part], to_number(item_of(s->updates, place, line)[part]));
        }
    }
    exchange(s, true);
}
#endif

/// The compiler makes a copy for one line, which has no inner loops.
static void add_lines(const cpu_lines_to_add *lines) {
    cpu_lines_to_add own = *lines;
    if (own.lines > 1) {
        add_some(&own);
        return;
    }
    own.lines = 1;
    add_some(&own);
}

static opreg_status scatter_add(opreg_context *ctx, const opreg_tensor *x, const opreg_tensor *indices,
                                const opreg_tensor *updates, int32_t axis, opreg_tensor *out) {
    return cpu_scatter(ctx, &(cpu_scattering){add_lines, TALLY_BYTES, x, indices, updates, out, axis});
}

CPU_KERNELS(CPU_KERNEL(scatter_add, SERVED, scatter_add, .flags = OPREG_STRIDED))
