"""The distributions that rest on the incomplete beta function, and the geometric, beside R and each other."""

from fractions import Fraction
from itertools import accumulate
from math import comb

import numpy as np
import pytest
from numpy import inf, nan

from support.statistics import FORMS, assert_close, forms_of, grid

POINTS = [nan, -inf, -1, 0, 0.25, 0.5, 1, 2.5, 3, inf]
COUNTS = [nan, -inf, -1, 0, 1, 3, inf]
SHAPES = [nan, -1, 0, 0.5, 1, 2, 3, inf]
CHANCES = [nan, -1, 0, 0.3, 1, 2]
EDGES = {
    "beta": (POINTS, SHAPES, SHAPES),
    "t": (POINTS, SHAPES),
    "f": (POINTS, SHAPES, SHAPES),
    "binom": (COUNTS, COUNTS, CHANCES),
    "nbinom": (COUNTS, SHAPES, CHANCES),
    "nbinom_mu": (COUNTS, SHAPES, SHAPES),
    "geom": (COUNTS, CHANCES),
}
ORDINARY = {
    "beta": ((0.3, 30), (0.3, 30)),
    "t": ((1, 60),),
    "f": ((1, 40), (1, 40)),
    "binom": ((1, 3000), (0.01, 0.99)),
    "nbinom": ((0.3, 50), (0.02, 0.98)),
    "nbinom_mu": ((0.3, 50), (0.1, 200)),
    "geom": ((0.001, 0.99),),
}
DISCRETE = ["binom", "nbinom", "nbinom_mu", "geom"]
# Where R is wrong, and the plain density or lower tail there.
R_MISTAKES = {
    # R leaves out the mass at 1.
    "pbeta": (lambda x, a, b: (x >= 1) & (a >= 0) & (b >= 0), 1),
    # R gives NaN for densities that have a limit.
    "df": (lambda x, df1, df2: (x == inf) & (df1 > 0) & (df2 > 0), 0),
    "dbinom": (lambda x, size, prob: (x > 0) & (size == inf) & (prob == 0.3), 0),
    "dnbinom": (lambda x, size, prob: (x == 0) & (size == inf) & (prob == 1), 1),
    "dnbinom_mu": (lambda x, size, mu: (x > 0) & (size == 0) & (mu == 0), 0),
}


def ordinary(name, count=400):
    random = np.random.default_rng(7)
    parameters = [random.uniform(*ends, count) for ends in ORDINARY[name]]
    if name == "binom":
        parameters[0] = np.floor(parameters[0])
    return random.uniform(0.001, 0.999, count), parameters


def in_form(lower, lower_tail, log_p):
    with np.errstate(divide="ignore"):
        tail = np.float64(lower if lower_tail else 1 - lower)
        return np.log(tail) if log_p else tail


@pytest.mark.parametrize("name", EDGES)
def test_densities_and_tails_at_the_edges_are_rs(call, rmath, name):
    inputs = grid(*EDGES[name])
    for kind, form in [(letter, each) for letter in "dp" for each in forms_of(letter + name)]:
        wanted = rmath(kind + name, *inputs, *form.values())
        if kind + name in R_MISTAKES:
            is_wrong, value = R_MISTAKES[kind + name]
            flags = (True, form["log"]) if kind == "d" else form.values()
            wanted[is_wrong(*inputs)] = in_form(value, *flags)
        assert_close(call(kind + name, *inputs, **form), wanted, inputs, what=f"{kind}{name} {form}")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", EDGES)
def test_quantiles_at_the_edges_are_rs_and_nan_for_any_bad_input(call, rmath, name, form):
    chances = [nan, -inf, -1.5, -0.2, 0, 0.25, 0.8, 1, 2]
    p, *parameters = inputs = grid(chances, *EDGES[name][1:])
    # R answers some calls before it has checked all of their inputs.
    is_valid = (p <= 0) if form["log_p"] else (p >= 0) & (p <= 1)
    is_valid &= ~np.isnan(call(f"d{name}", -1, *parameters))
    wanted = np.full(p.size, nan)
    wanted[is_valid] = rmath(f"q{name}", *(x[is_valid] for x in inputs), *form.values())
    lowest = in_form(0, *form.values())
    if name == "beta":
        # With half the mass at each end, R ignores lower_tail.
        is_split = is_valid & (parameters[0] == 0) & (parameters[1] == 0)
        wanted[is_split] = (p[is_split] > in_form(0.5, *form.values())) == form["lower_tail"]
    elif name.startswith("nbinom"):
        # With all the mass at infinity, R gives NaN for some probabilities.
        is_lost = is_valid & np.isnan(wanted) & np.isinf(parameters).any(axis=0)
        wanted[is_lost] = np.where(p[is_lost] == lowest, 0, inf)
    assert_close(call(f"q{name}", *inputs, **form), wanted, inputs, 1e-10, f"q{name}")


@pytest.mark.parametrize("name", EDGES)
def test_draws_at_the_edges_are_nan_or_certain_where_rs_are(call, rmath, name):
    parameters = grid(*EDGES[name][1:])
    got = call(f"r{name}", *parameters, n=(parameters[0].size,))
    theirs = rmath(f"r{name}", *(np.tile(x, (200, 1)) for x in parameters))
    assert np.array_equal(np.isnan(got), np.isnan(theirs[0]))
    is_certain = (theirs == theirs[0]).all(axis=0)
    assert_close(got[is_certain], theirs[0, is_certain], [x[is_certain] for x in parameters])


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_arguments_agree_with_r(call, rmath, name):
    p, parameters = ordinary(name)
    x = rmath(f"q{name}", p, *parameters, True, False)
    assert_close(call(f"q{name}", p, *parameters), x, [p, *parameters], 1e-10)
    assert_close(call(f"d{name}", x, *parameters), rmath(f"d{name}", x, *parameters, False), [x, *parameters])
    for form in FORMS:
        wanted = rmath(f"p{name}", x, *parameters, *form.values())
        assert_close(call(f"p{name}", x, *parameters, **form), wanted, [x, *parameters], 1e-11)


