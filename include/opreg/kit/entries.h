// A matrix's entries as packed records, and a stable sort of them in time and memory that are linear in their
// number, whatever the shape.
#ifndef OPREG_KIT_ENTRIES_H
#define OPREG_KIT_ENTRIES_H

#include <opreg/plugin.h>

/// Each entry is `width` words: its place, and then up to two words of the user's. The place is one word,
/// with the row above the column, unless the shape needs more than 64 bits.
typedef struct opreg_entries {
    uint64_t *words;
    int64_t count;
    int32_t width, place_words;
    int32_t row_shift;
    uint64_t column_mask;
    uint64_t greatest[2]; ///< That each word of a place may hold.
} opreg_entries;

/// The bits up to the highest that is set.
static inline int32_t opreg_bit_length(uint64_t word) {
    return word ? 64 - __builtin_clzll(word) : 0;
}

/// No entries yet, and no memory for them.
static inline opreg_entries opreg_entries_for(int64_t rows, int64_t columns, int32_t value_words) {
    const uint64_t row = rows > 0 ? (uint64_t)rows - 1 : 0, column = columns > 0 ? (uint64_t)columns - 1 : 0;
    const int32_t bits = opreg_bit_length(column);
    const opreg_entries narrow = {
        NULL, 0, 1 + value_words, 1, bits, (UINT64_C(1) << bits) - 1, {row << bits | column, 0}};
    const opreg_entries wide = {NULL, 0, 2 + value_words, 2, 0, UINT64_MAX, {row, column}};
    return opreg_bit_length(row) + bits <= 64 ? narrow : wide;
}

static inline int64_t opreg_entries_row(const opreg_entries *entries, int64_t index) {
    return (int64_t)(entries->words[index * entries->width] >> entries->row_shift);
}

static inline int64_t opreg_entries_column(const opreg_entries *entries, int64_t index) {
    return (int64_t)(entries->words[index * entries->width + entries->place_words - 1] &
                     entries->column_mask);
}

static inline uint64_t *opreg_entries_value(const opreg_entries *entries, int64_t index) {
    return entries->words + index * entries->width + entries->place_words;
}

static inline void opreg_entries_place(const opreg_entries *entries, int64_t index, int64_t row,
                                       int64_t column) {
    uint64_t *entry = entries->words + index * entries->width;
    if (entries->place_words == 1) {
        entry[0] = (uint64_t)row << entries->row_shift | (uint64_t)column;
    } else {
        entry[0] = (uint64_t)row;
        entry[1] = (uint64_t)column;
    }
}

/// Whether an entry has the place of the one before it.
static inline bool opreg_entries_repeats(const opreg_entries *entries, int64_t index) {
    const uint64_t *entry = entries->words + index * entries->width, *before = entry - entries->width;
    return entry[0] == before[0] && entry[entries->place_words - 1] == before[entries->place_words - 1];
}

// Sharing the work ------------------------------------------------------------------------------------------

enum { OPREG_ENTRIES_GRAIN = 1 << 15, OPREG_ENTRIES_MOST_PARTS = 64 };

/// Into how many parts to cut a pass over `count` entries. Here and below `context` may be NULL, for one
/// thread.
static inline int64_t opreg_entries_parts(const opreg_context *context, int64_t count) {
    const int64_t threads = context ? context->threads : 1, grains = count / OPREG_ENTRIES_GRAIN;
    const int64_t parts = threads < grains ? threads : grains;
    return parts < 1 ? 1 : parts < OPREG_ENTRIES_MOST_PARTS ? parts : (int64_t)OPREG_ENTRIES_MOST_PARTS;
}

/// Where a part begins. Part number `parts` begins at `count`.
static inline int64_t opreg_entries_cut(int64_t count, int64_t parts, int64_t part) {
    return part == parts ? count : count / parts * part;
}

/// As opreg_parallel, but one part needs no context.
static inline void opreg_entries_share(const opreg_context *context, int64_t parts,
                                       void (*task)(void *argument, int64_t part), void *argument) {
    if (context && parts > 1)
        opreg_parallel(context, parts, task, argument);
    else
        task(argument, 0);
}

