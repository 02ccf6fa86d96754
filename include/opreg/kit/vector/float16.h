// float16 conversions in integer arithmetic, for instruction sets that have none. They follow kit/half.h.
// The including header defines opreg_vu16_widen and opreg_vu32_upper_halves first; alone, it takes
// those of plain.h.
#ifndef OPREG_VECTOR_NAME
#include <opreg/kit/vector/plain.h>
#endif

#ifndef OPREG_KIT_VECTOR_FLOAT16_H
#define OPREG_KIT_VECTOR_FLOAT16_H

#include <opreg/kit/vector/types.h>

OPREG_INLINE opreg_vf32 opreg_vf32_from_float16(opreg_vu16 bits) {
    opreg_vu32 wide = opreg_vu16_widen(bits), sign = (wide & 0x8000) << 16;
    opreg_vi32 magnitude = (opreg_vi32)(wide & 0x7fff), tiny = magnitude < 0x400;
    opreg_vi32 normal = ((magnitude << 13) + (112 << 23)) | ((magnitude >= 0x7c00) & 0x7f800000);
    opreg_vi32 subnormal = (opreg_vi32)((opreg_vf32)(magnitude | 0x3f000000) - 0.5F);
    return (opreg_vf32)(sign | (opreg_vu32)((subnormal & tiny) | (normal & ~tiny)));
}

/// Rounds to nearest even, and keeps NaN and subnormals.
OPREG_INLINE opreg_vu16 opreg_vf32_to_float16(opreg_vf32 v) {
    opreg_vi32 magnitude = (opreg_vi32)v & 0x7fffffff;
    opreg_vi32 tiny = magnitude < (113 << 23), huge = magnitude >= (143 << 23);
    opreg_vu32 bits = (opreg_vu32)magnitude; // Unsigned, since a NaN's would overflow.
    opreg_vi32 normal = (opreg_vi32)((bits - (112 << 23) + 0xfff + (bits >> 13 & 1)) >> 13);
    opreg_vi32 subnormal = (opreg_vi32)((opreg_vf32)magnitude + 0.5F) - 0x3f000000;
    opreg_vi32 special = ((magnitude > 0x7f800000) & 0x200) | 0x7c00;
    opreg_vi32 narrow = (subnormal & tiny) | (special & huge) | (normal & ~(tiny | huge));
    return opreg_vu32_upper_halves(((opreg_vu32)v & 0x80000000U) | (opreg_vu32)narrow << 16);
}

#endif
