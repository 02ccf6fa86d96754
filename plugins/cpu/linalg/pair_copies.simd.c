// Packs bfloat16 and float16 operands into pairs: see pairs.h.
#include "linalg/pair_instructions.h"
#include "pairs.h"

#ifdef CPU_HAS_PAIRS
#include "prefetch.h"

enum { LANES = OPREG_VF32_LANES, FLOAT32_EXPONENT = 0x7f800000 };

/// How many rows of a are prefetched ahead, and how many words of b are packed, while the next are
/// prefetched.
enum { LINES_AHEAD = 4, WORDS_AT_ONCE = 4 };

/// The bfloat16 2^-56. Numbers from there up are multiples of 2^-63, so their products, and all sums of
/// those, are multiples of 2^-126: zero or normal.
enum { LEAST_BFLOAT16 = (127 - 56) << 7 };

/// A vector of words, by their halves. One called `unfit` gains bits from elements that pairs cannot take.
typedef uint16_t halves __attribute__((vector_size(OPREG_VECTOR_BYTES)));

/// Doubling drops the sign, and subtracting makes zero the largest.
OPREG_INLINE opreg_vu32 noting_small(halves pairs, halves *unfit) {
    *unfit |= (halves)(pairs + pairs - 2 < 2 * LEAST_BFLOAT16 - 2);
    return (opreg_vu32)pairs;
}

/// Each float16 as the sum of two bfloat16. None of these is small, but an infinity might meet a trailing 0,
/// so what is not finite is unfit.
OPREG_INLINE opreg_vu32 split(opreg_vu16 elements, halves *unfit) {
    const opreg_vf32 x = opreg_vf32_from_float16(elements);
    const opreg_vu32 leading = (opreg_vu32)x & 0xffff0000;
    *unfit |= (halves)((leading & FLOAT32_EXPONENT) == FLOAT32_EXPONENT);
    return leading | (opreg_vu32)(x - (opreg_vf32)leading) >> 16;
}

static __attribute__((noinline)) opreg_vu16 gather(const uint16_t *from, int64_t step, int64_t count) {
    uint16_t gathered[LANES] = {0};
    for (int64_t i = 0; i < cpu_min(count, LANES); i++)
        gathered[i] = from[i * step];
    return opreg_vu16_load(gathered);
}

/// Up to LANES of the `count` elements that are `step` apart, and then zeros.
OPREG_INLINE opreg_vu16 read_elements(const uint16_t *from, int64_t step, int64_t count) {
    if (step != 1)
        return gather(from, step, count);
    return count >= LANES ? opreg_vu16_load(from)
                          : opreg_vu16_load_part(from, cpu_max(count, 0), (opreg_vu16){0});
}

OPREG_INLINE const uint16_t *element_at(const pair_lines *lines, int64_t line, int64_t term) {
    return (const uint16_t *)lines->from.data + line * lines->from.down + term * lines->from.across;
}

/// The words of one line, from `word` on. `terms` is a constant: the elements in a word.
OPREG_INLINE opreg_vu32 along_line(const pair_lines *lines, int64_t line, int64_t word, int terms,
                                   halves *unfit) {
    const uint16_t *from = element_at(lines, line, word * terms);
    const int64_t step = lines->from.across, count = lines->terms - word * terms;
    prefetch(from, LANES * lines->from.down * (int64_t)sizeof *from);
    if (terms == 1)
        return split(read_elements(from, step, count), unfit);
    halves pairs;
    if (step == 1 && count >= 2 * LANES) {
        memcpy(&pairs, from, sizeof pairs);
    } else {
        const opreg_vu16 parts[] = {read_elements(from, step, count),
                                    read_elements(from + LANES * step, step, count - LANES)};
        memcpy(&pairs, parts, sizeof pairs);
    }
    return noting_small(pairs, unfit);
}

/// One word of each line from `line` on. The lines are adjacent. With `whole`, all those elements exist.
OPREG_INLINE opreg_vu32 across_lines(const pair_lines *lines, int64_t line, int64_t word, int terms,
                                     bool whole, halves *unfit) {
    opreg_vu16 rows[2];
    OPREG_UNROLL
    for (int i = 0; i < terms; i++) {
        const uint16_t *from = element_at(lines, line, word * terms + i);
        prefetch(from, WORDS_AT_ONCE * terms * lines->from.across * (int64_t)sizeof *from);
        rows[i] = whole ? opreg_vu16_load(from)
                        : read_elements(from, 1, word * terms + i < lines->terms ? lines->count - line : 0);
    }
    if (terms == 1)
        return split(rows[0], unfit);
    return noting_small((halves)(opreg_vu16_widen(rows[0]) | opreg_vu16_widen(rows[1]) << 16), unfit);
}

OPREG_INLINE void write_words(const pair_lines *lines, int64_t line, int64_t word, int terms,
                              opreg_vu32 words) {
    float *to = (float *)lines->to.data + line * lines->to.down + word * lines->to.across;
    opreg_vf32_store(to, (opreg_vf32)words);
    if (terms == 1 && lines->to.across == 1)
        opreg_vf32_store(to + lines->words, (opreg_vf32)(words << 16 | words >> 16));
}

