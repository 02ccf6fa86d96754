"""spmv on CSR and the fused norm, on more uneven rows and more extreme numbers than opreg check has."""

import contextlib
import ctypes as ct
import math
import platform

import numpy as np
import pytest
from scipy import sparse

from support.binding import Caller, Matrix, context

NORM = "scaled_product_sum_norm"
EPSILON = 2.0**-23
COLUMNS = 300
TUNER = ct.CFUNCTYPE(ct.c_int64, ct.c_void_p, ct.c_char_p, ct.c_int64)

# The entries in each row. On any device, each matrix is several shares, and with a small grid many tiles.
LENGTHS = {
    "power law": 6000 // np.arange(1, 6001),
    "one row has most": np.r_[np.ones(700, int), 45_000, np.ones(900, int)],
    "the last row has all": np.r_[np.zeros(40, int), 35_000],
    "runs of empty rows": np.r_[np.zeros(15_000, int), 4000, 3, np.zeros(20_000, int), 5, np.zeros(900, int)],
    "no entries": np.zeros(34_000, int),
    "rows end where tiles do": np.tile([1792, 1791, 0, 1024, 1023, 37, 36], 7),
}


@pytest.fixture(scope="module")
def opened(build, tmp_path_factory):
    with contextlib.ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        # A plugin asks for a library by name, and gets one of that name that is loaded.
        for library in (build / "tests" / "standins" / "lib").glob("lib*.so.*"):
            ct.CDLL(str(library))
        yield stack.enter_context(context(build))


@pytest.fixture
def caller(opened):
    """Gives a Caller of one provider on a device, with any block and grid."""
    library, ctx = opened

    def make(device, provider, **sizes):
        if device != "opencl" and platform.machine() != "x86_64":
            pytest.skip("the stand-in drivers are for x86-64")
        if library.opreg_context_set_device(ctx, device.encode()) != 0:
            pytest.skip(library.opreg_last_error().decode())
        assert library.opreg_context_pin(ctx, provider.encode()) == 0
        call = Caller(library, ctx)
        call.tuner = TUNER(lambda _, name, fallback: sizes.get(name.decode(), fallback))
        library.opreg_context_set_tuner(ctx, call.tuner, None)
        return call

    yield make
    library.opreg_context_set_tuner(ctx, None, None)


def whole_numbers(dtype, *shape):
    """Their sums and products are exact, in any order."""
    real, imag = np.random.default_rng(shape).integers(-3, 4, (2, *shape))
    return (real + 1j * imag if np.dtype(dtype).kind == "c" else real).astype(dtype)


def with_rows(lengths, dtype, index=np.int32):
    """Its columns are unsorted, and repeat."""
    starts = np.r_[0, np.cumsum(lengths)]
    columns = np.random.default_rng(0).integers(0, COLUMNS, starts[-1])
    parts = (whole_numbers(dtype, starts[-1]), columns.astype(index), starts.astype(index))
    return Matrix("csr", (len(lengths), COLUMNS), parts)


def with_bands(offsets, rows, columns, index=np.int32):
    """What lies outside the matrix is NaN."""
    reached = np.add.outer(offsets, np.arange(rows))
    values = np.where((reached >= 0) & (reached < columns), whole_numbers("f4", *reached.shape), np.nan)
    return Matrix("banded", (rows, columns), (values.astype("f4"), np.array(offsets, index)))


def product(a, x):
    if a.format == "csr":
        return sparse.csr_array(a.parts, a.shape).astype(np.promote_types(x.dtype, float)) @ x
    values, offsets = a.parts
    return np.nansum(values * x.astype(float).take(np.add.outer(offsets, range(a.shape[0])), mode="clip"), 0)


def assert_spmv_is_exact(call, a):
    dtype = a.parts[0].dtype
    x, y = whole_numbers(dtype, COLUMNS), whole_numbers(dtype, a.shape[0])
    wanted, unread = product(a, x), np.full_like(y, np.nan)
    np.testing.assert_array_equal(call.into(unread, "spmv", a, x, unread, beta=0), wanted)
    wanted = 2 * wanted - 3 * y
    np.testing.assert_array_equal(call.into(y, "spmv", a, x, y, alpha=2, beta=-3), wanted)


