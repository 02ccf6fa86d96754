// The block kernel for AMX. Registers 0 to 3 sum a square of 32 x 32 results, 4 and 5 hold a, and 6 and 7 b.
#include "linalg/pair_instructions.h"
#include "pairs.h"

#ifdef CPU_HAS_PAIRS
#include <pthread.h>

/// A register has SIDE rows of SIDE words.
enum { SIDE = 16, WORD = sizeof(float), ROW_BYTES = SIDE * WORD, REGISTERS = 8 };

static const struct {
    _Alignas(CPU_CACHE_LINE) uint8_t palette;
    uint8_t start_row, reserved[14];
    uint16_t row_bytes[2 * REGISTERS];
    uint8_t rows[2 * REGISTERS];
} configuration = {
    .palette = 1,
    .row_bytes = {ROW_BYTES, ROW_BYTES, ROW_BYTES, ROW_BYTES, ROW_BYTES, ROW_BYTES, ROW_BYTES, ROW_BYTES},
    .rows = {SIDE, SIDE, SIDE, SIDE, SIDE, SIDE, SIDE, SIDE}};

/// Where a square's operands lie. Without `tall`, its lower half is left out.
typedef struct square {
    const char *a, *b;
    char *c;
    bool tall;
} square;

static inline void start_sums(const block *work, square at) {
    const int64_t pitch = work->c.down * WORD;
    if (!work->add) {
        AMX_ZERO(0);
        AMX_ZERO(1);
        AMX_ZERO(2);
        AMX_ZERO(3);
        return;
    }
    AMX_LOAD(0, at.c, pitch);
    AMX_LOAD(1, at.c + ROW_BYTES, pitch);
    if (at.tall) {
        AMX_LOAD(2, at.c + SIDE * pitch, pitch);
        AMX_LOAD(3, at.c + SIDE * pitch + ROW_BYTES, pitch);
    }
}

static inline void store_sums(const block *work, square at) {
    const int64_t pitch = work->c.down * WORD;
    AMX_STORE(0, at.c, pitch);
    AMX_STORE(1, at.c + ROW_BYTES, pitch);
    if (at.tall) {
        AMX_STORE(2, at.c + SIDE * pitch, pitch);
        AMX_STORE(3, at.c + SIDE * pitch + ROW_BYTES, pitch);
    }
}

/// With the b that is in the registers.
static inline void add_products(const char *a, int64_t pitch, bool tall) {
    AMX_LOAD(4, a, pitch);
    AMX_MULTIPLY(0, 4, 6);
    AMX_MULTIPLY(1, 4, 7);
    if (tall) {
        AMX_LOAD(5, a + SIDE * pitch, pitch);
        AMX_MULTIPLY(2, 5, 6);
        AMX_MULTIPLY(3, 5, 7);
    }
}

static inline void multiply_square(const block *work, square at, bool split) {
    const int64_t a_pitch = work->a.down * WORD, b_pitch = work->b.down * WORD, depth = work->k;
    start_sums(work, at);
    for (int64_t l = 0; l < depth; l += SIDE) {
        AMX_STREAM(6, at.b + l * b_pitch, b_pitch);
        AMX_STREAM(7, at.b + l * b_pitch + ROW_BYTES, b_pitch);
        add_products(at.a + l * WORD, a_pitch, at.tall);
        if (split) // Each number's leading bits times the other's trailing ones.
            add_products(at.a + (depth + l) * WORD, a_pitch, at.tall);
    }
    store_sums(work, at);
}

/// Any code on this thread may have configured the registers otherwise since the last block.
static inline void multiply(const block *work, bool split) {
    amx_configure(&configuration);
    for (int64_t i = 0; i < work->m; i += 2 * SIDE) {
        square at = {matrix_at(work->a, i, 0, WORD).data, work->b.data, NULL, work->m - i > SIDE};
        for (int64_t j = 0; j < work->n; j += 2 * SIDE, at.b += work->panel_step * WORD) {
            at.c = matrix_at(work->c, i, j, WORD).data;
            multiply_square(work, at, split);
        }
    }
    amx_release();
}

static void multiply_bfloat16(const block *work) {
    multiply(work, false);
}

static void multiply_float16(const block *work) {
    multiply(work, true);
}

#define ADD CPU_JOIN(cpu_block_add_float32, CPU_TIER)
block_adder ADD;

static bool permitted;

static void ask(void) {
    permitted = amx_ask_permission();
}

const pairing *cpu_amx_pairing(opreg_dtype dtype) {
    static const block_kernels kernels[] = {{WORD, SIDE, 2 * SIDE, 2 * SIDE, multiply_bfloat16, NULL, ADD},
                                            {WORD, SIDE, 2 * SIDE, 2 * SIDE, multiply_float16, NULL, ADD}};
    static const pairing pairings[] = {{&kernels[0], 2, SIDE, 1, cpu_pairs_load_bfloat16},
                                       {&kernels[1], 1, SIDE, 2, cpu_pairs_load_float16}};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return pthread_once(&once, ask) == 0 && permitted ? &pairings[dtype == OPREG_FLOAT16] : NULL;
}
#endif

CPU_NO_KERNELS
