"""The reference matmul, vecdot and scaled_sum."""

import math
from math import inf, nan

import numpy as np
import pytest


def test_a_product_by_hand(reference, same, numeric):
    x1, x2 = np.array([[1, 2, 3], [4, 5, 6]], numeric), np.array([[1, 2], [0, 3], [7, 1]], numeric)
    same(reference("matmul", x1, x2), np.array([[22, 11], [46, 29]], numeric))


def test_complex_factors_are_not_conjugated(reference, same, complex_dtype):
    x1, x2 = np.array([1 + 2j, 1j], complex_dtype), np.array([3 - 4j, 1j], complex_dtype)
    same(reference("matmul", x1, x2), np.array(10 + 2j, complex_dtype))


@pytest.mark.parametrize(
    "shapes",
    [
        ((4,), (4,)),
        ((4,), (4, 3)),
        ((2, 4), (4,)),
        ((4,), (5, 4, 3)),
        ((5, 2, 4), (4,)),
        ((5, 2, 4), (4, 3)),
        ((2, 4), (5, 4, 3)),
        ((2, 1, 3, 4), (5, 4, 2)),
        ((2, 129), (129, 3)),
        ((2, 0), (0, 3)),
        ((0,), (0,)),
        ((0, 2, 4), (4, 3)),
    ],
    ids=str,
)
def test_vectors_batches_and_empty_axes_multiply_as_in_numpy(reference, same, rng, shapes):
    x1, x2 = (rng.integers(-9, 10, shape) for shape in shapes)
    for dtype in (np.int32, np.float32, np.float64, np.complex64):
        same(reference("matmul", x1.astype(dtype), x2.astype(dtype)), (x1 @ x2).astype(dtype))


def test_integers_wrap(reference, same, random_bits, integer):
    x1, x2 = random_bits(integer, 3, 20), random_bits(integer, 20, 4)
    same(reference("matmul", x1, x2), x1 @ x2)


def test_a_product_is_the_nearest_number(reference, rounded, exact, rng, floating):
    x1, x2 = rng.random((4, 200)).astype(floating), rng.random((200, 5)).astype(floating)
    true = exact(x1) @ exact(x2)
    # Long double leaves a result this near to a tie free to go either way.
    low, high = (rounded(true + sign * true / 2**57, floating) for sign in (-1, 1))
    got = reference("matmul", x1, x2)
    assert np.all((got == low) | (got == high))


def test_the_error_does_not_grow_with_the_inner_size(reference, same):
    x = np.full(500_000, 0.1)
    same(reference("matmul", x, np.ones_like(x)), math.fsum(x))


def test_infinities_and_nan_spread_to_their_own_row_only(reference, same, floating):
    x1, x2 = np.array([[inf, 1], [nan, 0], [1, 2]], floating), np.array([[1, 0, -1], [1, 1, inf]], floating)
    same(reference("matmul", x1, x2), np.array([[inf, nan, nan], [nan] * 3, [3, 2, inf]], floating))


def test_vecdot_by_hand(reference, same, numeric):
    x1, x2 = np.array([[1, 2, 3], [4, 5, 6]], numeric), np.array([7, 0, 2], numeric)
    same(reference("vecdot", x1, x2), np.array([13, 40], numeric))
    same(reference("vecdot", x1, x2[:2], axis=0), np.array([7, 14, 21], numeric))


def test_vecdot_conjugates_its_first_input(reference, same, complex_dtype):
    x1, x2 = np.array([1 + 2j, 1j], complex_dtype), np.array([3 - 4j, 1j], complex_dtype)
    same(reference("vecdot", x1, x2), np.array(-4 - 10j, complex_dtype))


@pytest.mark.parametrize(
    ("shapes", "axis"), [(((2, 4, 1), (4, 3)), -2), (((4, 2), (4, 3, 2)), 0), (((2, 0), (0,)), -1)], ids=str
)
def test_vecdot_broadcasts_as_in_numpy(reference, same, rng, shapes, axis):
    x1, x2 = (rng.integers(-9, 9, shape) for shape in shapes)
    same(reference("vecdot", x1, x2, axis=axis), np.vecdot(x1, x2, axis=axis))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["[1,2]", "[1]"], "x1 has 2 elements and x2 has 1"),
        (["[[1]]", "[1]", "axis=-2"], "x2 has rank 1, and so no axis -2"),
    ],
)
def test_vecdot_refuses_vectors_that_do_not_match(opreg, arguments, words):
    assert words in opreg("run", "vecdot", *arguments, status=1).stderr


def test_scaled_sum_by_hand(reference, same, numeric):
    x, y = np.array([[10], [20]], numeric), np.array([1, 2], numeric)
    same(reference("scaled_sum", x, y, alpha=3), np.array([[13, 16], [23, 26]], numeric))


def test_scaled_sum_wraps_integers_and_rounds_floats_once(reference, same):
    same(
        reference("scaled_sum", np.array([1], np.uint8), np.array([2], np.uint8), alpha=-1),
        np.array([255], np.uint8),
    )
    x, y = np.array([-1], np.float32), np.array([1 + 2.0**-13], np.float32)
    same(reference("scaled_sum", x, y, alpha=1 - 2.0**-13), np.array([-(2.0**-26)], np.float32))
    same(reference("scaled_sum", np.array(1 + 1j), np.array(2 + 1j), alpha=2j), np.array(-1 + 5j))
