// Cases of the operations that move or convert elements.
#include "frame/case.h"
#include "frame/onednn.h"

// Lists of tensors need libtorch's tensor class.
#include <ATen/ops/cat.h>
#include <ATen/ops/nonzero.h>
#include <ATen/ops/split_with_sizes_copy.h>
#include <mkl_cblas.h>
#include <mkl_trans.h>
#include <opreg/ops.h>

#include <algorithm>

namespace bench {
namespace {

void add_torch_copy(Case &c, const Array &x, at::Tensor &out) {
    c.peer("libtorch copy_", [&] { out.copy_(x); });
}

void copy(Case &c, int n) {
    Array x = Array::random({n}), out({n});
    c.ours([&] { return opreg_ops_copy(c.ctx, x, out); });
    add_torch_copy(c, x, out);
    c.peer("MKL scopy", [&] { cblas_scopy(n, x.data(), 1, out.data(), 1); });
    c.peer("oneDNN reorder", onednn::reorder(x, out));
    c.run({out});
}

void copy_transposing(Case &c, Size size) {
    Array x = Array::random(size.shape()).transposed(), out({size.columns, size.rows});
    c.ours([&] { return opreg_ops_copy(c.ctx, x, out); });
    add_torch_copy(c, x, out);
    c.peer("MKL somatcopy", [&] {
        mkl_somatcopy('R', 'T', size.rows, size.columns, 1, x.data(), size.columns, out.data(), size.rows);
    });
    c.peer("oneDNN reorder", onednn::reorder(x, out));
    c.run({out});
}

void astype(Case &c, int n, opreg_dtype from, opreg_dtype to) {
    Array x = Array::random({n}, from, -300, 300), out({n}, to);
    c.ours([&] { return opreg_ops_astype(c.ctx, x, to, out); });
    add_torch_copy(c, x, out);
    if (opreg_dtype_in(to, OPREG_DTYPES_FLOATING)) // oneDNN rounds to an integer, where the others truncate.
        c.peer("oneDNN reorder", onednn::reorder(x, out));
    c.run({out});
}

/// Half of the elements are zero, at random.
void nonzero(Case &c, Size size) {
    Array x = Array::random(size.shape(), OPREG_FLOAT32, -1, 1);
    float *first = x.data(), *end = first + x.count();
    std::transform(first, end, first, [](float value) { return std::max(value, 0.0F); });
    Array out({x.count() - std::count(first, end, 0.0F), 2}, OPREG_INT64);
    c.ours([&] { return opreg_ops_nonzero(c.ctx, x, out); });
    c.peer("libtorch nonzero", [&] { at::nonzero_out(out, x); });
    c.run({out});
}

/// A matrix in three pieces along an axis, in the forms that each side takes.
struct Pieces {
    Pieces(Size size, int axis) {
        Shape shape = size.shape();
        int64_t fifth = shape[axis] / 5;
        sizes = {fifth, 2 * fifth, shape[axis] - 3 * fifth};
        for (int64_t piece : sizes) {
            shape[axis] = piece;
            arrays.push_back(Array::random(shape));
            descriptors.push_back(arrays.back().descriptor());
            tensors.push_back(arrays.back());
        }
        list = {descriptors.data(), static_cast<int64_t>(descriptors.size())};
    }

    Shape sizes;
    std::vector<Array> arrays;
    std::vector<opreg_tensor> descriptors;
    opreg_tensor_list list;
    std::vector<at::Tensor> tensors;
};

void concat(Case &c, Size size, int axis) {
    Pieces xs(size, axis);
    Array out(size.shape());
    c.ours([&] { return opreg_ops_concat(c.ctx, xs.list, axis, out); });
    c.peer("libtorch cat", [&] { at::cat_out(out, xs.tensors, axis); });
    c.peer("oneDNN concat", onednn::concat(xs.arrays, axis, out));
    c.run({out});
}

void split(Case &c, Size size, int axis) {
    Array x = Array::random(size.shape());
    Pieces out(size, axis);
    opreg_int_array sizes = {out.sizes.data(), out.list.count, nullptr};
    c.ours([&] { return opreg_ops_split(c.ctx, x, sizes, axis, &out.list); });
    c.peer("libtorch split_with_sizes_copy",
           [&] { at::split_with_sizes_copy_out(out.tensors, x, out.sizes, axis); });
    c.run(out.arrays);
}

void add_astype(Cases &cases, opreg_dtype from, opreg_dtype to) {
    cases.add_sizes(std::string("astype/") + opreg_dtype_name(from) + "-" + opreg_dtype_name(to),
                    [=](Case &c, Size size) { astype(c, size.count(), from, to); });
}

const Family family(dense_suite, [](Cases &cases) {
    cases.add_sizes("copy", [](Case &c, Size size) { copy(c, size.count()); });
    cases.add_sizes("copy/transposing", copy_transposing);
    add_astype(cases, OPREG_FLOAT32, OPREG_BFLOAT16);
    add_astype(cases, OPREG_FLOAT16, OPREG_FLOAT32);
    add_astype(cases, OPREG_FLOAT32, OPREG_INT32);
    cases.add_sizes("nonzero", nonzero);
    cases.add_sizes("concat/outer", [](Case &c, Size size) { concat(c, size, 0); });
    cases.add_sizes("concat/inner", [](Case &c, Size size) { concat(c, size, 1); });
    cases.add_sizes("split/outer", [](Case &c, Size size) { split(c, size, 0); });
    cases.add_sizes("split/inner", [](Case &c, Size size) { split(c, size, 1); });
});

} // namespace
} // namespace bench
