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

/// In float64, with int32 offsets.
struct Banded {
    Shape shape;
    Array values, offsets;

    /// `offsets` rise, and cover every entry of `a`.
    static Banded of(const Csr &a, std::vector<int32_t> offsets);
    /// opreg's view, validated.
    opreg_sparse descriptor() const;
};

/// The neighbours in a square grid, across edges and corners, with random float64 values.
Csr stencil9(int side);
std::vector<int32_t> stencil9_offsets(int side);
/// The same, symmetric, and positive definite since its diagonal dominates a little.
Csr definite_stencil9(int side);

struct NamedMatrix {
    std::string name;
    std::function<Csr()> make;
};

/// The generated matrices, and then those of ../shared/data/mtx/real where that folder is there.
std::vector<NamedMatrix> matrices();

} // namespace bench

#endif
