"""The reference's elementwise operations that round nothing: whole numbers, comparisons, choices and bits."""

import math
import operator
from math import inf, nan

import numpy as np
import pytest

from support.binding import CallError

COMPARISONS = {
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}


def edges(integer):
    info = np.iinfo(integer)
    near_zero = [-7, -2, -1, 0, 1, 2, 3, 7, info.bits - 1, info.bits, 100]
    return [
        value for value in (info.min, info.min + 1, *near_zero, info.max - 1, info.max) if value >= info.min
    ]


def wrapped(numbers, integer):
    return (np.array(numbers, object) % 2**64).astype(np.uint64).astype(integer)


def power(a, b):
    return pow(a, b, 2**64) if b >= 0 else a ** (b % 2) if abs(a) == 1 else 0


# On Python's integers, which have no width.
OF_TWO_INTEGERS = {
    "floor_divide": lambda a, b: a // b if b else 0,
    "remainder": lambda a, b: a % b if b else 0,
    "pow": power,
    "maximum": max,
    "minimum": min,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "bitwise_left_shift": lambda a, b: a << (b if 0 <= b < 64 else 64),
    "bitwise_right_shift": lambda a, b: a >> (b if 0 <= b < 64 else 64),
}
OF_ONE_INTEGER = {
    "abs": abs,
    "negative": operator.neg,
    "sign": lambda a: (a > 0) - (a < 0),
    "square": lambda a: a * a,
    "bitwise_invert": operator.invert,
    "imag": lambda _: 0,
    **dict.fromkeys(["floor", "ceil", "round", "trunc", "real", "conj"], int),
}


def test_pairs_of_integers_wrap_and_never_trap(reference, same, integer):
    values = edges(integer)
    x = np.array(values, integer)
    for op, function in OF_TWO_INTEGERS.items():
        same(
            reference(op, x[:, None], x), wrapped([[function(a, b) for b in values] for a in values], integer)
        )
    for op, function in COMPARISONS.items():
        same(reference(op, x[:, None], x), [[function(a, b) for b in values] for a in values])


def test_single_integers_wrap(reference, same, integer):
    x = np.array(edges(integer), integer)
    for op, function in OF_ONE_INTEGER.items():
        same(reference(op, x), wrapped([function(a) for a in edges(integer)], integer))
    for op in ("isnan", "isinf", "isfinite"):
        same(reference(op, x), np.full(x.shape, op == "isfinite"))


def test_rounding_and_signs_by_hand(reference, same, floating):
    x = np.array([-2.5, -1.5, -0.25, -0.0, 0.0, 0.5, 2.5, 2.75, -inf, nan], floating)
    for op, wanted in {
        "floor": [-3, -2, -1, -0.0, 0, 0, 2, 2, -inf, nan],
        "ceil": [-2, -1, -0.0, -0.0, 0, 1, 3, 3, -inf, nan],
        "round": [-2, -2, -0.0, -0.0, 0, 0, 2, 3, -inf, nan],
        "trunc": [-2, -1, -0.0, -0.0, 0, 0, 2, 2, -inf, nan],
        "sign": [-1, -1, -1, 0, 0, 1, 1, 1, -1, nan],
        "abs": [2.5, 1.5, 0.25, 0, 0, 0.5, 2.5, 2.75, inf, nan],
        "negative": [2.5, 1.5, 0.25, 0, -0.0, -0.5, -2.5, -2.75, inf, nan],
    }.items():
        same(reference(op, x), np.array(wanted, floating))


def test_floor_division_is_pythons(reference, same, floating):
    values = [-7.5, -2.0, -0.75, -0.0, 0.0, 0.25, 2.0, 7.5]
    divisors = [value for value in (*values, inf, -inf) if value]
    x1, x2 = np.array(values, floating)[:, None], np.array(divisors, floating)
    for op, function in (("floor_divide", operator.floordiv), ("remainder", operator.mod)):
        same(reference(op, x1, x2), np.array([[function(a, b) for b in divisors] for a in values], floating))
    x1, x2 = np.array([1, 1, 0, inf], floating), np.array([0.0, -0.0, 0, 2], floating)
    same(reference("floor_divide", x1, x2), np.array([inf, -inf, nan, nan], floating))
    same(reference("remainder", x1, x2), np.full(4, nan, floating))


def test_floor_division_takes_the_exact_quotient(reference, same):
    same(reference("floor_divide", np.array(1.0), np.array(0.1)), 9.0)


