"""The non-central chi-squared, beta, F and t distributions."""

import numpy as np
import pytest
from scipy import special, stats

from support.statistics import assert_close, forms_of, grid

INF, NAN = np.inf, np.nan
POINTS = [NAN, -INF, -1, 0, 0.5, 1, 2, INF]
SIZES = [NAN, -1, 0, 1, 2, 3, INF]
AXES = {
    "nchisq": [SIZES, [NAN, -1, 0, 2, INF]],
    "nbeta": [SIZES, SIZES, [NAN, -1, 0, 2, INF]],
    "nf": [SIZES, SIZES, [NAN, -1, 0, 2, INF]],
    "nt": [SIZES, [NAN, -INF, -1, 0, 2, INF]],
}


def r_is_wrong(op, x, *parameters):
    """Where R is no guide, each with its reason. The tests below give our answers there."""
    first, second, ncp = parameters[0], parameters[-2], parameters[-1]
    wrong = np.zeros(x.shape, bool)
    if op == "qnchisq":  # R's search misses the mass at 0.
        wrong |= (first == 0) & np.isfinite(ncp) & ((x == -1) | (x == 0.5))
    # R answers at the ends, or gives 1 / 2, before it looks at the parameters.
    if op in ("pnbeta", "qnbeta"):
        wrong |= ~((first > 0) & (second > 0) & (ncp >= 0) & np.isfinite(first + second + ncp))
    if op in ("dnf", "qnf"):  # Likewise.
        wrong |= ncp == INF
    if op == "dnf":  # R gives NaN at infinity, and multiplies a logarithm by df1 where df2 is infinite.
        wrong |= (x == INF) | (second == INF)
    if op[1:] == "nf":  # R mostly gives NaN for the limit.
        wrong |= (first == INF) & (second < INF)
    if op[1:] == "nt":  # R overlooks the NaN.
        wrong |= np.isnan(x) | np.isnan(first) | np.isnan(ncp)
    if op == "qnt":  # R gives the limit for minus infinity, but NaN for plus infinity.
        wrong |= ncp == INF
    return wrong


@pytest.mark.parametrize("op", [form + name for name in AXES for form in "dpq"])
def test_special_arguments_give_what_r_gives(call, rmath, op):
    inputs = grid(POINTS, *AXES[op[1:]])
    inputs = inputs[:, ~r_is_wrong(op, *inputs)]
    for form in forms_of(op):
        wanted = rmath(op, *inputs, *form.values())
        got = call(op, *inputs, **form)
        if form.get("log"):
            got, wanted = np.exp(got), np.exp(wanted)
        # R sums its series to 1e-9.
        assert_close(got, wanted, inputs, tolerance=1e-6, what=f"{op} {form}")


def test_where_r_is_no_guide_the_answer_is_the_limit_or_nan(call):
    assert_close(call("qnchisq", [0.3, 0.9], 0, [2, 0]), 0)
    x = np.array([0.01, 0.8, 30])
    assert_close(call("pnf", x, INF, 5, 2), stats.chi2.sf(5 / x, 5), [x])
    assert_close(call("dnf", x, INF, 5, 2), stats.chi2.pdf(5 / x, 5) * 5 / x**2, [x])
    assert_close(call("qnf", stats.chi2.sf(5 / x[:2], 5), INF, 5, 2), x[:2])
    assert_close(call("dnf", x, 3, INF, 2, log=True), stats.ncx2.logpdf(3 * x, 3, 2) + np.log(3), [x])
    assert call("dnf", INF, 3, 4, 2) == 0
    for op in ("pnbeta", "qnbeta", "dnf", "qnf"):
        assert np.isnan(call(op, 0, [-1, 1, 1, 1], [1, -1, 1, 1], [1, 1, -1, INF])).all()
    for op in ("dnt", "pnt", "qnt"):
        assert np.isnan(call(op, [0, INF, NAN, 1], [3, 3, 3, NAN], [NAN, NAN, 1, 1])).all()
    assert_close(call("qnt", [0, 0.5, 1], 3, INF), [-INF, INF, INF])


@pytest.mark.parametrize(
    ("name", "peer", "ranges"),
    [
        ("nchisq", stats.ncx2, [(0.1, 500), (0, 600)]),
        ("nf", stats.ncf, [(0.1, 300), (0.5, 600), (0, 6000)]),
        ("nt", stats.nct, [(0.5, 600), (-30, 30)]),
    ],
)
def test_ordinary_arguments_agree_with_scipy(call, name, peer, ranges):
    random = np.random.default_rng(1)
    parameters = [random.uniform(*ends, 200) * random.uniform(0.3, 1, 200) ** 3 for ends in ranges]
    p = random.uniform(0.01, 0.99, 200)
    x = call(f"q{name}", p, *parameters)
    inputs = [x, *parameters]
    assert_close(peer.cdf(*inputs), p, inputs, tolerance=1e-11)
    assert_close(call(f"p{name}", *inputs, lower_tail=False), peer.sf(*inputs), inputs, tolerance=1e-11)
    assert_close(call(f"d{name}", *inputs), peer.pdf(*inputs), inputs, tolerance=1e-9)


def test_one_degree_of_freedom_is_a_squared_normal_for_any_ncp(call):
    # These roots have exact squares.
    centre, z = 2.0 ** np.arange(5, 27)[:, None], np.array([-30, -7, -1, 0, 1, 9, 30])
    inputs = [(centre + z) ** 2, 1, centre**2]
    assert_close(call("pnchisq", *inputs), special.ndtr(z) - special.ndtr(-z - 2 * centre), inputs)
    assert_close(call("pnchisq", *inputs, lower_tail=False), special.ndtr(-z), inputs)
    assert_close(call("pnchisq", 1e300, 1, 1e300), 0.5)
    assert_close(call("pnchisq", 4e300, 1, 1e300, lower_tail=False, log_p=True), -5e299)


def test_a_second_shape_of_one_has_a_closed_form_for_any_ncp(call):
    ncp, x = 10.0 ** np.arange(-20, 301, 4)[:, None], np.array([1e-300, 0.3, 0.999, 1 - 2**-40])
    wanted = 2.5 * np.log(x) - ncp / 2 * (1 - x)
    assert_close(call("pnbeta", x, 2.5, 1, ncp, log_p=True), wanted, [x, ncp])


def test_a_huge_ncp_leaves_t_a_reciprocal_chi(call):
    ncp, ratio = 2.0 ** np.array([40, 200, 511, 513, 1000])[:, None], np.array([0.25, 1, 64])
    assert_close(call("pnt", ratio * ncp, 3, ncp), stats.chi2.sf(3 / ratio**2, 3), [ratio, ncp])
    assert_close(call("pnt", 1e100, 4, 1e200, log_p=True), -2e200)


def test_a_quantile_beyond_the_doubles_is_the_end_of_the_support(call):
    assert call("qnt", 1e-10, 0.01, 1) == -INF
    assert call("qnf", 1e-10, 3, 0.01, 1, lower_tail=False) == INF
    assert call("qnchisq", 1e-10, 0.01, 1) == 0
    assert call("qnbeta", 1e-10, 2, 0.01, 1, lower_tail=False) == 1


def test_draws_without_degrees_of_freedom_have_a_mass_at_zero(call):
    share = (call("rnchisq", 0, 2, n=(20000,), seed=1) == 0).mean()
    assert abs(share - np.exp(-1)) < 0.015
    assert_close(call("rnchisq", [0, INF, 1, -1, 1], [0, 1, INF, 1, -1], n=(5,)), [0, INF, NAN, NAN, NAN])
