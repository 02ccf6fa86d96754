// Chooses how pairs are multiplied, and has the kernel for the dot product of AVX512-BF16.
#include "pairs.h"
#include "linalg/pair_instructions.h"

#ifdef CPU_HAS_PAIRS
#include "tile.h"

#include <pthread.h>

OPREG_INLINE vec tile_step(const number *a, vec b, vec sums) {
    return pair_dot(a, b, sums);
}

block_adder CPU_NAME(cpu_block_add);

static const block_kernels kernels = {sizeof(number),         LANES, TILE_ROWS, PANEL_WIDTH, tiles, NULL,
                                      CPU_NAME(cpu_block_add)};
static const pairing dot_products = {&kernels, 2, 1, 1, cpu_pairs_load_bfloat16};

static bool dot_products_pay;

static void ask_processor(void) {
    dot_products_pay = pair_dot_pays();
}

const pairing *CPU_TIERED(cpu_pairing_of_bfloat16)(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const pairing *amx = cpu_amx_pairing(OPREG_BFLOAT16);
    return amx ? amx : pthread_once(&once, ask_processor) == 0 && dot_products_pay ? &dot_products : NULL;
}

/// A float16 takes four products of bfloat16, which only AMX repays.
const pairing *CPU_TIERED(cpu_pairing_of_float16)(void) {
    return cpu_amx_pairing(OPREG_FLOAT16);
}
#else
const pairing *CPU_TIERED(cpu_pairing_of_bfloat16)(void) {
    return NULL;
}

const pairing *CPU_TIERED(cpu_pairing_of_float16)(void) {
    return NULL;
}
#endif

CPU_NO_KERNELS
