"""The Bessel functions: their limits, their identities across the methods' seams, and their _ex forms."""

import numpy as np
import pytest
from mpmath import mp

from support.statistics import assert_close

FORMS = [("i", False), ("i", True), ("k", False), ("k", True), ("j", None), ("y", None)]


def attributes_of(scaled):
    return {} if scaled is None else {"scaled": scaled}


def from_r(rmath, kind, scaled, x, nu):
    return rmath(f"bessel_{kind}", x, nu, *([] if scaled is None else [1.0 + scaled]))


@pytest.mark.parametrize(("kind", "scaled"), FORMS)
def test_limits_and_bad_arguments_are_those_of_r(call, rmath, kind, scaled):
    x = np.array([[-np.inf], [-1], [-0.0], [0], [np.inf], [np.nan]])
    nu = np.array([-3, -2.3, -2, -1.5, -1.3, -1, -0.5, 0, 0.5, 1, 30, np.nan])
    got = call(f"bessel_{kind}", x, nu, **attributes_of(scaled))
    assert_close(got, from_r(rmath, kind, scaled, x, nu), [x, nu])


def test_an_infinite_order_gives_the_limit_where_there_is_one(call):
    limits = {"i": [0, np.nan], "k": [np.inf, np.inf], "j": [0, np.nan], "y": [-np.inf, np.nan]}
    for kind, wanted in limits.items():
        got = call(f"bessel_{kind}", [3, 3, np.inf], [np.inf, -np.inf, np.inf])
        np.testing.assert_array_equal(got, [*wanted, np.nan])


@pytest.mark.parametrize(("kind", "scaled"), FORMS)
def test_ordinary_values_are_those_of_r(call, rmath, kind, scaled):
    random = np.random.default_rng(1)
    x, nu = random.uniform(0, 60, 2000), random.uniform(-12, 30, 2000)
    got, wanted = call(f"bessel_{kind}", x, nu, **attributes_of(scaled)), from_r(rmath, kind, scaled, x, nu)
    # Near a zero, errors are a share of the neighbouring values.
    size = np.maximum(np.abs(wanted), np.abs(from_r(rmath, kind, scaled, x + 0.1, nu)))
    assert np.max(np.abs(got - wanted) / size) < 1e-12


@pytest.mark.parametrize(
    ("first", "second", "sign", "constant"), [("i", "k", 1, 1), ("j", "y", -1, -2 / np.pi)]
)
def test_the_wronskian_holds_at_every_size(call, first, second, sign, constant):
    """DLMF 10.5.2 and 10.28.2."""
    random = np.random.default_rng(2)
    nu = np.tile(np.round(10 ** random.uniform(-1, 6, 10000) * 1024) / 1024, 2)
    x = np.abs(nu + np.cbrt(nu) * random.uniform(-14, 14, nu.size))
    x[::2] = nu[::2] * 10 ** random.uniform(-2, 2, nu.size // 2)

    def product(order, other):
        (a, of_a), (b, of_b) = call(f"bessel_{first}_ex", x, order), call(f"bessel_{second}_ex", x, other)
        return np.ldexp(a * b, (of_a + of_b).astype(np.int32))

    assert_close(product(nu, nu + 1) + sign * product(nu + 1, nu), constant / x, [x, nu])


def test_the_expansions_meet_the_recurrence_at_the_order_100(call):
    x = np.linspace(55, 160, 5000)
    below, at = (call("bessel_j", x, nu) + 1j * call("bessel_y", x, nu) for nu in (np.nextafter(100, 0), 100))
    assert np.max(np.abs(at / below - 1)) < 1e-13
    assert_close(at.real[x < 100], below.real[x < 100], [x[x < 100]], tolerance=1e-13)


@pytest.mark.parametrize(("kind", "scaled"), FORMS)
def test_the_ex_form_is_frexp_of_the_value(call, kind, scaled):
    x = np.array([[-1], [0], [1e-3], [1.5], [9], [120], [600], [np.inf]])
    nu = np.array([-30.2, -1, 0, 0.5, 8, 50])
    got = call(f"bessel_{kind}_ex", x, nu, **attributes_of(scaled))
    wanted = np.frexp(call(f"bessel_{kind}", x, nu, **attributes_of(scaled)))
    for ours, theirs in zip(got, wanted, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_the_ex_form_overflows_where_its_exponent_passes_2_to_the_53(call):
    for kind, x, nu, wanted in [
        ("i", 1e16, 1, np.inf),
        ("k", 1e16, 1, 0),
        ("j", 1, 1e300, 0),
        ("y", 1, 1e300, -np.inf),
    ]:
        assert call(f"bessel_{kind}_ex", x, nu) == (wanted, 0)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("op", ["bessel_j", "bessel_y"])
def test_a_phase_that_cannot_be_held_gives_nan(call, op, sign):
    x, nu = np.array([3e20, 1e30, 1e100, 1.7e308]), sign * np.array([2e20, 9e29, 1e61, 1e308])
    mantissa, exponent = call(op + "_ex", x, nu)
    assert np.isnan([call(op, x, nu), mantissa]).all()
    assert not exponent.any()


def test_the_phase_is_right_up_to_its_limit(call):
    """At these sizes, the leading term of DLMF 10.19.6 is the whole."""
    for x, nu in [(1.004e20, 1e20), (1.4e19, 1e19), (3e19, 1.7e19), (1e30, 3e24), (1e300, 3e159)]:
        with mp.workdps(340):
            root = mp.sqrt(mp.mpf(x) ** 2 - mp.mpf(nu) ** 2)
            wanted = mp.sqrt(2 / (mp.pi * root)) * mp.expj(root - nu * mp.atan(root / nu) - mp.pi / 4)
        got = call("bessel_j", x, nu) + 1j * call("bessel_y", x, nu)
        assert abs(got / complex(wanted) - 1) < 1e-12, (x, nu)
