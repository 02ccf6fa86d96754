// The first uniform draw of many elements' streams, from Philox's rounds on whole vectors.
#ifndef CPU_STATISTICS_UNIFORMS_H
#define CPU_STATISTICS_UNIFORMS_H

#include "statistics/blocks.h"

/// Writes what unif_rand gives each element of the block, and may fill the rest of `uniforms`.
void CPU_TIERED(cpu_draw_uniforms)(const statistic_block *block, double uniforms[STATISTIC_BLOCK]);

#endif
