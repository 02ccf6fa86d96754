"""What holds for every distribution: p never decreases, q undoes it, and no argument is too extreme."""

import numpy as np
import pytest

from support.distributions import DISTRIBUTIONS, each_law
from support.statistics import FORMS, assert_close, grid

LEVELS = np.array([1e-280, 1e-100, 1e-20, 1e-8, 1e-3, 0.02, 0.1, 0.3, 0.45])
EXTREMES = (5e-324, 1e-300, 1e-10, 0.5, 3, 1e10, 1e300)


@each_law
def test_q_undoes_p(call, name, law):
    discrete = DISTRIBUTIONS[name].discrete
    levels = LEVELS[3::2] if name == "tukey" else LEVELS
    for form in FORMS:
        p = np.log(levels) if form["log_p"] else levels
        x = call("q" + name, p, *law, **form)
        assert not np.isnan(x).any()
        # The probability lies between those of the quantile's neighbours.
        x, p = x[np.isfinite(x)], p[np.isfinite(x)]
        step = np.maximum(np.abs(x) * 1e-12, 1e-320)
        below, above = (np.minimum(x - 1, x - step), x) if discrete else (x - step, x + step)
        less, more = (call("p" + name, side, *law, **form) for side in (below, above))
        if not form["lower_tail"]:
            less, more = more, less
        slack = 1e-12 * np.abs(p)
        assert ((less <= p + slack) & (p - slack <= more)).all(), (form, x, less, more)


@each_law
def test_p_never_decreases_and_its_forms_agree(call, name, law):
    count = 12 if name == "tukey" else 400
    far = 10.0 ** -np.linspace(1, 12 if name == "tukey" else 200, count // 4)
    ends = [call("q" + name, far[:: max(count // 40, 1)], *law, lower_tail=side) for side in (True, False)]
    low, high = call("q" + name, [0.001, 0.999], *law)
    x = np.unique(np.concatenate([*ends, np.linspace(low, high, count) if high < np.inf else []]))
    lower, log_lower, upper, log_upper = (call("p" + name, x, *law, **form) for form in FORMS)
    for rising in (lower, log_lower, -upper, -log_upper):
        assert (rising[1:] >= rising[:-1]).all(), x[1:][~(rising[1:] >= rising[:-1])]
    assert_close(lower + upper, 1, [x], 1e-13)
    assert_close(np.exp(log_lower), lower, [x])
    assert_close(np.exp(log_upper), upper, [x])


@pytest.mark.parametrize("name", [name for name, each in DISTRIBUTIONS.items() if each.discrete])
def test_a_discrete_distribution_sums_its_density_and_q_gives_each_point_back(call, name):
    law = DISTRIBUTIONS[name].laws[0]
    x = np.arange(call("q" + name, 0.9999, *law) + 1)
    density, p = call("d" + name, x, *law), call("p" + name, x, *law)
    assert_close(p, np.cumsum(density), [x])
    assert np.array_equal(call("q" + name, p, *law)[density > 0], x[density > 0])


@pytest.mark.parametrize("name", [name for name, each in DISTRIBUTIONS.items() if each.positive])
def test_extreme_parameters_give_probabilities(call, name):
    count = len(DISTRIBUTIONS[name].laws[0])
    x, *law = grid(*[EXTREMES] * (count + 1))[:, :: 1 + 4 * (count > 2)]
    lower, upper = (call("p" + name, x, *law, lower_tail=side) for side in (True, False))
    assert_close(lower + upper, 1, [x, *law])
    assert ((lower >= 0) & (upper >= 0)).all()
    assert not np.isnan(call("d" + name, x, *law, log=True)).any()
    assert not np.isnan(call("q" + name, 0.3, *(each[::7] for each in law))).any()


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_a_nan_spoils_its_own_element_alone(call, name):
    law = DISTRIBUTIONS[name].laws[0]
    for form, first in (("d", 2.0), ("p", 2.0), ("q", 0.3)):
        if form in DISTRIBUTIONS[name].forms:
            inputs = np.tile(np.array([first, *law], float)[:, None], len(law) + 2)
            np.fill_diagonal(inputs, np.nan)
            got = call(form + name, *inputs)
            assert np.isnan(got[:-1]).all()
            assert got[-1] == call(form + name, first, *law)
