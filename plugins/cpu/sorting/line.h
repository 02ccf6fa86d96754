// Puts some of one line's elements in order, on one thread. An element is a word: as many of its key's top
// bits as fit above its index.
#ifndef CPU_SORTING_LINE_H
#define CPU_SORTING_LINE_H

#include "sorting/words.h"

#include <opreg/kit/order.h>

#define SORT_INLINE static inline __attribute__((always_inline))

enum {
    /// The keys that a selection reads at once, and those of them that it tests together.
    SELECT_BLOCK = 256,
    SELECT_GROUP = 16,
    /// Sifting pays where a line is this many times as long as what is wanted.
    SIFT_RATIO = 8,
};

/// Steps are in bytes. Either output may be NULL.
typedef struct sort_line {
    const char *x;
    char *values, *indices;
    int64_t step, values_step, indices_step;
    int64_t size, length;
    int64_t wanted; ///< The length of the outputs.
    opreg_order order;
    uint64_t index_mask;
} sort_line;

SORT_INLINE uint64_t bits_at(const char *item, int64_t size) {
    return size == 1   ? *(const uint8_t *)item
           : size == 2 ? *(const uint16_t *)item
           : size == 4 ? *(const uint32_t *)item
                       : *(const uint64_t *)item;
}

static inline uint64_t key_at(const sort_line *line, int64_t index) {
    return opreg_order_key(line->order, bits_at(line->x + index * line->step, line->size));
}

SORT_INLINE void read_sized(uint64_t *restrict keys, const char *items, int64_t count, opreg_order order,
                            int64_t size) {
    for (int64_t i = 0; i < count; i++)
        keys[i] = opreg_order_key(order, bits_at(items + i * size, size));
}

static void read_keys(const sort_line *line, int64_t begin, int64_t count, uint64_t *restrict keys) {
    const char *items = line->x + begin * line->step;
    if (line->step != line->size)
        for (int64_t i = 0; i < count; i++)
            keys[i] = key_at(line, begin + i);
    else if (line->size == 1)
        read_sized(keys, items, count, line->order, 1);
    else if (line->size == 2)
        read_sized(keys, items, count, line->order, 2);
    else if (line->size == 4)
        read_sized(keys, items, count, line->order, 4);
    else
        read_sized(keys, items, count, line->order, 8);
}

/// The word that starts with the key's bits after the `skipped` top ones.
static inline uint64_t word_of(const sort_line *line, uint64_t key, int64_t skipped, int64_t index) {
    return (key << (64 - 8 * line->size + skipped) >> 1 & ~line->index_mask) | (uint64_t)index;
}

/// Sorts words, and then by the rest of their keys those that agree in all the bits that they hold.
static void order_words(const sort_line *line, uint64_t *words, uint64_t *spare, int64_t count,
                        int64_t skipped) {
    const uint64_t mask = line->index_mask;
    cpu_sort_words(words, spare, count, mask);
    skipped += __builtin_clzll(mask) - 1;
    for (int64_t begin = 0, end; skipped < 8 * line->size && begin < count; begin = end) {
        const uint64_t prefix = words[begin] & ~mask;
        for (end = begin + 1; end < count && (words[end] & ~mask) == prefix;)
            end++;
        if (end - begin == 1)
            continue;
        for (int64_t i = begin; i < end; i++) {
            const int64_t index = (int64_t)(words[i] & mask);
            words[i] = word_of(line, key_at(line, index), skipped, index);
        }
        order_words(line, words + begin, spare + begin, end - begin, skipped);
        for (int64_t i = begin; i < end; i++)
            words[i] = prefix | (words[i] & mask);
    }
}

/// Gives the words of `count` elements from `begin` on, in order.
static void order_range(const sort_line *line, int64_t begin, int64_t count, uint64_t *restrict words,
                        uint64_t *spare) {
    read_keys(line, begin, count, words);
    for (int64_t i = 0; i < count; i++)
        words[i] = word_of(line, words[i], 0, begin + i);
    order_words(line, words, spare, count, 0);
}

