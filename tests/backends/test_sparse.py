"""What opreg check cannot see of the portable sparse kernels: order, transfers and refusals."""

import ctypes as ct

import numpy as np
import pytest
from scipy import sparse

from support.binding import Caller, CallError, Matrix, Rows, Sparse, Tensor, context
from support.matrices import FORMATS, assert_canonical, drawn, whole_numbers

# One dtype serves all tests, since each program takes a second to compile.
REAL = np.float32
EPSILON = 2.0**-23


class Counts(ct.Structure):
    _fields_ = tuple(
        (name, ct.c_int64)
        for name in ("header", "uploads", "uploaded_bytes", "downloads", "downloaded_bytes")
    )


@pytest.fixture(scope="module")
def call(build, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        with context(build, "portable") as (library, ctx):
            if library.opreg_context_set_device(ctx, b"opencl") != 0:
                pytest.skip("there is no OpenCL device")
            yield Caller(library, ctx)


@pytest.fixture
def rng():
    return np.random.default_rng(6)


def coo(shape, values, columns, rows, index=np.int64):
    return Matrix("coo", shape, (np.array(values, REAL), np.array(columns, index), np.array(rows, index)))


def converted(call, op, a, format):
    return call.taken(call.into(Sparse(format.encode()), op, a))


@pytest.mark.parametrize("index", [np.int32, np.int64])
@pytest.mark.parametrize("format", [*FORMATS, "rows"])
def test_results_are_canonical(call, rng, format, index):
    for shape in [(1, 1), (7, 90), (300, 11), (150, 150)]:
        a, entries = drawn(rng, format, shape, REAL, index)
        for wanted in FORMATS:
            assert_canonical(call(f"to_{wanted}", a), entries, wanted, index)
            if format != "rows":
                assert_canonical(converted(call, "sparse_transpose", a, wanted), entries.T, wanted, index)


@pytest.mark.parametrize("format", FORMATS)
def test_a_strided_dense_matrix_loses_its_zeros(call, rng, format):
    for dense in (whole_numbers(rng, (40, 70), REAL).T[::-2], np.zeros((3, 5), REAL)):
        assert_canonical(call(f"to_{format}", dense), sparse.coo_array(dense), format, np.int64)


@pytest.mark.parametrize("count", [2, 32, 33, 64, 65, 129, 1000])
def test_one_entry_out_of_order_is_found_wherever_it_is(call, count):
    for place in {1, min(32, count - 1), count - 1}:
        rows = np.arange(count)
        rows[[place - 1, place]] = place, place - 1
        a = coo((count, 1), rows, np.zeros(count), rows)
        assert call("to_coo", a).parts[0].tolist() == list(range(count))
        assert call("spmv", a, np.ones(1, REAL)).tolist() == list(range(count))


def test_merged_rows_are_in_order_and_a_row_of_zeros_stays(call):
    values = np.array([[1, 2], [0, 0], [3, 4], [5, -2]], REAL)
    got = call("merge_rows", Rows(values, np.array([2**40, 3, 0, 2**40]), 2**41))
    assert (got.values.tolist(), got.ids.tolist()) == ([[3, 4], [0, 0], [6, 0]], [0, 3, 2**40])


def test_a_row_of_many_repeats_is_summed_accurately(call):
    count = 300_000
    a = coo((2, 3), np.full(count, -0.1), np.ones(count), np.ones(count), np.int32)
    sums = [
        -call("spmv", a, np.ones(3, REAL))[1],
        -call("diagonal", a)[1],
        -call("to_dense", a)[1, 1],
        call("row_wise_absolute_sum", a)[1],
    ]
    assert np.abs(np.array(sums, float) / (count * float(REAL(0.1))) - 1).max() <= 4 * EPSILON


def test_empty_rows_and_columns_take_no_memory(call):
    last = 2**40 - 1
    a = coo((last + 1, last + 1), [1, 2, 4], [0, last, 0], [last, 5, last])
    merged = [[2, 5], [last, 0], [5, last]]
    assert [part.tolist() for part in call("to_coo", a).parts] == merged
    assert [part.tolist() for part in call("to_hybrid", a).parts[2:]] == merged
    assert [part.tolist() for part in call("sparse_transpose", a).parts] == [[5, 2], [last, 5], [0, last]]
    assert call("diagonal", coo((last + 1, 2), [1, 2], [1, 1], [last, 1])).tolist() == [0, 2]


@pytest.mark.parametrize(
    ("format", "cause"),
    [
        ("csr", "$"),
        ("ell", "; its longest row has 50 entries"),
        ("banded", "; it has entries on 50 diagonals"),
    ],
)
def test_what_would_not_fit_is_refused_before_anything_that_large_is_asked_for(call, format, cause):
    a = coo((2**40, 50), np.ones(50), np.arange(50), np.zeros(50))
    with pytest.raises(CallError, match=f"(?m)as {format}, .* over the device's .* GiB of memory{cause}"):
        call(f"to_{format}", a)


def test_a_shape_beyond_int32_needs_int64_indices(call):
    a = Matrix("banded", (2, 2**32), (np.ones((1, 2), REAL), np.array([2**31 - 1], np.int32)))
    with pytest.raises(CallError, match="needs int64 indices"):
        call("to_coo", a)
    assert call("row_wise_absolute_sum", a).tolist() == [1, 1]


@pytest.mark.parametrize("format", [*FORMATS, "rows"])
def test_only_counts_and_widths_are_downloaded(call, rng, format):
    a, entries = drawn(rng, format, (200, 200), REAL, np.int32)
    assert entries.nnz > 50
    call.library.opreg_context_counts.restype = ct.POINTER(Counts)
    counts = call.library.opreg_context_counts(call.ctx).contents

    def waits(op, *inputs, kind=Sparse):
        before = counts.downloads, counts.downloaded_bytes
        out = call.into(kind(), op, a, *inputs)
        downloads, size = counts.downloads - before[0], counts.downloaded_bytes - before[1]
        call.taken(out)
        assert size == 8 * downloads
        return downloads

    listing = format not in ("csr", "coo")
    for wanted, most in {"csr": 1, "coo": 1, "banded": 2, "ell": 3, "hybrid": 4}.items():
        assert 1 <= waits(f"to_{wanted}") - listing <= most
    assert waits("to_dense", kind=Tensor) == (0 if format == "rows" else 1 + listing)
    if format == "rows":
        assert waits("merge_rows") == 1
        return
    assert waits("spmv", np.ones(200, REAL), kind=Tensor) == 0
    assert waits("spmm", np.ones((200, 3), REAL), kind=Tensor) == 0
    assert waits("diagonal", kind=Tensor) == 0
    assert waits("row_wise_absolute_sum", kind=Tensor) == (format in ("ell", "hybrid"))


def test_a_group_shares_long_rows_and_sorts_without_a_race(on_oclgrind, use_sizes, tmp_path):
    use_sizes(block=6, grid=2)
    lengths = [1, 24, 0, 23, 70, 2, 3, 31, 0, 0, 0, 0, 5, 40]  # From 24 on they are long.
    rows = np.random.default_rng(6).permutation(np.repeat(np.arange(len(lengths)), lengths))
    lines = [f"{row + 1} {i + 1} {i % 5}" for i, row in enumerate(rows)]
    header = ["%%MatrixMarket matrix coordinate real general", f"{len(lengths)} {len(rows)} {len(rows)}"]
    (tmp_path / "a.mtx").write_text("\n".join(header + lines) + "\n")
    np.save(tmp_path / "x.npy", np.full(len(rows), 2, REAL))
    words = ("--format", "coo", "--dtype", "f32", "--device", "opencl", "--provider", "portable")
    assert on_oclgrind("run", "spmv", "a.mtx", "x.npy", *words, "-o", "out.npy").stderr == ""
    assert np.array_equal(np.load(tmp_path / "out.npy"), 2 * np.bincount(rows, np.arange(len(rows)) % 5))