// Their order -----------------------------------------------------------------------------------------------

typedef enum opreg_entries_order {
    OPREG_ENTRIES_CANONICAL, ///< By row and then column, and no place twice.
    OPREG_ENTRIES_REPEATED,
    OPREG_ENTRIES_UNSORTED,
} opreg_entries_order;

typedef struct opreg_entries_survey {
    const opreg_entries *entries;
    int64_t parts;
    opreg_entries_order orders[OPREG_ENTRIES_MOST_PARTS];
} opreg_entries_survey;

static inline void opreg_entries_survey_part(void *argument, int64_t part) {
    opreg_entries_survey *survey = (opreg_entries_survey *)argument;
    const opreg_entries all = *survey->entries;
    const int64_t end = opreg_entries_cut(all.count, survey->parts, part + 1), last = all.place_words - 1;
    opreg_entries_order order = OPREG_ENTRIES_CANONICAL;
    for (int64_t i = part ? opreg_entries_cut(all.count, survey->parts, part) : 1; i < end; i++) {
        const uint64_t *entry = all.words + i * all.width, *before = entry - all.width;
        if (before[0] < entry[0] || (before[0] == entry[0] && before[last] < entry[last]))
            continue;
        order = opreg_entries_repeats(&all, i) ? OPREG_ENTRIES_REPEATED : OPREG_ENTRIES_UNSORTED;
        if (order == OPREG_ENTRIES_UNSORTED)
            break;
    }
    survey->orders[part] = order;
}

static inline opreg_entries_order opreg_entries_order_of(const opreg_context *context,
                                                         const opreg_entries *entries) {
    opreg_entries_survey survey = {
        entries, opreg_entries_parts(context, entries->count), {OPREG_ENTRIES_CANONICAL}};
    opreg_entries_share(context, survey.parts, opreg_entries_survey_part, &survey);
    opreg_entries_order worst = OPREG_ENTRIES_CANONICAL;
    for (int64_t part = 0; part < survey.parts; part++)
        worst = survey.orders[part] > worst ? survey.orders[part] : worst;
    return worst;
}

// Sorting ---------------------------------------------------------------------------------------------------
//
// A radix sort from the top digit down. The threads deal the entries into buckets that fit a cache. Each
// bucket is dealt again, by the range that its keys really have, into about as many piles as it has entries,
// and an insertion sort ends the work.

enum {
    OPREG_SORT_BUCKET_BITS = 11,
    OPREG_SORT_BUCKETS = 1 << OPREG_SORT_BUCKET_BITS,
    OPREG_SORT_PILE_BITS = 12,
    OPREG_SORT_SHORT = 32, ///< The longest pile that is left to insertion.
};

/// What a pass sorts by: `(entry[word] - least) >> shift`.
typedef struct opreg_sort_digit {
    int32_t width, word, shift;
    uint64_t least;
} opreg_sort_digit;

static inline uint64_t opreg_sort_digit_of(opreg_sort_digit digit, const uint64_t *entries, int64_t index) {
    return (entries[index * digit.width + digit.word] - digit.least) >> digit.shift;
}

/// The shift that leaves `bits` of `range`.
static inline int32_t opreg_sort_shift(uint64_t range, int32_t bits) {
    return opreg_bit_length(range) > bits ? opreg_bit_length(range) - bits : 0;
}

/// Adds each entry to the count of its digit.
static inline void opreg_sort_count(opreg_sort_digit digit, const uint64_t *entries, int64_t count,
                                    int64_t *counts) {
    for (int64_t i = 0; i < count; i++)
        counts[opreg_sort_digit_of(digit, entries, i)]++;
}

