"""Conversions of matrices that are large enough for the threads and the radix sort, against SciPy."""

import numpy as np
import pytest
from scipy import sparse

from support.binding import Caller, Matrix, Rows, Sparse, context
from support.matrices import FORMATS, assert_canonical, drawn, whole_numbers


@pytest.fixture(scope="module")
def call(build):
    with context(build, "cpu") as (library, ctx):
        assert library.opreg_context_set_threads(ctx, 3) == 0
        yield Caller(library, ctx)


@pytest.fixture
def rng():
    return np.random.default_rng(9)


def near_the_diagonal(rng, shape, count, dtype):
    """In no order, with repeats, crowded rows and empty ones."""
    rows = (0.9 * min(shape) * rng.random(count) ** 2).astype(int)
    columns = np.abs(rows + rng.integers(-6, 7, count))
    return sparse.coo_array((whole_numbers(rng, count, dtype), (rows, columns)), shape)


def coo(entries, index):
    return Matrix("coo", entries.shape, (entries.data, entries.col.astype(index), entries.row.astype(index)))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("dtype", "index"), [(np.float32, np.int32), (np.complex128, np.int64)])
def test_a_large_matrix_goes_to_each_format_and_on_from_there(call, rng, format, dtype, index):
    entries = near_the_diagonal(rng, (20_000, 25_000), 120_000, dtype)
    a = call(f"to_{format}", coo(entries, index))
    assert_canonical(a, entries, format, index)
    csr = entries.tocsr()
    if format == "banded":
        csr.eliminate_zeros()
    assert_canonical(call("to_csr", a), csr.tocoo(), "csr", index)
    for wanted in ("csr", format):
        transpose = call.taken(call.into(Sparse(wanted.encode()), "sparse_transpose", a))
        assert_canonical(transpose, csr.tocoo().T, wanted, index)
    np.testing.assert_array_equal(call("diagonal", a), csr.diagonal())
    np.testing.assert_allclose(call("row_wise_absolute_sum", a), abs(csr).sum(1), rtol=1e-14)


@pytest.mark.parametrize("format", FORMATS)
def test_repeats_add_before_their_absolute_value_is_taken(call, rng, format):
    for shape in [(40_000, 3), (40_000, 40_000)]:
        a, entries = drawn(rng, format, shape, np.float64, np.int32)
        np.testing.assert_array_equal(call("row_wise_absolute_sum", a), abs(entries.tocsr()).sum(1))
        np.testing.assert_array_equal(call("diagonal", a), entries.tocsr().diagonal())


@pytest.mark.parametrize(("offsets", "sums"), [([0, -1, 1], [5, 7, 3]), ([0, 1, 0], [5, 5, 3])])
def test_bands_in_any_order_add_only_where_their_offsets_repeat(call, offsets, sums):
    values = np.repeat([[-1.0], [2], [4]], 3, axis=1)
    a = Matrix("banded", (3, 3), (values, np.array(offsets)))
    assert call("row_wise_absolute_sum", a).tolist() == sums


@pytest.mark.parametrize("bits", [30, 40])
def test_places_of_one_word_and_of_two_are_sorted(call, rng, bits):
    rows, columns = rng.choice(rng.integers(0, 2**bits, 400), (2, 70_000))
    values = whole_numbers(rng, 70_000, np.float64)
    places, groups = np.unique([columns, rows], axis=1, return_inverse=True)
    got = call("sparse_transpose", Matrix("coo", (2**bits, 2**bits), (values, columns, rows)))
    for ours, theirs in zip(got.parts, (np.bincount(groups.ravel(), values), *places[::-1]), strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(("count", "width"), [(70_000, 2), (600, 300)])
def test_many_selected_rows_are_merged(call, rng, count, width):
    values, ids = whole_numbers(rng, (count, width), np.float32), rng.integers(0, count // 2, count)
    dense = np.zeros((count, width), np.float32)
    np.add.at(dense, ids, values)
    merged = call("merge_rows", Rows(values, ids, count))
    np.testing.assert_array_equal(merged.ids, np.unique(ids))
    np.testing.assert_array_equal(merged.values, dense[np.unique(ids)])
    np.testing.assert_array_equal(call("to_dense", Rows(values, ids, count)), dense)
