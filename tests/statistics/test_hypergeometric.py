"""The hypergeometric distribution beside R and SciPy, and with huge counts."""

import numpy as np
import pytest
from numpy import inf, nan
from scipy import stats

from support.statistics import FORMS, assert_close, grid

COUNTS = [nan, -1, 0, 1, 2.6, 5, inf]


def test_edge_cases_are_rs(call, rmath):
    inputs = grid([nan, -inf, -1, 0, 0.5, 1, 2 - 1e-8, 3, 5, inf], COUNTS, COUNTS, COUNTS)
    # With endless balls, R's density is NaN, 0 or 1 by chance. It is NaN here, as both tails are.
    is_endless = (inputs[1] == inf) | (inputs[2] == inf)
    for log in (False, True):
        wanted = np.where(is_endless, nan, rmath("dhyper", *inputs, log))
        assert_close(call("dhyper", *inputs, log=log), wanted, inputs)
    levels = grid([nan, -2, -0.3, 0, 0.31, 1, 2, inf], COUNTS, COUNTS, COUNTS)
    for form in FORMS:
        assert_close(call("phyper", *inputs, **form), rmath("phyper", *inputs, *form.values()), inputs)
        assert_close(call("qhyper", *levels, **form), rmath("qhyper", *levels, *form.values()), levels, 0)


@pytest.mark.parametrize("most", [30, 3000, 300000])
def test_ordinary_arguments_agree_with_r(call, rmath, most):
    random = np.random.default_rng(most)
    white, black = random.integers(1, most, (2, 100)).astype(float)
    urn, p = (white, black, np.floor((white + black) * random.random(100))), random.random(100)
    x = call("qhyper", p, *urn)
    assert_close(x, rmath("qhyper", p, *urn, True, False), [p, *urn], 0)
    assert_close(call("dhyper", x, *urn), rmath("dhyper", x, *urn, False), [x, *urn])
    for form in FORMS:
        assert_close(call("phyper", x, *urn, **form), rmath("phyper", x, *urn, *form.values()), [x, *urn])


def test_the_integrated_tail_rises_by_the_density(call):
    urn = 4e4, 5e4, 4.2e4
    x = np.arange(17800, 18700.0)
    lower = call("phyper", x, *urn)
    assert_close(lower[:-1] + call("dhyper", x[1:], *urn), lower[1:], [x[1:]], 1e-13)


@pytest.mark.parametrize(
    "urn",
    [
        (9, 20, 6),
        (20, 9, 6),
        (9, 20, 25),
        (20, 9, 25),
        (9e3, 2e4, 1e4),
        (1e300, 1e299, 90),
        (1e13, 3e13, 3e13),
        (4e15, 4e15, 3e15),
        (1e200, 1e220, 1e40),
    ],
)
def test_each_way_of_drawing_fits(call, urn):
    draws = call("rhyper", *urn, n=(20000,), seed=5)
    edges = np.unique(call("qhyper", np.linspace(0.01, 0.95, 15), *urn))
    shares = np.diff([0, *call("phyper", edges, *urn), 1])
    counts = np.bincount(np.searchsorted(edges, draws), minlength=shares.size)
    assert stats.chisquare(counts[shares > 0], shares[shares > 0] * draws.size).pvalue > 1e-4


def test_an_urn_with_one_outcome_gives_it_and_a_bad_one_nan(call):
    white, black, drawn = (
        [0, 0, 2.6, 4, 4, 4, -1, inf, nan],
        [0, 5, 0, 3, 3, 3, 3, 1, 1],
        [0, 2, 3, 0, 7, 8, 1, 1, 1],
    )
    assert_close(
        call("rhyper", white, black, drawn, n=(9,)), [0, 0, 3, 0, 4, nan, nan, nan, nan], tolerance=0
    )
