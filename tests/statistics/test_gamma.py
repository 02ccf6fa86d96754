"""The gamma, chi-squared and Poisson distributions, and the inner densities, beside R."""

import numpy as np
import pytest
from scipy import special

from support.statistics import FORMS, assert_close, grid

POINTS = [np.nan, -np.inf, -1, 0, 0.5, 1, 3 - 1e-9, 3, np.inf]
PARAMETERS = [np.nan, -1, 0, 0.5, 1, 3, np.inf]
AXES = {"gamma": [PARAMETERS, PARAMETERS], "chisq": [PARAMETERS], "pois": [PARAMETERS]}


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("family", AXES)
def test_densities_at_special_values_are_rs(call, rmath, family, log):
    inputs = grid(POINTS, *AXES[family])
    assert_close(call(f"d{family}", *inputs, log=log), rmath(f"d{family}", *inputs, log), inputs)


@pytest.mark.parametrize("form", FORMS, ids=str)
@pytest.mark.parametrize("family", AXES)
def test_probabilities_at_special_values_are_rs(call, rmath, family, form):
    inputs = grid(POINTS, *AXES[family])
    wanted = rmath(f"p{family}", *inputs, *form.values())
    if family != "pois":
        # For an infinite shape R has the limit only from q / scale = 1 on, and NaN before.
        q, shape, scale = inputs if family == "gamma" else (*inputs, 2)
        is_endless = (shape == np.inf) & (q > 0) & (q < scale) & (scale < np.inf)
        wanted[is_endless] = rmath("pgamma", 5.0, np.inf, 1.0, *form.values())
    assert_close(call(f"p{family}", *inputs, **form), wanted, inputs)


@pytest.mark.parametrize("form", FORMS, ids=str)
@pytest.mark.parametrize("family", AXES)
def test_quantiles_at_special_values_are_rs(call, rmath, family, form):
    inputs = grid([np.nan, -np.inf, -2, 0, 0.3, 1, 2], *AXES[family])
    assert_close(call(f"q{family}", *inputs, **form), rmath(f"q{family}", *inputs, *form.values()), inputs)


@pytest.mark.parametrize("family", AXES)
def test_draws_for_degenerate_parameters_are_rs(call, rmath, family):
    parameters = grid(*AXES[family])
    is_random = np.all([(x > 0) & (x < np.inf) for x in parameters], axis=0)
    parameters = [x[~is_random] for x in parameters]
    drawn = call(f"r{family}", *parameters, n=(parameters[0].size,))
    assert_close(drawn, rmath(f"r{family}", *parameters), parameters)


@pytest.mark.parametrize("log", [False, True])
def test_the_inner_densities_are_rs(call, rmath, log):
    x, size, p = grid([-1, 0, 0.5, 3, 7.25, 40], [0, 0.5, 3, 40], [0, 0.0625, 0.5, 0.9375, 1])
    got = call("dbinom_raw", x, size, p, 1 - p, log=log)
    assert_close(got, rmath("dbinom_raw", x, size, p, 1 - p, log), [x, size, p])
    x, mean = grid([-1, 0, 0.5, 3, 7.25, np.inf], [0, 1e-300, 0.5, 40, np.inf])
    assert_close(call("dpois_raw", x, mean, log=log), rmath("dpois_raw", x, mean, log), [x, mean])


def test_ordinary_arguments_agree_with_scipy(call):
    random = np.random.default_rng(0)
    shape, p = 10 ** random.uniform(-1, 2.5, 5000), random.uniform(0, 1, 5000)
    x = special.gammaincinv(shape, p)
    assert_close(call("qgamma", p, shape, 1), x, [p, shape])
    assert_close(call("pgamma", x, shape, 1), special.gammainc(shape, x), [x, shape])
    assert_close(call("pgamma", x, shape, 1, lower_tail=False), special.gammaincc(shape, x), [x, shape])


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_qpois_gives_back_the_count_of_each_probability(call, form):
    k, mean = grid(np.arange(0.0, 22), [4.5, 10, 17.3])
    assert np.array_equal(call("qpois", call("ppois", k, mean, **form), mean, **form), k)


def test_a_narrow_gamma_distribution_is_normal(call):
    z = np.array([-30, -2, 0, 1, 30])
    shape = 2.0**100
    assert_close(call("pgamma", shape + z * 2.0**50, shape, 1), special.ndtr(z), [z], 1e-10)
    assert np.array_equal(call("qgamma", special.ndtr(z[:4]), shape, 1), shape + z[:4] * 2.0**50)
