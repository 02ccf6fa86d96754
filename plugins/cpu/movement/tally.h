// Kahan's summation, for the updates that share an index: its error does not grow with their number.
#ifndef CPU_MOVEMENT_TALLY_H
#define CPU_MOVEMENT_TALLY_H

#include "element.h"

/// `excess` is what rounding has added to `sum`, or 0 where that is not finite.
static inline void tally_add(number *sum, number *excess, number term) {
    term -= *excess;
    const number after = *sum + term, error = (after - *sum) - term;
    *sum = after;
    *excess = error * 0 == 0 ? error : 0;
}

#endif
