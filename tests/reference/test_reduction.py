"""The reference reductions, searches and running sums."""

import math
from math import inf, nan

import numpy as np
import pytest

from support.binding import CallError


def test_sums_by_hand_with_integers_widened(reference, same, numeric):
    x = np.array([[100, 120, 3], [110, 5, 6]], numeric)
    wide = {"i": np.int64, "u": np.uint64}.get(numeric.kind, numeric)
    same(reference("sum", x), np.array(344, wide))
    same(reference("sum", x, axis=(0,)), np.array([210, 125, 9], wide))
    same(reference("sum", x, axis=(-1,), keepdims=True), np.array([[223], [121]], wide))


@pytest.mark.parametrize("op", ["sum", "max", "min", "all", "any"])
@pytest.mark.parametrize("axis", [(), (0,), (1,), (3,), (2, 0), (1, -1), (0, 1, 2, 3)], ids=str)
@pytest.mark.parametrize("keepdims", [False, True])
def test_any_axes_reduce_as_in_numpy(reference, same, rng, op, axis, keepdims):
    x = rng.integers(-99, 99, (2, 3, 4, 5)).astype(np.float32)
    same(reference(op, x, axis=axis, keepdims=keepdims), getattr(np, op)(x, axis, keepdims=keepdims))


@pytest.mark.parametrize("op", ["sum", "max", "min", "prod", "mean", "logsumexp"])
def test_a_number_without_axes_is_its_own_result(reference, same, op):
    same(reference(op, np.array(-2.5)), -2.5)


@pytest.mark.parametrize("op", ["sum", "max", "min", "prod"])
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


def test_min_is_nan_wherever_a_nan_stands_and_prefers_negative_zero(reference, same, floating):
    x = np.array([[nan, -inf], [-inf, nan], [0.0, -0.0], [-0.0, 0.0], [3, 2]], floating)
    same(reference("min", x, axis=(1,)), np.array([nan, nan, -0.0, -0.0, 2], floating))


def test_a_search_finds_the_first_nan_or_else_the_first_extreme(reference, same, floating):
    x = np.array([[1, 5, 5, 1], [inf, nan, -inf, nan], [-0.0, 0.0, 0.0, -0.0]], floating)
    same(reference("argmax", x), [1, 1, 0])
    same(reference("argmin", x, keepdims=True), [[0], [1], [0]])
    same(reference("argmin", x, axis=0), [2, 1, 1, 1])


def test_only_a_products_result_can_overflow(reference, same):
    same(reference("prod", np.array([2.0**1000] * 40 + [-3] + [2.0**-1000] * 40)), -3.0)
    same(reference("prod", np.array([1 + 2j, 3 - 1j])), 5 + 5j)


def test_nan_is_true_and_negative_zero_is_false(reference, same):
    x = np.array([[nan, 1j], [complex(-0.0, -0.0), 5e-324j], [0, -0.0]])
    same(reference("all", x, axis=(1,)), [True, False, False])
    same(reference("any", x, axis=(1,)), [True, True, False])


def test_moments_by_hand(reference, same, floating):
    x = np.array([2, 4, 4, 4, 5, 5, 7, 9], floating)  # The squared distances add up to 32.
    same(reference("mean", x), np.array(5, floating))
    same(reference("var", x), np.array(4, floating))
    same(reference("std", x), np.array(2, floating))
    same(reference("var", x, correction=6), np.array(16, floating))
    same(reference("var", x, correction=8), np.array(nan, floating))


def test_a_variance_ignores_a_mean_that_dwarfs_the_spread(reference, same):
    same(reference("var", 2.0**52 + np.array([0, 1, 1, 1])), 3 / 16)
    same(reference("var", np.array([1e300 + 1j, 1e300 + 5j])), 4.0)


@pytest.mark.parametrize(
    ("order", "wanted"), [(2, 3), (1, 5), (0, 3), (inf, 2), (-inf, 1), (-1, 0.5), (3, 17 ** (1 / 3))]
)
def test_norms_by_hand_at_any_scale(reference, order, wanted):
    for scale in (1, 2.0**1000, 2.0**-1000):
        got = reference("vector_norm", np.array([2j, -1, 2]) * scale, ord=order)
        assert got == pytest.approx(wanted * scale if order else wanted, rel=3e-16, abs=0)


def test_logsumexp_neither_overflows_nor_loses_special_values(reference, same):
    x = np.array([[1000, 1000], [-1000, -inf], [-inf, -inf], [inf, inf], [inf, nan]], np.float32)
    same(
        reference("logsumexp", x, axis=(1,)),
        np.array([1000 + math.log(2), -1000, -inf, inf, nan], np.float32),
    )


def test_running_sums_are_widened_and_each_rounded_once(reference, same):
    x = np.array([[100, 1], [100, 2], [-7, 3]], np.int8)
    same(reference("cumulative_sum", x, axis=0), [[100, 1], [200, 3], [193, 6]])
    same(reference("cumulative_sum", np.array([1e30, 1, -1e30])), [1e30, 1e30, 1])


@pytest.mark.parametrize(
    ("op", "wanted"),
    {
        "prod": 1.0,
        "all": True,
        "any": False,
        "mean": nan,
        "var": nan,
        "vector_norm": 0.0,
        "logsumexp": -inf,
    }.items(),
)
def test_a_reduction_of_nothing(reference, same, op, wanted):
    same(reference(op, np.empty((2, 0)), axis=(1,)), [wanted] * 2)


@pytest.mark.parametrize(
    ("op", "axis", "message"),
    [
        ("min", (1,), "axis 1 of x is empty"),
        ("argmax", -1, "axis 1 of x is empty"),
        ("argmin", 2, "axis.*2"),
        ("cumulative_sum", -3, "axis.*-3"),
        ("mean", (0, 5), "axis.*5"),
        ("var", (0, -2), "axis.*both name axis"),
    ],
)
def test_bad_axes_are_named(reference, op, axis, message):
    with pytest.raises(CallError, match=f"{op}.*{message}"):
        reference(op, np.empty((2, 0)), axis=axis)
