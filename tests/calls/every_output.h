// The outputs of kinds.outputs, which has one of each kind.
#ifndef OPREG_TESTS_EVERY_OUTPUT_H
#define OPREG_TESTS_EVERY_OUTPUT_H

#include "ways.h"

typedef struct every_output {
    opreg_tensor total, positives;
    opreg_tensor_list singles;
    opreg_sparse diagonal;
    opreg_sparse_list blocks;
} every_output;

#define EVERY_OUTPUT(all)                                                                                    \
    VALUES(DENSE((all).total), DENSE((all).positives), DENSE_LIST((all).singles), SPARSE((all).diagonal),    \
           SPARSE_LIST((all).blocks))

static inline void release_every_output(every_output *all) {
    opreg_tensor_release(&all->total);
    opreg_tensor_release(&all->positives);
    opreg_tensor_list_release(&all->singles);
    opreg_sparse_release(&all->diagonal);
    opreg_sparse_list_release(&all->blocks);
}

#endif