/// For up to LANES lines and words, which are read the other way than they are written.
OPREG_INLINE void transpose_square(const pair_lines *lines, int64_t line, int64_t word, int terms, bool for_a,
                                   halves *unfit) {
    opreg_vf32 square[LANES];
    OPREG_UNROLL
    for (int i = 0; i < LANES; i++)
        square[i] =
            (opreg_vf32)(for_a ? across_lines(lines, line, word + i, terms, false, unfit)
                               : along_line(lines, cpu_min(line + i, lines->count - 1), word, terms, unfit));
    opreg_vf32_transpose(square);
    const int64_t count = for_a ? lines->count - line : lines->words - word;
    OPREG_UNROLL
    for (int i = 0; i < LANES; i++)
        if (i < count)
            write_words(lines, line + (for_a ? i : 0), word + (for_a ? 0 : i), terms, (opreg_vu32)square[i]);
}

/// For a whose lines have adjacent elements.
OPREG_INLINE void copy_lines(const pair_lines *lines, int terms, halves *unfit) {
    const int64_t whole =
        terms == 2 && lines->from.across == 1 ? cpu_min(lines->terms / 2, lines->words) / LANES * LANES : 0;
    for (int64_t line = 0; line < lines->count; line++) {
        const uint16_t *from = element_at(lines, line, 0);
        for (int64_t word = 0; word < whole; word += LANES) {
            halves pairs;
            memcpy(&pairs, from + 2 * word, sizeof pairs);
            prefetch(from + 2 * word, LINES_AHEAD * lines->from.down * (int64_t)sizeof *from);
            write_words(lines, line, word, terms, noting_small(pairs, unfit));
        }
        for (int64_t word = whole; word < lines->words; word += LANES)
            write_words(lines, line, word, terms, along_line(lines, line, word, terms, unfit));
    }
}

/// The panel of b that starts at `line`.
OPREG_INLINE pair_lines panel_at(pair_lines lines, int64_t line, char *to) {
    lines.from = matrix_at(lines.from, line, 0, sizeof(uint16_t));
    lines.count = cpu_min(lines.count - line, lines.panel_width);
    lines.to.data = to;
    return lines;
}

/// For b whose lines are adjacent: a few words go to every panel, and then the next few.
OPREG_INLINE void interleave_rows(const pair_lines *lines, int terms, halves *unfit) {
    for (int64_t first = 0; first < lines->words; first += WORDS_AT_ONCE) {
        const int64_t end = cpu_min(first + WORDS_AT_ONCE, lines->words);
        char *to = lines->to.data;
        for (int64_t start = 0; start < lines->count;
             start += lines->panel_width, to += lines->panel_step * (int64_t)sizeof(float)) {
            const pair_lines panel = panel_at(*lines, start, to);
            int64_t line = 0;
            for (; (first + WORDS_AT_ONCE) * terms <= panel.terms && end - first == WORDS_AT_ONCE &&
                   line + LANES <= panel.count;
                 line += LANES) {
                OPREG_UNROLL
                for (int i = 0; i < WORDS_AT_ONCE; i++)
                    write_words(&panel, line, first + i, terms,
                                across_lines(&panel, line, first + i, terms, true, unfit));
            }
            for (; line < panel.count; line += LANES)
                for (int64_t word = first; word < end; word++)
                    write_words(&panel, line, word, terms,
                                across_lines(&panel, line, word, terms, false, unfit));
        }
    }
}

OPREG_INLINE void transpose_lines(const pair_lines *lines, int terms, bool for_a, halves *unfit) {
    for (int64_t line = 0; line < lines->count; line += LANES)
        for (int64_t word = 0; word < lines->words; word += LANES)
            transpose_square(lines, line, word, terms, for_a, unfit);
}

/// False if an element is unfit.
OPREG_INLINE bool load(pair_lines lines, int terms) {
    const bool for_a = lines.to.across == 1, adjacent_lines = lines.from.down == 1 && lines.from.across != 1;
    halves unfit = {0};
    if (for_a && adjacent_lines) {
        transpose_lines(&lines, terms, true, &unfit);
    } else if (for_a) {
        copy_lines(&lines, terms, &unfit);
    } else if (adjacent_lines) {
        interleave_rows(&lines, terms, &unfit);
    } else {
        char *to = lines.to.data;
        for (int64_t start = 0; start < lines.count;
             start += lines.panel_width, to += lines.panel_step * (int64_t)sizeof(float)) {
            const pair_lines panel = panel_at(lines, start, to);
            transpose_lines(&panel, terms, false, &unfit);
        }
    }
    return opreg_vi32_bits((opreg_vi32)unfit != 0) == 0;
}

bool cpu_pairs_load_bfloat16(const pair_lines *lines) {
    return load(*lines, 2);
}

bool cpu_pairs_load_float16(const pair_lines *lines) {
    return load(*lines, 1);
}
#endif

CPU_NO_KERNELS
