"""The gamma and beta functions, binomial coefficients and the derivatives of log gamma, beside R."""

import math

import numpy as np
import pytest

from support.statistics import assert_close, grid

SPECIAL = np.array([np.nan, -np.inf, -1e20, -7, -2.5, -1, -0.5, 0, 0.5, 1, 2, 7, 40, 171, 200, 1e20, np.inf])


@pytest.mark.parametrize(
    "op", ["gammafn", "lgammafn", "lgamma1p", "digamma", "trigamma", "tetragamma", "pentagamma"]
)
def test_poles_limits_and_ordinary_arguments_are_as_in_r(call, rmath, op):
    x = np.concatenate([SPECIAL, np.random.default_rng(0).uniform(-20, 40, 300)])
    assert_close(call(op, x), rmath(op, x), [x], 1e-10)


@pytest.mark.parametrize("op", ["beta", "lbeta", "choose", "lchoose", "psigamma"])
def test_pairs_of_special_values_are_as_in_r(call, rmath, op):
    a, b = grid(SPECIAL, SPECIAL)
    is_fair = np.ones(a.shape, bool)
    if op.endswith("choose"):
        # R loses n beside a huge k, and has the limit at an infinite n for a small k only.
        is_fair = (b != 1e20) & ~(np.isinf(a) & (b > 0))
    elif op == "psigamma":
        # R has no order above 5 for a negative argument.
        is_fair = ~((a < 0) & (a != np.floor(a)) & (b > 5))
    a, b = a[is_fair], b[is_fair]
    assert_close(call(op, a, b), rmath(op, a, b), [a, b], 1e-10)


def test_choose_has_its_limits_for_any_k(call):
    n, k = [np.inf, np.inf, -np.inf, -np.inf, 5, -1], [2, 40, 3, 40, 1e20, 1e20]
    assert_close(call("choose", n, k), [np.inf, np.inf, -np.inf, np.inf, 0, 1])


def test_factorials_and_binomial_coefficients_are_exact_where_a_double_holds_them(call):
    assert list(call("gammafn", np.arange(1.0, 172))) == [float(math.factorial(n)) for n in range(171)]
    sizes = [*range(200), 1000, 10**5, 10**8]
    rows = [(n, k, math.comb(n, k)) for n in sizes for k in range(60) if math.comb(n, k) <= 2**53]
    n, k, wanted = np.array(rows, float).T.copy()
    assert_close(call("choose", n, k), wanted, [n, k], 0)
    assert_close(call("choose", n, n - k), wanted, [n, k], 0)


def test_choose_does_not_take_a_nearly_whole_n_for_a_whole_one(call):
    """R rounds this to 0."""
    assert_close(call("choose", 1e-10, [1, 2]), [1e-10, 1e-10 * (1e-10 - 1) / 2])


def test_the_sign_of_gamma_alternates_between_its_poles(call):
    x = np.array([3.5, 0, -0.5, -1, -1.5, -2.5, -1e10 - 0.5])
    value, sign = call("lgammafn_sign", x)
    assert list(sign) == [1, 1, -1, 1, 1, -1, -1]
    assert np.array_equal(value, call("lgammafn", x))


def test_lgamma_is_exactly_zero_at_one_and_two(call):
    values = np.concatenate([call("lgammafn", [1, 2]), call("lgamma1p", [0, 1]), call("lbeta", [1], [1])])
    assert not values.any()
    assert not np.signbit(values).any()


def test_dpsifn_has_no_order_below_0_or_above_100(call):
    assert np.isnan(call("dpsifn", 2, [-1, 101, np.nan, np.inf])).all()
