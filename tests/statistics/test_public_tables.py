"""The tables of ../shared/data/special, from Boost.Math. With -s, each prints its errors."""

import functools
import math
from fractions import Fraction

import numpy as np
import pytest

from support.statistics import TOLERANCE, relative_errors

UPPER = {"lower_tail": False}
# For each table: a column of results, and the operation, the columns of its inputs and its attributes.
RESULTS = {
    **{f"bessel_{kind}": [("value", f"bessel_{kind}", "x nu", {})] for kind in "ijky"},
    "beta": [("beta", "beta", "a b", {})],
    "choose": [("choose", "choose", "n k", {})],
    "digamma": [("digamma", "digamma", "x", {})],
    "gamma": [("gamma", "gammafn", "x", {}), ("lgamma", "lgammafn", "x", {})],
    "ibeta": [("ibeta", "pbeta", "x a b", {}), ("ibetac", "pbeta", "x a b", UPPER)],
    "ibeta_inv": [("x_lower", "qbeta", "p a b", {}), ("x_upper", "qbeta", "p a b", UPPER)],
    "igamma": [("P", "pgamma", "x a", {}), ("Q", "pgamma", "x a", UPPER)],
    "igamma_inv": [("x_lower", "qgamma", "p a", {}), ("x_upper", "qgamma", "p a", UPPER)],
    "nc_beta": [("cdf", "pnbeta", "x a b ncp", {}), ("ccdf", "pnbeta", "x a b ncp", UPPER)],
    "nc_chisq": [("cdf", "pnchisq", "x df ncp", {}), ("ccdf", "pnchisq", "x df ncp", UPPER)],
    "nc_t": [("cdf", "pnt", "x df ncp", {}), ("ccdf", "pnt", "x df ncp", UPPER)],
}
QUANTILES = {
    "binomial_quantile": ("qbinom", "p size prob"),
    "negative_binomial_quantile": ("qnbinom", "p size prob"),
    "poisson_quantile": ("qpois", "p lambda"),
}


@functools.cache
def columns_of(path):
    names, *rows = (line.split("\t") for line in path.read_text().splitlines())
    return dict(zip(names, zip(*rows, strict=True), strict=True))


@pytest.mark.parametrize("table", RESULTS)
def test_999_in_1000_results_are_met_to_1e_12(call, shared_data, table):
    columns, errors = columns_of(shared_data / "special" / f"{table}.tsv"), []
    for result, op, inputs, attributes in RESULTS[table]:
        wanted = np.array(columns[result], float)
        got = call(op, *(np.array(columns[name], float) for name in inputs.split()), **attributes)
        errors.extend(relative_errors(got, wanted)[(np.abs(wanted) >= 1e-290) & (np.abs(wanted) <= 1e300)])
    missed = sum(error > TOLERANCE for error in errors)
    median, worst = np.median(errors), max(errors)
    print(f"\n{table}: {missed} of {len(errors)} missed; median {median:.1e}, worst {worst:.1e}")
    assert missed <= len(errors) / 1000


@pytest.mark.parametrize("table", QUANTILES)
def test_discrete_quantiles_are_exact(call, shared_data, table):
    columns, (op, inputs) = columns_of(shared_data / "special" / f"{table}.tsv"), QUANTILES[table]
    for result, attributes in (("q_lower_real", {}), ("q_upper_real", UPPER)):
        wanted = [math.ceil(Fraction(text)) for text in columns[result]]
        got = call(op, *(np.array(columns[name], float) for name in inputs.split()), **attributes)
        assert got.tolist() == wanted