@pytest.mark.parametrize(
    ("device", "dtype", "index", "sizes"),
    [
        ("cuda", np.float32, np.int32, {}),
        ("cuda", np.complex64, np.int64, {"block": 1024, "grid": 3}),
        ("hip", np.float64, np.int64, {"block": 64, "grid": 1}),
        ("hip", np.complex128, np.int32, {"block": 64, "grid": 7}),
        ("opencl", np.float32, np.int32, {"block": 1, "grid": 8}),
        # Clang inlines least with this dtype, which PoCL's shared memory depends on. The grid is over a tile.
        ("opencl", np.complex128, np.int64, {"block": 5, "grid": 2000}),
    ],
)
def test_spmv_is_exact_on_uneven_rows(caller, device, dtype, index, sizes):
    call = caller(device, device, **sizes)
    for lengths in LENGTHS.values():
        assert_spmv_is_exact(call, with_rows(lengths, dtype, index))


def test_work_items_that_take_ranges_share_a_row_of_a_large_matrix(caller):
    lengths = np.r_[3, 1_500_000, np.zeros(300_000, int), np.full(5, 70_000)]
    assert_spmv_is_exact(caller("opencl", "opencl", block=1, grid=8), with_rows(lengths, np.float32))


@pytest.mark.parametrize(("device", "block"), [("cuda", 32), ("opencl", 1)])
def test_a_long_row_is_accurate_and_keeps_its_nan_to_itself(caller, device, block):
    a = with_rows([2, 400_000, 50, 3000, 1], np.float32)
    a.parts[0][:] = 0.1
    a.parts[0][400_100] = np.nan
    out = caller(device, device, block=block, grid=2).into(
        np.empty(5, "f4"), "spmv", a, np.ones(COLUMNS, "f4")
    )
    wanted = float(np.float32(0.1)) * np.array([2, 400_000, 50, np.nan, 1])
    np.testing.assert_allclose(out, wanted, rtol=4 * EPSILON)


@pytest.fixture(params=[("cuda", 64), ("opencl", 1)], ids=str)
def norm(request, caller):
    device, block = request.param
    call = caller(device, "portable", block=block, grid=5)
    return lambda *inputs, **attributes: float(call.into(np.empty((), "f4"), NORM, *inputs, **attributes))


def test_the_fused_norm_on_uneven_rows_and_on_bands(norm):
    stencil = [row * 100 + column for row in (-1, 0, 1) for column in (-1, 0, 1)]
    banded = [
        with_bands(stencil, 10_000, 10_000),
        with_bands([*stencil, 0, 5000, -9000], 12_001, 7003, np.int64),
        with_bands(range(-40, 60), 1000, 1100),
    ]
    for a in [*(with_rows(lengths, np.float32) for lengths in LENGTHS.values()), *banded]:
        x, y = whole_numbers("f4", a.shape[1]), whole_numbers("f4", a.shape[0])
        wanted = np.sum((3 * y - 2 * product(a, x)) ** 2)
        assert norm(a, x, y, alpha=3, beta=-2, root=False) == pytest.approx(wanted, rel=4 * EPSILON)


def identities(order):
    ones, places = np.ones(order, "f4"), np.arange(order + 1, dtype=np.int32)
    return [
        Matrix("csr", (order, order), (ones, places[:-1], places)),
        Matrix("banded", (order, order), (ones[None], places[:1])),
    ]


# Two sizes each: alike, on either side of where squares are scaled, and far apart.
@pytest.mark.parametrize("powers", [(-149, -149), (-100, -100), (-50, -48), (0, 0), (38, 40), (-120, 118)])
def test_the_fused_norm_neither_overflows_nor_underflows(norm, powers):
    x = np.repeat([3 * 2.0 ** powers[0], 1.1 * 2.0 ** powers[1]], 10_000).astype("f4")
    for a in identities(len(x)):
        got = norm(a, x, x, alpha=2, beta=-1)
        assert got == pytest.approx(math.hypot(*x.astype(float)), rel=4 * EPSILON, abs=2.0**-149)


def test_the_fused_norm_passes_on_an_infinity_and_above_it_a_nan(norm):
    x, y = np.ones(20_000, "f4"), np.zeros(20_000, "f4")
    for a in identities(len(x)):
        y[[5, -5]] = np.inf, 0
        assert norm(a, x, y, alpha=1, beta=1) == np.inf
        y[-5] = np.nan
        assert math.isnan(norm(a, x, y, alpha=1, beta=1))