def test_nan_is_unordered_and_zeros_are_equal(reference, same, floating):
    values = [-inf, -1.0, -0.0, 0.0, 1.0, inf, nan]
    x = np.array(values, floating)
    for op, function in COMPARISONS.items():
        same(reference(op, x[:, None], x), [[function(a, b) for b in values] for a in values])
    for op in ("isnan", "isinf", "isfinite"):
        same(reference(op, x), [getattr(math, op)(a) for a in values])


def test_maximum_and_minimum_spread_nan_and_order_zeros(reference, same, floating):
    x1, x2 = np.array([1, nan, -0.0, -inf], floating), np.array([2, inf, 0.0, -3], floating)
    for pair in ((x1, x2), (x2, x1)):
        same(reference("maximum", *pair), np.array([2, nan, 0.0, -3], floating))
        same(reference("minimum", *pair), np.array([1, nan, -0.0, -inf], floating))


def test_the_parts_of_complex_numbers(reference, same, complex_dtype):
    x = np.array([-1.5 + 2j, complex(nan, -inf), complex(2.5, 0.0)], complex_dtype)
    real = np.finfo(complex_dtype).dtype
    same(reference("real", x), np.array([-1.5, nan, 2.5], real))
    same(reference("imag", x), np.array([2, -inf, 0], real))
    same(reference("abs", x), np.array([2.5, inf, 2.5], real))
    same(reference("conj", x), np.array([-1.5 - 2j, complex(nan, inf), complex(2.5, -0.0)], complex_dtype))
    same(reference("round", x), np.array([-2 + 2j, x[1], 2], complex_dtype))
    same(reference("isnan", x), [False, True, False])
    same(reference("isinf", x), [False, True, False])
    same(reference("isfinite", x), [True, False, True])
    same(reference("equal", x, x.conj()), [False, False, True])
    same(reference("not_equal", x, x), [False, True, False])


def test_truth_tables(reference, same):
    x1, x2 = np.array([False, False, True, True]), np.array([False, True, False, True])
    for ops, wanted in (
        (("logical_and", "bitwise_and", "minimum"), "0001"),
        (("logical_or", "bitwise_or", "maximum"), "0111"),
        (("logical_xor", "bitwise_xor", "not_equal"), "0110"),
        (("less",), "0100"),
    ):
        for op in ops:
            same(reference(op, x1, x2), [digit == "1" for digit in wanted])
    for op in ("logical_not", "bitwise_invert"):
        same(reference(op, x2), [True, False, True, False])


def test_where_broadcasts_all_three_and_keeps_every_bit(reference, random_bits, dtype):
    x1, x2 = random_bits(dtype, 50), random_bits(dtype, 1)
    got = reference("where", np.array([[True], [False]]), x1, x2)
    assert (got.shape, got.tobytes()) == ((2, 50), x1.tobytes() + 50 * x2.tobytes())


def test_clip_by_hand(reference, same, floating):
    x, low, high = (np.array(values, floating) for values in ([-3, 1, 5, nan], 0, 2))
    same(reference("clip", x, low, high), np.array([0, 1, 2, nan], floating))
    same(reference("clip", x, low), np.array([0, 1, 5, nan], floating))
    same(reference("clip", x, None, high), np.array([-3, 1, 2, nan], floating))
    same(reference("clip", x), x)
    same(reference("clip", x, high, low), np.array([0, 0, 0, nan], floating))
    same(reference("clip", x, low, np.array(nan, floating)), np.full(4, nan, floating))


def test_scale_by_hand(reference, same, numeric):
    same(reference("scale", np.array([1, 2, 5], numeric), alpha=3), np.array([3, 6, 15], numeric))


def test_scale_wraps_integers_and_turns_complex_numbers(reference, same):
    same(reference("scale", np.array([100, -128], np.int8), alpha=-3), np.array([-44, -128], np.int8))
    same(reference("scale", np.array([1 + 2j]), alpha=1j), [-2 + 1j])


@pytest.mark.parametrize(
    ("op", "inputs", "words"),
    [
        ("less", (np.ones((2, 3)), np.ones(4)), r"less: .*x2.*\[4\]"),
        ("where", (np.ones(2, bool), np.ones(2), np.ones(3)), r"where: .*x2.*\[3\]"),
        ("where", (np.ones(2), np.ones(2), np.ones(2)), r"where: condition.*float64"),
        ("clip", (np.ones(2), None, np.ones(5)), r"clip: .*max.*\[5\]"),
        ("less", (np.ones(2, complex), np.ones(2, complex)), r"less.*complex128"),
    ],
)
def test_bad_input_is_named_with_its_values(reference, op, inputs, words):
    with pytest.raises(CallError, match="(?s)" + words):
        reference(op, *inputs)
