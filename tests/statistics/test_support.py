"""Extremes, signs, powers, decimal rounding and sums of logarithms, beside R's."""

from fractions import Fraction

import numpy as np
import pytest

from support.statistics import assert_close, grid

SPECIAL = np.array([-np.inf, -1e300, -3, -2, -1, -0.5, -0.0, 0, 1e-300, 0.5, 1, 2, 3, 1e300, np.inf, np.nan])
X, Y = grid(SPECIAL, SPECIAL)


@pytest.mark.parametrize("op", ["fmax2", "fmin2", "fsign"])
def test_extremes_and_signs_are_those_of_r(call, rmath, op):
    np.testing.assert_array_equal(call(op, X, Y), rmath(op, X, Y))


@pytest.mark.parametrize("op", ["ftrunc", "log1pexp", "log1mexp", "log1pmx"])
def test_special_values_of_one_argument_are_those_of_r(call, rmath, op):
    wanted = rmath(op, SPECIAL)
    if op == "log1pmx":  # R subtracts infinity from itself.
        wanted[np.inf == SPECIAL] = -np.inf
    assert_close(call(op, SPECIAL), wanted, [SPECIAL])


def test_sums_of_logarithms_are_those_of_r(call, rmath):
    # R subtracts equal infinities, and so makes 0 + 0 and 0 - 0 NaN.
    added = np.where(np.isinf(X) & (X == Y), X, rmath("logspace_add", X, Y))
    assert_close(call("logspace_add", X, Y), added, [X, Y])
    subtracted = np.where(-np.inf == Y, X, rmath("logspace_sub", X, Y))
    assert_close(call("logspace_sub", X, Y), subtracted, [X, Y])


def test_special_powers_are_those_of_r(call, rmath):
    # R's library makes 0^NaN infinite.
    wanted = np.where((X == 0) & np.isnan(Y), np.nan, rmath("R_pow", X, Y))
    assert_close(call("r_pow", X, Y), wanted, [X, Y])
    exact = np.abs(X) != 1e-300
    assert_close(call("pow1p", X, Y)[exact], call("r_pow", 1 + X, Y)[exact], [X[exact], Y[exact]])


def test_r_pow_di_takes_whole_powers_alone(call, rmath):
    # The fixture passes a bool as an int.
    for n in (False, True):
        assert_close(call("r_pow_di", SPECIAL, float(n)), rmath("R_pow_di", SPECIAL, n), [SPECIAL])
    np.testing.assert_array_equal(call("r_pow_di", [-0.0, -0.0, 0], [-1, -2, -1]), [-np.inf, np.inf, np.inf])
    assert np.isnan(call("r_pow_di", 2, [0.5, np.inf, np.nan])).all()


@pytest.mark.parametrize("op", ["r_pow", "r_pow_di"])
def test_whole_powers_are_correctly_rounded(call, op):
    cases = [(x, n) for x in (-3, 10, 0.1, 1.7) for n in range(-300, 301, 7)] + [(2, -1074), (2, 1023)]
    wanted = [float(Fraction(x) ** n) for x, n in cases]
    np.testing.assert_array_equal(call(op, *zip(*cases, strict=True)), wanted)


@pytest.mark.parametrize("op", ["fround", "fprec"])
def test_rounding_is_that_of_r_to_the_last_bit(call, rmath, op):
    random = np.random.default_rng(1)
    halves = (random.integers(-9999, 9999, 3000) + 0.5) / 10.0 ** random.integers(0, 5, 3000)
    x = np.concatenate([halves, random.uniform(-1000, 1000, 3000), 10.0 ** np.arange(-5, 15)])
    digits = random.integers(-8, 31, x.size) / 2
    wanted = rmath(op, x, digits)
    if op == "fround":  # R's library gives 799.9999999999999 for 800.
        wanted = np.where(digits < 0, np.rint(wanted), wanted)
    np.testing.assert_array_equal(call(op, x, digits), wanted)


@pytest.mark.parametrize("op", ["fround", "fprec"])
def test_rounding_of_special_values_is_that_of_r(call, rmath, op):
    # R's large powers of ten are inexact, so its last digits stray at 1e300.
    assert_close(call(op, X, Y), rmath(op, X, Y), [X, Y])


def test_rounding_keeps_to_the_range_of_a_double(call):
    largest = np.finfo(float).max
    np.testing.assert_array_equal(call("fprec", largest, [1, 3, 17]), [1e308, 1.79e308, largest])
    np.testing.assert_array_equal(call("fprec", [5e-324, 1.26e-320], 2), [5e-324, 1.3e-320])
    np.testing.assert_array_equal(call("fround", [largest, 1.26e-320], [-308, 321]), [1e308, 1.3e-320])
