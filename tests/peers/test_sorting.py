"""sort, argsort and top_k against NumPy and PyTorch."""

import numpy as np
import pytest

from support.binding import FLOATING, INTEGER

TRIALS = 15
REAL = [np.dtype(bool), *INTEGER, *FLOATING]
LONG = 70_001


def stable_order(x, axis, descending):
    if not descending:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


@pytest.fixture
def check_order(call, wide):
    """Values are compared by their bits, so the order of -0 and +0 counts."""

    def check(x, axis, descending, k):
        order = stable_order(wide(x), axis, descending)
        np.testing.assert_array_equal(
            call("argsort", x, axis=axis, descending=descending), order, strict=True
        )
        ordered = call("sort", x, axis=axis, descending=descending)
        assert ordered.tobytes() == np.take_along_axis(x, order, axis).tobytes()
        values, indices = call("top_k", x, k=k, axis=axis, largest=descending)
        np.testing.assert_array_equal(indices, order.take(range(k), axis), strict=True)
        assert values.tobytes() == ordered.take(range(k), axis).tobytes()

    return check


def with_ties_and_special_values(draw, dtype):
    x = draw.array(draw.shape(1), dtype, -20, 20)
    for special in [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0] if dtype in FLOATING else []:
        x[draw.array(x.shape, int, 0, 20) == 0] = special
    return x, draw.axis(x.ndim), draw.among([False, True])


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_any_axis_in_any_layout(check_order, draw, dtype):
    for _ in range(TRIALS):
        x, axis, descending = with_ties_and_special_values(draw, dtype)
        check_order(x, axis, descending, draw.between(0, x.shape[axis]))


@pytest.mark.parametrize("dtype", [np.dtype(np.int8), *FLOATING], ids=str)
@pytest.mark.parametrize("length", [8, 64, 1023, 1024, 3000])
def test_a_few_of_each_line(check_order, draw, dtype, length):
    for k in (1, draw.between(1, length // 8), length // 5 - 1):
        check_order(draw.array((5, length), dtype, -100, 100), 1, draw.among([False, True]), k)


PATTERNS = {
    "any bits": lambda rng, dtype: np.frombuffer(rng.bytes(LONG * dtype.itemsize), dtype),
    "equal": lambda rng, dtype: np.ones(LONG, dtype),
    "rising": lambda rng, dtype: np.arange(LONG).astype(dtype),
    "periodic": lambda rng, dtype: (np.arange(LONG) % 256).astype(dtype),
    "last bits": lambda rng, dtype: (
        rng.choice([1, 100], LONG).astype(dtype).view(f"u{dtype.itemsize}")
        + rng.integers(0, 99, LONG, np.uint8)
    ).view(dtype),
}


@pytest.mark.parametrize(
    "dtype", [np.dtype(name) for name in ("int16", "uint64", "float32", "float64")], ids=str
)
@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_line_that_threads_share(check_order, draw, dtype, pattern):
    x = PATTERNS[pattern](draw.rng, dtype)
    check_order(x, 0, False, draw.among([1, 700, LONG // 2]))
    check_order(x, 0, True, draw.among([10, 5000]))


@pytest.mark.parametrize("dtype", [np.dtype(np.int64), *FLOATING], ids=str)
def test_the_order_is_that_of_pytorch(call, draw, close, tensor, dtype):
    for _ in range(TRIALS):
        x, axis, descending = with_ties_and_special_values(draw, dtype)
        values, indices = tensor(x).sort(dim=axis, descending=descending, stable=True)
        close(call("sort", x, axis=axis, descending=descending), values, dtype)
        close(call("argsort", x, axis=axis, descending=descending), indices, np.int64)
        k = draw.between(1, x.shape[axis])
        best, _ = call("top_k", x, k=k, axis=axis, largest=descending)
        close(best, tensor(x).topk(k, axis, descending).values, dtype)
