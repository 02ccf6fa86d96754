"""Fixtures that compare the CPU's usual kernels with NumPy and PyTorch, on random inputs."""

import zlib

import ml_dtypes
import numpy as np
import pytest

from support.binding import Caller, context

# Small sizes, and those around the widths of vectors.
SIZES = [1, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 64, 65, 130]


class Draw:
    """Draws shapes, layouts and values. The test's name is the seed."""

    def __init__(self, name):
        self.rng = np.random.default_rng(zlib.crc32(name.encode()))

    def among(self, choices):
        return choices[self.rng.integers(len(choices))]

    def between(self, low, high):
        """An integer. Both ends are possible."""
        return int(self.rng.integers(low, high + 1))

    def shape(self, least_rank=0, most_rank=4, most=20_000):
        """One with at least one element, and `most` at most."""
        while True:
            shape = tuple(self.among(SIZES) for _ in range(self.between(least_rank, most_rank)))
            if np.prod(shape) <= most:
                return shape

    def broadcasting_to(self, shape):
        kept = shape[self.among([0, self.between(0, len(shape))]) :]
        return tuple(self.among([size, size, 1]) for size in kept)

    def axis(self, rank):
        return self.between(-rank, rank - 1)

    def axes(self, rank):
        chosen = self.rng.permutation(rank)[: self.between(min(rank, 1), rank)]
        return tuple(int(axis) - self.among([0, rank]) for axis in chosen)

    def laid_out(self, values):
        """The same values: as they are, or with axes that are permuted, reversed or gapped in memory."""
        if values.ndim == 0 or self.among([True, False, False]):
            return values
        order = self.rng.permutation(values.ndim)
        steps = [self.among([1, 1, 1, 2, -1]) for _ in order]
        room = np.zeros(
            [values.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)], values.dtype
        )
        view = room[tuple(slice(None, None, step) for step in steps)].transpose(np.argsort(order))
        view[...] = values
        return view

    def array(self, shape, dtype, low=-4, high=4):
        """Values from `low` to `high`, in any layout. Unsigned ones start at 0 or above."""
        dtype = np.dtype(dtype)
        if dtype.kind == "b":
            values = self.rng.random(shape) < 0.5
        elif dtype.kind in "iu":
            info = np.iinfo(dtype)
            values = self.rng.integers(max(low, info.min), min(high, info.max), shape, dtype, endpoint=True)
        else:
            values = self.rng.uniform(low, high, shape)
            if dtype.kind == "c":
                values = values + 1j * self.rng.uniform(low, high, shape)
        return self.laid_out(np.asarray(values).astype(dtype))


@pytest.fixture
def draw(request):
    return Draw(request.node.name)


@pytest.fixture(scope="session")
def call(build):
    with context(build) as opened:
        yield Caller(*opened)


@pytest.fixture(scope="session")
def torch():
    return pytest.importorskip("torch", reason="PyTorch is not installed here; ./dev test-torch runs these")


def widened(array):
    """A contiguous copy in which floating-point numbers are doubles, so that a peer's error is negligible."""
    kind = array.dtype.kind
    return np.array(array, array.dtype if kind in "biu" else complex if kind == "c" else float, order="C")


@pytest.fixture
def wide():
    return widened


@pytest.fixture
def tensor(torch):
    """Makes a widened PyTorch tensor of an array. None stays None."""
    return lambda array: None if array is None else torch.from_numpy(widened(array))


@pytest.fixture
def close():
    """Asserts a dtype, a shape, and errors within `epsilons` of `scale`, which is by default the wanted size.

    The half types get float32's epsilons and one rounding, as in opreg check. Integers must be equal.
    """

    def check(got, wanted, dtype, epsilons=0, scale=None):
        wanted = widened(np.asarray(wanted))
        assert (got.dtype, got.shape) == (np.dtype(dtype), wanted.shape)
        if got.dtype.kind in "biu":
            np.testing.assert_array_equal(got, wanted)
            return
        info = ml_dtypes.finfo(got.dtype)
        size = np.maximum(np.abs(wanted), float(info.smallest_normal))
        allowed = (
            epsilons * min(float(info.eps), 2.0**-23) * (size if scale is None else np.asarray(scale, float))
        )
        allowed = allowed + (float(info.eps) * size if epsilons and info.bits < 32 else 0)
        ours, nearest = widened(got), widened(wanted.astype(got.dtype))
        right = (ours == nearest) | (np.isnan(ours) & np.isnan(wanted))
        right |= np.isfinite(wanted) & (np.abs(ours - wanted) <= allowed)
        assert right.all(), (
            f"at {np.argwhere(~right)[:3].tolist()}: {ours[~right][:3]}, not {wanted[~right][:3]}"
        )

    return check
