// The vendors' conversions of halves, by the host's compiler.
#pragma once

#define __ushort_as_half standin_bits<_Float16, unsigned short>
#define __half_as_ushort standin_bits<unsigned short, _Float16>
#define __half2float(x) ((float)(x))
#define __float2half_rn(x) ((_Float16)(x))
