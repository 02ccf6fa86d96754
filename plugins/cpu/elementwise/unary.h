// Makes the kernel of one real tensor from a function of a vector. The float32 kernel serves the half types
// too.
#ifndef CPU_ELEMENTWISE_UNARY_H
#define CPU_ELEMENTWISE_UNARY_H

#include "elementwise/polynomial.h"
#include "elementwise/rows.h"

enum {
    /// How many vectors are computed side by side, to hide the latency of each one's chain of instructions.
    UNARY_VECTORS = 4,
    UNARY_BLOCK = UNARY_VECTORS * LANES,
    /// The processor's own prefetching falls behind where there is much arithmetic between loads.
    UNARY_AHEAD_BYTES = 2048,
};

/// GCC interleaves those chains only if it schedules before it allocates registers. Before release 12, the
/// attribute would drop the command line's options.
#if __GNUC__ >= 12 && !defined(__clang__)
#define INTERLEAVED __attribute__((optimize("schedule-insns", "sched-pressure")))
#else
#define INTERLEAVED
#endif

typedef vec unary_lanes(vec x);
typedef vec_word unary_test(vec x);

/// Computes blocks until less than one is left, or one has a rare lane. Returns how many elements are done.
OPREG_INLINE int64_t unary_blocks(number *out, const number *x, int64_t count, bool stream,
                                  unary_lanes *usual, unary_test *is_rare, bool prefetch) {
    int64_t done = 0;
    for (; done + UNARY_BLOCK <= count; done += UNARY_BLOCK) {
        vec v[UNARY_VECTORS];
        vec_word rare = {0};
        OPREG_UNROLL
        for (int i = 0; i < UNARY_VECTORS; i++) {
            v[i] = vec_load(x + done + i * LANES);
            if (is_rare)
                rare |= is_rare(v[i]);
        }
        if (is_rare && __builtin_expect(vec_bits(vec_signs(rare)) != 0, 0))
            break;
        OPREG_UNROLL
        for (int i = 0; i < UNARY_VECTORS; i++)
            v[i] = usual(v[i]);
        for (size_t byte = 0; prefetch && byte < sizeof v; byte += CPU_CACHE_LINE)
            __builtin_prefetch((const char *)(x + done) + UNARY_AHEAD_BYTES + byte);
        if (stream) {
            OPREG_UNROLL
            for (int i = 0; i < UNARY_VECTORS; i++)
                vec_stream(out + done + i * LANES, v[i]);
        } else {
            OPREG_UNROLL
            for (int i = 0; i < UNARY_VECTORS; i++)
                vec_store(out + done + i * LANES, v[i]);
        }
    }
    return done;
}

/// The body of a cpu_row. `any` is the function for any lanes. `usual` may be faster, and gives the same bits
/// save in the lanes whose sign bit `is_rare` sets. That may be NULL.
OPREG_INLINE void unary_row(number *out, const number *x, int64_t count, bool stream, unary_lanes *any,
                            unary_lanes *usual, unary_test *is_rare, bool prefetch) {
    // Aligning the stores of a short row would cost more than it saves.
    bool aligns = stream || count >= 4 * UNARY_BLOCK;
    int64_t done = 0, end = aligns ? (int64_t)(-(uintptr_t)out % CPU_CACHE_LINE / sizeof *out) : 0;
    while (done < count) {
        if (done == end) {
            done += unary_blocks(out + done, x + done, count - done, stream, usual, is_rare, prefetch);
            end = done + UNARY_BLOCK;
            continue;
        }
        int64_t part = cpu_min(cpu_min(end, count) - done, LANES);
        vec_store_part(out + done, part, any(vec_load_part(x + done, part, vec_broadcast(1))));
        done += part;
    }
}

/// Defines the kernel `name`. `cost` is cpu_mapping's, and the rest are unary_row's.
#define UNARY_KERNEL(name, cost, any, usual, is_rare)                                                        \
    INTERLEAVED static void name##_row(void *out, const void *const *x, int64_t count, bool stream) {        \
        unary_row(out, x[0], count, stream, any, usual, is_rare, (cost) > 1);                                \
    }                                                                                                        \
    static opreg_status name(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {                 \
        cpu_map_rows(ctx, ctx->flat, &(cpu_row_job){name##_row, 1, cost, false, {out, x}});                  \
        return OPREG_OK;                                                                                     \
    }

/// Likewise, for a function that has no rare lanes.
#define PLAIN_UNARY_KERNEL(name, cost, any) UNARY_KERNEL(name, cost, any, any, NULL)

#endif
