"""The reference add, subtract, multiply, divide and exp."""

import cmath
from decimal import Decimal, localcontext
from math import inf, nan

import ml_dtypes
import numpy as np
import pytest

binary = pytest.mark.parametrize("op", ["add", "subtract", "multiply"])


def test_a_column_and_a_row_broadcast(reference, same, numeric):
    column, row = np.array([[5], [7]], numeric), np.array([1, 2, 3], numeric)
    same(reference("add", column, row), np.array([[6, 7, 8], [8, 9, 10]], numeric))
    same(reference("subtract", column, row), np.array([[4, 3, 2], [6, 5, 4]], numeric))
    same(reference("multiply", column, row), np.array([[5, 10, 15], [7, 14, 21]], numeric))


@pytest.mark.parametrize("shapes", [((), ()), ((), (3,)), ((2, 1, 4), (3, 1)), ((2, 0), (1,))], ids=str)
def test_any_shapes_broadcast_as_in_numpy(reference, same, rng, shapes):
    x1, x2 = (np.asarray(rng.random(shape)) for shape in shapes)
    same(reference("subtract", x1, x2), x1 - x2)


@binary
def test_integers_wrap(reference, same, random_bits, op, integer):
    x1, x2 = random_bits(integer, 200), random_bits(integer, 200)
    same(reference(op, x1, x2), getattr(np, op)(x1, x2))


@binary
def test_real_arithmetic_is_correctly_rounded(reference, same, rounded, exact, rng, op, floating):
    x1, x2 = (rng.normal(size=(2, 500)) * 2.0 ** rng.integers(-12, 12, (2, 500))).astype(floating)
    same(reference(op, x1, x2), rounded(getattr(np, op)(exact(x1), exact(x2)), floating))


def test_a_float64_result_just_past_a_tie_is_not_rounded_twice(reference, same):
    # In 64 bits each would first become the tie, and then its even neighbour.
    one, small, above = np.array([1.0]), np.array([2.0**-53 + 2.0**-80]), np.array([1 + 2.0**-52])
    same(reference("add", one, small), above)
    same(reference("subtract", -one, small), -above)
    same(reference("add", one * (1 + 1j), small * (1 + 1j)), above * (1 + 1j))
    x1, x2 = np.array(1 + 2.0**-26), np.array(1 + 2.0**-27 + 2.0**-52)
    same(reference("multiply", x1, x2), 1 + 2.0**-26 + 2.0**-27 + 2.0**-51)


@binary
def test_special_values_follow_ieee_754(reference, same, op, floating):
    info = ml_dtypes.finfo(floating)
    sizes = np.array([0, info.smallest_subnormal, info.smallest_normal, 0.5, 1, info.max, inf, nan], floating)
    x = np.concatenate([sizes, -sizes])
    same(reference(op, x[:, None], x), getattr(np, op)(x[:, None], x))


def test_complex_arithmetic_by_hand(reference, same, complex_dtype):
    x1 = np.array([1 + 2j, complex(inf, 1), complex(nan, nan)], complex_dtype)
    x2 = np.array([3 - 4j, 2 + 1j, complex(nan, nan)], complex_dtype)
    same(reference("add", x1, x2), np.array([4 - 2j, complex(inf, 2), x1[2]], complex_dtype))
    same(reference("subtract", x1, x2), np.array([-2 + 6j, complex(inf, 0), x1[2]], complex_dtype))
    same(reference("multiply", x1, x2), np.array([11 + 2j, complex(inf, inf), x1[2]], complex_dtype))


