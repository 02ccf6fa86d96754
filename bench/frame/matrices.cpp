// Sparse matrices for cases: generated ones, and those of a folder of Matrix Market files.
#include "matrices.h"
#include "case.h"

#include "tools/formats/mtx.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

constexpr char real_folder[] = "../shared/data/mtx/real";

Array array_of(std::vector<int32_t> &indices) {
    auto count = static_cast<int64_t>(indices.size());
    return Array::copy_of(opreg_tensor_wrap(indices.data(), OPREG_INT32, 1, &count));
}

/// A square matrix of random values. `add_row(row, columns)` appends the columns of one row.
template <class AddRow>
Csr generate(int order, opreg_dtype dtype, AddRow add_row) {
    std::vector<int32_t> columns, starts = {0};
    for (int row = 0; row < order; row++) {
        add_row(row, columns);
        starts.push_back(static_cast<int32_t>(columns.size()));
    }
    return {
        {order, order}, Array::random({starts.back()}, dtype, -1, 1), array_of(columns), array_of(starts)};
}

/// The neighbours in a square grid, across edges.
Csr stencil5(int side, opreg_dtype dtype) {
    return generate(side * side, dtype, [=](int row, std::vector<int32_t> &columns) {
        for (auto [dy, dx] : {std::pair(-1, 0), {0, -1}, {0, 0}, {0, 1}, {1, 0}})
            if (int y = row / side + dy, x = row % side + dx; std::min(y, x) >= 0 && std::max(y, x) < side)
                columns.push_back(y * side + x);
    });
}

/// The neighbours in a cubic grid, across faces, edges and corners.
Csr stencil27(int side, opreg_dtype dtype) {
    return generate(side * side * side, dtype, [=](int row, std::vector<int32_t> &columns) {
        for (int i = 0; i < 27; i++) {
            int z = row / side / side + i / 9 - 1, y = row / side % side + i / 3 % 3 - 1,
                x = row % side + i % 3 - 1;
            if (std::min({z, y, x}) >= 0 && std::max({z, y, x}) < side)
                columns.push_back((z * side + y) * side + x);
        }
    });
}

/// Cuts a row into `length(row, random)` equal stretches, and takes a random column of each.
template <class Length>
Csr scattered(int order, opreg_dtype dtype, Length length) {
    std::minstd_rand random; // The standard fixes its sequence.
    return generate(order, dtype, [&](int row, std::vector<int32_t> &columns) {
        int count = length(row, static_cast<int>(random()));
        for (int i = 0; i < count; i++)
            columns.push_back(i * (order / count) + static_cast<int>(random()) % (order / count));
    });
}

/// 8 to 24 entries in a row.
Csr random_rows(int order, opreg_dtype dtype) {
    return scattered(order, dtype, [](int, int random) { return 8 + random % 17; });
}

/// Zipf's law, longest first: row r has about order / (r + 1) entries, and up to 3 more.
Csr uneven_rows(int order, opreg_dtype dtype) {
    return scattered(order, dtype,
                     [=](int row, int random) { return std::min(order, order / (row + 1) + random % 4); });
}

/// A power law, in no order: the share of rows with over k entries is (3 / k)^1.5, as in many networks.
Csr power_law_rows(int order, opreg_dtype dtype) {
    return scattered(order, dtype, [=](int, int random) {
        const double share = random / static_cast<double>(std::minstd_rand::max());
        return static_cast<int>(std::min<double>(order, 3 / std::cbrt(share * share)));
    });
}

Csr read(const std::filesystem::path &path) {
    opr_matrix matrix = {};
    opreg_sparse sparse = {};
    opr_problem problem = {};
    bool ok = opr_mtx_load(nullptr, path.c_str(), &matrix, &problem);
    opreg_dtype dtype = matrix.dtype == OPREG_COMPLEX128 ? OPREG_COMPLEX128 : OPREG_FLOAT64;
    ok = ok && opr_matrix_to_sparse(&matrix, "csr", dtype, OPREG_INT32, &sparse, &problem);
    opr_matrix_free(&matrix);
    if (!ok)
        throw std::runtime_error(problem.text);
    Csr csr = {{sparse.shape[0], sparse.shape[1]},
               Array::copy_of(sparse.parts[OPREG_CSR_VALUES]),
               Array::copy_of(sparse.parts[OPREG_CSR_COLUMNS]),
               Array::copy_of(sparse.parts[OPREG_CSR_STARTS])};
    opreg_sparse_release(&sparse);
    return csr;
}

} // namespace

