// The first uniform draws of many elements' streams, from Philox's rounds on whole vectors.
#ifndef CPU_STATISTICS_UNIFORMS_H
#define CPU_STATISTICS_UNIFORMS_H

#include "statistics/blocks.h"

/// Writes what unif_rand gives each element of the block, and with `next` what it gives after that. It may
/// fill the rest of each array.
void CPU_TIERED(cpu_draw_uniforms)(const statistic_block *block, double first[STATISTIC_BLOCK], double *next);

#endif
