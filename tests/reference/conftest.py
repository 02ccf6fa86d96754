"""Fixtures that call the reference kernels on NumPy arrays, and judge results."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from support.binding import COMPLEX, DTYPES, FLOAT8, FLOATING, INTEGER, Caller, Rows, context


def scattered(thing, fill=True):
    """An array like `thing` in column-major order, with every axis reversed and gaps between its elements."""
    if type(thing) in (list, tuple):
        return type(thing)(scattered(item, fill) for item in thing)
    if not isinstance(thing, np.ndarray):
        return thing
    room = np.full([2 * size + 1 for size in thing.shape], 7, thing.dtype, order="F")
    view = room[(*[slice(1, None, 2)] * thing.ndim, ...)][(*[slice(None, None, -1)] * thing.ndim, ...)]
    if fill:
        view[...] = thing
    return view


class Reference(Caller):
    """Calls an operation twice, on the arrays given and with every stride awkward, which must agree."""

    def __call__(self, op, /, *inputs, **attributes):
        result = super().__call__(op, *inputs, **attributes)
        if isinstance(result, Rows):
            again = super().__call__(op, *map(scattered, inputs), **attributes)
            pairs = zip(result[:2], again[:2], strict=True)
        else:
            again = self.into(scattered(result, fill=False), op, *map(scattered, inputs), **attributes)
            several = isinstance(result, list | tuple)
            pairs = zip(result, again, strict=True) if several else [(result, again)]
        assert all(a.tobytes() == b.tobytes() for a, b in pairs), f"strides changed {result} to {again}"
        return result


@pytest.fixture(scope="session")
def reference(build):
    with context(build, "reference") as opened:
        yield Reference(*opened)


@pytest.fixture
def same():
    """Asserts equal dtypes, shapes, values and signs of zero. Any NaN equals any other."""

    def check(got, wanted):
        wanted = np.asarray(wanted)
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
        if got.dtype.kind in "biu":
            np.testing.assert_array_equal(got, wanted)
            return
        ours, theirs = (np.ravel(x).astype(complex).view(float) for x in (got, wanted))
        np.testing.assert_array_equal(ours, theirs)
        np.testing.assert_array_equal(np.signbit(ours[ours == 0]), np.signbit(theirs[theirs == 0]))

    return check


@pytest.fixture
def rounded():
    """Makes an array of a floating dtype from exact numbers, by rational arithmetic and with ties to even."""

    def nearest(number, info):
        size = abs(Fraction(number))
        exponent = size.numerator.bit_length() - size.denominator.bit_length()
        exponent -= size < Fraction(2) ** exponent
        unit = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
        size = round(size / unit) * unit
        return (-1 if number < 0 else 1) * (math.inf if size > float(info.max) else float(size))

    def make(numbers, dtype):
        exact = np.array(numbers, object)
        values = [nearest(number, ml_dtypes.finfo(dtype)) for number in exact.flat]
        return np.array(values).reshape(exact.shape).astype(dtype)

    return make


@pytest.fixture
def exact():
    """Turns a real array into one of Fractions, on which NumPy's arithmetic has no error."""
    return lambda x: np.array([Fraction(v) for v in x.astype(float).flat], object).reshape(x.shape)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def random_bits(rng):
    """Makes an array of any dtype in which every bit pattern is as likely as another."""

    def make(dtype, *shape):
        if dtype.kind == "b":
            return rng.random(shape) < 0.5
        return np.frombuffer(rng.bytes(math.prod(shape) * dtype.itemsize), dtype).reshape(shape).copy()

    return make


def dtype_fixture(dtypes):
    """A test that takes this fixture runs once for each of the dtypes."""
    return pytest.fixture(params=dtypes, ids=str)(lambda request: request.param)


integer = dtype_fixture(INTEGER)
floating = dtype_fixture(FLOATING)
complex_dtype = dtype_fixture(COMPLEX)
numeric = dtype_fixture(INTEGER + FLOATING + COMPLEX)
narrow = dtype_fixture(FLOATING[:3] + FLOAT8)
dtype = dtype_fixture(DTYPES)


@pytest.fixture
def dtypes():
    return DTYPES