@pytest.mark.parametrize("name", DISCRETE)
def test_a_count_is_the_quantile_of_its_own_tail(call, name):
    p, parameters = ordinary(name)
    k = call(f"q{name}", p, *parameters)
    for form in FORMS:
        tail = call(f"p{name}", k, *parameters, **form)
        assert np.array_equal(call(f"q{name}", tail, *parameters, **form), k)


@pytest.mark.parametrize("prob", [Fraction(1, 4), Fraction(1, 6), Fraction(9, 10)], ids=str)
def test_the_quantile_of_a_rounded_exact_probability_is_its_count(call, prob):
    laws = [("geom", (), [prob * (1 - prob) ** k for k in range(90)])]
    for n in range(1, 30):
        laws.append(("binom", (n,), [comb(n, k) * prob**k * (1 - prob) ** (n - k) for k in range(n)]))
        laws.append(("nbinom", (n,), [comb(n + k - 1, k) * prob**n * (1 - prob) ** k for k in range(30)]))
    for name, size, terms in laws:
        lower = np.cumsum(terms)
        # One that is halfway between two doubles near 1 may round to either.
        k = [i for i, term in enumerate(terms) if term > 1e-11 and lower[i].denominator != 2**54]
        for lower_tail, p in ((True, lower), (False, 1 - lower)):
            got = call(f"q{name}", p[k].astype(float), *size, float(prob), lower_tail=lower_tail)
            assert np.array_equal(got, k), (name, size, lower_tail)


def test_the_quantile_of_an_exact_far_tail_is_its_count(call):
    """There the computed tail is off by up to a hundred roundings."""
    n, k = 600, np.arange(230)
    sums = accumulate(comb(n, i) * 3**i * 5 ** (n - i) for i in range(k.size))
    lower = [total / 8**n for total in sums]
    assert np.array_equal(call("qbinom", lower, n, 3 / 8), k)
    assert np.array_equal(call("qbinom", np.log(lower), n, 3 / 8, log_p=True), k)
    assert np.array_equal(call("qbinom", lower, n, 5 / 8, lower_tail=False), n - 1 - k)


@pytest.mark.parametrize("name", DISCRETE)
def test_a_fractional_count_has_no_mass_and_the_tail_of_its_floor(call, name):
    parameters = (0.3,) if name == "geom" else (9, 0.3)
    assert call(f"d{name}", [2.5, 3 + 1e-9], *parameters).tolist() == [0, call(f"d{name}", 3, *parameters)]
    got, wanted = (call(f"p{name}", q, *parameters) for q in ([2.5, 3 - 1e-9], [2, 3]))
    assert np.array_equal(got, wanted)


def test_a_fractional_number_of_trials_is_nan(call):
    assert np.isnan([call(f"{kind}binom", 1, 2.5, 0.3) for kind in "dpq"]).all()
    assert np.isnan(call("rbinom", 2.5, 0.3, n=(1,)))


def test_a_quantile_is_found_from_a_guess_beyond_a_huge_size(call):
    assert call("qbinom", -1e29, 1e18, 1e-30, log_p=True) == 0


def test_medians_and_the_uniform_density_are_exact(call):
    shapes = np.logspace(-300, 300, 41)
    assert (call("qt", 0.5, shapes) == 0).all()
    assert (call("pt", 0, shapes) == 0.5).all()
    assert (call("qbeta", 0.5, shapes, shapes) == 0.5).all()
    assert (call("qf", 0.5, shapes, shapes) == 1).all()
    assert (call("dbeta", np.linspace(0, 1, 41), 1, 1) == 1).all()


def test_the_own_formula_of_t_agrees_with_the_incomplete_beta_function(call):
    t, df = grid(np.logspace(-3, 9, 60), np.logspace(-3, 7, 40))
    t = t.astype(np.float32).astype(float)  # so that its square is exact
    wanted = call("pf", t * t, 1, df, lower_tail=False) / 2
    assert_close(call("pt", -t, df), wanted, [t, df], 2e-13)


def test_neighbouring_methods_meet_in_the_recurrence_on_a_shape(call):
    """I_x(a, b) - I_x(a + 1, b) = x^a (1 - x)^b / (a B(a, b)), across the borders between the methods."""
    p, a, b = grid(np.linspace(0.001, 0.98, 25), [0.125, 0.25, 0.5, 3, 199.5, 399.5], [0.2, 0.9, 6, 400, 1e7])
    x = np.minimum(call("qbeta", p, a, b), 0.999)
    rest = call("pbeta", x, a + 1, b) + call("dbeta", x, a, b) * x * (1 - x) / a
    assert_close(call("pbeta", x, a, b), rest, [x, a, b], 1e-13)


def test_draws_with_tiny_shapes_fall_at_the_ends_in_proportion(call):
    for a in (1e-10, 1e-310):
        x = call("rbeta", a, 3 * a, n=(4000,))
        assert set(x) == {0, 1}
        assert x.mean() == pytest.approx(0.25, abs=0.03)


def test_the_least_shape_gives_a_logarithm_and_a_draw(call):
    assert (call("pbeta", [1e-300, 0.3, 0.5], 5e-324, 1, lower_tail=False, log_p=True) < -730).all()
    assert not np.isnan(call("rf", 0.3, 5e-324, n=(100,))).any()
