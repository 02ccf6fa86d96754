// The vector types, for the OPREG_VECTOR_BYTES that an instruction set's header has defined.
#ifndef OPREG_KIT_VECTOR_TYPES_H
#define OPREG_KIT_VECTOR_TYPES_H

#include <opreg/kit/half.h>

#define OPREG_INLINE static inline __attribute__((always_inline))
/// Before a loop whose length is a small constant, so that the arrays it indexes can stay in registers.
#ifdef __SANITIZE_ADDRESS__ // GCC warns that it cannot unroll a loop whose condition a sanitizer checks.
#define OPREG_UNROLL
#else
#define OPREG_UNROLL _Pragma("GCC unroll 32")
#endif

#ifndef OPREG_VECTOR_BYTES
#define OPREG_VECTOR_BYTES 16
#endif
#define OPREG_VF32_LANES (OPREG_VECTOR_BYTES / 4)
#define OPREG_VF64_LANES (OPREG_VECTOR_BYTES / 8)

typedef float opreg_vf32 __attribute__((vector_size(OPREG_VECTOR_BYTES)));
typedef double opreg_vf64 __attribute__((vector_size(OPREG_VECTOR_BYTES)));
typedef int32_t opreg_vi32 __attribute__((vector_size(OPREG_VECTOR_BYTES)));
typedef int64_t opreg_vi64 __attribute__((vector_size(OPREG_VECTOR_BYTES)));
typedef uint32_t opreg_vu32 __attribute__((vector_size(OPREG_VECTOR_BYTES)));
typedef uint64_t opreg_vu64 __attribute__((vector_size(OPREG_VECTOR_BYTES)));
/// The bits of as many 16-bit numbers as opreg_vf32 has lanes.
typedef uint16_t opreg_vu16 __attribute__((vector_size(OPREG_VECTOR_BYTES / 2)));

typedef enum opreg_rounding {
    OPREG_ROUND_TO_EVEN,
    OPREG_ROUND_DOWN,
    OPREG_ROUND_UP,
    OPREG_ROUND_TO_ZERO
} opreg_rounding;

#endif
