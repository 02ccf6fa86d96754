"""The reference spmv."""

from fractions import Fraction
from math import inf, nan
from types import SimpleNamespace

import numpy as np
import pytest

every_dtype = pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64, np.complex128])


def csr(shape, values, columns, starts, dtype, index=np.int32):
    parts = np.array(values, dtype), np.array(columns, index), np.array(starts, index)
    return SimpleNamespace(shape=shape, data=parts[0], indices=parts[1], indptr=parts[2])


def sample(dtype, index=np.int32):
    """[[2, 0, 4, 0], [0, 0, 0, 0], [0, 5, 0, 0]], unsorted, with the 4 stored as 1 and 3."""
    return csr((3, 4), [1, 2, 3, 5], [2, 0, 2, 1], [0, 3, 3, 4], dtype, index)


@every_dtype
@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_a_product_by_hand_with_repeats_and_an_empty_row(reference, same, dtype, index):
    a, x, y = sample(dtype, index), np.array([1, 10, 100, 1000], dtype), np.array([1, 2, 3], dtype)
    same(reference("spmv", a, x), np.array([402, 0, 50], dtype))
    same(reference("spmv", a, x, y, alpha=0.5, beta=-2), np.array([199, -4, 19], dtype))
    same(reference("spmv", a, x, beta=3), np.array([402, 0, 50], dtype))
    same(reference.into(y, "spmv", a, x, y, beta=1), np.array([403, 2, 53], dtype))


def test_complex_values_and_coefficients_by_hand(reference, same, complex_dtype):
    a = csr((1, 2), [1 + 2j, 1j], [0, 1], [0, 2], complex_dtype)
    x, y = np.array([3 - 4j, 1j], complex_dtype), np.array([1 + 1j], complex_dtype)
    same(reference("spmv", a, x, y, alpha=1j, beta=3j), np.array([-5 + 13j], complex_dtype))


@every_dtype
def test_y_with_beta_0_and_columns_without_entries_are_not_read(reference, same, dtype):
    x, y = np.array([1, 10, 100, nan], dtype), np.full(3, nan, dtype)
    same(reference("spmv", sample(dtype), x, y), np.array([402, 0, 50], dtype))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_infinities_reach_only_their_rows_and_a_stored_zero_counts(reference, same, dtype):
    a = csr((3, 2), [-2, 0, 3], [0, 0, 1], [0, 1, 2, 3], dtype)
    same(reference("spmv", a, np.array([inf, 1], dtype)), np.array([-inf, nan, 3], dtype))


def test_a_real_coefficient_does_not_turn_an_infinite_part_into_nan(reference, same, complex_dtype):
    a, x = csr((1, 1), [1 + 1j], [0], [0, 1], complex_dtype), np.array([inf], complex_dtype)
    same(reference("spmv", a, x), np.array([complex(inf, inf)], complex_dtype))


def test_a_matrix_without_columns_gives_beta_y(reference, same):
    same(
        reference("spmv", csr((2, 0), [], [], [0, 0, 0], float), np.empty(0), np.ones(2), beta=2), [2.0, 2.0]
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_long_row_gives_the_nearest_number(reference, rounded, exact, rng, dtype):
    rows, length = 10, 300
    columns = rng.integers(0, 50, rows * length)
    a = csr((rows, 50), rng.random(rows * length), columns, np.arange(rows + 1) * length, dtype)
    x, y = rng.random(50).astype(dtype), rng.random(rows).astype(dtype)
    true = Fraction(3, 4) * (exact(a.data) * exact(x)[columns]).reshape(rows, length).sum(1) + 3 * exact(y)
    # Long double leaves a result this near to a tie free to go either way.
    low, high = (rounded(true + sign * true / 2**61, dtype) for sign in (-1, 1))
    got = reference("spmv", a, x, y, alpha=0.75, beta=3)
    assert np.all((got == low) | (got == high))
