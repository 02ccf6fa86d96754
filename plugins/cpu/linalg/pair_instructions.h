// The instructions of AMX and AVX512-BF16, and the questions that decide whether to use them.
// tests/cpu/standins has a file of this name in plain C.
//
// They are written out because gcc 12's intrinsics for AMX do not tell the compiler what memory they touch,
// and the others need a whole file to be compiled for the extension. A tile's number is part of the
// instruction, hence the macros.
#ifndef CPU_LINALG_PAIR_INSTRUCTIONS_H
#define CPU_LINALG_PAIR_INSTRUCTIONS_H

#ifdef __AVX512F__
#define CPU_HAS_PAIRS

#include <opreg/kit/vector.h>

#include <cpuid.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/// AMD's processors issue the instruction as often as a multiply-add. Intel's gain nothing by it.
static inline bool pair_dot_pays(void) {
    uint32_t a, b, c, d;
    __cpuid(0, a, b, c, d);
    const bool is_amd = b == signature_AMD_ebx;
    __cpuid_count(7, 1, a, b, c, d);
    return is_amd && (a & bit_AVX512BF16);
}

/// `sums` plus the dot product of the pair at `a` and that in each lane of `b`.
OPREG_INLINE opreg_vf32 pair_dot(const float *a, opreg_vf32 b, opreg_vf32 sums) {
    __asm__("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(b), "v"(_mm512_set1_ps(*a)));
    return sums;
}

/// Linux saves the tiles only for a process that has asked. It refuses where a signal stack is too small.
static inline bool amx_ask_permission(void) {
    enum { HAS_BF16 = 1 << 22, HAS_TILES = 1 << 24, REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 };
    uint32_t a, b, c, d;
    __cpuid_count(7, 0, a, b, c, d);
    return (d & HAS_BF16) && (d & HAS_TILES) && syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) == 0;
}

/// `configuration` is the 64 bytes that LDTILECFG reads.
static inline void amx_configure(const void *configuration) {
    __asm__ volatile("ldtilecfg (%0)" : : "r"(configuration) : "memory");
}

static inline void amx_release(void) {
    __asm__ volatile("tilerelease");
}

#define AMX_ZERO(tile) __asm__ volatile("tilezero %%tmm" #tile : :)

/// Rows are `pitch` bytes apart.
#define AMX_LOAD(tile, from, pitch)                                                                          \
    __asm__ volatile("tileloadd (%0,%1,1), %%tmm" #tile : : "r"(from), "r"((int64_t)(pitch)) : "memory")
/// Likewise, for what need not stay in the first-level cache.
#define AMX_STREAM(tile, from, pitch)                                                                        \
    __asm__ volatile("tileloaddt1 (%0,%1,1), %%tmm" #tile : : "r"(from), "r"((int64_t)(pitch)) : "memory")
#define AMX_STORE(tile, to, pitch)                                                                           \
    __asm__ volatile("tilestored %%tmm" #tile ", (%0,%1,1)" : : "r"(to), "r"((int64_t)(pitch)) : "memory")

/// c += a b, where a and b hold pairs of bfloat16.
#define AMX_MULTIPLY(c, a, b) __asm__ volatile("tdpbf16ps %%tmm" #b ", %%tmm" #a ", %%tmm" #c : :)

#endif

#endif
