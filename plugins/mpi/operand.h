// Recodes elements so that MPI's own reductions give the results that opreg defines.
//
// MPI has no half types, leaves NaN in a max and the overflow of a signed sum open, and in Open MPI 4 may
// saturate sums of 8 and 16 bits. So halves become float32, integers are added as unsigned words, and a max
// or a min is taken of signed words that have the elements' order.
#ifndef OPREG_MPI_OPERAND_H
#define OPREG_MPI_OPERAND_H

#include "transport.h"

/// The dtype in which MPI reduces.
opreg_dtype operand_dtype(opreg_dtype dtype, transport_fold fold);
/// Whether the operands have other bits than the elements, so that the next two are needed.
bool operand_is_recoded(opreg_dtype dtype, transport_fold fold);
void operand_encode(opreg_dtype dtype, transport_fold fold, const void *elements, int64_t count,
                    void *operands);
void operand_decode(opreg_dtype dtype, transport_fold fold, const void *operands, int64_t count,
                    void *elements);

#endif