/// With `next`, moves each entry to the next position of its digit. Without, inserts each in order.
/// Inlined for each width, so that an entry moves in registers.
__attribute__((always_inline)) static inline void opreg_sort_move_as(int32_t width, opreg_sort_digit digit,
                                                                     const uint64_t *from, int64_t count,
                                                                     int64_t *next, uint64_t *to) {
    const size_t bytes = (size_t)width * sizeof *from;
    digit.width = width;
    for (int64_t i = 0; next && i < count; i++) {
        uint64_t *at = to + next[opreg_sort_digit_of(digit, from, i)]++ * width;
        memcpy(at, from + i * width, bytes);
        __builtin_prefetch((char *)at + OPREG_ALIGNMENT,
                           1); // The processor follows only a few streams itself.
    }
    for (int64_t i = 0; !next && i < count; i++) {
        const uint64_t key = from[i * width + digit.word];
        uint64_t entry[4], *at = to + i * width;
        memcpy(entry, from + i * width, bytes);
        for (; at > to && at[digit.word - width] > key; at -= width)
            memcpy(at, at - width, bytes);
        memcpy(at, entry, bytes);
    }
}

static inline void opreg_sort_move(opreg_sort_digit digit, const uint64_t *from, int64_t count, int64_t *next,
                                   uint64_t *to) {
    if (digit.width == 1)
        opreg_sort_move_as(1, digit, from, count, next, to);
    else if (digit.width == 2)
        opreg_sort_move_as(2, digit, from, count, next, to);
    else if (digit.width == 3)
        opreg_sort_move_as(3, digit, from, count, next, to);
    else
        opreg_sort_move_as(4, digit, from, count, next, to);
}

/// Chooses a digit, and deals the entries by it. Returns the length of the longest pile. `next` has room for
/// 1 << OPREG_SORT_PILE_BITS positions.
static inline int64_t opreg_sort_deal(opreg_sort_digit *chosen, const uint64_t *from, int64_t count,
                                      int64_t *next, uint64_t *to) {
    opreg_sort_digit digit = *chosen;
    uint64_t least = UINT64_MAX, greatest = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t key = from[i * digit.width + digit.word];
        __builtin_prefetch(to + i * digit.width, 1);
        least = key < least ? key : least;
        greatest = key > greatest ? key : greatest;
    }
    const int32_t bits = opreg_bit_length((uint64_t)count) + 1;
    digit.least = least;
    digit.shift = opreg_sort_shift(greatest - least,
                                   bits < OPREG_SORT_PILE_BITS ? bits : (int32_t)OPREG_SORT_PILE_BITS);
    const int64_t piles = (int64_t)((greatest - least) >> digit.shift) + 1;
    memset(next, 0, (size_t)piles * sizeof *next);
    opreg_sort_count(digit, from, count, next);
    int64_t longest = 0;
    for (int64_t pile = 0, start = 0; pile < piles; pile++) {
        const int64_t length = next[pile];
        longest = length > longest ? length : longest;
        next[pile] = start;
        start += length;
    }
    opreg_sort_move(digit, from, count, next, to);
    *chosen = digit;
    return longest;
}

/// Sorts `from` into `to`, and spoils `from`. Each level takes at least 7 bits off the keys' range.
// NOLINTNEXTLINE(misc-no-recursion)
static inline void opreg_sort_bucket(opreg_sort_digit digit, uint64_t *from, int64_t count, int64_t *next,
                                     uint64_t *to) {
    if (count <= OPREG_SORT_SHORT) {
        opreg_sort_move(digit, from, count, NULL, to);
        return;
    }
    const bool has_long_piles = opreg_sort_deal(&digit, from, count, next, to) > OPREG_SORT_SHORT;
    if (digit.shift == 0)
        return;
    for (int64_t begin = 0, end = 1; has_long_piles && begin < count; begin = end++) {
        while (end < count && opreg_sort_digit_of(digit, to, end) == opreg_sort_digit_of(digit, to, begin))
            end++;
        if (end - begin <= OPREG_SORT_SHORT)
            continue;
        memcpy(from, to + begin * digit.width, (size_t)((end - begin) * digit.width) * sizeof *from);
        opreg_sort_bucket(digit, from, end - begin, next, to + begin * digit.width);
    }
    opreg_sort_move(digit, to, count, NULL, to);
}

