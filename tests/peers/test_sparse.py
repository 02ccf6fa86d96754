"""The sparse operations against SciPy, with unsorted and repeated indices, and NaN as padding."""

import numpy as np
import pytest
from scipy import sparse

from support.binding import Caller, CallError, Matrix, Rows, Sparse, context
from support.matrices import FORMATS, assert_canonical, drawn, whole_numbers

DTYPES = [np.float32, np.float64, np.complex64, np.complex128]
every_format = pytest.mark.parametrize("format", FORMATS)


@pytest.fixture(scope="module", params=[None, "reference"], ids=["usual", "reference"])
def call(request, build):
    with context(build, request.param) as opened:
        yield Caller(*opened)


def matrices(draw, format):
    for dtype in DTYPES:
        for index in (np.int32, np.int64):
            yield drawn(draw.rng, format, (draw.between(1, 40), draw.between(1, 40)), dtype, index)


@pytest.mark.parametrize("format", [*FORMATS, "rows"])
def test_conversions_sort_add_repeats_and_keep_stored_zeros(call, draw, close, format):
    for a, entries in matrices(draw, format):
        close(call("to_dense", a), entries.toarray(), entries.dtype)
        for wanted in FORMATS:
            assert_canonical(call(f"to_{wanted}", a), entries, wanted, a.parts[1].dtype)


@every_format
def test_a_dense_matrix_in_any_layout_loses_its_zeros(call, draw, format):
    for dtype in DTYPES:
        dense = draw.laid_out(whole_numbers(draw.rng, draw.shape(2, 2, 2000), dtype))
        assert_canonical(call(f"to_{format}", dense), sparse.coo_array(dense), format, np.int64)


@every_format
def test_a_transpose_keeps_the_format_unless_another_is_named(call, draw, format):
    for a, entries in matrices(draw, format):
        assert_canonical(call("sparse_transpose", a), entries.T, format, a.parts[1].dtype)
        other = draw.among(FORMATS)
        named = call.taken(call.into(Sparse(other.encode()), "sparse_transpose", a))
        assert_canonical(named, entries.T, other, a.parts[1].dtype)


@every_format
def test_products_diagonals_and_row_sums(call, draw, close, format):
    for a, entries in matrices(draw, format):
        dense, dtype, real = entries.toarray(), entries.dtype, entries.data.real.dtype
        (m, n), width = a.shape, draw.between(1, 20)
        x, y, b = (draw.laid_out(whole_numbers(draw.rng, shape, dtype)) for shape in (n, m, (n, width)))
        close(call("spmv", a, x, y, alpha=2, beta=-0.5), 2 * (dense @ x) - y / 2, dtype)
        close(call("spmm", a, b), dense @ b, dtype)
        close(call("diagonal", a), dense.diagonal(), dtype)
        close(call("row_wise_absolute_sum", a), np.abs(dense.astype(complex)).sum(1), real, 4)
        norm = np.linalg.norm((3 * y - dense @ x).astype(complex))
        close(call("scaled_product_sum_norm", a, x, y, alpha=3, beta=-1), norm, real, 4)
        close(call("scaled_product_sum_norm", a, x, y, alpha=3, beta=-1, root=False), norm**2, real, 4)


@every_format
@pytest.mark.parametrize(("dtype", "power"), [(np.float32, 100), (np.complex128, 900)])
def test_the_norm_neither_overflows_nor_underflows_where_it_fits(call, draw, close, format, dtype, power):
    a, entries = drawn(draw.rng, format, (30, 30), dtype, np.int32)
    x, y = whole_numbers(draw.rng, (2, 30), dtype)
    norm = np.linalg.norm((y + entries @ x).astype(complex))
    for scale in (2.0**power, 2.0**-power):
        got = call("scaled_product_sum_norm", a, x * scale, y * scale, alpha=1, beta=1)
        close(got, norm * scale, x.real.dtype, 4)


def test_merged_rows_are_in_order_and_a_row_of_zeros_stays(call):
    values = np.array([[1, 2], [0, 0], [3, 4], [5, -2]], np.float16)
    got = call("merge_rows", Rows(values, np.array([7, 3, 0, 7], np.int32), 2**31 - 1))
    assert (got.values.tolist(), got.ids.tolist(), got.height) == (
        [[3, 4], [0, 0], [6, 0]],
        [0, 3, 7],
        2**31 - 1,
    )


def test_a_huge_matrix_of_few_entries_needs_no_memory_for_its_empty_rows(call):
    last = 2**40 - 1
    a = Matrix(
        "coo",
        (last + 1, last + 1),
        (np.array([1.0, 2, 4]), np.array([0, last, 0]), np.array([last, 5, last])),
    )
    assert [part.tolist() for part in call("to_coo", a).parts] == [[2, 5], [last, 0], [5, last]]
    assert [part.tolist() for part in call("sparse_transpose", a).parts] == [[5, 2], [last, 5], [0, last]]
    with pytest.raises(CallError, match=r"as csr, this matrix of 1099511627776 by \d+ needs 8.19e\+03 GiB"):
        call("to_csr", a)


@pytest.mark.parametrize(
    ("format", "cause"), [("ell", "longest row has 50000 entries"), ("banded", "entries on 50000 diagonals")]
)
def test_a_conversion_that_would_not_fit_in_memory_says_why(call, format, cause):
    count = 50_000
    a = Matrix("coo", (10**8, 10**8), (np.ones(count), np.arange(count), np.zeros(count, int)))
    with pytest.raises(CallError, match=f"GiB of memory; it.* {cause}, so use csr or hybrid"):
        call(f"to_{format}", a)


@pytest.mark.parametrize(
    ("op", "shapes", "attributes", "message"),
    [
        ("spmv", [4], {}, r"x has shape \[4\], and must have \[3\]: an element for each column"),
        ("spmv", [3, 3], {}, r"y has shape \[3\], and must have \[2\]: an element for each row"),
        ("spmm", [3], {}, r"b has shape \[3\], and must be a matrix"),
        ("spmm", [(2, 5)], {}, r"b has shape \[2, 5\], and must have \[3, 5\]"),
        ("scaled_product_sum_norm", [3, 3], {"alpha": 1, "beta": 1}, r"y has shape \[3\]"),
        ("cg", [2], {}, r"a has shape \[2, 3\], and must be square"),
    ],
)
def test_sizes_that_disagree_are_named(call, op, shapes, attributes, message):
    with pytest.raises(CallError, match=message):
        call(op, sparse.csr_array(np.ones((2, 3))), *map(np.ones, shapes), **attributes)
