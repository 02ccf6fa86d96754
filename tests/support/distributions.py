"""Each distribution, with parameters that lead into its different methods."""

from typing import NamedTuple

import pytest


class Distribution(NamedTuple):
    laws: list  # The first is an ordinary one.
    forms: str = "dpqr"
    discrete: bool = False
    positive: bool = False  # Any positive numbers are valid parameters.


def continuous(*laws, forms="dpqr", positive=True):
    return Distribution(list(laws), forms, False, positive)


def discrete(*laws, positive=False):
    return Distribution(list(laws), "dpqr", True, positive)


DISTRIBUTIONS = {
    "beta": continuous((2.5, 4), (0.3, 0.7), (0.5, 300), (2e4, 5e4), (1, 1)),
    "binom": discrete((30, 0.3), (5, 0.9), (2000, 0.6), (1e9, 1e-8), (1e12, 0.25)),
    "cauchy": continuous((1, 2)),
    "chisq": continuous((5,), (0.5,), (3000,)),
    "exp": continuous((2,)),
    "f": continuous((5, 9), (1, 1), (300, 2000)),
    "gamma": continuous((2.5, 2), (0.1, 1), (1, 0.5), (35, 1), (1e8, 1e-3)),
    "geom": discrete((0.2,), (1e-7,)),
    "hyper": discrete((20, 30, 15), (5, 400, 300), (3e4, 2e4, 1e4), (1e9, 2e9, 1e8)),
    "lnorm": continuous((0.5, 0.8)),
    "logis": continuous((1, 2)),
    "nbeta": continuous((2.5, 4, 3), (0.5, 30, 400), forms="dpq"),
    "nbinom": discrete((4.5, 0.3), (0.2, 0.01), (3000, 0.9)),
    "nbinom_mu": discrete((4.5, 7), (1e9, 40), positive=True),
    "nchisq": continuous((4, 3), (0.5, 60), (10, 1e6)),
    "nf": continuous((5, 9, 3), (1, 200, 150), forms="dpq"),
    "norm": continuous((1, 2), (0, 1e-10)),
    "nt": continuous((7, 1.5), (1.5, -4), (2000, 50), forms="dpq"),
    "pois": discrete((4.5,), (0.05,), (40,), (1e10,), positive=True),
    "signrank": discrete((12,), (90,)),
    "t": continuous((7,), (0.6,), (2,), (1e7,)),
    "tukey": continuous((1, 4, 12), (2, 20, 300), forms="pq", positive=False),
    "unif": continuous((0, 3), positive=False),
    "weibull": continuous((1.7, 2), (0.3, 1)),
    "wilcox": discrete((6, 8), (30, 45)),
}

LAWS = [(name, law) for name, each in DISTRIBUTIONS.items() for law in each.laws]
each_law = pytest.mark.parametrize(("name", "law"), LAWS, ids=str)