opreg_sparse Csr::descriptor() const {
    opreg_sparse sparse = {"csr", 0, 0, {shape[0], shape[1]}, {}};
    sparse.parts[OPREG_CSR_VALUES] = values.descriptor();
    sparse.parts[OPREG_CSR_COLUMNS] = columns.descriptor();
    sparse.parts[OPREG_CSR_STARTS] = starts.descriptor();
    check(opreg_sparse_validate(&sparse));
    return sparse;
}

Banded Banded::of(const Csr &a, std::vector<int32_t> offsets) {
    const int64_t rows = a.shape[0];
    Banded banded = {a.shape, Array({static_cast<int64_t>(offsets.size()), rows}, OPREG_FLOAT64),
                     array_of(offsets)};
    double *values = banded.values.data<double>();
    std::fill_n(values, banded.values.count(), 0);
    const int *starts = a.starts.data<int>(), *columns = a.columns.data<int>();
    for (int64_t row = 0; row < rows; row++)
        for (int i = starts[row], band = 0; i < starts[row + 1]; i++) {
            while (offsets.at(band) != columns[i] - row)
                band++;
            values[band * rows + row] = a.values.data<double>()[i];
        }
    return banded;
}

opreg_sparse Banded::descriptor() const {
    opreg_sparse sparse = {"banded", 0, 0, {shape[0], shape[1]}, {}};
    sparse.parts[OPREG_BANDED_VALUES] = values.descriptor();
    sparse.parts[OPREG_BANDED_OFFSETS] = offsets.descriptor();
    check(opreg_sparse_validate(&sparse));
    return sparse;
}

Csr stencil9(int side) {
    return generate(side * side, OPREG_FLOAT64, [=](int row, std::vector<int32_t> &columns) {
        for (int y = std::max(0, row / side - 1); y <= std::min(side - 1, row / side + 1); y++)
            for (int x = std::max(0, row % side - 1); x <= std::min(side - 1, row % side + 1); x++)
                columns.push_back(y * side + x);
    });
}

std::vector<int32_t> stencil9_offsets(int side) {
    return {-side - 1, -side, -side + 1, -1, 0, 1, side - 1, side, side + 1};
}

Csr definite_stencil9(int side) {
    constexpr double margin = 0.01;
    Csr a = stencil9(side);
    double *values = a.values.data<double>();
    const int *starts = a.starts.data<int>(), *columns = a.columns.data<int>();
    std::vector<int> unmirrored(starts, starts + a.shape[0]); // The first such entry of each row.
    for (int row = 0; row < a.shape[0]; row++) {
        const int diagonal = unmirrored[row];
        for (int i = diagonal + 1; i < starts[row + 1]; i++)
            values[unmirrored[columns[i]]++] = values[i] = -std::abs(values[i]);
        values[diagonal] = 0;
        values[diagonal] = margin - std::accumulate(values + starts[row], values + starts[row + 1], 0.0);
    }
    return a;
}

std::vector<NamedMatrix> matrices() {
    std::vector<NamedMatrix> all = {
        {"stencil5-100", [] { return stencil5(100, OPREG_FLOAT64); }},
        {"stencil5-1000", [] { return stencil5(1000, OPREG_FLOAT64); }},
        {"stencil9-100", [] { return stencil9(100); }},
        {"stencil9-1000", [] { return stencil9(1000); }},
        {"stencil27-64", [] { return stencil27(64, OPREG_FLOAT64); }},
        {"stencil27-64-float32", [] { return stencil27(64, OPREG_FLOAT32); }},
        {"random-3000", [] { return random_rows(3000, OPREG_FLOAT64); }},
        {"random", [] { return random_rows(100000, OPREG_FLOAT64); }},
        {"random-float32", [] { return random_rows(100000, OPREG_FLOAT32); }},
        {"uneven", [] { return uneven_rows(100000, OPREG_FLOAT64); }},
        {"power-law", [] { return power_law_rows(1000000, OPREG_FLOAT64); }},
    };
    std::error_code missing;
    std::vector<std::filesystem::path> files;
    for (const auto &entry : std::filesystem::directory_iterator(real_folder, missing))
        if (entry.path().extension() == ".mtx")
            files.push_back(entry.path());
    if (files.empty())
        (void)fprintf(stderr, "opreg-bench: %s has no .mtx files, so all matrices are generated\n",
                      real_folder);
    std::sort(files.begin(), files.end());
    for (const std::filesystem::path &file : files)
        all.push_back({file.stem(), [file] { return read(file); }});
    return all;
}

} // namespace bench
