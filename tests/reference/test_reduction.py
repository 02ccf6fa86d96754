"""The reference sum and max."""

import math
from math import inf, nan

import numpy as np
import pytest


def test_sums_by_hand_with_integers_widened(reference, same, numeric):
    x = np.array([[100, 120, 3], [110, 5, 6]], numeric)
    wide = {"i": np.int64, "u": np.uint64}.get(numeric.kind, numeric)
    same(reference("sum", x), np.array(344, wide))
    same(reference("sum", x, axis=(0,)), np.array([210, 125, 9], wide))
    same(reference("sum", x, axis=(-1,), keepdims=True), np.array([[223], [121]], wide))


@pytest.mark.parametrize("op", ["sum", "max"])
@pytest.mark.parametrize("axis", [(), (0,), (1,), (3,), (2, 0), (1, -1), (0, 1, 2, 3)], ids=str)
@pytest.mark.parametrize("keepdims", [False, True])
def test_any_axes_reduce_as_in_numpy(reference, same, rng, op, axis, keepdims):
    x = rng.integers(-99, 99, (2, 3, 4, 5)).astype(np.float32)
    same(reference(op, x, axis=axis, keepdims=keepdims), getattr(np, op)(x, axis, keepdims=keepdims))


@pytest.mark.parametrize("op", ["sum", "max"])
def test_a_number_without_axes_is_its_own_result(reference, same, op):
    same(reference(op, np.array(-2.5)), -2.5)


@pytest.mark.parametrize("op", ["sum", "max"])
def test_integers_of_any_size_reduce_as_in_numpy(reference, same, random_bits, op, integer):
    x = random_bits(integer, 4, 50)
    same(reference(op, x, axis=(1,)), getattr(np, op)(x, 1))


def test_bools_are_counted_and_the_largest_is_any(reference, same):
    x = np.array([[True, False, True], [False, False, False]])
    same(reference("sum", x, axis=(1,)), np.array([2, 0], np.int64))
    same(reference("max", x, axis=(1,)), [True, False])


def test_a_sum_of_nothing_is_zero(reference, same, numeric):
    assert reference("sum", np.empty((2, 0), numeric), axis=(1,)).tolist() == [0, 0]


def test_a_sum_is_correctly_rounded(reference, same, rounded, exact, rng, floating):
    x = rng.normal(size=(10, 300)).astype(floating)
    same(reference("sum", x, axis=(1,)), rounded(exact(x).sum(1), floating))


def test_the_error_of_a_sum_does_not_grow_with_its_length(reference, same):
    x = np.full(1_000_000, 0.1)
    same(reference("sum", x), math.fsum(x))


def test_terms_that_cancel_do_not_swallow_small_ones(reference, same, complex_dtype):
    x = np.array([1 + 1e30j, 1e30 + 2j, 1 - 1e30j, -1e30 + 1j], complex_dtype)
    same(reference("sum", x), np.array(2 + 3j, complex_dtype))


def test_a_sum_just_past_a_tie_is_not_rounded_twice(reference, same):
    x = np.array([1, 2.0**-24, 2.0**-60], np.float32)
    same(reference("sum", x), np.float32(1 + 2.0**-23))


def test_a_sum_overflows_only_if_its_result_does(reference, same):
    x = np.array([[60000, 60000, -60000], [60000, 60000, 0]], np.float16)
    same(reference("sum", x, axis=(1,)), np.array([60000, inf], np.float16))


def test_special_values_in_sums(reference, same, floating):
    x = np.array([[1, inf, 1], [-inf, 1, -inf], [inf, 1, -inf], [1, nan, inf], [-0.0, -0.0, -0.0]], floating)
    same(reference("sum", x, axis=(1,)), np.array([inf, -inf, nan, nan, 0.0], floating))


def test_max_is_nan_wherever_a_nan_stands_and_prefers_positive_zero(reference, same, floating):
    rows = [
        [nan, 1, inf],
        [1, nan, inf],
        [inf, 1, nan],
        [-inf] * 3,
        [-3, -2, -5],
        [-0.0, 0.0, -0.0],
        [-1, -0.0, -1],
    ]
    same(
        reference("max", np.array(rows, floating), axis=(1,)),
        np.array([nan, nan, nan, -inf, -2, 0.0, -0.0], floating),
    )


def test_max_tells_apart_integers_that_a_double_cannot(reference, same):
    same(reference("max", np.array([2**62, 2**62 + 1, 2**62 - 1], np.int64)), np.int64(2**62 + 1))
    same(reference("max", np.array([1, 2**63, 2**63 + 1], np.uint64)), np.uint64(2**63 + 1))
