"""Wilcoxon's two distributions beside R, and at their limits of size."""

import numpy as np
import pytest
from numpy import inf, nan

from support.binding import CallError
from support.statistics import FORMS, assert_close, grid

SIZES = [nan, -inf, -1, 0, 0.4, 1, 2.6, 4]
POINTS = [nan, -inf, -1, -0.4, 0, 0.5, 1, 2.6, 3 - 1e-8, 3 + 2e-7, 6, 10, 12, 17, inf]
# Both sides of the table's end, and sizes whose integral does and does not stop early.
LAWS = [("wilcox", sizes) for sizes in ((1, 1), (7, 4), (20, 20), (21, 20), (2, 300), (48, 50))]
LAWS += [("signrank", (size,)) for size in (1, 12, 28, 29, 60, 150)]


def top_of(sizes):
    return sizes[0] * sizes[1] if len(sizes) == 2 else sizes[0] * (sizes[0] + 1) // 2


@pytest.mark.parametrize(("name", "count"), [("wilcox", 2), ("signrank", 1)])
def test_edge_cases_are_rs(call, rmath, name, count):
    inputs = grid(POINTS, *[SIZES] * count)
    for log in (False, True):
        assert_close(call("d" + name, *inputs, log=log), rmath("d" + name, *inputs, log), inputs)
    for form in FORMS:
        assert_close(call("p" + name, *inputs, **form), rmath("p" + name, *inputs, *form.values()), inputs)
        # R refuses a logarithm of -inf, which the next test covers.
        levels = grid([nan, -2, -0.3, 0, 0.3, 1, 2, inf], *[SIZES] * count)
        assert_close(call("q" + name, *levels, **form), rmath("q" + name, *levels, *form.values()), levels, 0)


def test_a_probability_of_zero_gives_an_end_on_the_log_scale_too(call):
    assert call("qwilcox", -inf, 3, 4, log_p=True) == 0
    assert call("qsignrank", -inf, 4, lower_tail=False, log_p=True) == 10


@pytest.mark.parametrize(("name", "sizes"), LAWS)
def test_ordinary_arguments_agree_with_r(call, rmath, name, sizes):
    x = np.unique(np.linspace(0, top_of(sizes), 60).round())
    assert_close(call("d" + name, x, *sizes), rmath("d" + name, x, *sizes, False), [x])
    assert_close(call("p" + name, x, *sizes), rmath("p" + name, x, *sizes, True, False), [x])
    p = np.random.default_rng(3).random(20)
    assert_close(call("q" + name, p, *sizes), rmath("q" + name, p, *sizes, True, False), [p], 0)


@pytest.mark.parametrize(("name", "sizes"), LAWS)
def test_a_quantile_of_a_points_own_tail_is_that_point(call, name, sizes):
    x = np.unique(np.linspace(0, top_of(sizes) - 1, 24).round())
    for lower_tail in (True, False):
        p = call("p" + name, x, *sizes, lower_tail=lower_tail, log_p=True)
        assert_close(call("q" + name, p, *sizes, lower_tail=lower_tail, log_p=True), x, [x], 0)


def test_exact_fractions_are_met(call):
    assert call("pwilcox", 0, 3, 3) == 0.05
    assert call("qwilcox", [0.05, 0.1, 0.5], 3, 3).tolist() == [0, 1, 4]
    assert call("qwilcox", 0.5, 9999, 9999) == (9999**2 - 1) / 2
    assert call("dsignrank", 0, 1074) == 5e-324


def test_a_size_beyond_the_limit_is_an_error(call):
    for form in "dpq":
        with pytest.raises(CallError, match="size2 holds 10001, and its limit is 10000"):
            call(form + "wilcox", 0, 3, [4, 10001])
        with pytest.raises(CallError, match="size holds 10001, and its limit is 10000"):
            call(form + "signrank", 0, 10001)
    with pytest.raises(CallError, match="size1 holds 100001, and its limit is 100000"):
        call("rwilcox", 100001, 3, n=(1,))
    with pytest.raises(CallError, match="size holds 100001, and its limit is 100000"):
        call("rsignrank", 100001, n=(1,))


def test_an_infinite_size_gives_nan(call):
    assert np.isnan(call("pwilcox", 3, [inf, 2], [2, inf])).all()
    assert np.isnan(call("dsignrank", 3, inf))
    assert np.isnan(call("rwilcox", [inf, -1, nan], 2, n=(3,))).all()
    assert np.isnan(call("rsignrank", [inf, -1, nan], n=(3,))).all()


def test_draws_have_their_moments_at_every_size(call):
    assert not call("rwilcox", [0, 3], [3, 0], n=(2,)).any()
    assert not call("rsignrank", 0, n=(2,)).any()
    for name, sizes, spread in (("wilcox", (700, 40), 741), ("signrank", (200,), 401)):
        top = top_of(sizes)
        z = (call("r" + name, *sizes, n=(2000,)) - top / 2) / np.sqrt(top * spread / 12)
        assert abs(z.mean()) < 0.1
        assert abs(z.std() - 1) < 0.07
