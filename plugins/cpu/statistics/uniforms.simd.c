// Philox4x32-10, as kernels/statistics/philox.h defines it, with a word in the low half of each 64-bit lane.
// The high halves are left unspecified.
#include "statistics/uniforms.h"

#if defined(__AVX512F__)
#include <immintrin.h>
enum { LANES = 8 };
#define WIDE_PRODUCT(a, b) ((words)_mm512_mul_epu32((__m512i)(a), (__m512i)(b)))
#elif defined(__AVX2__)
#include <immintrin.h>
enum { LANES = 4 };
#define WIDE_PRODUCT(a, b) ((words)_mm256_mul_epu32((__m256i)(a), (__m256i)(b)))
#elif defined(__SSE2__)
#include <emmintrin.h>
enum { LANES = 2 };
#define WIDE_PRODUCT(a, b) ((words)_mm_mul_epu32((__m128i)(a), (__m128i)(b)))
#elif defined(__ARM_NEON)
#include <arm_neon.h>
enum { LANES = 2 };
#define WIDE_PRODUCT(a, b) ((words)vmull_u32(vmovn_u64((uint64x2_t)(a)), vmovn_u64((uint64x2_t)(b))))
#else
enum { LANES = 1 };
#define WIDE_PRODUCT(a, b) (((a)&UINT32_MAX) * (b))
#endif

typedef uint64_t words __attribute__((vector_size(LANES * sizeof(uint64_t))));
typedef double doubles __attribute__((vector_size(LANES * sizeof(double))));

/// Each round waits for the last, so this many vectors go side by side.
enum { ROUNDS = 10, ABREAST = 2 };

static inline void store_uniforms(words low, words high, double *to) {
    const words bits = (low & UINT32_MAX) | high << 32;
    const doubles drawn = (doubles)(bits >> 12 | (words)((doubles){0} + 1)) - (1 - 0x1p-53);
    memcpy(to, &drawn, sizeof drawn);
}

void CPU_TIERED(cpu_draw_uniforms)(const statistic_block *block, double first[STATISTIC_BLOCK],
                                   double *next) {
    const words zero = {0}, first_factor = zero + 0xD2511F53U, second_factor = zero + 0xCD9E8D57U;
    words keys[ROUNDS][2], element = zero + block->first;
    for (uint64_t turn = 0; turn < ROUNDS; turn++) {
        keys[turn][0] = zero + (block->seed + turn * 0x9E3779B9U);
        keys[turn][1] = zero + ((block->seed >> 32) + turn * 0xBB67AE85U);
    }
    for (uint64_t lane = 0; lane < LANES; lane++)
        element[lane] += lane;
    for (int64_t done = 0; done < block->count;) {
        words a[ABREAST], b[ABREAST], c[ABREAST] = {0}, d[ABREAST] = {0};
        for (int v = 0; v < ABREAST; v++, element += (uint64_t)LANES) {
            a[v] = element;
            b[v] = element >> 32;
        }
#pragma GCC unroll 10
        for (int turn = 0; turn < ROUNDS; turn++) {
            for (int v = 0; v < ABREAST; v++) {
                const words of_a = WIDE_PRODUCT(a[v], first_factor), of_c = WIDE_PRODUCT(c[v], second_factor);
                a[v] = (of_c >> 32) ^ (b[v] ^ keys[turn][0]);
                c[v] = (of_a >> 32) ^ (d[v] ^ keys[turn][1]);
                b[v] = of_c;
                d[v] = of_a;
            }
        }
        for (int v = 0; v < ABREAST; v++, done += LANES) {
            store_uniforms(a[v], b[v], first + done);
            if (next)
                store_uniforms(c[v], d[v], next + done);
        }
    }
}

CPU_NO_KERNELS
