// A radix sort from the top, whose digits adapt to the range of the words. Short stretches are sorted by
// counting the words below each one, which takes vectors and no branches.
#include "sorting/words.h"

#include <opreg/kit/vector.h>

enum {
    LANES = OPREG_VF64_LANES,
    /// The words whose places are counted together.
    WINDOW = 16,
    /// Up to this many words, counting is faster than a round of distribution.
    FEW = OPREG_VECTOR_BYTES,
    /// The counts of a round, and a cache line of each bucket, stay in the second-level cache.
    MOST_DIGIT_BITS = 11,
};

/// Moves the first `placed` words of a window to where they belong among `count` words.
OPREG_INLINE void place_window(uint64_t *restrict to, const uint64_t *window, int64_t placed,
                               const uint64_t *words, int64_t count) {
    opreg_vu64 own[WINDOW / LANES], below[WINDOW / LANES] = {{0}};
    OPREG_UNROLL
    for (int i = 0; i < WINDOW / LANES; i++)
        memcpy(&own[i], window + i * LANES, sizeof *own);
#pragma GCC unroll 4
    for (int64_t other = 0; other < count; other++) {
        OPREG_UNROLL
        for (int i = 0; i < WINDOW / LANES; i++)
            below[i] += (words[other] - own[i]) >> 63;
    }
    uint64_t places[WINDOW];
    OPREG_UNROLL
    for (int i = 0; i < WINDOW / LANES; i++)
        memcpy(places + i * LANES, &below[i], sizeof *below);
    for (int64_t i = 0; i < placed; i++)
        to[places[i]] = window[i];
}

/// `to` may be `from`.
static void sort_few(uint64_t *to, const uint64_t *from, int64_t count) {
    uint64_t copy[FEW];
    if (count % WINDOW)
        memset(copy + count / WINDOW * WINDOW, 0, WINDOW * sizeof *copy);
    memcpy(copy, from, (size_t)count * sizeof *copy);
    for (int64_t i = 0; i < count; i += WINDOW)
        place_window(to, copy + i, cpu_min(WINDOW, count - i), copy, count);
}

/// A word's bucket is (word - lowest) >> shift.
typedef struct buckets {
    uint64_t lowest;
    int shift;
} buckets;

/// Groups the words by bucket, and keeps their order in each. False, with nothing moved, if all have one key.
/// Out of line, so that the counts are on the stack only once.
__attribute__((noinline)) static bool distribute(uint64_t *restrict to, const uint64_t *from, int64_t count,
                                                 uint64_t index_mask, buckets *chosen) {
    int64_t lowest = INT64_MAX, highest = 0, next[1 << MOST_DIGIT_BITS];
    for (int64_t i = 0; i < count; i++) {
        lowest = cpu_min(lowest, (int64_t)from[i]);
        highest = cpu_max(highest, (int64_t)from[i]);
    }
    if ((uint64_t)(lowest ^ highest) <= index_mask)
        return false;
    const int64_t digit_bits = cpu_min(63 - __builtin_clzll((uint64_t)count), MOST_DIGIT_BITS);
    const int shift = (int)cpu_max(64 - __builtin_clzll((uint64_t)(highest - lowest)) - digit_bits, 0);
    const int64_t used = ((highest - lowest) >> shift) + 1;
    *chosen = (buckets){(uint64_t)lowest, shift};
    memset(next, 0, (size_t)used * sizeof *next);
    for (int64_t i = 0; i < count; i++)
        next[(from[i] - (uint64_t)lowest) >> shift]++;
    for (int64_t bucket = 0, begin = 0; bucket < used; bucket++) {
        const int64_t size = next[bucket];
        next[bucket] = begin;
        begin += size;
    }
    for (int64_t i = 0; i < count; i++)
        to[next[(from[i] - (uint64_t)lowest) >> shift]++] = from[i];
    return true;
}

void cpu_sort_words(uint64_t *words, uint64_t *spare, int64_t count, uint64_t index_mask) {
    buckets by;
    if (count <= FEW) {
        sort_few(words, words, count);
        return;
    }
    if (!distribute(spare, words, count, index_mask, &by))
        return;
    // A window finishes the buckets that end inside it. Where none does, the bucket is sorted by itself.
    int64_t done = 0;
    while (count - done > WINDOW) {
        const uint64_t *window = spare + done;
        const uint64_t boundary = by.lowest + ((window[WINDOW] - by.lowest) >> by.shift << by.shift);
        int64_t finished = 0;
        if (window[0] < boundary) {
            for (int i = 0; i < WINDOW; i++)
                finished += (int64_t)((window[i] - boundary) >> 63);
            place_window(words + done, window, WINDOW, window, WINDOW);
        } else {
            for (finished = WINDOW;
                 done + finished < count && (window[finished] - boundary) >> by.shift == 0;)
                finished++;
            memcpy(words + done, window, (size_t)finished * sizeof *words);
            cpu_sort_words(words + done, spare + done, finished, index_mask);
        }
        done += finished;
    }
    sort_few(words + done, spare + done, count - done);
}

CPU_NO_KERNELS
