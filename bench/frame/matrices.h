// Sparse matrices for cases: generated ones, and those of a folder of Matrix Market files.
#ifndef OPREG_BENCH_MATRICES_H
#define OPREG_BENCH_MATRICES_H

#include "array.h"

#include <functional>

namespace bench {

/// With int32 indices, sorted in each row and not repeated.
struct Csr {
    Shape shape;
    Array values, columns, starts;

    /// opreg's view, validated.
    opreg_sparse descriptor() const;
};

struct NamedMatrix {
    std::string name;
    std::function<Csr()> make;
};

/// The generated matrices, and then those of ../shared/data/mtx/real where that folder is there.
std::vector<NamedMatrix> matrices();

} // namespace bench

#endif