def test_a_complex_product_keeps_digits_that_cancel_in_its_dtype(reference, same, complex_dtype):
    # (1 + e + i)(1 - e + i) = -e^2 + 2i
    e = 2.0 ** -(np.finfo(complex_dtype).nmant // 2 + 3)
    x1, x2 = np.array(1 + e + 1j, complex_dtype), np.array(1 - e + 1j, complex_dtype)
    same(reference("multiply", x1, x2), np.array(-e * e + 2j, complex_dtype))


def test_a_complex64_product_just_past_a_tie_is_not_rounded_twice(reference, same):
    # The real part is (1 + 2^-12)^2 + 2^-60 = 1 + 2^-11 + 2^-24 + 2^-60, and a double drops the last term.
    x = np.array(complex(1 + 2.0**-12, 2.0**-30), np.complex64)
    same(reference("multiply", x, np.conj(x, out=x.copy())), np.complex64(1 + 2.0**-11 + 2.0**-23))


def test_the_output_may_be_an_input(reference, same):
    x = np.array([1.0, 2, 3])
    same(reference.into(x, "multiply", x, x), [1.0, 4, 9])
    same(reference.into(x, "subtract", np.array(1.0), x), [0.0, -3, -8])


def test_exp_is_the_nearest_number_from_underflow_to_overflow(reference, rounded, rng, floating):
    info = ml_dtypes.finfo(floating)
    x = rng.uniform(np.log(float(info.smallest_subnormal)) - 2, np.log(float(info.max)) + 2, 500).astype(
        floating
    )
    with localcontext() as context:
        context.prec = 50
        true = [Decimal(float(value)).exp() for value in x]
        # Long double leaves a result this near to a tie free to go either way.
        low, high = (
            rounded([v * (1 + sign * Decimal(2) ** -62) for v in true], floating) for sign in (-1, 1)
        )
    got = reference("exp", x)
    assert got.dtype == floating
    assert np.all((got == low) | (got == high))


def test_exp_of_special_values(reference, same, floating):
    x = np.array([0.0, -0.0, inf, -inf, nan, 60000, -60000], floating)
    same(reference("exp", x), np.array([1, 1, inf, 0, nan, inf, 0], floating))


def test_complex_exp_turns_and_scales(reference, rng, complex_dtype):
    x = (rng.uniform(-20, 20, 100) + 1j * rng.uniform(-100, 100, 100)).astype(complex_dtype)
    wanted = [cmath.exp(complex(value)) for value in x]
    np.testing.assert_allclose(reference("exp", x), wanted, rtol=2 * np.finfo(complex_dtype).eps)


def test_complex_exp_has_the_special_values_of_the_array_api(reference, same, complex_dtype):
    signed = [
        ((0.0, 0.0), (1, 0.0)),
        ((-0.0, 0.0), (1, 0.0)),
        ((1, inf), (nan, nan)),
        ((1, nan), (nan, nan)),
        ((inf, 0.0), (inf, 0.0)),
        ((-inf, 2), (-0.0, 0.0)),
        ((inf, 2), (-inf, inf)),
        ((nan, 0.0), (nan, 0.0)),
        ((nan, 1), (nan, nan)),
        ((nan, nan), (nan, nan)),
    ]
    x, wanted = (np.array([complex(*z) for z in side], complex_dtype) for side in zip(*signed, strict=True))
    same(reference("exp", x), wanted)
    same(reference("exp", x.conj()), wanted.conj())

    # Here the standard leaves the signs open.
    x = np.array([complex(a, b) for a in (-inf, inf) for b in (inf, nan)], complex_dtype)
    parts = reference("exp", x).view(x.real.dtype)
    same(abs(parts), np.array([0, 0, 0, 0, inf, nan, inf, nan], parts.dtype))


def test_real_division_is_correctly_rounded(reference, same, rounded, exact, rng, floating):
    x1, x2 = (rng.uniform(0.5, 2, (2, 500)) * 2.0 ** rng.integers(-6, 6, (2, 500))).astype(floating)
    same(reference("divide", x1, x2), rounded(exact(x1) / exact(x2), floating))
    x1, x2 = np.array([1, -1, 0, inf, 1], floating), np.array([0, 0, 0, inf, -inf], floating)
    same(reference("divide", x1, x2), np.array([inf, -inf, nan, nan, -0.0], floating))


def test_complex_division_by_hand_and_without_overflow(reference, same, complex_dtype):
    big = 2.0 ** (np.finfo(complex_dtype).maxexp - 5)
    x1, x2 = (
        np.array([11 + 2j, (11 + 2j) * big], complex_dtype),
        np.array([3 - 4j, (3 - 4j) * big], complex_dtype),
    )
    same(reference("divide", x1, x2), np.array([1 + 2j, 1 + 2j], complex_dtype))