/// Gives at least the wanted words of a whole line, in order. It is cut into as many pieces as are wanted, so
/// no key counts that is above the least of every piece.
static void sift_line(const sort_line *line, uint64_t *restrict words, uint64_t *spare) {
    const sort_line own = *line;
    const int64_t piece = own.length / own.wanted;
    uint64_t bar = 0;
    int64_t held = 0;
    read_keys(line, 0, own.length, spare);
    for (const uint64_t *keys = spare; keys < spare + own.wanted * piece; keys += piece) {
        uint64_t least = UINT64_MAX;
        for (int64_t i = 0; i < piece; i++)
            least = keys[i] < least ? keys[i] : least;
        bar = least > bar ? least : bar;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < own.length; i++) {
        words[held] = (uint64_t)i;
        held += spare[i] <= bar;
    }
    for (int64_t i = 0; i < held; i++)
        words[i] = word_of(&own, spare[words[i]], 0, (int64_t)words[i]);
    order_words(line, words, spare, held, 0);
}

/// The words that select_range needs, and as many spare ones.
static inline int64_t selection_room(const sort_line *line) {
    return 2 * line->wanted + 2 * SELECT_GROUP;
}

/// Gives the wanted words of a range that is longer than their room. Only elements that beat the last of
/// those so far become candidates, and those are sorted when the room is full.
static void select_range(const sort_line *line, int64_t begin, int64_t end, uint64_t *restrict words,
                         uint64_t *spare) {
    const int64_t wanted = line->wanted, room = selection_room(line);
    order_range(line, begin, room, words, spare);
    uint64_t bar = key_at(line, (int64_t)(words[wanted - 1] & line->index_mask));
    int64_t held = wanted;
    for (begin += room; begin < end; begin += SELECT_BLOCK) {
        uint64_t keys[SELECT_BLOCK];
        const int64_t count = cpu_min(SELECT_BLOCK, end - begin);
        read_keys(line, begin, count, keys);
        for (int64_t i = count; i % SELECT_GROUP != 0; i++)
            keys[i] = UINT64_MAX;
        for (int64_t group = 0; group < count; group += SELECT_GROUP) {
            uint64_t beaten = 0;
#pragma GCC unroll 1 // So that it is vectorised.
            for (int i = 0; i < SELECT_GROUP; i++)
                beaten |= keys[group + i] < bar;
            if (!beaten)
                continue;
            for (int64_t i = group; i < group + SELECT_GROUP; i++) {
                words[held] = word_of(line, keys[i], 0, begin + i);
                held += keys[i] < bar;
            }
            if (held > room - SELECT_GROUP) {
                order_words(line, words, spare, held, 0);
                bar = key_at(line, (int64_t)(words[wanted - 1] & line->index_mask));
                held = wanted;
            }
        }
    }
    order_words(line, words, spare, held, 0);
}

SORT_INLINE void write_sized(sort_line line, const uint64_t *words, int64_t begin, int64_t end, size_t size) {
    for (int64_t i = begin; i < end; i++)
        memcpy(line.values + i * line.values_step, line.x + (int64_t)(words[i] & line.index_mask) * line.step,
               size);
}

/// Writes the places from `begin` up to `end` of the outputs, for the words at those places.
static void write_range(const sort_line *line, const uint64_t *words, int64_t begin, int64_t end) {
    const sort_line own = *line;
    for (int64_t i = begin; own.indices && i < end; i++)
        *(int64_t *)(own.indices + i * own.indices_step) = (int64_t)(words[i] & own.index_mask);
    if (!own.values)
        return;
    if (own.size == 1)
        write_sized(own, words, begin, end, 1);
    else if (own.size == 2)
        write_sized(own, words, begin, end, 2);
    else if (own.size == 4)
        write_sized(own, words, begin, end, 4);
    else
        write_sized(own, words, begin, end, 8);
}

#endif
