// AMX and AVX512-BF16 in plain C. Subnormal operands and results count as zero, as in the processors.
// Where a processor would fault, this aborts.
#include "linalg/pair_instructions.h"
#include "processor.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { TILES = 8, MOST_ROWS = 16, MOST_WORDS = 16, CONFIGURATION_BYTES = 64 };
/// Where a configuration has the 16-bit widths of the tiles, and their 8-bit heights.
enum { WIDTHS = 16, HEIGHTS = 48 };

typedef struct tile_register {
    int rows, words;
    uint32_t data[MOST_ROWS][MOST_WORDS];
} tile_register;

standin_extension standin_has;
_Atomic int64_t standin_multiplications;
static bool permitted;
static _Thread_local tile_register tiles[TILES];

static void require(bool condition, const char *fault) {
    if (condition)
        return;
    (void)fprintf(stderr, "the stand-in processor faults: %s\n", fault);
    abort();
}

static float flushed(float x) {
    return fabsf(x) < FLT_MIN ? copysignf(0, x) : x;
}

static float as_float(uint32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return flushed(x);
}

/// `half` is 0 for the lower halves of the words, and 1 for the upper. The product is exact in a double.
static float add_product(float sum, uint32_t a, uint32_t b, int half) {
    return flushed((float)(sum + (double)as_float(a >> 16 * half << 16) * as_float(b >> 16 * half << 16)));
}

bool pair_dot_pays(void) {
    return standin_has == STANDIN_AVX512_BF16;
}

opreg_vf32 pair_dot(const float *a, opreg_vf32 b, opreg_vf32 sums) {
    require(pair_dot_pays(), "there is no AVX512-BF16");
    standin_multiplications++;
    uint32_t pair;
    memcpy(&pair, a, sizeof pair);
    for (int lane = 0; lane < OPREG_VF32_LANES; lane++)
        for (int half = 1; half >= 0; half--)
            sums[lane] = add_product(flushed(sums[lane]), pair, ((opreg_vu32)b)[lane], half);
    return sums;
}

bool amx_ask_permission(void) {
    permitted = standin_has == STANDIN_AMX;
    return permitted;
}

void amx_configure(const void *configuration) {
    const uint8_t *bytes = configuration;
    uint8_t known[CONFIGURATION_BYTES] = {1}; // Palette 1. What is not set below is reserved, or unused.
    require(permitted, "the process has no permission to use tiles");
    for (int i = 0; i < TILES; i++) {
        const int width = known[WIDTHS + 2 * i] = bytes[WIDTHS + 2 * i];
        tiles[i] = (tile_register){.rows = known[HEIGHTS + i] = bytes[HEIGHTS + i], .words = width / 4};
        require(tiles[i].rows <= MOST_ROWS && width <= 4 * MOST_WORDS && width % 4 == 0, "a tile's size");
    }
    require(memcmp(known, bytes, sizeof known) == 0, "a reserved byte of the configuration");
}

void amx_release(void) {
    memset(tiles, 0, sizeof tiles);
}

bool standin_holds_tiles(void) {
    return tiles[0].rows > 0;
}

static tile_register *configured(int tile) {
    require(tile < TILES && tiles[tile].rows > 0 && tiles[tile].words > 0, "a tile is not configured");
    return &tiles[tile];
}

void amx_zero(int tile) {
    memset(configured(tile)->data, 0, sizeof tiles[tile].data);
}

void amx_load(int tile, const char *from, int64_t pitch) {
    tile_register *to = configured(tile);
    for (int row = 0; row < to->rows; row++)
        memcpy(to->data[row], from + row * pitch, (size_t)to->words * sizeof(uint32_t));
}

void amx_store(int tile, char *to, int64_t pitch) {
    const tile_register *from = configured(tile);
    for (int row = 0; row < from->rows; row++)
        memcpy(to + row * pitch, from->data[row], (size_t)from->words * sizeof(uint32_t));
}

/// The lower halves and the upper are summed apart, and then added to c.
void amx_multiply(int c, int a, int b) {
    tile_register *sums = configured(c);
    const tile_register *left = configured(a), *right = configured(b);
    require(c != a && c != b && a != b, "a tile is named twice");
    require(left->rows == sums->rows && left->words == right->rows && right->words == sums->words,
            "the tiles' shapes do not agree");
    standin_multiplications++;
    for (int i = 0; i < sums->rows; i++)
        for (int j = 0; j < sums->words; j++) {
            float lower = 0, upper = 0;
            for (int l = 0; l < left->words; l++) {
                lower = add_product(lower, left->data[i][l], right->data[l][j], 0);
                upper = add_product(upper, left->data[i][l], right->data[l][j], 1);
            }
            const float sum = flushed(as_float(sums->data[i][j]) + flushed(lower + upper));
            memcpy(&sums->data[i][j], &sum, sizeof sum);
        }
}
