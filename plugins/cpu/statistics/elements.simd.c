// The statistical functions that have no vector loop, one element at a time. What depends on the parameters
// alone, the law, is worked out again only where they differ from the last element's.
#include "statistics/blocks.h"

#include "statistic_text.h"

/// Returns whether any input from `first_parameter` on has changed.
static inline bool load(const statistic_block *block, int64_t i, int32_t inputs, int32_t first_parameter,
                        bool is_generator, statistic_element *e) {
    bool changed = i == 0;
    for (int32_t input = 0; input < inputs; input++) {
        const double number = block->in[input][i * block->step[input]];
        changed |= input >= first_parameter && bits_of(number) != bits_of(e->in[input]);
        e->in[input] = number;
    }
    if (is_generator)
        e->stream = draws_of(block->seed, block->first + (uint64_t)i);
    return changed;
}

#define STATISTIC(op, function, call, limits, law_type, first_parameter, law_of, call_with_law)              \
    static void evaluate_##op(const statistic_block *block) {                                                \
        statistic_element operands = {.option = {block->option[0], block->option[1]}}, *e = &operands;       \
        __attribute__((unused)) law_type law;                                                                \
        memset(&law, 0, sizeof law);                                                                         \
        for (int64_t i = 0; i < block->count; i++) {                                                         \
            if (load(block, i, STATISTIC_INPUTS_##op, first_parameter, STATISTIC_DRAWS_##op, e))             \
                law = law_of;                                                                                \
            block->out[i] = call_with_law;                                                                   \
            if (block->second)                                                                               \
                block->second[i] = e->second;                                                                \
        }                                                                                                    \
    }                                                                                                        \
    CPU_STATISTIC(op, evaluate_##op, limits);
#include "scalar_statistics.inc"
#undef STATISTIC

#define STATISTIC(op, ...) CPU_STATISTIC_ROW(op),
__attribute__((cold)) cpu_table CPU_NAME(CPU_TABLE);
opreg_status CPU_NAME(CPU_TABLE)(const opreg_host *host, opreg_plugin *plugin, const char *device) {
    const opreg_kernel rows[] = {
#include "scalar_statistics.inc"
    };
    return host->add_kernels(plugin, rows, OPREG_COUNT(rows));
}