typedef struct opreg_sort_job {
    opreg_sort_digit digit;
    uint64_t *words, *spare;
    int64_t count, parts;
    int64_t *tables; ///< For each part, positions for its buckets, and then for its piles.
} opreg_sort_job;

enum { OPREG_SORT_TABLE = OPREG_SORT_BUCKETS + (1 << OPREG_SORT_PILE_BITS) };

static inline void opreg_sort_count_part(void *argument, int64_t part) {
    const opreg_sort_job job = *(const opreg_sort_job *)argument;
    int64_t *counts = job.tables + part * OPREG_SORT_TABLE;
    const int64_t begin = opreg_entries_cut(job.count, job.parts, part);
    memset(counts, 0, OPREG_SORT_BUCKETS * sizeof *counts);
    opreg_sort_count(job.digit, job.words + begin * job.digit.width,
                     opreg_entries_cut(job.count, job.parts, part + 1) - begin, counts);
}

static inline void opreg_sort_deal_part(void *argument, int64_t part) {
    const opreg_sort_job *job = (const opreg_sort_job *)argument;
    const int64_t begin = opreg_entries_cut(job->count, job->parts, part);
    opreg_sort_move(job->digit, job->words + begin * job->digit.width,
                    opreg_entries_cut(job->count, job->parts, part + 1) - begin,
                    job->tables + part * OPREG_SORT_TABLE, job->spare);
}

/// Sorts the buckets that begin within the part. The last part's positions have become the buckets' ends.
static inline void opreg_sort_finish_part(void *argument, int64_t part) {
    const opreg_sort_job *job = (const opreg_sort_job *)argument;
    const int64_t *ends = job->tables + (job->parts - 1) * OPREG_SORT_TABLE, width = job->digit.width;
    const int64_t first = opreg_entries_cut(job->count, job->parts, part);
    const int64_t end = opreg_entries_cut(job->count, job->parts, part + 1);
    for (int64_t bucket = 0, begin = 0; begin < end; begin = ends[bucket++])
        if (begin >= first)
            opreg_sort_bucket(job->digit, job->spare + begin * width, ends[bucket] - begin,
                              job->tables + part * OPREG_SORT_TABLE + OPREG_SORT_BUCKETS,
                              job->words + begin * width);
}

/// The words that opreg_entries_sort needs besides the entries.
static inline int64_t opreg_entries_spare(const opreg_context *context, const opreg_entries *entries) {
    return entries->count * entries->width + opreg_entries_parts(context, entries->count) * OPREG_SORT_TABLE;
}

/// Sorts by row and then column. Entries of one place keep their order, on any number of threads.
static inline void opreg_entries_sort(const opreg_context *context, const opreg_entries *entries,
                                      uint64_t *spare) {
    const int64_t count = entries->count, words = count * entries->width;
    for (int32_t word = entries->place_words - 1; word >= 0 && count > 1; word--) {
        const opreg_sort_digit top = {entries->width, word,
                                      opreg_sort_shift(entries->greatest[word], OPREG_SORT_BUCKET_BITS), 0};
        opreg_sort_job job = {
            top, entries->words, spare, count, opreg_entries_parts(context, count), (int64_t *)spare + words};
        if (count < OPREG_ENTRIES_GRAIN) {
            memcpy(spare, job.words, (size_t)words * sizeof *spare);
            opreg_sort_bucket(top, spare, count, job.tables, job.words);
            continue;
        }
        opreg_entries_share(context, job.parts, opreg_sort_count_part, &job);
        for (int64_t bucket = 0, start = 0; bucket < OPREG_SORT_BUCKETS; bucket++)
            for (int64_t part = 0; part < job.parts; part++) {
                int64_t *position = &job.tables[part * OPREG_SORT_TABLE + bucket], length = *position;
                *position = start;
                start += length;
            }
        opreg_entries_share(context, job.parts, opreg_sort_deal_part, &job);
        opreg_entries_share(context, job.parts, opreg_sort_finish_part, &job);
    }
}

#endif
