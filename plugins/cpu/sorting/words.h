// Sorts words of 63 bits, each with a key above an index.
#ifndef CPU_SORTING_WORDS_H
#define CPU_SORTING_WORDS_H

#include "cpu.h"

#define cpu_sort_words CPU_TIERED(cpu_sort_words)

/// The words differ, and those with one key are in order already. `spare` has room for as many.
void cpu_sort_words(uint64_t *words, uint64_t *spare, int64_t count, uint64_t index_mask);

#endif
